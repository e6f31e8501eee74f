"""Parsing JSON from users' files, within the limit on nesting."""

import json
import re
from typing import Any

from .limits import MAX_NESTING, TOO_DEEP
from .text import well_formed

_STRING_OR_BRACKETS = re.compile(r'"(?:[^"\\]++|\\.)*+"?|(?P<opening>[\[{]+)|(?P<closing>[\]}]+)')
_SURROGATE_ESCAPE = re.compile(r"\\u[dD]")


class TooDeep(ValueError):
    """A value has more levels of lists and objects than the limit allows."""

    def __init__(self) -> None:
        super().__init__(TOO_DEEP)


def parse_json(text: str) -> Any:
    """Like `json.loads`, but whatever is wrong raises `ValueError`, and every string can be written as UTF-8."""
    try:
        value = json.loads(text)
    except RecursionError:
        raise TooDeep from None
    may_be_deep = text.count("[") + text.count("{") > MAX_NESTING
    return checked(value) if may_be_deep or _SURROGATE_ESCAPE.search(text) else value


def checked(value: Any, levels_left: int = MAX_NESTING) -> Any:
    """Copy parsed values with their strings well formed. Raises `TooDeep`."""
    if isinstance(value, str):
        return well_formed(value)
    if not isinstance(value, list | dict):
        return value
    if levels_left == 0:
        raise TooDeep
    if isinstance(value, list):
        return [checked(item, levels_left - 1) for item in value]
    return {well_formed(key): checked(item, levels_left - 1) for key, item in value.items()}


def end_of_brackets(text: str, start: int) -> int:
    """Find where the list or object at `start` ends, without parsing it. One that is never closed ends the text."""
    depth = 0
    for token in _STRING_OR_BRACKETS.finditer(text, start):
        if token["opening"]:
            depth += len(token["opening"])
        elif token["closing"]:
            if len(token["closing"]) >= depth:
                return token.start() + depth
            depth -= len(token["closing"])
    return len(text)


def first_too_deep(text: str) -> int:
    """Find the first bracket that opens a level too many, or else the deepest one."""
    depth = 0
    deepest = 0
    position = 0
    for token in _STRING_OR_BRACKETS.finditer(text):
        depth += len(token["opening"] or "") - len(token["closing"] or "")
        if depth > deepest:
            deepest = depth
            position = token.start()
        if depth > MAX_NESTING:
            break
    return position
