"""Decoding any ordinary image to the pixels that a person would see, and encoding without metadata."""

import base64
import io
import mmap
import os
import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import IO

import numpy as np
from PIL import Image, ImageCms, UnidentifiedImageError

from .errors import EditwrightError, is_machines_fault
from .formats.rare_tiffs import open_rare_tiff, to_8_bits

MAX_PIXELS = 256_000_000
_AMPLE_MEMORY = 1 << 30
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP", "AVIF", "HEIF", "JPEG2000", "PPM")
_LOSSLESS = {"PNG", "TIFF", "GIF", "BMP", "PPM"}
_ORIENTATION = 0x0112
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class UnreadableImage(EditwrightError):
    """A file gives no pixels. `reason` says why, without the path."""

    def __init__(self, path: object, reason: str) -> None:
        super().__init__(f"{path}: {reason}. Replace or remove the file.")
        self.reason = reason


@dataclass(frozen=True)
class Decoded:
    """An image's pixels, and what its file was like."""

    image: Image.Image
    size: tuple[int, int]  # upright, before any reduction
    lossless: bool


def load_image(path: str | os.PathLike[str]) -> Image.Image:
    """The image upright, in sRGB, as RGB on white, with no metadata. Raises `UnreadableImage`."""
    return decode(path).image


def decode(source: str | os.PathLike[str] | bytes, max_side: int | None = None) -> Decoded:
    """As `load_image`, reduced to `max_side`, which for a JPEG skips most of the decoding."""
    _set_up_pillow()
    path = "The image" if isinstance(source, bytes) else source
    try:
        length = len(source) if isinstance(source, bytes) else os.path.getsize(source)
        if not length:
            raise UnreadableImage(path, "the file is empty")
        with _stream_of(source) as stream, _open(stream) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            size = opened.size
            if max_side and max(size) > max_side:
                opened.draft(None, tuple(max(1, side * max_side // max(size)) for side in size))  # pyright: ignore[reportArgumentType]
            opened.load()
            image = _to_srgb(opened)
            turn = _turn_of(opened)
            if turn is not None:
                image = image.transpose(turn)
            if (image.width > image.height) != (size[0] > size[1]):
                size = size[1], size[0]
            lossless = opened.format in _LOSSLESS
    except UnreadableImage:
        raise
    except Exception as error:  # Damaged files raise all kinds of errors from inside the decoders.
        if is_machines_fault(error) or _may_be_for_lack_of_memory(error):
            cause = error.strerror if isinstance(error, OSError) and error.strerror else "Not enough memory"
            raise EditwrightError(
                f"{path} could not be decoded: {cause}. That is this machine's fault and not the image's, so nothing "
                "was recorded for it. Free some resources and run this again; finished work is kept."
            ) from error
        raise UnreadableImage(path, _reason(error)) from error
    if max_side:
        image.thumbnail((max_side, max_side), Image.Resampling.LANCZOS)
    image.info = {}
    return Decoded(image, size, lossless)


def upright_rgb(image: Image.Image) -> Image.Image:
    """An image in memory as `load_image` would give it: upright, in sRGB, as RGB on white."""
    turn = _turn_of(image)
    if image.mode != "RGB" or image.has_transparency_data or image.info.get("icc_profile"):
        image = _to_srgb(image)
    return image if turn is None else image.transpose(turn)


def stored_pixels(data: bytes) -> Image.Image:
    """The RGB values in a readable file, with no regard to its colour profile, orientation or transparency."""
    _set_up_pillow()
    with _open(io.BytesIO(data)) as opened:
        return opened.convert("RGB")


def encode(image: Image.Image, *, lossless: bool, quality: int = 95) -> bytes:
    """PNG or JPEG bytes that hold pixels and nothing else."""
    bare = Image.new("RGB", image.size, None)
    bare.paste(image)
    stream = io.BytesIO()
    if lossless:
        bare.save(stream, "PNG")
    else:
        bare.save(stream, "JPEG", quality=quality, subsampling=0)
    return stream.getvalue()


def data_url(image: Image.Image, quality: int) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(encode(image, lossless=False, quality=quality)).decode()


@cache
def _set_up_pillow() -> None:
    from pillow_heif import register_heif_opener

    register_heif_opener()
    # Pillow's own limit would refuse the photos of 200-megapixel phones.
    if Image.MAX_IMAGE_PIXELS is not None:
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
    warnings.filterwarnings("ignore", module=r"PIL\.(TiffImagePlugin|JpegImagePlugin)")


def _stream_of(source: str | os.PathLike[str] | bytes) -> IO[bytes]:
    return io.BytesIO(source) if isinstance(source, bytes) else open(source, "rb")


def _open(stream: IO[bytes]) -> Image.Image:
    is_tiff = stream.read(4) in (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
    try:
        return Image.open(stream, formats=_FORMATS)
    except UnidentifiedImageError:
        if not is_tiff:
            raise
        stream.seek(0)
        return open_rare_tiff(stream, MAX_PIXELS)


def _may_be_for_lack_of_memory(error: Exception) -> bool:
    """The WebP, JPEG and AVIF decoders report a failed allocation as damage. So see whether memory is to be had."""
    if isinstance(error, UnidentifiedImageError | Image.DecompressionBombError) or "truncated" in str(error).lower():
        return False
    try:
        mmap.mmap(-1, _AMPLE_MEMORY).close()  # Its pages are never touched, so this costs nothing.
    except (OSError, MemoryError):
        return True
    return False


def _reason(error: Exception) -> str:
    if isinstance(error, Image.DecompressionBombError):
        return f"larger than the limit of {MAX_PIXELS // 10**6} megapixels"
    if isinstance(error, UnidentifiedImageError):
        return "not an image in a supported format"
    if isinstance(error, OSError) and error.strerror:
        return f"cannot be read ({error.strerror})"
    if "truncated" in str(error).lower():
        return "the file is truncated"
    return f"the image data is damaged ({error})"


def _turn_of(image: Image.Image) -> Image.Transpose | None:
    try:
        return _UPRIGHT.get(image.getexif().get(_ORIENTATION, 1))
    except Exception as error:
        if is_machines_fault(error):
            raise
        return None  # Broken EXIF must not cost good pixels.


def _to_srgb(opened: Image.Image) -> Image.Image:
    image = opened
    if opened.mode.startswith(("I", "F")):  # Grey of 16 or 32 bits, which `convert` would turn white.
        image = Image.fromarray(to_8_bits(np.asarray(opened)))
    alpha = None
    if image.has_transparency_data:
        image = image.convert("LA" if image.mode in ("1", "L", "LA") else "RGBA")
        alpha = image.getchannel("A")
        image = image.convert(image.mode[:-1])
    elif image.mode not in ("L", "RGB", "CMYK"):
        image = image.convert("RGB")
    profile = opened.info.get("icc_profile")
    if profile:
        with suppress(ImageCms.PyCMSError, OSError, TypeError):  # A broken profile is taken as sRGB.
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            target = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, source, target, outputMode="RGB") or image
    image = image.convert("RGB")
    if alpha is None:
        return image
    return Image.composite(image, Image.new("RGB", image.size, "white"), alpha)
