"""Blurring a face beyond recognition."""

import cv2
import numpy as np

from ..detection.faces import Face, Patch, Pixels, blur, ramp

_SIDE = 96
_CELLS = 7  # across the patch, which leaves about three across the face


def blur_face(image: Pixels, face: Face, *, flat: bool = False) -> None:
    """Blur a face in place. Averaging over a few cells discards detail, where a Gaussian could be partly undone."""
    patch = Patch.around(image, face, _SIDE, _SIDE)
    y, x = (np.mgrid[:_SIDE, :_SIDE] - (_SIDE - 1) / 2) / (_SIDE / 4)
    alpha = ramp(((abs(x) / 0.95) ** 2.6 + abs(y) ** 2.6) ** (1 / 2.6), 1.3, 1.05)
    pixels = patch.pixels.astype(np.float32)
    if flat:
        pixels[:] = pixels[alpha > 0.99].mean(axis=0)
    else:
        cells = cv2.resize(pixels, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)
        pixels = blur(cv2.resize(cells, (_SIDE, _SIDE)), _SIDE / 14)
    patch.paste(image, pixels, alpha)
