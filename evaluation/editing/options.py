"""An editor's options, such as its size, quality, seed or steps."""

import json
from collections.abc import Mapping, Sequence

from pydantic import JsonValue

from ...core.errors import EditwrightError

Options = Mapping[str, JsonValue]


def parse_options(entries: Sequence[str]) -> dict[str, JsonValue]:
    """Read NAME=VALUE. A value is JSON if it reads as that, and otherwise text."""
    options: dict[str, JsonValue] = {}
    for entry in entries:
        name, equals, text = entry.partition("=")
        name = name.strip()
        if not (name and equals):
            raise EditwrightError(f'"{entry}" is no option. Write --option NAME=VALUE, such as --option seed=1.')
        if name in options:
            raise EditwrightError(f"The option `{name}` is given twice. Give it once.")
        try:
            options[name] = json.loads({"True": "true", "False": "false"}.get(text, text), parse_constant=str)
        except (ValueError, RecursionError):
            options[name] = text
    return options


def recordable(options: Mapping[str, object]) -> dict[str, JsonValue]:
    """The options as the log will give them back, so that a later run finds them equal."""
    try:
        return json.loads(json.dumps(dict(options), allow_nan=False, sort_keys=True))
    except (TypeError, ValueError, RecursionError) as error:
        raise EditwrightError(
            f"The options cannot be recorded with the outputs ({error}). Give only text, finite numbers, booleans, "
            "lists and dicts."
        ) from None
