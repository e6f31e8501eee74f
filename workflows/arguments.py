"""Checks on what a Python caller passes. On the command line, the parser makes the same ones."""

import os
from collections.abc import Collection
from pathlib import Path

from ..core.errors import EditwrightError

AnyPath = str | os.PathLike[str]


def as_path(path: AnyPath) -> Path:
    """With `~` expanded, as a shell would have done."""
    return Path(path).expanduser()


def optional_path(path: AnyPath | None) -> Path | None:
    return None if path is None else as_path(path)


def check_choice(name: str, value: str | None, choices: Collection[str]) -> None:
    if value is not None and value not in choices:
        raise EditwrightError(f'There is no {name} "{value}". Choose from: {", ".join(choices)}.')


def check_at_least(name: str, value: float | None, least: float) -> None:
    if value is not None and not value >= least:
        raise EditwrightError(f"`{name}` is {value}. Give a number that is {least:g} or more.")
