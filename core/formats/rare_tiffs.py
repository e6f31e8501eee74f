"""The TIFF layouts that Pillow does not open, such as floating-point colour and CMYK with alpha."""

from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_MODES = {("MINISBLACK", 1): "L", ("MINISBLACK", 2): "LA", ("RGB", 3): "RGB", ("RGB", 4): "RGBA"}
_ORIENTATION = 274
_PROFILE = 34675


def to_8_bits(values: NDArray[Any]) -> NDArray[np.uint8]:
    """Scale to 0 to 255. 16-bit values have a fixed range; 32-bit and float ones use whichever usual range fits."""
    if values.dtype == np.uint8:
        return values
    ranges = (65535,) if values.dtype.kind == "u" and values.dtype.itemsize == 2 else (1, 255, 65535)
    values = np.nan_to_num(values.astype(np.float32), posinf=0, neginf=0)
    peak = float(values.max())
    top = next((limit for limit in ranges if peak <= limit * 1.05), peak)
    return (np.clip(values / top, 0, 1) * 255).round().astype(np.uint8)


def open_rare_tiff(stream: IO[bytes], max_pixels: int) -> Image.Image:
    import tifffile

    with tifffile.TiffFile(stream) as file:
        page: Any = file.pages.first
        if page.imagewidth * page.imagelength > max_pixels:
            raise Image.DecompressionBombError
        pixels = page.asarray()
        pixels = to_8_bits(np.moveaxis(pixels, 0, -1) if page.axes == "SYX" else np.atleast_3d(pixels))
        orientation = page.tags.valueof(_ORIENTATION, 1)
        profile = page.tags.valueof(_PROFILE)
        colour_model = page.photometric.name
    channels = pixels.shape[2]
    if colour_model == "SEPARATED" and channels >= 4:
        mode = "CMYK"
        opacity = pixels[..., 4:5] / 255 if channels > 4 else 1
        pixels = (pixels[..., :4] * opacity).astype(np.uint8)  # Laying it on white means less ink.
    elif (colour_model, channels) in _MODES:
        mode = _MODES[colour_model, channels]
    else:
        raise ValueError(f"a TIFF with {channels} channels of kind {colour_model}")
    image = Image.frombytes(mode, pixels.shape[1::-1], np.ascontiguousarray(pixels).tobytes())
    image.format = "TIFF"
    image.info["icc_profile"] = profile
    image.getexif()[_ORIENTATION] = int(orientation)
    return image
