"""The flat map in which every face has the same layout."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.spatial import Delaunay, KDTree

from ...detection.faces import Pixels, Vector, blur
from .mesh import BROWS, EYES, LIPS, MOUTH

SIDE = 128
UNIT = 50.0  # between the eyes


class Atlas:
    """The mean face's landmarks laid flat and joined into triangles. Its distances are in eye distances."""

    def __init__(self, mean: Vector) -> None:
        self.mean = mean
        flat = mean[:, :2].copy()
        # Part the lips a little, so that no triangle reaches from one to the other.
        flat[MOUTH[1:10], 1] -= 0.012
        flat[MOUTH[11:], 1] += 0.012
        origin = np.array([0, (flat[:, 1].min() + flat[:, 1].max()) / 2])
        self.points = (flat - origin) * UNIT + (SIDE - 1) / 2
        self.triangles = Delaunay(self.points).simplices
        self._owner = _owners(self.points[self.triangles], SIDE)
        self.inside = (self._owner >= 0).astype(np.float32)
        # Each pixel's place on the face, from between the eyes.
        self.y, self.x = (np.mgrid[:SIDE, :SIDE].astype(np.float32) - (SIDE - 1) / 2) / UNIT
        self.y += origin[1]
        self.from_edge = depth_in(self.inside) / UNIT
        self.from_eyes, self.from_brows, self.from_lips, self.from_mouth = (
            depth_in(1 - filled([self.points[ring] for ring in rings], SIDE)) / UNIT
            for rings in (EYES, BROWS, [LIPS], [MOUTH])
        )
        from_features = np.minimum.reduce([self.from_eyes, self.from_brows, self.from_lips])
        self.skin = ((from_features > 0.04) & (self.from_edge > 0.03)).astype(np.float32)
        distances, self._nearest = KDTree(flat).query(np.dstack([self.x, self.y]), 16)
        weights = (1 + (distances / 0.08) ** 2) ** -3
        self._pull = (weights / weights.sum(axis=2, keepdims=True)).astype(np.float32)

    def lookup(self, points: Vector, side: int) -> tuple[Pixels, Pixels]:
        """For each pixel of a patch with these landmarks: its place in the atlas, and whether it has one."""
        far_first = self.triangles[np.argsort(-points[self.triangles, 2].mean(axis=1), kind="stable")]
        owner = _owners(points[far_first, :2], side)
        return _carried(owner, points[far_first, :2], self.points[far_first]), (owner >= 0).astype(np.float32)

    def unwrapped(self, values: Pixels, points: Vector) -> Pixels:
        """What a patch with these landmarks holds, laid out in the atlas."""
        coordinates = _carried(self._owner, self.points[self.triangles], points[self.triangles, :2])
        return cv2.remap(values, coordinates[..., 0], coordinates[..., 1], cv2.INTER_CUBIC)

    def field(self, moves: Vector) -> Pixels:
        """A move for every pixel, from one for every landmark."""
        return np.einsum("yxn,yxnc->yxc", self._pull, moves[:, :2].astype(np.float32)[self._nearest])


def grey(colour: Pixels) -> Pixels:
    return (colour[..., 0] + colour[..., 1] + colour[..., 2]) / 3


def symmetric(values: Pixels) -> Pixels:
    return (values + values[:, ::-1]) / 2


def symmetric_moves(moves: Pixels) -> Pixels:
    """The part of some moves that is the same in a mirror, and so does not turn the head."""
    return (moves + moves[:, ::-1] * np.array([-1, 1], np.float32)) / 2


def pulled(values: Pixels, offsets: Pixels, interpolation: int = cv2.INTER_LINEAR) -> Pixels:
    """For each pixel, the value that lies at its offset."""
    y, x = np.indices(offsets.shape[:2], np.float32)
    return cv2.remap(values, x + offsets[..., 0], y + offsets[..., 1], interpolation, borderMode=cv2.BORDER_REPLICATE)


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


def spread(colour: Pixels, mask: Pixels, sigma: float) -> Pixels:
    """A blur of the masked pixels alone, which carries on smoothly where there are none."""
    mean = np.tensordot(mask, colour, 2) / max(float(mask.sum()), 1)
    mask = mask[..., None] if colour.ndim == 3 else mask
    return (blur(colour * mask, sigma) + 1e-4 * mean) / (blur(mask, sigma).reshape(mask.shape) + 1e-4)


def _owners(triangles: Vector, side: int) -> Pixels:
    """For each pixel, the last of these triangles that covers it, or -1."""
    owner = np.full((side, side), -1, np.int32)
    for index, triangle in enumerate(np.round(triangles * 16).astype(np.int32)):
        cv2.fillConvexPoly(owner, triangle, (index,), cv2.LINE_8, 4)
    return owner


def _carried(owner: Pixels, drawn: Vector, read: Vector) -> Pixels:
    """For each pixel in the `drawn` triangles, the same point in the `read` ones."""
    corners = np.dstack([drawn, np.ones(drawn.shape[:2])])
    affine = (np.linalg.pinv(corners) @ read).astype(np.float32)[owner]
    y, x = np.mgrid[: len(owner), : len(owner), :1][:2].astype(np.float32)[..., 0, None]
    coordinates = x * affine[:, :, 0] + y * affine[:, :, 1] + affine[:, :, 2]
    # A sliver's edge pixels lie outside it, and would be carried far away.
    low = (read.min(axis=1) - 2).astype(np.float32)[owner]
    high = (read.max(axis=1) + 2).astype(np.float32)[owner]
    return np.clip(coordinates, low, high)
