"""Generated photos that carry their number in a strip of pixels, which survives JPEG and resizing."""

import functools
import io

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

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
        (folder / f"photo-{number}.jpg").write_bytes(jpeg(number))


@functools.cache
def jpeg(number):
    photo(number).save(stream := io.BytesIO(), "JPEG", quality=92)
    return stream.getvalue()


def _with_banner(image):
    image = image.copy()
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0.88 * image.height, *image.size), fill="white")
    draw.text((10, 0.9 * image.height), "STOCK PHOTO 12345", fill="black", font_size=0.07 * image.height)
    return image


# Ways in which a photo is copied. The first is to be saved at JPEG quality 30.
COPIES = {
    "recompressed": lambda image: image,
    "halved": lambda image: image.reduce(2),
    "brighter": lambda image: ImageEnhance.Brightness(image).enhance(1.3),
    "cropped": lambda image: image.crop([round(share * side) for share in (0.1, 0.9) for side in image.size]),
    "mirrored": ImageOps.mirror,
    "banner": _with_banner,
    "contrast": lambda image: ImageEnhance.Contrast(image).enhance(1.5),
    "border": lambda image: ImageOps.expand(image, round(0.08 * min(image.size)), "white"),
    "letterbox": lambda image: ImageOps.expand(image, (0, round(0.14 * image.height)), "black"),
    "corner": lambda image: image.crop((0, 0, round(0.85 * image.width), round(0.75 * image.height))),
}
