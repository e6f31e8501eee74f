"""Whether two images show the same pixels, by laying a small grey copy of one over the other.

An embedding says what a picture is of, so two charts with other data can be nearer than a photo and its crop.
This check says whether the details lie in the same places, whatever was mirrored, cropped, framed or brightened.
"""

from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from PIL import Image

Grey = NDArray[np.floating]
# As stored: the width and height without margins as two 16-bit numbers, and then the pixels.
Thumbnail = NDArray[np.uint8]

_SIDE = 64
_PLAIN_RANGE = 12  # grey levels within which a line of pixels counts as margin

# Aligning: coarse views are tried at each zoom and shift, and the best two are refined.
_COARSE = 12
_ZOOMS = (1.0, 0.93, 0.86, 0.8, 0.74, 0.68, 0.62)
_SHIFT = 0.04
_LEAST_AREA = 0.36
_WORTH_REFINING = 0.7
_STEPS = 8

# Comparing
_BLUR = 0.7
_TILE = 12
_CAPTION = 12  # rows at the top or the bottom, which a caption may cover
_RIM = 2  # pixels at the edge, whose blur depends on what was cropped away
_FAINT = 0.5  # added to both tiles' energy, so that two plain tiles agree whatever their noise
_LEAST_DETAIL = 0.2  # in grey levels; below it there is nothing to compare


class Window(NamedTuple):
    """A part of a thumbnail, in shares of its sides."""

    left: float
    top: float
    width: float
    height: float


_WHOLE = Window(0, 0, 1, 1)


def thumbnail_of(image: "Image.Image") -> Thumbnail:
    """A square grey copy without the plain margins, so that a border changes nothing and a small subject fills it."""
    from PIL import Image

    pixels = np.asarray(image.convert("L"))
    for _ in range(2):  # A border may lie around a margin of another colour.
        pixels = _without_plain_rows(_without_plain_rows(pixels).T).T
    small = Image.fromarray(pixels).resize((_SIDE, _SIDE), Image.Resampling.BICUBIC)
    size = np.array(pixels.shape[::-1], "<u2")
    return np.concatenate([size.view(np.uint8), np.asarray(small).ravel()])


def agreement(first: Thumbnail, second: Thumbnail) -> float:
    """How well the details agree where they agree least, once the two are aligned: 1 for equal ones, 0 for none."""
    starts = [*_placements(first, second), *_placements(second, first)]
    starts.sort(key=lambda start: -start.correlation)
    best = 0.0
    for start in starts[:2]:
        if start.correlation >= _WORTH_REFINING:
            window = _refined(start.outer, start.inner, start.window)
            best = max(best, _worst_tile(start.outer, start.inner, window))
    return best


class _Placement(NamedTuple):
    """A guess at where one picture lies within another."""

    correlation: float
    outer: Grey
    inner: Grey
    window: Window


