"""Donors that are painted from random numbers, for projects with no folder of generated faces."""

import numpy as np

from ...detection.faces import Pixels, Vector, blur, ramp
from .appearance import Appearance
from .atlas import UNIT, Atlas
from .proportions import random_shape

_SHADOW = np.array([0.85, 1.04, 1.11])  # Shadows on skin are redder than the skin.
_TRUST = 0.35  # A painting says less about where features lie than a photo does.
_LIPS = np.array([-0.1, 0.15, 0.05])
# Soft spots on one half of a face: their middle, width and height in eye distances, their slope and their darkness.
_SPOTS = (
    (0.45, -0.31, 0.2, 0.06, -0.15, 0.62),  # a brow's head
    (0.72, -0.3, 0.14, 0.06, 0.26, 0.32),  # and its tail
    (0.5, -0.12, 0.29, 0.15, 0.2, 0.52),  # the eye's socket
    (0.27, -0.11, 0.15, 0.14, 0.12, 0.22),  # its side towards the nose
    (0.72, -0.03, 0.1, 0.12, -0.14, 0.38),  # its outer corner
    (0.51, -0.04, 0.23, 0.045, 0.02, 0.5),  # the lashes
    (0.5, 0.0, 0.06, 0.03, 0.0, 0.5),  # the iris
    (0.51, 0.1, 0.19, 0.09, 0.24, 0.22),  # under the eye
    (0.35, 0.38, 0.12, 0.09, 0.44, 0.22),  # the nose's wing
    (0.18, 0.47, 0.11, 0.047, 0.07, 0.6),  # a nostril
    (0.0, 0.51, 0.2, 0.085, 0.05, 0.42),  # under the nose
    (0.15, 0.79, 0.22, 0.05, 0.08, 0.6),  # the upper lip
    (0.04, 0.84, 0.29, 0.02, -0.03, 0.16),  # between the lips
    (0.0, 1.0, 0.36, 0.06, -0.03, 0.33),  # under them
    (0.2, -0.45, 0.53, 0.18, 0.11, -0.18),  # the light on the forehead
    (0.0, 0.16, 0.09, 0.28, 0.0, -0.25),  # on the nose
    (0.62, 0.22, 0.45, 0.24, -0.44, -0.2),  # and on a cheek
)


def painted_face(atlas: Atlas, random: np.random.Generator) -> Appearance:
    """The shading of a face seen from the front, with each of its features a little different every time."""

    def spot(x: float, y: float, width: float, height: float, slope: float) -> Pixels:
        across = abs(atlas.x) - x
        return np.exp(-((across / width) ** 2) - ((atlas.y - y - slope * across) / height) ** 2)

    def varied(value: float, spread: float) -> float:
        return value * float(np.exp(random.normal(0, spread)))

    darkness: Vector = 0.2 * ramp(atlas.from_edge, 0.4, -0.05) ** 2 * ramp(atlas.y, -0.7, -0.2)
    for x, y, width, height, slope, dark in _SPOTS:
        darkness = darkness + varied(dark, 0.3) * spot(x, y, varied(width, 0.15), varied(height, 0.2), slope)
    lips = blur(ramp(atlas.from_lips, 0.02, 0), 0.025 * UNIT) * varied(1, 0.3)
    colour = -darkness[..., None] * _SHADOW - lips[..., None] * _LIPS
    shape = random_shape(atlas.mean, random)
    return Appearance.of(atlas, colour.astype(np.float32), np.full_like(atlas.inside, _TRUST), shape)
