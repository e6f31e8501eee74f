"""Listing a source folder."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from .errors import EditwrightError

METADATA_NAMES = {"metadata.csv", "metadata.tsv", "metadata.jsonl", "metadata.xlsx"}
_SYSTEM_NAMES = {"thumbs.db", "desktop.ini", "__macosx", "@eadir"}
_IMAGE_SUFFIXES = {
    ".jpg",
    ".jpeg",
    ".jfif",
    ".png",
    ".webp",
    ".gif",
    ".bmp",
    ".tif",
    ".tiff",
    ".heic",
    ".heif",
    ".avif",
}
_SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG", b"GIF8", b"II*\0", b"MM\0*", b"\0\0\0\x0cjP")
_BRANDS = (b"WEBP", b"heic", b"heix", b"mif1", b"avif")


@dataclass(frozen=True)
class Entry:
    path: Path
    stamp: str = ""
    skip: str = ""


def walk(folder: Path, ours: Collection[Path] = ()) -> Iterator[Entry]:
    """Every file in name order. Links are followed, each folder once; `ours` are the project's own."""
    if not folder.is_dir():
        raise EditwrightError(
            f"The source folder {folder} does not exist. Correct its `path` under [[sources]] in editwright.toml."
        )
    yield from _walk(folder, set(), {path.resolve() for path in ours})


def _walk(folder: Path, seen: set[Path], ours: set[Path]) -> Iterator[Entry]:
    if (real := folder.resolve()) in ours or real in seen:
        yield Entry(folder, skip="the project's own folder" if real in ours else "a folder that was read already")
        return
    seen.add(real)
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        yield Entry(folder, skip=f"the folder cannot be read ({error.strerror})")
        return
    for path in paths:
        if path.name.startswith((".", "~$")) or path.name.lower() in _SYSTEM_NAMES:
            yield Entry(path, skip="a hidden or system file")
        elif os.path.isdir(path):
            yield from _walk(path, seen, ours)
        else:
            yield _entry(path)


def _entry(path: Path) -> Entry:
    try:
        if not path.is_file():
            return Entry(path, skip="a broken link or a special file")
        if path.name.lower() in METADATA_NAMES:
            return Entry(path, skip="a metadata table")
        if path.suffix.lower() not in _IMAGE_SUFFIXES:
            with path.open("rb") as stream:
                start = stream.read(12)
            if not (start.startswith(_SIGNATURES) or start.endswith(_BRANDS)):
                return Entry(path, skip="not an image")
        stat = path.stat()
    except OSError as error:
        return Entry(path, skip=f"cannot be read ({error.strerror})")
    return Entry(path, f"{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}")
