"""The card's figure: samples in each task. It shows no photo."""

import io
from collections import Counter

from .manifest import Manifest

_COLOURS = ("#4c63c7", "#d9792b", "#2f9272", "#b0487f", "#7a5fb5", "#8a8a2e")
_WIDTH = 760
_ROW = 22
_SCALE = 2  # pixels for each unit, so that it is sharp on a dense screen


def figure(manifest: Manifest) -> bytes:
    """Draw a bar chart as a PNG. Tasks and subsets go by their ids, which any font can draw."""
    from PIL import Image, ImageDraw, ImageFont

    tasks = manifest.tasks
    counts = Counter(sample.task for sample in manifest.samples)
    subsets = list(dict.fromkeys(task.subset for task in tasks))
    image = Image.new("RGB", (_WIDTH * _SCALE, (len(tasks) + len(subsets) + 1) * _ROW * _SCALE), "white")
    draw = ImageDraw.Draw(image)
    font = ImageFont.load_default(13 * _SCALE)
    left = max(draw.textlength(task.id, font) for task in tasks) + 40 * _SCALE
    half_bar = _ROW * _SCALE * 0.36
    y = 0
    for number, subset in enumerate(subsets):
        colour = _COLOURS[number % len(_COLOURS)]
        task_ids = [task.id for task in tasks if task.subset == subset]
        y += _ROW * _SCALE
        draw.text((10 * _SCALE, y), f"{subset}: {sum(counts[id] for id in task_ids):,}", colour, font, "lm")
        for id in task_ids:
            y += _ROW * _SCALE
            right = left + (image.width - left - 60 * _SCALE) * counts[id] / max(counts.values())
            draw.text((left - 8 * _SCALE, y), id, "#1c2330", font, "rm")
            draw.rectangle((left, y - half_bar, right, y + half_bar), colour)
            draw.text((right + 6 * _SCALE, y), f"{counts[id]:,}", "#1c2330", font, "lm")
    stream = io.BytesIO()
    image.save(stream, "PNG")
    return stream.getvalue()
