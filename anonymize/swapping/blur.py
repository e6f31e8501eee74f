"""Blurring a face beyond recognition, within its own outline."""

import cv2
import numpy as np

from ..detection.faces import Face, Patch, Pixels, Vector, blur, ramp, similarity

_SIDE = 96
_DISTANT = 48  # pixels
_CELLS = 12  # across the patch, which leaves four or five across the face and six down it


def blur_face(image: Pixels, face: Face, *, flat: bool = False) -> None:
    """Blur a face in place. Averaging over a few cells discards detail, where a Gaussian could be partly undone.

    `flat` keeps nothing of the face but its mean colour.
    """
    patch = Patch.around(image, face, _SIDE, _SIDE)
    y, x = np.indices((_SIDE, _SIDE), np.float32)
    radius = _radius(patch.face, x, y)
    inside = ramp(radius, 1.1, 0.9)[..., None]
    pixels = patch.pixels.astype(np.float32)
    if flat:
        pixels += inside * (pixels[radius < 0.7].mean(axis=0) - pixels)
        pixels = blur(pixels, _SIDE / 32)
    else:
        # The background counts little, so that the head keeps its outline.
        weight = 0.1 + inside
        cells = cv2.resize(np.dstack([pixels * weight, weight]), (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)
        smooth = blur(cv2.resize(cells, (_SIDE, _SIDE)), _SIDE / 32)
        pixels = smooth[..., :3] / smooth[..., 3:]
    if face.score > 0 and face.size < _DISTANT:
        pixels = pixels * (1 - _hints(patch.face, x, y))[..., None]
    patch.paste(image, pixels, ramp(radius, 1.15, 0.85))


def _hints(upright: Face, x: Vector, y: Vector) -> Vector:
    """The same soft shadows for anyone's eyes and mouth, so that a small face looks out of focus and not wiped."""
    eyes, mouth = upright.points[:2], upright.points[3:].mean(axis=0)
    size = upright.size

    def shadow(centre: Vector, width: float, height: float) -> Vector:
        return np.exp(-(((x - centre[0]) / (width * size)) ** 2) - ((y - centre[1]) / (height * size)) ** 2)

    return 0.3 * (shadow(eyes[0], 0.13, 0.09) + shadow(eyes[1], 0.13, 0.09)) + 0.18 * shadow(mouth, 0.16, 0.07)


def covers(face: Face, points: Vector) -> bool:
    """Whether a blur of this face hides these points of the image."""
    matrix = similarity(face.centre, 2 * face.size, face.roll, _SIDE)
    x, y = (points @ matrix[:, :2].T + matrix[:, 2]).T
    return bool((_radius(face.moved(matrix), x, y) < 1).all())


def _radius(upright: Face, x: Vector, y: Vector) -> Vector:
    """0 in the middle of the face and 1 on its outline. A box that a person drew lies wholly within that."""
    left, top, right, bottom = upright.box
    across = abs(2 * x - left - right) / max(right - left, 1)
    down = abs(2 * y - top - bottom) / max(bottom - top, 1)
    if upright.score == 0:
        return 0.85 * np.maximum(across, down)
    return np.asarray((across**2.4 + down**2.4) ** (1 / 2.4))
