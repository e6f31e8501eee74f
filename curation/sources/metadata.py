"""What tables and sidecar files say about each image."""

import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from ...core.errors import EditwrightError
from ...core.formats.files import decode_text
from ...core.formats.licenses import spdx_id
from ...core.formats.nesting import parse_json
from ...core.formats.tables import cell_text, column_name, read_rows
from ...core.formats.text import as_seen, trimmed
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
    """The short, plain values under their usual names. A column of embeddings or EXIF is of no use here."""
    cells = (
        (column_name(key), trimmed(cell_text(value)))
        for key, value in values.items()
        if not isinstance(value, list | dict | bytes)
    )
    return {ALIASES.get(name, name): text[:_LONGEST_VALUE] for name, text in cells if text}


def with_metadata(items: Sequence[Item], root: Path, read: Callable[[Item], bytes]) -> list[Item]:
    """The items with the columns that tables and sidecars give them.

    A table names files relative to its own folder, and overrides a sidecar. `root` is for messages.
    """
    columns = _from_sidecars(items, read)
    tables = [item for item in items if item.reason == "a metadata table" and _is_at_hand(item)]
    index = _NameIndex([item.name for item in items if item.status != "skipped"] if tables else [])
    given: dict[str, tuple[tuple[str, ...], str]] = {}
    for table in tables:
        path = root / table.name
        folder = posixpath.dirname(table.name)
        unmatched = []
        for row in read_rows(path, ["file_name"], ALIASES, data=read(table)):
            if row.fault and row.fault.oversized:
                notice(f"{path}:{row.line}: {row.fault.problem}, so only its start is used.")
            else:
                row.check(path)  # Without its row, an image would get the source's licence in place of its own.
            name = index.find(folder, row["file_name"])
            if not name:
                unmatched.append(row)
                continue
            credit = spdx_id(row["license"]) or row["license"], row["author"], row["url"]
            first_credit, first_row = given.setdefault(name, (credit, f"{path}:{row.line}"))
            if first_credit != credit:
                raise EditwrightError(
                    f"{path}:{row.line}: {row['file_name']} has other credits at {first_row}. Keep one row."
                )
            columns[name] |= columns_of({key: value for key, value in row.cells.items() if key != "file_name"})
            if row["target"]:
                columns[name]["target"] = index.find(folder, row["target"]) or row["target"]
        if unmatched:
            notice(
                f'{path}:{unmatched[0].line}: there is no file "{unmatched[0]["file_name"]}". '
                f"{len(unmatched)} row(s) match no file and are not used."
            )
    return [
        item._replace(columns={**item.columns, **columns[item.name]}) if item.name in columns else item
        for item in items
    ]


def _from_sidecars(items: Sequence[Item], read: Callable[[Item], bytes]) -> dict[str, dict[str, str]]:
    """Columns from the files that WebDataset and img2dataset write: `001.json` and `001.txt` beside `001.jpg`."""
    columns: dict[str, dict[str, str]] = defaultdict(dict)
    sidecars = [
        item
        for item in items
        if item.reason == "not an image" and _is_at_hand(item) and item.name.endswith(tuple(SIDECARS))
    ]
    if not sidecars:
        return columns
    images = defaultdict(list)
    for item in items:
        if item.status == "ok":
            images[item.name.rpartition(".")[0]].append(item.name)
    for item in sidecars:
        stem, suffix = posixpath.splitext(item.name)
        if stem not in images:
            continue
        try:
            text = decode_text(read(item))
        except UnicodeError:
            notice(f"{item.name} is not text, so it is not used.")
            continue
        try:
            values = {SIDECARS[suffix]: text} if SIDECARS[suffix] else {**parse_json(text)}
        except (ValueError, TypeError):
            notice(f"{item.name} is not a JSON object, so it is not used.")
            continue
        for name in images[stem]:
            columns[name] |= columns_of(values)
    return columns


def _is_at_hand(item: Item) -> bool:
    """False for what lies in an archive within a folder, since that archive's own listing has applied it."""
    return not (item.file and item.part)


class _NameIndex:
    """Finds a file by the closest spelling that fits just one."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names: dict[tuple[int, str], list[str]] = defaultdict(list)
        for name in names:
            for key in enumerate(_spellings(name, stored=True)):
                self._names[key].append(name)

    def find(self, folder: str, name: str) -> str | None:
        if not name:
            return None
        path = posixpath.join(folder, name.replace("\\", "/"))
        for key in enumerate(_spellings(path, stored=False)):
            matches = self._names.get(key)
            if matches:
                return matches[0] if len(matches) == 1 else None
        return None


def _spellings(name: str, *, stored: bool) -> Iterator[str]:
    """Ever looser spellings: exact, in any case, without the suffix, and with 007 as a spreadsheet's 7."""
    name = unicodedata.normalize("NFC", posixpath.normpath(name))
    yield name
    name = as_seen(name).casefold()
    yield name
    folder, stem = posixpath.split(posixpath.splitext(name)[0] if stored else name)
    yield f"{folder}/{stem}"
    yield f"{folder}/{stem.lstrip('0') if stem.isdigit() else stem}"
