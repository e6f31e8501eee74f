"""Source images as files that a hosted editor accepts."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image

from ...core.images import UnreadableImage, decode, encode
from ...core.models import CallFailed

_MEDIA_TYPES = {"JPEG": "image/jpeg", "PNG": "image/png"}
_NOT_JUST_PIXELS = {"exif", "xmp", "icc_profile", "transparency"}


@dataclass(frozen=True)
class Upload:
    """A PNG or JPEG file that is upright, opaque and in sRGB."""

    data: bytes
    media_type: str

    @property
    def suffix(self) -> str:
        return ".png" if self.media_type == "image/png" else ".jpg"


def uploads(sources: Sequence[bytes], most_bytes: int) -> list[Upload]:
    """Each shows what the judge will see, in at most `most_bytes`. Raises `CallFailed` for one that is unreadable."""
    return [_upload(data, image, most_bytes) for data, image in zip(sources, opened(sources), strict=True)]


def opened(sources: Sequence[bytes]) -> list[Image.Image]:
    try:
        return [decode(source).image for source in sources]
    except UnreadableImage as error:
        raise UnreadableSource(error.reason) from error


class UnreadableSource(CallFailed):
    """A sample's image gives no pixels. That says nothing about the editor."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"a source image cannot be read ({reason})")


def _upload(data: bytes, image: Image.Image, most_bytes: int) -> Upload:
    media_type = _plain_type(data)
    if media_type and len(data) <= most_bytes:
        return Upload(data, media_type)
    lossless = encode(image, lossless=True)
    if len(lossless) <= most_bytes:
        return Upload(lossless, "image/png")
    while len(lossy := encode(image, lossless=False)) > most_bytes:
        image = image.reduce(2)
    return Upload(lossy, "image/jpeg")


def _plain_type(data: bytes) -> str | None:
    """The media type of a file that every server reads alike. None for any other."""
    try:
        with Image.open(io.BytesIO(data), formats=list(_MEDIA_TYPES)) as image:
            image.load()  # A PNG may keep its EXIF after the pixels.
            is_plain = image.mode == "RGB" and not _NOT_JUST_PIXELS & image.info.keys() and not image.getexif()
            return _MEDIA_TYPES.get(image.format or "") if is_plain else None
    except OSError:
        return None
