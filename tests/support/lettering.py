"""A right answer as an editor or a person would letter it: in another font, size and ink, and a little off."""

import numpy as np
from PIL import ImageDraw

from editwright.curation.rendering.styles import font


def relettered(image, readings, seed=0, texts=None):
    """`texts` are written in place of the readings' own."""
    rng = np.random.default_rng(seed)
    image = image.copy()
    pen = ImageDraw.Draw(image)
    for reading, text in zip(readings, texts or [reading.text for reading in readings], strict=True):
        left, top, right, bottom = (np.array(reading.box) * (image.size * 2)).round().astype(int).tolist()
        paper = tuple(np.median(image.crop((left, top, right, bottom)), axis=(0, 1)).astype(int).tolist())
        pen.rectangle((left, top, right - 1, bottom - 1), paper)
        face = "noto" if max(text) > "\u2100" else rng.choice(["sans", "serif", "noto"])
        size = round(min(0.6 * (bottom - top), 44) * rng.uniform(0.8, 1))
        while font(face, size, bold=bool(seed % 2)).getlength(text) > 0.85 * (right - left):
            size -= 1
        place = np.array([left + right, top + bottom]) / 2 + rng.uniform(-2, 2, 2)
        ink = "#102060" if sum(paper) > 380 else "#ffffff"
        pen.text(tuple(place), text, ink, font(face, size, bold=bool(seed % 2)), "mm")
    return image
