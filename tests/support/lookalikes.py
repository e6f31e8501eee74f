"""Generated pictures that look alike and are not copies: charts with other data, pages with other
words, and products on white."""

from string import ascii_lowercase

import numpy as np
from PIL import Image, ImageDraw, ImageOps

_BLUE = "#1f77b4"
_SLICES = (_BLUE, "#ff7f0e", "#2ca02c", "#d62728", "#9467bd")


def _axes():
    image = Image.new("RGB", (640, 480), "white")
    draw = ImageDraw.Draw(image)
    draw.rectangle((80, 60, 580, 420), "#eaeaf2")
    draw.text((320, 30), "Sales by month", "black", anchor="mm", font_size=22)
    for step in range(6):
        y = 420 - 72 * step
        draw.line((80, y, 580, y), "#cccccc")
        draw.text((70, y), str(20 * step), "black", anchor="rm", font_size=16)
        draw.text((120 + 84 * step, 438), str(step + 1), "black", anchor="mm", font_size=16)
    draw.rectangle((80, 60, 580, 420), outline="black", width=2)
    return image, draw


def bar_chart(seed):
    image, draw = _axes()
    for step, height in enumerate(np.random.default_rng(seed).integers(60, 340, 6)):
        draw.rectangle((92 + 84 * step, 420 - height, 148 + 84 * step, 420), _BLUE)
    return image


def line_chart(seed):
    image, draw = _axes()
    heights = np.random.default_rng(seed).integers(60, 340, 12)
    draw.line([(100 + 42 * step, 420 - height) for step, height in enumerate(heights)], _BLUE, 3)
    return image


def pie_chart(seed):
    image = Image.new("RGB", (640, 480), "white")
    draw = ImageDraw.Draw(image)
    draw.text((320, 30), "Sales by region", "black", anchor="mm", font_size=22)
    angles = [0, *np.cumsum(360 * np.random.default_rng(seed).dirichlet([3] * len(_SLICES)))]
    for start, end, colour in zip(angles, angles[1:], _SLICES, strict=False):
        draw.pieslice((140, 80, 500, 440), start, end, colour)
    return image


def page(seed):
    random = np.random.default_rng(seed)
    image = Image.new("RGB", (480, 640), "#f4f1e8")
    draw = ImageDraw.Draw(image)
    draw.text((40, 40), "Annual report", "black", font_size=30)
    for line in range(22):
        words = ["".join(random.choice(list(ascii_lowercase), length)) for length in random.integers(2, 10, 9)]
        draw.text((40, 100 + 22 * line), " ".join(words)[:48], "black", font_size=16)
    return image


DRAWINGS = {"bars": bar_chart, "lines": line_chart, "pie": pie_chart, "page": page}


def printed_shirt(picture):
    """The same grey shirt on white each time, with this picture on its chest."""
    image = Image.new("RGB", (512, 512), "white")
    left = [(205, 70), (140, 85), (45, 185), (105, 235), (145, 195), (145, 460)]
    right = [(512 - x, y) for x, y in reversed(left)]
    ImageDraw.Draw(image).polygon([*left, *right, (256, 105)], "#666666")
    image.paste(ImageOps.fit(picture, (140, 140)), (186, 160))
    return image
