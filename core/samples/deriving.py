"""Making a sample's source from a photo, which is then its target.

Stage 2 derives from the pick, and stage 5 derives again from the photo with its faces swapped. So the same record must
give the same picture, and all that depends on what the photo shows is decided once, in `plan`.
"""

import io
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter, ImageStat

from ..images import encode
from .records import Derivation, DerivationKind

_SMALL = 192  # the side at which an object is looked for
_LEAST_COLOUR = 20  # a mean saturation, of 255, under which a photo is as good as grey

Shares = tuple[float, float, float, float]


def plan(photo: Image.Image, asset: str, kinds: Sequence[DerivationKind], turn: int, seed: int) -> Derivation:
    """The kinds take turns. A photo that is grey already gets the next kind, if there is another."""
    kind = kinds[turn % len(kinds)]
    if kind == "grey" and ImageStat.Stat(photo.convert("HSV")).mean[1] < _LEAST_COLOUR:
        kind = kinds[(turn + 1) % len(kinds)]
    return Derivation(kind=kind, photo=asset, seed=seed, box=_main_object(photo) if kind == "crop" else (0, 0, 1, 1))


def derived(photo: Image.Image, derivation: Derivation) -> bytes:
    """The source's file."""
    draws = np.random.default_rng(derivation.seed)
    strength = draws.uniform(0.75, 1.25)
    side = max(photo.size)
    pixels = np.asarray(photo, np.float32)
    match derivation.kind:
        case "blur":
            source = photo.filter(ImageFilter.GaussianBlur(strength * side / 250))
        case "noise":
            source = _image_of(pixels + _grain(draws, photo.size) * 26 * strength)
        case "dark":
            source = _image_of(255 * 0.4 / strength * (pixels / 255) ** 1.4 + _grain(draws, photo.size) * 3)
        case "haze":
            source = _image_of(pixels + (np.array([215, 220, 228]) - pixels) * 0.55 * strength)
        case "jpeg":
            small = photo.reduce(max(1, round(side / 500)))
            blocky = Image.open(io.BytesIO(encode(small, lossless=False, quality=round(7 / strength))))
            source = blocky.resize(photo.size, Image.Resampling.BILINEAR)
        case "grey":
            source = photo.convert("L").convert("RGB")
        case "line-art":
            source = _line_art(photo)
        case "crop":
            left, top, right, bottom = np.multiply(derivation.box, photo.size * 2).round().tolist()
            source = photo.crop((left, top, right, bottom))
    return encode(source, lossless=derivation.kind == "line-art")


def _image_of(pixels: NDArray[np.floating]) -> Image.Image:
    return Image.fromarray(pixels.round().clip(0, 255).astype(np.uint8))


def _grain(draws: np.random.Generator, size: tuple[int, int]) -> NDArray[np.float32]:
    """Noise that is coarse enough to survive an editor's or a judge's downscaling."""
    coarseness = max(1, round(max(size) / 1024))
    noise = draws.standard_normal((size[1] // coarseness + 1, size[0] // coarseness + 1, 3), np.float32)
    return noise.repeat(coarseness, 0).repeat(coarseness, 1)[: size[1], : size[0]]


def _line_art(photo: Image.Image) -> Image.Image:
    """Canny edges of the photo with its texture smoothed away, without the short ones."""
    scale = 768 / max(photo.size)
    small = np.asarray(photo.resize((max(1, round(scale * photo.width)), max(1, round(scale * photo.height)))))
    for _ in range(3):
        small = cv2.bilateralFilter(small, 9, 30, 5)
    small = cv2.GaussianBlur(small, (0, 0), 1.2)
    grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
    slopes = np.hypot(cv2.Sobel(grey, cv2.CV_32F, 1, 0), cv2.Sobel(grey, cv2.CV_32F, 0, 1))
    strong = float(np.clip(np.percentile(slopes, 88), 25, 90))
    edges = cv2.Canny(small, 0.4 * strong, strong, L2gradient=True)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(edges)
    is_long = stats[:, cv2.CC_STAT_AREA] >= 30
    is_long[0] = False  # the background
    ink = cv2.GaussianBlur(is_long[labels.astype(np.intp)].astype(np.float32), (0, 0), 0.7)
    return _image_of(255 * (1 - 2 * ink)).resize(photo.size, Image.Resampling.BICUBIC).convert("RGB")


def _main_object(photo: Image.Image) -> Shares:
    """The box of the largest thing that GrabCut tells from the photo's border, or else the photo's middle."""
    small = cv2.GaussianBlur(np.asarray(photo.resize((_SMALL, _SMALL))), (0, 0), 1)
    mask = np.zeros((_SMALL, _SMALL), np.uint8)
    border = _SMALL // 16
    inside = border, border, _SMALL - 2 * border, _SMALL - 2 * border
    cv2.setRNGSeed(0)
    cv2.grabCut(small, mask, inside, np.zeros((1, 65)), np.zeros((1, 65)), 3, cv2.GC_INIT_WITH_RECT)
    _, _, stats, _ = cv2.connectedComponentsWithStats((mask == cv2.GC_PR_FGD).astype(np.uint8))
    things = stats[1:].tolist()
    left, top, width, height, area = max(things, key=lambda thing: thing[-1], default=[0] * 5)
    if area < 0.02 * _SMALL**2:
        return 0.2, 0.2, 0.8, 0.8
    margin = 0.03 * _SMALL
    sides = np.array([left - margin, top - margin, left + width + margin, top + height + margin]) / _SMALL
    left, top, right, bottom = sides.clip(0, 1).round(4).tolist()
    return left, top, right, bottom
