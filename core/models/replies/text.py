"""Making a model's text safe to store and to show, and finding the JSON in it."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...formats.limits import MAX_NESTING

MOST_BYTES = 5_000_000  # in the body of one reply
MOST_CHARACTERS = 1_000_000  # in its text, with any thinking
_LONGEST_STRING = 20_000  # characters of one JSON string that are kept
_LONGEST_INTEGER = 18  # digits; SQLite and Parquet hold no more
# Each start of a value is paid for in characters, so that the search ends soon whatever the text.
_SEARCH_ALLOWANCE = 3 * MOST_CHARACTERS
_COST_OF_A_START = 200

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_JSON_START = re.compile(r'\{\s*["}]|\[\s*[\[{]')


class Tangled(Exception):
    """A text's JSON is nested too deeply, or comes in too many pieces, to be read."""


class Found(NamedTuple):
    """A JSON object or list, and where it stands in a text."""

    start: int
    end: int
    value: Any


def storable(text: str) -> str:
    """Remove control characters, and replace lone surrogates, which UTF-8 cannot hold."""
    return _CONTROL.sub("", text).encode(errors="replace").decode()


def excerpt(text: str, length: int = 300) -> str:
    """The start of a text, on one line, to quote in a message."""
    line = " ".join(storable(text[:length]).split())
    return f"{line}…" if len(text) > length else line


def loaded(raw: str | bytes) -> Any:
    """The JSON value of a body, or None if it is not JSON."""
    try:
        return json.loads(raw)
    except (ValueError, RecursionError):
        return None


def json_in(text: str) -> Iterator[Found]:
    """The outermost objects, and lists of objects or lists, in a text. Raises `Tangled`."""
    decoder = json.JSONDecoder(strict=False, parse_int=_integer)
    allowance = _SEARCH_ALLOWANCE
    position = 0
    while opening := _JSON_START.search(text, position):
        start = opening.start()
        allowance -= _COST_OF_A_START
        if allowance < 0:
            raise Tangled
        try:
            value, position = decoder.raw_decode(text, start)
        except RecursionError:
            raise Tangled from None
        except json.JSONDecodeError as error:
            # The error also counts the lines before it, which is quick but not free.
            allowance -= error.pos - start + error.pos // 100
            position = start + 1
        else:
            yield Found(start, position, value)


def cleaned(value: Any, depth: int = 0) -> Any:
    """A JSON value with storable strings, and None in place of NaN and infinity. Raises `Tangled`."""
    if depth > MAX_NESTING:
        raise Tangled
    if isinstance(value, str):
        return storable(value[:_LONGEST_STRING])
    if isinstance(value, list):
        return [cleaned(member, depth + 1) for member in value]
    if isinstance(value, dict):
        return {cleaned(key): cleaned(member, depth + 1) for key, member in value.items()}
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value


def _integer(digits: str) -> int | float:
    return int(digits) if len(digits) <= _LONGEST_INTEGER else float(digits)
