"""The figures of the `iou` protocol."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...core.images import stored_pixels
from ..benchmarks.benchmark import Originals
from ..protocols.scores import Score

# sRGB's primaries in XYZ, and its white, D65.
_PRIMARIES = np.array(
    [[0.4124564, 0.3575761, 0.1804375], [0.2126729, 0.7151522, 0.0721750], [0.0193339, 0.1191920, 0.9503041]],
    np.float32,
)
_WHITE = np.array([0.95047, 1, 1.08883], np.float32)
_LEVELS = np.arange(256, dtype=np.float32) / 255
_LINEAR = np.where(_LEVELS > 0.04045, ((_LEVELS + 0.055) / 1.055) ** 2.4, _LEVELS / 12.92)
_KNEE = 6 / 29  # below its cube, L*a*b* is linear in light

Colours = NDArray[np.uint8]  # a row for each pixel


def overlaps(sample: Originals, outputs: Sequence[bytes], tolerances: Sequence[int]) -> list[Score]:
    assert sample.target
    target = stored_pixels(sample.target)
    wanted = _colours(target, target.size)
    in_edit = (_colours(stored_pixels(sample.source), target.size) != wanted).any(axis=1)
    scores = []
    for output in outputs:
        errors = _cie76(_colours(stored_pixels(output), target.size), wanted)
        scores.append(_score(errors[in_edit], errors[~in_edit], tolerances))
    return scores


def _score(inside: NDArray[np.float32], outside: NDArray[np.float32], tolerances: Sequence[int]) -> Score:
    """From each pixel's error, inside the region that should change and outside it."""
    made = np.array([np.count_nonzero(inside <= tolerance) for tolerance in tolerances])
    spoilt = np.array([np.count_nonzero(outside > tolerance) for tolerance in tolerances])
    columns = {
        "edit accuracy": _mean_percent(made, len(inside)),
        "preservation accuracy": _mean_percent(len(outside) - spoilt, len(outside)),
    }
    return Score(_mean_percent(made, len(inside) + spoilt), columns)


def _mean_percent(parts: NDArray[np.int64], wholes: NDArray[np.int64] | int) -> float:
    """Where there is nothing to get right, all is right."""
    return 100 * float(np.where(wholes, parts / np.maximum(wholes, 1), 1).mean())


def _colours(image: Image.Image, size: tuple[int, int]) -> Colours:
    """Scale an image to cover `size` and keep its middle. No colours are blended, since they must be exact."""
    if image.size != size:
        width, height = size
        factor = max(width / image.width, height / image.height)
        covering = math.ceil(image.width * factor), math.ceil(image.height * factor)
        left = (covering[0] - width) // 2
        top = (covering[1] - height) // 2
        image = image.resize(covering, Image.Resampling.NEAREST).crop((left, top, left + width, top + height))
    return np.asarray(image).reshape(-1, 3)


def _cie76(first: Colours, second: Colours) -> NDArray[np.float32]:
    distances = np.zeros(len(first), np.float32)
    differing = (first != second).any(axis=1)
    distances[differing] = np.linalg.norm(_lab(first[differing]) - _lab(second[differing]), axis=1)
    return distances


def _lab(colours: Colours) -> NDArray[np.float32]:
    light = _LINEAR[colours] @ _PRIMARIES.T / _WHITE
    x, y, z = np.where(light > _KNEE**3, np.cbrt(light), light / (3 * _KNEE**2) + 4 / 29).T
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=1)
