"""Listing a folder of images."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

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
    name: str  # within the folder, with forward slashes
    kind: Kind = "other"
    stamp: str = ""  # size and change times
    skip: str = ""  # why it is not an image


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _SYSTEM_NAMES


def kind_by_name(name: str) -> Kind:
    if (name := name.rpartition("/")[2].lower()) in METADATA_NAMES:
        return "table"
    for kind, suffixes in _KINDS.items():
        if name.endswith(suffixes):
            return kind
    return "other"


def looks_like_image(start: bytes) -> bool:
    """From a file's first 12 bytes."""
    return start.startswith(_SIGNATURES) or start.endswith(_BRANDS)


def shown(name: str) -> str:
    """A file's name need not be valid text."""
    return name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")


def walk(folder: Path, ours: Collection[Path] = ()) -> Iterator[Entry]:
    """Every file in name order. Links are followed, each folder once; `ours` are the project's own."""
    yield from _walk(str(folder), "", set(), {os.path.realpath(path) for path in ours})


def entry_of(path: str, name: str) -> Entry:
    try:
        if not os.path.isfile(path):
            return Entry(name, skip="a broken link or a special file")
        if (kind := kind_by_name(name)) == "other":
            with open(path, "rb") as stream:
                kind = "image" if looks_like_image(stream.read(12)) else kind
        stat = os.stat(path)
    except OSError as error:
        return Entry(name, skip=f"cannot be read ({error.strerror})")
    skip = {"image": "", "table": "a metadata table"}.get(kind, "not an image")
    return Entry(name, kind, f"{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}", skip)


def _walk(folder: str, prefix: str, seen: set[str], ours: set[str]) -> Iterator[Entry]:
    own_name = prefix.rstrip("/") or "."
    if (real := os.path.realpath(folder)) in ours or real in seen:
        yield Entry(own_name, skip="the project's own folder" if real in ours else "a folder that was read already")
        return
    seen.add(real)
    try:
        with os.scandir(folder) as listing:
            # Real folders first, so that a link to one does not rename its files.
            children = sorted(listing, key=lambda child: (child.is_symlink(), child.name))
    except OSError as error:
        yield Entry(own_name, skip=f"the folder cannot be read ({error.strerror})")
        return
    for child in children:
        if is_hidden(child.name):
            yield Entry(prefix + child.name, skip="a hidden or system file")
        elif os.path.isdir(child.path) if child.is_symlink() else child.is_dir():
            yield from _walk(child.path, f"{prefix}{child.name}/", seen, ours)
        else:
            yield entry_of(child.path, prefix + child.name)
