"""Generated photos that carry their number in a strip of pixels, which survives JPEG and resizing."""

import numpy as np
from PIL import Image

_BITS = 8


def photo(number, size=(320, 256)):
    blocks = np.random.default_rng(number).integers(0, 256, (8, _BITS, 3), dtype=np.uint8)
    blocks[0] = [[255 * (number >> bit & 1)] * 3 for bit in range(_BITS)]
    return Image.fromarray(blocks).resize(size, Image.Resampling.NEAREST)


def number_of(image):
    grey = image.convert("L")
    centres = [(int((bit + 0.5) * grey.width / _BITS), grey.height // 16) for bit in range(_BITS)]
    return sum((grey.getpixel(centre) > 127) << bit for bit, centre in enumerate(centres))


def write_photos(folder, numbers):
    folder.mkdir(parents=True, exist_ok=True)
    for number in numbers:
        photo(number).save(folder / f"photo-{number}.jpg", quality=92)
