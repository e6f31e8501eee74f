"""Measuring an image, and deciding from the measures whether it can be used."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...core.samples.tasks import Task
from ...core.settings import Collect

if TYPE_CHECKING:
    from ...core.images import Decoded

# A 12-megapixel JPEG decodes at an eighth of its size to just over this.
MEASURED_SIDE = 448
_TILES = 4
_SKETCH_SIDE = 12


class Measures(NamedTuple):
    """What screening and the search for copies need to know about an image."""

    width: int
    height: int
    size: int  # in bytes
    contrast: float
    sharpness: float
    shadow: int  # the darkest and brightest grey, leaving out a few pixels
    highlight: int
    white: float  # the share of pixels
    clutter: float  # edge strength around the border, where the background is
    phash: str
    sketch: str  # a tiny grey copy, in hex


def measure(decoded: "Decoded", size: int) -> Measures:
    import imagehash
    from PIL import Image, ImageStat

    grey = decoded.image.convert("L")
    levels = np.cumsum(grey.histogram()) / (grey.width * grey.height)
    pixels = np.pad(np.asarray(grey, dtype=np.float32), 1, mode="edge")
    edges = pixels[:-2, 1:-1] + pixels[2:, 1:-1] + pixels[1:-1, :-2] + pixels[1:-1, 2:] - 4 * pixels[1:-1, 1:-1]
    tiles = [tile for band in np.array_split(edges, _TILES) for tile in np.array_split(band, _TILES, axis=1)]
    energy = np.reshape([np.square(tile).sum() / max(tile.size, 1) for tile in tiles], (_TILES, _TILES))
    # The sharpest tile counts, so that a sharp subject before a soft background passes.
    sharpness = energy.max()
    border = np.sqrt([*energy[0], *energy[1:, 0], *energy[1:, -1]])
    small = grey.resize((64, 64), Image.Resampling.BOX)
    return Measures(
        width=decoded.size[0],
        height=decoded.size[1],
        size=size,
        contrast=round(max(ImageStat.Stat(decoded.image).stddev), 2),
        sharpness=round(float(sharpness), 2),
        shadow=int(np.searchsorted(levels, 0.005)),
        highlight=int(np.searchsorted(levels, 0.995)),
        white=round(1 - float(levels[247]), 3),
        clutter=round(float(border.mean()), 2),
        phash=str(imagehash.phash(small)),
        sketch=small.resize((_SKETCH_SIDE, _SKETCH_SIDE), Image.Resampling.BOX).tobytes().hex(),
    )


def limits_of(task: Task, limits: Collect) -> Collect:
    return limits.model_copy(update=task.pool.screen.model_dump(exclude_none=True))


def all_limits(tasks: Iterable[Task], limits: Collect) -> list[Collect]:
    """The project's limits, then each task's. An image is usable if it passes any of them."""
    return list(dict.fromkeys([limits, *(limits_of(task, limits) for task in tasks)]))


def why_rejected(measures: Measures, limits: Collect) -> str | None:
    short, long = sorted((measures.width, measures.height))
    if short < limits.min_side:
        return f"too small: {measures.width}×{measures.height}, and min_side is {limits.min_side}"
    if long / short > limits.max_aspect:
        return f"too narrow: {measures.width}×{measures.height}, and max_aspect is {limits.max_aspect:g}"
    if measures.contrast < limits.min_contrast:
        return f"blank: contrast {measures.contrast:g}, and min_contrast is {limits.min_contrast:g}"
    if measures.highlight < limits.min_highlight:
        return f"too dark: its highlights reach {measures.highlight}, and min_highlight is {limits.min_highlight}"
    if measures.shadow > limits.max_shadow:
        return f"overexposed: its shadows reach {measures.shadow}, and max_shadow is {limits.max_shadow}"
    if measures.white > limits.max_white:
        return f"mostly white: a share of {measures.white:g}, and max_white is {limits.max_white:g}"
    if measures.sharpness < limits.min_sharpness:
        return f"blurred: sharpness {measures.sharpness:g}, and min_sharpness is {limits.min_sharpness:g}"
    return None


def passes_any(measures: Measures, limits: Iterable[Collect]) -> bool:
    return any(why_rejected(measures, each) is None for each in limits)
