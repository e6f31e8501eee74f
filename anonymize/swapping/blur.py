"""Blurring a face beyond recognition, within its own outline."""

import cv2
import numpy as np

from ..detection.faces import Face, Patch, Pixels, blur, ramp

_SIDE = 96
_CELLS = 8  # across the patch, which leaves three across the face and four down it


def blur_face(image: Pixels, face: Face, *, flat: bool = False) -> None:
    """Blur a face in place. Averaging over a few cells discards detail, where a Gaussian could be partly undone.

    `flat` keeps nothing of the face but its mean colour.
    """
    patch = Patch.around(image, face, _SIDE, _SIDE)
    radius = _radius(patch)
    inside = ramp(radius, 1.1, 0.9)[..., None]
    pixels = patch.pixels.astype(np.float32)
    if flat:
        pixels += inside * (pixels[radius < 0.7].mean(axis=0) - pixels)
        pixels = blur(pixels, _SIDE / 32)
    else:
        # The background counts little, so that the head keeps its outline.
        weight = 0.1 + inside
        cells = cv2.resize(np.dstack([pixels * weight, weight]), (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)
        smooth = blur(cv2.resize(cells, (_SIDE, _SIDE)), _SIDE / 24)
        pixels = smooth[..., :3] / smooth[..., 3:]
    patch.paste(image, pixels, ramp(radius, 1.15, 0.85))


def _radius(patch: Patch) -> Pixels:
    """0 in the middle of the face and 1 on its outline. A box that a person drew lies wholly within that."""
    left, top, right, bottom = patch.face.box
    y, x = np.indices((_SIDE, _SIDE), np.float32)
    across = abs(2 * x - left - right) / max(right - left, 1)
    down = abs(2 * y - top - bottom) / max(bottom - top, 1)
    if patch.face.score == 0:
        return 0.85 * np.maximum(across, down)
    return np.asarray((across**2.4 + down**2.4) ** (1 / 2.4))
