"""Measuring an image, and deciding from the measures whether it can be used."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..core.images import decode
from ..core.settings import Collect

_MEASURED_SIDE = 512
_TILES = 4


@dataclass(frozen=True)
class Measures:
    width: int
    height: int
    contrast: float
    sharpness: float


def measure(path: Path) -> Measures:
    decoded = decode(path, _MEASURED_SIDE)
    contrast = np.asarray(decoded.image).std(axis=(0, 1), dtype=np.float32).max()
    grey = np.pad(np.asarray(decoded.image.convert("L"), dtype=np.float32), 1, mode="edge")
    edges = grey[:-2, 1:-1] + grey[2:, 1:-1] + grey[1:-1, :-2] + grey[1:-1, 2:] - 4 * grey[1:-1, 1:-1]
    # The sharpest tile counts, so that a sharp subject before a soft background passes.
    tiles = (tile for band in np.array_split(edges, _TILES) for tile in np.array_split(band, _TILES, axis=1))
    sharpness = max(float(tile.var()) for tile in tiles if tile.size)
    return Measures(*decoded.size, round(float(contrast), 2), round(sharpness, 2))


def why_rejected(measures: Measures, limits: Collect) -> str | None:
    short, long = sorted((measures.width, measures.height))
    size = f"{measures.width}×{measures.height}"
    if short < limits.min_side:
        return f"too small: {size}, and min_side is {limits.min_side}"
    if long / short > limits.max_aspect:
        return f"too narrow: {size}, and max_aspect is {limits.max_aspect:g}"
    if measures.contrast < limits.min_contrast:
        return f"blank: contrast {measures.contrast:g}, and min_contrast is {limits.min_contrast:g}"
    if measures.sharpness < limits.min_sharpness:
        return f"blurred: sharpness {measures.sharpness:g}, and min_sharpness is {limits.min_sharpness:g}"
    return None
