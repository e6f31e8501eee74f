"""Listing zip and tar archives. Nothing is ever extracted, so no member can be written anywhere."""

import lzma
import posixpath
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO

from ...core.errors import is_machines_fault
from ...core.formats.files import decode_text
from ...core.formats.folders import is_hidden, kind_by_name, looks_like_image
from .items import MAX_BYTES, TOO_LARGE, Item
from .metadata import SIDECARS, with_metadata

DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError)

# A member's name, its place in the archive, its size, and a way to open it if it is an ordinary file.
_Member = tuple[str, str, int, Callable[[], IO[bytes] | None] | None]


def list_archive(path: Path, kind: str) -> list[Item]:
    """List an archive's members under their names within it. What comes before any damage is kept."""
    items: dict[str, Item] = {}
    metadata_files: dict[str, bytes] = {}
    damage = []
    try:
        for name, part, size, opener in _zip_members(path) if kind == "zip" else _tar_members(path):
            try:
                item = _item(name, part, size, opener, metadata_files)
            except DAMAGE as error:
                if is_machines_fault(error):
                    raise
                item = Item(name, part=part, status="rejected", reason=f"cannot be read from the archive ({error})")
            items[item.name if item.name not in items else part] = item
    except DAMAGE as error:
        if is_machines_fault(error):
            raise
        damage = [Item("", status="rejected", reason=f"the archive is damaged or truncated ({error})")]
    return with_metadata(list(items.values()), path, lambda item: metadata_files[item.part]) + damage


def _item(
    name: str, part: str, size: int, opener: Callable[[], IO[bytes] | None] | None, metadata_files: dict[str, bytes]
) -> Item:
    """Say what a member is. The bytes of a table or sidecar are put in `metadata_files`."""
    name = name.replace("\\", "/")
    if re.match(r"/|[A-Za-z]:", name) or ".." in name.split("/"):
        # The dots are spelt out so that nothing that joins this name to a folder can leave it.
        name = name.lstrip("/").replace("..", "%2E%2E").replace(":", "%3A")
        return Item(name, part=part, status="rejected", reason="its name points outside the archive")
    item = Item(posixpath.normpath(name), part=part)
    if any(map(is_hidden, item.name.split("/"))):
        return item._replace(status="skipped", reason="a hidden or system file")
    if opener is None:
        return item._replace(status="skipped", reason="a link or a special file")
    if size > MAX_BYTES:
        return item._replace(status="rejected", reason=TOO_LARGE)
    kind = kind_by_name(name)
    if kind == "image":
        return item
    stream = opener()
    assert stream
    if kind == "table" or name.endswith(tuple(SIDECARS)):
        metadata_files[part] = stream.read(None if kind == "table" else 1_000_000)  # pyright: ignore[reportArgumentType]
    elif looks_like_image(stream.read(12)):
        return item
    reason = {"table": "a metadata table", "other": "not an image"}.get(kind, "an archive within an archive")
    return item._replace(status="skipped", reason=reason)


def _zip_members(path: Path) -> Iterator[_Member]:
    with zipfile.ZipFile(path) as archive:
        for index, info in enumerate(archive.infolist()):
            if not info.is_dir():
                is_link = stat.S_ISLNK(info.external_attr >> 16)
                yield _zip_name(info), f"zip:{index}", info.file_size, None if is_link else partial(archive.open, info)


def _zip_name(info: zipfile.ZipInfo) -> str:
    """A member's name. macOS and Windows write their own encodings and do not say so; zipfile reads them as cp437."""
    if info.flag_bits & 0x800 or info.filename.isascii():
        return info.filename
    try:
        return decode_text(info.filename.encode("cp437"))
    except UnicodeError:  # One odd name must not cost the archive.
        return info.filename


def _tar_members(path: Path) -> Iterator[_Member]:
    with tarfile.open(path, errors="backslashreplace", encoding="utf-8") as archive:
        for info in archive:
            if not info.isdir():
                opener = partial(archive.extractfile, info) if info.isreg() and not info.issparse() else None
                yield info.name, f"tar:{info.offset_data}:{info.size}", info.size, opener
