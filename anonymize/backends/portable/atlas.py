"""The flat map in which every face's texture has the same layout."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.spatial import Delaunay

from ...detection.faces import Pixels, Vector, blur
from .mesh import BROWS, EYES, LIPS, MOUTH

SIDE = 320
UNIT = 112.0  # between the eyes
# Light varies more slowly than this share of the distance between the eyes, and features more quickly.
LIGHT = 0.17


class Atlas:
    """The mean face's landmarks laid flat and joined into triangles, for moving textures between faces."""

    def __init__(self, mean: Vector) -> None:
        flat = mean[:, :2].copy()
        # Part the lips a little, so that no triangle reaches from one to the other.
        flat[MOUTH[1:10], 1] -= 0.012
        flat[MOUTH[11:], 1] += 0.012
        self.points = (flat - (flat.min(axis=0) + flat.max(axis=0)) / 2) * UNIT + SIDE / 2
        self.triangles = Delaunay(self.points).simplices

    def lookup(self, points: Vector, side: int) -> tuple[Pixels, Pixels]:
        """For each pixel of a patch with these landmarks: its place in the atlas, and whether it has one."""
        far_first = self.triangles[np.argsort(-points[self.triangles, 2].mean(axis=1), kind="stable")]
        return _mapping(points[far_first, :2], self.points[far_first], side)

    def texture(self, pixels: Pixels, points: Vector) -> Pixels:
        """A face's logarithmic colour, less its light and skin tone."""
        coordinates, inside = _mapping(self.points[self.triangles], points[self.triangles, :2], SIDE)
        colour = to_log(cv2.remap(pixels, coordinates[..., 0], coordinates[..., 1], cv2.INTER_CUBIC))
        skin = skin_mask(self.points, inside, UNIT)
        # A donor's own eyes and teeth must not bleed in at the edges of those that stay.
        openings = cv2.dilate(filled([self.points[ring] for ring in (*EYES, MOUTH)], SIDE), np.ones((2, 2)))
        colour += openings[..., None] * (spread(colour, inside * (1 - openings), 2.0) - colour)
        return (colour - spread(colour, skin, LIGHT * UNIT)) * inside[..., None]


def to_log(pixels: Pixels) -> Pixels:
    return np.log(pixels.astype(np.float32) + 12)


def from_log(colour: Pixels) -> Pixels:
    return np.clip(np.exp(colour) - 12, 0, 255)


def filled(rings: Sequence[Vector], side: int) -> Pixels:
    mask = np.zeros((side, side), np.uint8)
    for ring in rings:
        cv2.fillPoly(mask, [np.round(ring[:, :2] * 16).astype(np.int32)], (255,), cv2.LINE_AA, 4)
    return mask.astype(np.float32) / 255


def depth_in(mask: Pixels) -> Pixels:
    """Each pixel's distance to the nearest one outside the mask."""
    return cv2.distanceTransform((mask > 0.5).astype(np.uint8), cv2.DIST_L2, 5)


def skin_mask(points: Vector, inside: Pixels, unit: float) -> Pixels:
    features = filled([points[ring] for ring in (*EYES, *BROWS, LIPS)], len(inside))
    return ((depth_in(1 - features) > 0.04 * unit) & (depth_in(inside) > 0.03 * unit)).astype(np.float32)


def spread(colour: Pixels, mask: Pixels, sigma: float) -> Pixels:
    """A blur of the masked pixels alone, which carries on smoothly where there are none."""
    mask = mask[..., None] if colour.ndim == 3 else mask
    mean = (colour * mask).sum(axis=(0, 1)) / max(float(mask.sum()), 1)
    return (blur(colour * mask, sigma) + 1e-4 * mean) / (blur(mask, sigma).reshape(mask.shape) + 1e-4)


def _mapping(drawn: Vector, read: Vector, side: int) -> tuple[Pixels, Pixels]:
    """For each pixel in the `drawn` triangles: the same point in the `read` ones. Also a mask of those pixels."""
    owner = np.full((side, side), -1, np.int32)
    for index, triangle in enumerate(np.round(drawn * 16).astype(np.int32)):
        cv2.fillConvexPoly(owner, triangle, (index,), cv2.LINE_8, 4)
    corners = np.dstack([drawn, np.ones(drawn.shape[:2])])
    affine = (np.linalg.pinv(corners) @ read).astype(np.float32)[owner]
    y, x = np.mgrid[:side, :side, :1][:2].astype(np.float32)[..., 0, None]
    coordinates = x * affine[:, :, 0] + y * affine[:, :, 1] + affine[:, :, 2]
    # A sliver's edge pixels lie outside it, and would be carried far away.
    low = (read.min(axis=1) - 2).astype(np.float32)[owner]
    high = (read.max(axis=1) + 2).astype(np.float32)[owner]
    return np.clip(coordinates, low, high), (owner >= 0).astype(np.float32)
