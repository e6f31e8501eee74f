"""The card's figure: samples in each task. It shows no photo."""

import io
from collections import Counter

from .manifest import Manifest

_COLOURS = ("#4c63c7", "#d9792b", "#2f9272", "#b0487f", "#7a5fb5", "#8a8a2e")
_WIDTH, _ROW, _SCALE = 760, 22, 2


def figure(manifest: Manifest) -> bytes:
    """Tasks and subsets go by their ids, which any font can draw."""
    from PIL import Image, ImageDraw, ImageFont

    counts, tasks = Counter(sample["task"] for sample in manifest["samples"]), manifest["tasks"]
    subsets = list(dict.fromkeys(task["subset"] for task in tasks))
    image = Image.new("RGB", (_WIDTH * _SCALE, (len(tasks) + len(subsets) + 1) * _ROW * _SCALE), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(13 * _SCALE)
    left = max(draw.textlength(task["id"], font) for task in tasks) + 40 * _SCALE
    y, half = 0, _ROW * _SCALE * 0.36
    for number, subset in enumerate(subsets):
        colour, own = _COLOURS[number % len(_COLOURS)], [task["id"] for task in tasks if task["subset"] == subset]
        y += _ROW * _SCALE
        draw.text((10 * _SCALE, y), f"{subset}: {sum(counts[id] for id in own):,}", colour, font, "lm")
        for id in own:
            y += _ROW * _SCALE
            right = left + (image.width - left - 60 * _SCALE) * counts[id] / max(counts.values())
            draw.text((left - 8 * _SCALE, y), id, "#1c2330", font, "rm")
            draw.rectangle((left, y - half, right, y + half), colour)
            draw.text((right + 6 * _SCALE, y), f"{counts[id]:,}", "#1c2330", font, "lm")
    image.save(stream := io.BytesIO(), "PNG")
    return stream.getvalue()
