"""Images as a judge gets them. Every one is prepared alike, so its format tells nothing about its maker."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ...core.formats.hashing import digest, digest_bytes
from ...core.images import UnreadableImage, decode, encode
from ...core.progress import cores, in_parallel, progress
from ...core.workspace.folder import Workspace

_CELLS = 64
_NOTICEABLE = 12  # of 255, in a cell's mean colour


class Pictures:
    def __init__(self, workspace: Workspace, rules: Mapping[str, Any]) -> None:
        self._db, self.assets = workspace.db, workspace.assets
        self._max_side, self._quality = rules["max_side"], rules["jpeg_quality"]

    def known(self, sha: str) -> str | None:
        """The asset for a file with this hash, if that was prepared."""
        asset = self._db.fact(self._key(sha))
        return asset if asset and self.assets.path(asset).exists() else None

    def prepare(self, data: bytes) -> str:
        """Raises `UnreadableImage`."""
        if not (asset := self.known(sha := digest_bytes(data))):
            decoded = decode(data, self._max_side)
            asset = self.add(decoded.image)
            with self._db.transaction():
                self._db.set_fact(self._key(sha), asset)
                self._db.set_fact(f"size:{sha}", decoded.size)
        return asset

    def size_of(self, sha: str) -> tuple[int, int]:
        """Of a prepared file, before it was reduced."""
        return tuple(self._db.fact(f"size:{sha}"))

    def prepare_file(self, path: Path) -> str:
        """A file that has not been touched is not read again."""
        try:
            stat = path.stat()
            stamp = "file:" + digest(str(path.absolute()), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)[:32]
            if (sha := self._db.fact(stamp)) and (asset := self.known(sha)):
                return asset
            data = path.read_bytes()
        except OSError as error:
            raise UnreadableImage(path, f"cannot be read ({error.strerror})") from error
        self._db.set_fact(stamp, digest_bytes(data))
        return self.prepare(data)

    def prepare_all(self, groups: Iterable[Sequence[bytes]], total: int) -> None:
        with progress("Reading the release", total) as advance:
            for _ in in_parallel(lambda group: [*map(self.prepare, group)], groups, min(cores(), 8)):
                advance(1)

    def add(self, image: Image.Image) -> str:
        return self.assets.add(encode(image, lossless=False, quality=self._quality))

    def change(self, source: str, output: str) -> float:
        """The share of the picture that differs noticeably, whatever the two sizes."""
        if (share := self._db.fact(key := f"change:{source[:24]}:{output[:24]}")) is None:
            first, second = (
                np.asarray(self.assets.open(name, 4 * _CELLS).resize((_CELLS, _CELLS), Image.Resampling.BOX), int)
                for name in (source, output)
            )
            self._db.set_fact(key, share := float((abs(first - second).max(axis=2) > _NOTICEABLE).mean()))
        return share

    def _key(self, sha: str) -> str:
        return f"prepared:{sha}:{self._max_side}:{self._quality}"
