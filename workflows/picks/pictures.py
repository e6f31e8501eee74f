"""The pixels that the board shows: thumbnails and large views, read from the sources."""

import threading
from collections import OrderedDict

from ...core.errors import EditwrightError
from ...core.formats.hashing import digest_bytes
from ...core.images import decode, encode
from ...core.workspace.catalog import SourceFile
from ...curation.sources.reading import Reader
from .library import Library

_THUMBNAIL_SIDE = 400
_LARGE_SIDE = 2048
_THUMBNAILS_KEPT = 2000  # about 80 MB


class NotShown(EditwrightError):
    """The board has no picture of this, or may not show it."""


class Thumbnails:
    """Small JPEGs, of which the latest stay in memory. Nothing is written, so a takedown leaves no copy behind."""

    def __init__(self) -> None:
        self._kept: OrderedDict[str, bytes] = OrderedDict()
        self._lock = threading.Lock()

    def of(self, library: Library, image: str) -> bytes:
        shown_file(library, image)
        with self._lock:
            if image in self._kept:
                self._kept.move_to_end(image)
                return self._kept[image]
        data = encode(decode(original_of(library, image), _THUMBNAIL_SIDE).image, lossless=False, quality=80)
        with self._lock:
            self._kept[image] = data
            if len(self._kept) > _THUMBNAILS_KEPT:
                self._kept.popitem(last=False)
        return data


def large_view(library: Library, image: str) -> bytes:
    return encode(decode(original_of(library, image), _LARGE_SIDE).image, lossless=False, quality=90)


def shown_file(library: Library, image: str) -> SourceFile:
    file = library.by_image.get(image)
    if file is None:
        raise NotShown("The project has no such image. Reload the page.")
    hidden = library.why_hidden(file)
    if hidden:
        raise NotShown(f"{file.path}: {hidden.lower()}.")
    return file


def original_of(library: Library, image: str) -> bytes:
    """The bytes that stage 2 screened. Whatever has taken their place is not shown."""
    file = shown_file(library, image)
    with Reader() as reader:
        data = reader.read(library.address_of(file))
    if digest_bytes(data) != image:
        raise NotShown(f"{file.path} has changed since stage 2 read it. Run `editwright collect`.")
    return data
