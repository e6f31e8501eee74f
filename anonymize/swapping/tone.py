"""A face's skin tone, for matching donors to it."""

import cv2
import numpy as np

from ..detection.faces import Patch, Vector


def tone_of(patch: Patch) -> Vector:
    """The colour of the cheeks, and how much darker the chin is, which tells a beard. 1 is a clear difference."""
    eyes, mouth = patch.face.points[:2], patch.face.points[3:]
    side = max(2, round(0.14 * patch.face.size))

    def colour(centres: Vector) -> Vector:
        parts = np.vstack([cv2.getRectSubPix(patch.pixels, (side, side), (float(x), float(y))) for x, y in centres])
        return np.median(cv2.cvtColor(parts.astype(np.float32) / 255, cv2.COLOR_RGB2Lab), axis=(0, 1))

    cheeks = colour((eyes + mouth) / 2)
    chin = colour(mouth + 0.35 * (mouth - eyes))
    # The brightest things nearby tell dark skin from a dark photo.
    white = max(float(np.percentile(patch.pixels.max(axis=2), 99)) / 255, 0.3)
    return np.array([*(cheeks / white / (10, 10, 12)), (cheeks[0] - chin[0]) / (cheeks[0] + 10) / 0.2])
