"""Listing a folder of images."""

import os
from collections.abc import Collection, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from .text import as_seen, trimmed

METADATA_NAMES = {f"metadata.{suffix}" for suffix in ("csv", "tsv", "jsonl", "xlsx", "parquet")}
Kind = Literal["image", "table", "zip", "tar", "parquet", "other"]

_SYSTEM_NAMES = {"thumbs.db", "desktop.ini", "__macosx", "@eadir"}
_KINDS: dict[Kind, tuple[str, ...]] = {
    "image": (".jpg", ".jpeg", ".jfif", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".heic", ".heif", ".avif"),
    "zip": (".zip",),
    "tar": (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz"),
    "parquet": (".parquet",),
}
_SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG", b"GIF8", b"II*\0", b"MM\0*", b"\0\0\0\x0cjP")
_BRANDS = (b"WEBP", b"heic", b"heix", b"mif1", b"avif")


class Entry(NamedTuple):
    """One file in a folder, or a subfolder that was not entered."""

    name: str  # within the folder, with forward slashes
    kind: Kind = "other"
    stamp: str = ""  # size and change times
    skip: str = ""  # why it is not an image


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _SYSTEM_NAMES


def kind_by_name(name: str) -> Kind:
    """What a file is, judging by its name alone."""
    name = name.rpartition("/")[2].lower()
    if name in METADATA_NAMES:
        return "table"
    for kind, suffixes in _KINDS.items():
        if name.endswith(suffixes):
            return kind
    return "other"


def looks_like_image(start: bytes) -> bool:
    """Whether a file's first 12 bytes are those of an image."""
    return start.startswith(_SIGNATURES) or start.endswith(_BRANDS)


def shown(name: str) -> str:
    """A file's name as printable text. The name itself may hold any bytes."""
    return name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")


def file_named(folder: Path, name: str) -> Path:
    """The file that a table's cell names: as it is spelt, or else the only one that differs in case or Unicode form."""
    relative = Path(trimmed(name).replace("\\", "/").replace("\0", "\ufffd"))
    if os.path.exists(folder / relative):
        return folder / relative
    path = folder
    for part in relative.parts:
        if not os.path.exists(path / part):
            alike = _names_in(path).get(as_seen(part).casefold(), [])
            if len(alike) != 1:
                return folder / relative
            part = alike[0]
        path /= part
    return path


def _names_in(folder: Path) -> dict[str, list[str]]:
    try:
        return _names_when_changed(folder.absolute(), folder.stat().st_mtime_ns)
    except OSError:
        return {}


@lru_cache(maxsize=64)
def _names_when_changed(folder: Path, changed: int) -> dict[str, list[str]]:
    """A folder's names by their caseless form. It is listed once, however many rows name files that it lacks."""
    names: dict[str, list[str]] = {}
    for name in os.listdir(folder):
        names.setdefault(as_seen(name).casefold(), []).append(name)
    return names


def walk(folder: Path, ours: Collection[Path] = ()) -> Iterator[Entry]:
    """List every file in name order. Links are followed, each folder once, and the folders in `ours` are skipped."""
    yield from _walk(str(folder), "", set(), {os.path.realpath(path) for path in ours})


def entry_of(path: str, name: str) -> Entry:
    try:
        if not os.path.isfile(path):
            return Entry(name, skip="a broken link or a special file")
        kind = kind_by_name(name)
        if kind == "other":
            with open(path, "rb") as stream:
                if looks_like_image(stream.read(12)):
                    kind = "image"
        stat = os.stat(path)
    except OSError as error:
        return Entry(name, skip=f"cannot be read ({error.strerror})")
    skip = {"image": "", "table": "a metadata table"}.get(kind, "not an image")
    return Entry(name, kind, f"{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}", skip)


def _walk(folder: str, prefix: str, seen: set[str], ours: set[str]) -> Iterator[Entry]:
    folder_name = prefix.rstrip("/") or "."
    real = os.path.realpath(folder)
    if real in ours:
        yield Entry(folder_name, skip="the project's own folder")
        return
    if real in seen:
        yield Entry(folder_name, skip="a folder that was read already")
        return
    seen.add(real)
    try:
        with os.scandir(folder) as listing:
            # Real folders first, so that a link to one does not rename its files.
            children = sorted(listing, key=lambda child: (child.is_symlink(), child.name))
    except OSError as error:
        yield Entry(folder_name, skip=f"the folder cannot be read ({error.strerror})")
        return
    for child in children:
        # Unlike `is_dir`, `isdir` does not raise on a link that leads back to itself.
        is_folder = os.path.isdir(child.path) if child.is_symlink() else child.is_dir()
        if is_hidden(child.name):
            yield Entry(prefix + child.name, skip="a hidden or system file")
        elif is_folder:
            yield from _walk(child.path, f"{prefix}{child.name}/", seen, ours)
        else:
            yield entry_of(child.path, prefix + child.name)
