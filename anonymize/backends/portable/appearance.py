"""What is compared between faces: their shading and their proportions, apart from light and pose."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ...detection.faces import Pixels, Vector, blur
from .atlas import UNIT, Atlas, grey, spread, symmetric, symmetric_moves
from .mesh import EYES, MOUTH, Fit

# Light varies more slowly than this share of the distance between the eyes.
LIGHT = 0.4


@dataclass(frozen=True, eq=False)
class Appearance:
    """A face in the atlas."""

    shading: Pixels  # its logarithmic colour, less its light and skin tone
    clear: Pixels  # where nothing covers it
    shape: Pixels  # how far each pixel lies from where it does in the mean face

    @classmethod
    def of(cls, atlas: Atlas, colour: Pixels, clear: Pixels, shape: Vector) -> "Appearance":
        """`colour` is unwrapped, and `shape` holds the landmarks as seen from the front."""
        shading = (colour - spread(colour, atlas.skin * (0.02 + clear), LIGHT * UNIT)) * atlas.inside[..., None]
        return cls(shading.astype(np.float32), clear, symmetric_moves(atlas.field(shape - atlas.mean)))

    @classmethod
    def unpacked(cls, look: Vector) -> "Appearance":
        return cls(*(np.array(part, np.float32) for part in (look[..., :3], look[..., 3], look[..., 4:])))

    def packed(self) -> Vector:
        return np.dstack([self.shading, self.clear, self.shape]).astype(np.float16)

    @cached_property
    def _edges(self) -> Pixels:
        """Its features in grey, at an even contrast, and alike on both sides."""
        shade = grey(self.shading)
        detail = shade - spread(shade, 0.02 + self.clear, 0.12 * UNIT)
        detail = symmetric(detail * self.clear) / (symmetric(self.clear) + 0.05)
        even = detail / np.sqrt(blur(detail**2, 0.2 * UNIT) + 2e-3)
        return np.clip(128 + 40 * even, 0, 255).astype(np.uint8)

    def flow_to(self, other: "Appearance") -> Pixels:
        """How many pixels away each spot of this face lies in another. Landmarks miss much of that."""
        finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
        finder.setFinestScale(0)
        return symmetric_moves(finder.calc(self._edges, other._edges, np.empty(0)))


def smile_of(atlas: Atlas, face: Appearance) -> Vector:
    """How wide, how open and how curved the mouth is. 1 is a clear difference."""
    x, y = atlas.points[MOUTH[0:16:5]].round().astype(int).T
    left, top, right, bottom = face.shape[y, x]
    return np.array([(right - left)[0] / 0.1, (bottom - top)[1] / 0.05, ((left + right) / 2 - top)[1] / 0.03])


def frontal(fit: Fit, mean: Vector) -> Vector:
    """A face's landmarks as seen from the front, with the eyes where the mean face has them."""
    points = fit.points @ fit.rotation / fit.unit
    return points - (points - mean)[[*EYES[0], *EYES[1]]].mean(axis=0)