def _without_plain_rows(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    busy = np.flatnonzero(np.ptp(pixels, axis=1) > _PLAIN_RANGE)
    if len(busy) < _SIDE // 4:
        return pixels
    return pixels[busy[0] : busy[-1] + 1]


def _unpacked(thumbnail: Thumbnail) -> tuple[Grey, float]:
    """The pixels, and the ratio of width to height that they had."""
    width, height = thumbnail[:4].view("<u2").tolist()
    return thumbnail[4:].reshape(_SIDE, _SIDE).astype(np.float32), width / height


def _sampler(start: float, length: float, count: int, blur: float) -> Grey:
    """A matrix that takes `count` samples from a stretch of one axis, each blurred by `blur` of their spacing."""
    spacing = length * _SIDE / count
    centres = start * _SIDE + (np.arange(count, dtype=np.float32) + 0.5) * spacing - 0.5
    distances = (np.arange(_SIDE, dtype=np.float32) - centres.clip(0, _SIDE - 1)[:, None]) / max(blur * spacing, 0.4)
    weights = np.exp(-0.5 * np.minimum(distances**2, 50))
    return weights / weights.sum(axis=1, keepdims=True)


def _view(pixels: Grey, window: Window, side: int, blur: float) -> Grey:
    return _sampler(window.top, window.height, side, blur) @ pixels @ _sampler(window.left, window.width, side, blur).T


@cache
def _sliding(percent: int) -> tuple[list[float], Grey]:
    """The starts of a stretch that is this long as it slides along an axis, and their coarse samplers in one."""
    length = percent / 100
    starts = np.linspace(0, 1 - length, 1 + round((1 - length) / _SHIFT)).tolist()
    return starts, np.concatenate([_sampler(start, length, _COARSE, 0.5) for start in starts])


def _placements(outer_thumbnail: Thumbnail, inner_thumbnail: Thumbnail) -> list[_Placement]:
    """The best coarse fit of the inner picture within the outer, as it is and mirrored."""
    outer, outer_aspect = _unpacked(outer_thumbnail)
    inner, inner_aspect = _unpacked(inner_thumbnail)
    ratio = inner_aspect / outer_aspect
    sizes = {(round(100 * zoom * min(1, ratio)), round(100 * zoom * min(1, 1 / ratio))) for zoom in _ZOOMS}
    # The whole of it is tried too, for a copy that was stretched.
    sizes = sorted({size for size in sizes if size[0] * size[1] >= _LEAST_AREA * 100**2} | {(100, 100)})
    views = []
    windows = []
    for width, height in sizes:
        lefts, columns = _sliding(width)
        tops, rows = _sliding(height)
        grid = (rows @ outer @ columns.T).reshape(len(tops), _COARSE, len(lefts), _COARSE)
        views.append(grid.transpose(0, 2, 1, 3).reshape(-1, _COARSE, _COARSE))
        windows += [(left, top, width / 100, height / 100) for top in tops for left in lefts]
    _, whole = _sliding(100)
    coarse = whole @ inner @ whole.T
    correlations = _standardised(np.stack([coarse, coarse[:, ::-1]])) @ _standardised(np.concatenate(views)).T
    return [
        _Placement(float(scores.max()), outer, pixels, Window(*windows[scores.argmax()]))
        for scores, pixels in zip(correlations, (inner, inner[:, ::-1]), strict=True)
    ]


def _standardised(views: Grey) -> Grey:
    """Coarse views as rows whose products are correlations, leaving out where a caption may be."""
    rows = views[:, 2:-2].reshape(len(views), -1)
    rows = rows - rows.mean(axis=1, keepdims=True)
    return rows / (np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None] + 1e-3)


def _refined(outer: Grey, inner: Grey, window: Window) -> Window:
    """Move the window until the two agree best, by Gauss-Newton steps that also fit brightness and contrast."""
    side = 32
    middle = slice(6, -6)
    target = _view(inner, _WHOLE, side, 0.5)[middle].ravel()
    places = (np.arange(side) + 0.5) / side
    for _ in range(_STEPS):
        view = _view(outer, window, side, 0.5)
        down, across = np.gradient(view, 1 / side)
        terms = np.stack([across, down, across * places, down * places[:, None], view, np.ones_like(view)])
        terms = terms[:, middle].reshape(6, -1).astype(np.float64)
        *moves, gain, _ = np.linalg.solve(terms @ terms.T + 1e-3 * np.eye(6), terms @ target)
        if gain < 0.1:
            break
        step = np.clip(np.array(moves) / gain, -0.05, 0.05) * (window.width, window.height, window.width, window.height)
        window = Window(*np.add(window, step).tolist())
        if np.abs(step).max() < 0.001:
            break
    return window


def _detail(pixels: Grey, window: Window, blur: float) -> Grey:
    """The edges and lines in a window, without its shading."""
    return _view(pixels, window, _SIDE, blur) - _view(pixels, window, _SIDE, 3 * blur)


def _worst_tile(outer: Grey, inner: Grey, window: Window) -> float:
    """The least agreement of any tile, leaving out the top or the bottom strip, whichever gives more."""
    blur = _BLUR / min(window.width, window.height, 1)  # An enlarged part has less detail, so both get as little.
    details = np.stack([_detail(outer, window, blur), _detail(inner, _WHOLE, blur)])
    scores = [0.0]
    for rows in (slice(_RIM, -_CAPTION), slice(_CAPTION, -_RIM)):
        parts = details[:, rows, _RIM:-_RIM]
        strengths = parts.std(axis=(1, 2), keepdims=True)
        if strengths.min() >= _LEAST_DETAIL:
            first, second = parts / strengths
            shared = 2 * _tile_means(first * second) + _FAINT
            scores.append(float((shared / (_tile_means(first**2 + second**2) + _FAINT)).min()))
    return max(scores)


def _tile_means(values: Grey) -> Grey:
    """The mean of a tile at each place where one fits."""
    return _averager(values.shape[0]) @ values @ _averager(values.shape[1]).T


@cache
def _averager(length: int) -> Grey:
    offsets = np.arange(length) - np.arange(length - _TILE + 1)[:, None]
    return ((offsets >= 0) & (offsets < _TILE)).astype(np.float32) / _TILE
