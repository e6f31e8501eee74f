"""What covers a face. Hair, beards and glasses look wrong unless they stay whole."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...detection.faces import Pixels, blur, ramp
from .atlas import UNIT, Atlas, spread, symmetric


@dataclass(frozen=True, eq=False)
class Covering:
    """Masks in the atlas."""

    hair: Pixels  # or a hat, or the background
    beard: Pixels
    glasses: Pixels  # all that lies within and behind them
    frames: Pixels

    @property
    def clear(self) -> Pixels:
        return ((1 - self.hair) * (1 - self.beard) * (1 - self.frames)).astype(np.float32)


def covering_of(atlas: Atlas, colour: Pixels) -> Covering:
    """`colour` is a face's logarithmic colour, unwrapped."""
    shade = colour.mean(axis=2)
    glasses = np.zeros_like(shade)
    if _has_glasses(atlas, shade):
        glasses = ramp(atlas.y, 0.58, 0.45) * ramp(atlas.y, -0.45, -0.32) * (1 - _nose(atlas))
    lines = cv2.morphologyEx(shade, cv2.MORPH_BLACKHAT, np.ones((7, 7), np.uint8)) * ramp(atlas.from_eyes, 0.04, 0.08)
    frames = glasses * blur(cv2.dilate(ramp(lines, 0.12, 0.3), np.ones((4, 4), np.uint8)), 1)
    # How much finer detail there is than on the cheeks.
    fine = abs(shade - cv2.medianBlur(shade, 3))
    roughness = fine / (fine[_cheeks(atlas) > 0.5].mean() + 0.002)
    return Covering(_hair(atlas, colour, roughness, glasses), _beard(atlas, shade, roughness), glasses, frames)


def _nose(atlas: Atlas) -> Pixels:
    return ramp(abs(atlas.x), 0.08 + 0.45 * atlas.y, -0.02 + 0.45 * atlas.y) * ramp(atlas.y, 0.05, 0.2)


def _cheeks(atlas: Atlas) -> Pixels:
    return atlas.skin * ramp(atlas.from_edge, 0.12, 0.3) * ramp(atlas.y, 0.6, 0.5) * ramp(atlas.y, 0.1, 0.2)


def _hair(atlas: Atlas, colour: Pixels, roughness: Pixels, glasses: Pixels) -> Pixels:
    """What is unlike the skin, and reaches in from the face's edge."""
    difference = blur(colour, 0.012 * UNIT) - spread(colour, _cheeks(atlas), 0.25 * UNIT)
    shade = difference.mean(axis=2, keepdims=True)
    # A highlight is bright too, but keeps nearer to the skin's hue than fair hair does.
    unlike = (shade[..., 0] < -0.42) | (abs(difference - shade).max(axis=2) > 0.2)
    strands = spread(roughness, atlas.skin, 0.04 * UNIT) > 2.2
    unlike |= strands & (atlas.from_brows > 0.1) & (atlas.from_eyes > 0.16)
    unlike &= (atlas.inside > 0) & ((atlas.y < 0.6) | (atlas.from_edge < 0.2)) & (glasses < 0.5)
    suspect = unlike & (atlas.from_brows > 0.1) & (atlas.from_eyes > 0.16)
    _, parts = cv2.connectedComponents(suspect.astype(np.uint8))
    hair = np.isin(parts, parts[suspect & (atlas.from_edge < 0.04)])
    # A fringe goes on down across a brow.
    for row in np.flatnonzero(atlas.y[1:, 0] < -0.05) + 1:
        hair[row] |= hair[row - 1] & unlike[row]
    return np.clip(1.6 * blur(hair.astype(np.float32), 0.03 * UNIT), 0, 1)


def _beard(atlas: Atlas, shade: Pixels, roughness: Pixels) -> Pixels:
    """Where the lower face is rough, or dark and not smooth, on both sides."""
    cheeks = _cheeks(atlas) > 0.5
    jaw = atlas.skin * ramp(atlas.from_lips, 0.04, 0.08) * (atlas.y > 0.72)
    darker = np.median(shade[cheeks]) - symmetric(spread(shade, jaw, 0.1 * UNIT))
    rougher = symmetric(spread(roughness, jaw, 0.1 * UNIT))
    lower = ramp(atlas.y + 0.2 * ramp(abs(atlas.x), 0.3, 0.9), 0.62, 0.78)
    return np.maximum(ramp(darker, 0.3, 0.55) * ramp(rougher, 0.8, 1.2), ramp(rougher, 1.3, 2.0)) * lower


def _has_glasses(atlas: Atlas, shade: Pixels) -> bool:
    """Whether a line crosses the bridge of the nose."""
    rows = (atlas.y[:, 0] > -0.25) & (atlas.y[:, 0] < 0.1)
    slopes = np.diff(np.median(shade[rows][:, abs(atlas.x[0]) < 0.07], axis=1))
    return min(slopes.max(), -slopes.min()) > 0.17
