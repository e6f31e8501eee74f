"""What tables and sidecar files say about each image."""

import json
import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from ...core.errors import EditwrightError
from ...core.formats.licenses import spdx_id
from ...core.formats.tables import cell_text, column_name, read_table
from ...core.progress import notice
from .items import Item

ALIASES = {
    **dict.fromkeys(("filename", "file", "image_name"), "file_name"),
    **dict.fromkeys(("licence", "license_name", "licensename"), "license"),
    **dict.fromkeys(("creator", "photographer"), "author"),
    **dict.fromkeys(("target_image", "target_file_name", "edited_image", "gt"), "target"),
}
SIDECARS = {".json": "", ".txt": "caption", ".cls": "label"}
_LONGEST_VALUE = 1000


def columns_of(values: Mapping[str, object]) -> dict[str, str]:
    """Short plain values only: a column of embeddings or EXIF is of no use here."""
    cells = (
        (column_name(key), cell_text(value))
        for key, value in values.items()
        if not isinstance(value, list | dict | bytes)
    )
    return {ALIASES.get(name, name): text[:_LONGEST_VALUE] for name, text in cells if text}


def with_metadata(items: Sequence[Item], place: Path, read: Callable[[Item], bytes]) -> list[Item]:
    """A table names files relative to its own folder, and overrides a sidecar. `place` is for messages."""
    found = _from_sidecars(items, read)
    tables = [item for item in items if item.reason == "a metadata table" and _is_at_hand(item)]
    index = _Index([item.name for item in items if item.status != "skipped"] if tables else [])
    given: dict[str, tuple[tuple[str, ...], str]] = {}
    for table in tables:
        path, unmatched = place / table.name, []
        for row in read_table(path, ["file_name"], ALIASES, data=read(table)):
            if not (name := index.find(posixpath.dirname(table.name), row["file_name"])):
                unmatched.append(row)
                continue
            credit = spdx_id(row["license"]) or row["license"], row["author"], row["url"]
            if (earlier := given.setdefault(name, (credit, f"{path}:{row.line}")))[0] != credit:
                raise EditwrightError(
                    f"{path}:{row.line}: {row['file_name']} has other credits at {earlier[1]}. Keep one row."
                )
            found[name] |= columns_of({key: value for key, value in row.cells.items() if key != "file_name"})
            if row["target"]:
                found[name]["target"] = index.find(posixpath.dirname(table.name), row["target"]) or row["target"]
        if unmatched:
            notice(
                f'{path}:{unmatched[0].line}: there is no file "{unmatched[0]["file_name"]}". '
                f"{len(unmatched)} row(s) match no file and are not used."
            )
    return [
        item._replace(columns={**item.columns, **found[item.name]}) if item.name in found else item for item in items
    ]


def _from_sidecars(items: Sequence[Item], read: Callable[[Item], bytes]) -> dict[str, dict[str, str]]:
    """As WebDataset and img2dataset write them: `001.json` and `001.txt` beside `001.jpg`."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    sidecars = [
        item
        for item in items
        if item.reason == "not an image" and _is_at_hand(item) and item.name.endswith(tuple(SIDECARS))
    ]
    images = defaultdict(list)
    for item in items if sidecars else ():
        if item.status == "ok":
            images[item.name.rpartition(".")[0]].append(item.name)
    for item in sidecars:
        stem, suffix = posixpath.splitext(item.name)
        if stem not in images:
            continue
        text = read(item).decode("utf-8-sig", errors="replace")
        try:
            values = {SIDECARS[suffix]: text} if SIDECARS[suffix] else {**json.loads(text)}
        except (ValueError, TypeError):
            notice(f"{item.name} is not a JSON object, so it is not used.")
            continue
        for name in images[stem]:
            found[name] |= columns_of(values)
    return found


def _is_at_hand(item: Item) -> bool:
    """Not so for what lies in an archive within a folder, whose own listing has applied it."""
    return not (item.file and item.part)


class _Index:
    """Finds a file by the closest spelling that fits just one."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names: dict[tuple[int, str], list[str]] = defaultdict(list)
        for name in names:
            for key in enumerate(_spellings(name, stored=True)):
                self._names[key].append(name)

    def find(self, folder: str, name: str) -> str | None:
        for key in enumerate(_spellings(posixpath.join(folder, name.replace("\\", "/")), stored=False) if name else ()):
            if matches := self._names.get(key):
                return matches[0] if len(matches) == 1 else None
        return None


def _spellings(name: str, *, stored: bool) -> Iterator[str]:
    """A spreadsheet turns the name 007 into the number 7."""
    yield (name := unicodedata.normalize("NFC", posixpath.normpath(name)))
    yield (name := name.casefold())
    folder, stem = posixpath.split(posixpath.splitext(name)[0] if stored else name)
    yield f"{folder}/{stem}"
    yield f"{folder}/{stem.lstrip('0') if stem.isdigit() else stem}"
