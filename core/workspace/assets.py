"""The workspace's own copies of images, named by the hash of their bytes."""

from __future__ import annotations

import base64
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import EditwrightError
from ..formats.files import write_atomically
from ..formats.hashing import digest_bytes

if TYPE_CHECKING:
    from PIL import Image


def suffix_of(data: bytes) -> str:
    return ".png" if data.startswith(b"\x89PNG") else ".jpg"


def name_of(data: bytes) -> str:
    return digest_bytes(data) + suffix_of(data)


@dataclass(frozen=True)
class Assets:
    """A folder of images. An asset is one of them, named `<sha256>.jpg` or `<sha256>.png`."""

    folder: Path
    scratch: Path | None = None  # takes new images in a dry run
    remedy: str = "run `editwright evaluate` again"  # how a user has a lost image made again

    def add(self, data: bytes) -> str:
        name = name_of(data)
        if not self.path(name).exists() or self.path(name).read_bytes() != data:
            write_atomically((self.scratch or self.folder) / name[:2] / name, data)
        return name

    def path(self, name: str) -> Path:
        if self.scratch and (self.scratch / name[:2] / name).exists():
            return self.scratch / name[:2] / name
        return self.folder / name[:2] / name

    def size(self, name: str) -> int:
        path = self.path(name)
        return path.stat().st_size if path.exists() else len(self.read(name))

    def read(self, name: str) -> bytes:
        path = self.path(name)
        data = path.read_bytes() if path.exists() else b""
        if digest_bytes(data) != path.stem:
            raise EditwrightError(f"{path} is missing or was changed. Delete it if it is there, and {self.remedy}.")
        return data

    def open(self, name: str, max_side: int | None = None) -> Image.Image:
        from ..images import decode

        self.read(name)
        return decode(self.path(name), max_side).image

    def own_data_url(self, name: str) -> str:
        """A data URL of the stored bytes, neither reduced nor compressed again."""
        kind = "png" if name.endswith(".png") else "jpeg"
        return f"data:image/{kind};base64,{base64.b64encode(self.read(name)).decode()}"

    def data_url(self, name: str, max_side: int, quality: int = 80) -> str:
        from ..images import data_url

        return data_url(self.open(name, max_side), quality)
