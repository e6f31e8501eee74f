"""Changes to a face's proportions that leave its pose and expression alone."""

import numpy as np

from ...detection.faces import Vector, ramp
from .mesh import BROWS, CHEEKS, CHIN, EYES, JAW, LIPS, NOSE_BASE

_SPREAD = 0.8  # in units of change. A blend of several evens much of it out.


def random_shape(mean: Vector, random: np.random.Generator) -> Vector:
    ways = changes(mean)
    return mean + np.tensordot(random.normal(0, _SPREAD, len(ways)), ways, 1)


def changes(mean: Vector) -> Vector:
    """For each feature, how one unit of change moves each landmark of the mean face, in eye distances."""
    x, y = mean[:, 0], mean[:, 1]
    side = np.tanh(x * 6)  # -1 on the left of the face, and 1 on the right
    still = np.zeros(len(mean))

    def near(centre: Vector, width: float, height: float) -> Vector:
        """1 within an ellipse and its mirror image, fading outside."""
        return ramp(np.hypot((abs(x) - abs(centre[0])) / width, (y - centre[1]) / height), 1.9, 0.9)

    eye, brow, mouth = (mean[ring].mean(axis=0) for ring in (EYES[1], BROWS[1], LIPS))
    from_eye = x - np.sign(x) * eye[0], y - eye[1]
    eyes = near(eye, 0.25, 0.14)
    upper = near((eye + brow) / 2, 0.3, 0.3)
    brows = near(brow, 0.36, 0.11) * ramp(y, eye[1] - 0.08, eye[1] - 0.22)
    nose = near(mean[NOSE_BASE] - (0, 0.13, 0), 0.32, 0.17)
    lips = near(mouth, 0.46, 0.2)
    outer = ramp(abs(x), 0.4, 1.0)
    moves = [
        (0.04 * side * upper, still),  # eye spacing
        (0.11 * from_eye[0] * eyes, 0.11 * from_eye[1] * eyes),  # eye size
        (still, 0.10 * from_eye[0] * side * eyes),  # eye slant
        (still, 0.03 * upper),  # eye height
        (still, 0.045 * brows),  # brow height
        (0.17 * x * nose, still),  # nose width
        (still, 0.055 * nose),  # nose length
        (0.09 * x * lips, still),  # mouth width
        (still, 0.04 * lips),  # mouth height
        (0.075 * side * outer * np.exp(-(((y - mean[JAW[0], 1]) / 0.45) ** 2)), still),  # jaw width
        (0.045 * side * outer * np.exp(-(((y - mean[CHEEKS[0], 1]) / 0.5) ** 2)), still),  # cheek width
        (still, 0.075 * ramp(y, mouth[1] + 0.15, mean[CHIN, 1])),  # chin length
    ]
    return np.array([np.column_stack([across, down, still]) for across, down in moves])
