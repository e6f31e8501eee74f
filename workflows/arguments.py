"""Checks on what a Python caller passes. On the command line, the parser makes the same ones."""

import inspect
import os
import re
from collections.abc import Callable, Collection, Mapping
from functools import wraps
from pathlib import Path
from types import GenericAlias
from typing import Any, ParamSpec, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError

from ..core.errors import EditwrightError, plain_errors

AnyPath = str | os.PathLike[str]
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def public(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For the Python API: an argument of the wrong type, or a refusal by the machine, raises `EditwrightError`."""
    signature = inspect.signature(function)

    @wraps(function)
    def checked(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        for name, value in signature.bind(*args, **kwargs).arguments.items():
            parameter = signature.parameters[name]
            for item in value if parameter.kind == parameter.VAR_POSITIONAL else [value]:
                check_type(name, item, parameter.annotation)
        with plain_errors():
            return function(*args, **kwargs)

    return checked


def check_type(name: str, value: object, annotation: Any) -> None:
    if annotation is inspect.Parameter.empty or (isinstance(value, os.PathLike) and "PathLike" in str(annotation)):
        return
    # As a list's item, since only then does an adapter take a configuration for every kind of type.
    in_a_list: Any = GenericAlias(list, (annotation,))
    adapter = TypeAdapter(in_a_list, config=ConfigDict(arbitrary_types_allowed=True, strict=True))
    try:
        adapter.validate_python([value])
    except ValidationError:
        wanted = re.sub(r"\b(typing|collections\.abc|os|editwright[\w.]*)\.", "", inspect.formatannotation(annotation))
        given = repr(value) if isinstance(value, str | float | int | None) else f"a {_name_of(type(value))}"
        raise EditwrightError(f"`{name}` takes {wanted}, and got {given}.") from None


def _name_of(kind: type) -> str:
    library = kind.__module__.partition(".")[0]
    return kind.__name__ if library == "builtins" else f"{library}.{kind.__name__}"


def as_path(path: AnyPath) -> Path:
    """With `~` expanded, as a shell would have done."""
    return Path(path).expanduser()


def optional_path(path: AnyPath | None) -> Path | None:
    """Absolute, so that a result which names it stays right when the caller changes folder."""
    return None if path is None else as_path(path).absolute()


def as_mapping(columns: Mapping[str, str] | None) -> list[str]:
    """Each field with its column, as `--map` gives them."""
    return [f"{field}={column}" for field, column in (columns or {}).items()]


def project_folder(project: AnyPath) -> Path:
    root = as_path(project)
    if not root.is_dir():
        raise EditwrightError(f"The project {root} does not exist. Correct `project`, or leave it out.")
    return root


def check_choice(name: str, value: str | None, choices: Collection[str]) -> None:
    if value is not None and value not in choices:
        raise EditwrightError(f'There is no {name} "{value}". Choose from: {", ".join(choices)}.')


def check_at_least(name: str, value: float | None, least: float) -> None:
    if value is not None and not value >= least:
        raise EditwrightError(f"`{name}` is {value}. Give a number that is {least:g} or more.")
