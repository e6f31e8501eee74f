"""Parsing TOML, and finding the line that an error is about."""

import re
import tomllib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..errors import EditwrightError
from .limits import MAX_NESTING, TOO_DEEP
from .nesting import TooDeep, checked, first_too_deep

_KEY_PART = r"""(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')"""
_DEEP_KEY = re.compile(rf"(?:^|[\[{{,])[ \t]*+(?:{_KEY_PART}[ \t]*+\.[ \t]*+){{{MAX_NESTING}}}", re.MULTILINE)


def parse_toml(path: Path, text: str) -> dict[str, object]:
    def too_deep(position: int) -> EditwrightError:
        line = text.count("\n", 0, position) + 1
        return EditwrightError(f"{path.name}:{line}: {TOO_DEEP}. Flatten or remove it.")

    deep_key = _DEEP_KEY.search(text)  # tomllib takes quadratic time and memory over one.
    if deep_key:
        raise too_deep(deep_key.start())
    try:
        return checked(tomllib.loads(text))
    except (RecursionError, TooDeep):
        raise too_deep(first_too_deep(text)) from None
    except ValueError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise EditwrightError(
            f"{path.name}:{line[1] if line else len(text.splitlines())}: not valid TOML: {error}. "
            "Text needs quotes, and a path with backslashes needs single quotes."
        ) from error


def line_of(text: str, location: Sequence[str | int]) -> int:
    """The number of the line that best matches a setting's `location`. tomllib keeps no positions."""
    table: tuple[str | int, ...] = ()
    seen: Counter[str] = Counter()
    best_line = 1
    best_depth = 0
    for number, line in enumerate(text.splitlines(), 1):
        if header := re.match(r"\s*\[(\[)?\s*([\w.-]+)\s*\]", line):
            repeatable, name = header.groups()
            table = tuple(name.split("."))
            if repeatable:  # The location of a [[table]] includes which one it is.
                table = (*table, seen[name])
            seen[name] += 1
            here = table
        elif key := re.match(r"\s*([\w.-]+)\s*=", line):
            here = (*table, *key[1].split("."))
        else:
            continue
        if tuple(location[: len(here)]) == here and len(here) > best_depth:
            best_line = number
            best_depth = len(here)
    return best_line
