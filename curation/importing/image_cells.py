"""The images that a cell names or holds, as the field's tools write them."""

import ast
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from urllib.parse import unquote

from ...core.errors import Malformed
from ...core.formats.folders import file_named
from ...core.formats.nesting import parse_json
from ...core.formats.tables import BASE64_IMAGE
from ...core.formats.text import trimmed
from ..sources.items import Address

_ENTRIES_LOOKED_UP = 100
_LABEL_STUDIO = re.compile(r"(?:https?://[^/]+)?/data/(?:local-files/?\?d=|(?=upload/))(.+)")
_UPLOADED = re.compile(r"upload/\d+/[0-9a-f]{8}-")  # what Label Studio puts before an uploaded file's name


def addresses_in(cell: object, table: Path, folders: Sequence[Path]) -> list[Address]:
    """Paths are looked for in `folders`. Raises `Malformed`."""
    entries = _entries(cell)
    if len(entries) > _ENTRIES_LOOKED_UP:
        raise Malformed(f"it has {len(entries):,} images, which is too many")
    return [_address(entry, table, folders) for entry in entries]


def _entries(cell: object) -> Sequence[object]:
    """The items in a cell: a list, a list in JSON or as pandas prints one, or text parted by | or line breaks."""
    if isinstance(cell, str) and cell.startswith(("[", "{")):
        cell = _parsed(cell)
    if isinstance(cell, str):
        return [entry.strip() for entry in re.split(r"[|\r\n]", cell) if trimmed(entry)]
    return cell if isinstance(cell, list) else [cell]


def _parsed(text: str) -> object:
    with suppress(ValueError):
        return parse_json(text)
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return ast.literal_eval(re.sub(r"'\s+'", "', '", text))  # NumPy prints an array without commas.
    return text


def _address(entry: object, table: Path, folders: Sequence[Path]) -> Address:
    if isinstance(entry, Address):
        return entry
    name = str(entry.get("path") or "" if isinstance(entry, dict) else entry)  # `datasets` writes {bytes, path}.
    if BASE64_IMAGE.match(name):
        return Address(str(table), f"base64:{name.rpartition(',')[2]}")
    names = [name.replace("\\", "/")]
    served = _LABEL_STUDIO.fullmatch(name)
    if served:
        names = [unquote(served[1]), _UPLOADED.sub("", unquote(served[1]))]
    elif re.match(r"https?://", name):
        raise Malformed(f'its image is the address "{name[:200]}"; download the images, and give their paths')
    exact = (folder / name for name in names for folder in folders)
    for path in chain(exact, (file_named(folder, name) for name in names for folder in folders)):
        if os.path.isfile(path):
            return Address(str(path))
    raise Malformed(f'there is no image "{names[0][:200]}" in {folders[0]}; --images names the folder')
