"""How much two images differ in a region, by measures that need no weights."""

import os
from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...core.images import load_image
from ...evaluation.measures.registration import register

Array = NDArray[Any]
Picture = Image.Image | Array | str | os.PathLike[str]

_WINDOW = 7
_SMOOTHING = 0.7  # pixels, so that resampling is no damage
_DRIFT_WEIGHT = 0.1
_SHIFT = 3  # pixels
_NOTICEABLE = 6  # in CIE76


def outside_change(source: Picture, edited: Picture, boxes: Sequence[Sequence[float]]) -> float:
    """Damage outside the boxes: 0 if nothing there changed, and about 1 for an unrelated picture.

    `edited` is first registered: resized to the source, with a slight rescaling, shift or change of tone taken out.
    The damage is then the mean of 1 - SSIM, the mean colour difference (CIE76) over 100, and a tenth of the drift that
    was taken out. Images are PIL images, 8-bit arrays or paths. Boxes are [x0, y0, x1, y1] in the source's pixels.
    """
    first = _opened(source)
    mask = mask_of(boxes, first.size[::-1])
    second, drift = aligned(first, _opened(edited), mask)
    return outside(np.asarray(first), second, mask, drift)[0]


def aligned(source: Image.Image, edited: Image.Image, mask: Array) -> tuple[Array, float]:
    """The edited picture registered outside the mask, and its drift. What it has cropped off is the source's."""
    pixels = np.asarray(source)
    laid = register(pixels, np.asarray(edited.resize(source.size, Image.Resampling.LANCZOS)), mask, sharp=True)
    return restored(pixels, laid.retoned(), ~laid.covered), laid.drift


def mask_of(boxes: Sequence[Sequence[float]], shape: Sequence[int]) -> Array:
    """True for every pixel that a box touches."""
    height, width = shape[:2]
    mask = np.zeros((height, width), bool)
    for box in boxes:
        if np.shape(box) != (4,) or not np.isfinite(box).all() or box[2] < box[0] or box[3] < box[1]:
            raise ValueError(f"{box!r} is not a box. Give a list of [x0, y0, x1, y1], with x0 <= x1 and y0 <= y1.")
        left, top = np.clip(np.floor(box[:2]), 0, (width, height)).astype(int)
        right, bottom = np.clip(np.ceil(box[2:]), 0, (width, height)).astype(int)
        mask[top:bottom, left:right] = True
    return mask


def restored(source: Array, edited: Array, mask: Array) -> Array:
    """Put the source's pixels back in the mask, so that no window or receptive field sees the edit itself."""
    return np.where(mask[..., None], source, edited)


def outside(source: Array, edited: Array, mask: Array, drift: float) -> tuple[float, float]:
    """The damage outside the mask, as `outside_change` defines it, and the SSIM there alone."""
    edited = restored(source, edited, mask)
    if np.array_equal(source, edited):
        return 0.0, 1.0
    first, second = (cv2.GaussianBlur(image.astype(np.float32), (0, 0), _SMOOTHING) for image in (source, edited))
    similarity = float(_ssim_map(first, second, 255)[~mask].mean())
    colours = float(_colour_distance(first, second)[~mask].mean())
    return 1 - similarity + colours / 100 + _DRIFT_WEIGHT * drift, similarity


def lightness_ssim(source: Array, edited: Array, mask: Array) -> float:
    """The SSIM of lightness within the mask. A change of colour should leave the shading as it was."""
    return ssim_within(_lab(source)[..., 0], _lab(edited)[..., 0], mask, 100)


def ssim_within(first: Array, second: Array, mask: Array, span: float) -> float:
    return float(_ssim_map(first, second, span)[mask].mean())


def is_edited(source: Array, edited: Array, mask: Array) -> bool:
    """Whether the region changed noticeably, and more than the rest.

    Noise, a colour cast, a slight blur or a shift of a few pixels is no edit.
    """
    from scipy.ndimage import gaussian_filter

    sigma = max(source.shape) / 250
    result = _lab(gaussian_filter(edited, (sigma, sigma, 0)))
    distance = np.linalg.norm(_best_fit(source, result, mask, sigma) - result, axis=2)
    usual = np.quantile(distance[~mask], 0.8) if (~mask).any() else 0
    return bool(np.quantile(distance[mask], 0.95) > max(_NOTICEABLE, 1.5 * usual))


def _best_fit(source: Array, result: Array, mask: Array, sigma: float) -> Array:
    """The source in Lab, blurred and shifted so that it is most like `result` within the mask."""
    rows, columns = (index[:: max(1, len(index) // 4000)] for index in np.nonzero(mask))
    wanted = np.ascontiguousarray(result[rows, columns].T)
    height, width = mask.shape
    padded_width = width + 2 * _SHIFT
    unshifted = rows * padded_width + columns
    fits = []
    for blur in (sigma, 1.6 * sigma):
        padded = _blurred_and_padded(source.tobytes(), source.shape, source.dtype, blur)
        # With one row for each channel, picking pixels and summing over channels are several times quicker.
        channels = np.ascontiguousarray(padded.reshape(-1, 3).T)
        for y, x in product(range(2 * _SHIFT + 1), repeat=2):
            picked = channels.take(unshifted + y * padded_width + x, axis=1)
            error = np.linalg.norm(picked - wanted, axis=0).mean()
            fits.append((error, padded[y : y + height, x : x + width]))
    return min(fits, key=lambda fit: fit[0])[1]


@lru_cache(2)
def _blurred_and_padded(pixels: bytes, shape: tuple[int, ...], dtype: np.dtype[Any], blur: float) -> Array:
    """A source in Lab, with room to be shifted. Its two blurs are kept, for each of its outputs in turn."""
    from scipy.ndimage import gaussian_filter

    blurred = gaussian_filter(np.frombuffer(pixels, dtype).reshape(shape), (blur, blur, 0))
    return np.pad(_lab(blurred), [(_SHIFT, _SHIFT), (_SHIFT, _SHIFT), (0, 0)], "edge")


def _opened(picture: Picture) -> Image.Image:
    if isinstance(picture, np.ndarray):
        if picture.dtype != np.uint8:
            raise ValueError(f"An image array must be uint8, not {picture.dtype}.")
        picture = Image.fromarray(picture)
    return picture.convert("RGB") if isinstance(picture, Image.Image) else load_image(picture)


def _lab(image: Array) -> Array:
    from skimage.color import rgb2lab

    return rgb2lab(image.astype(np.float32) / 255)


def _colour_distance(first: Array, second: Array) -> Array:
    return np.linalg.norm(_lab(first) - _lab(second), axis=2)


def _ssim_map(first: Array, second: Array, span: float) -> Array:
    from skimage.metrics import structural_similarity

    height, width = first.shape[:2]
    grow = [(0, max(0, _WINDOW - height)), (0, max(0, _WINDOW - width)), (0, 0)]
    both = [np.pad(np.atleast_3d(image).astype(np.float64), grow, "edge") for image in (first, second)]
    result: Any = structural_similarity(*both, data_range=span, channel_axis=2, full=True)
    return result[1].mean(axis=2)[:height, :width]
