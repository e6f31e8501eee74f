"""The portable swap: a blended texture under the face's own light, then new proportions."""

from functools import cached_property

import cv2
import numpy as np

from ...detection.faces import Patch, Pixels, Vector, blur, ramp
from ...swapping.tone import tone_of
from ..interface import Donor, Identity
from .atlas import LIGHT, UNIT, Atlas, depth_in, filled, from_log, skin_mask, spread, to_log
from .mesh import BROWS, EYES, LIPS, MOUTH, SMILE_FOLDS, Fit, Mesh
from .proportions import shape_of

_GRID = 64
_REACH = 0.3  # how far beyond the face, in eye distances, pixels give way to its new outline
_SHAPE_SPREAD = np.array([0.12, 0.12, 0.06, 0.06])


class MeshCanvas:
    """One face with its mesh fitted, ready to take another texture and other proportions."""

    def __init__(self, patch: Patch, fit: Fit, mesh: Mesh, atlas: Atlas, changes: Vector) -> None:
        self._mesh = mesh
        self._patch = patch
        self._fit = fit
        self._atlas = atlas
        self._changes = changes
        self._side = len(patch.pixels)
        self._atlas_coordinates, self._inside = atlas.lookup(fit.points, self._side)
        self._skin = skin_mask(fit.points, self._inside, fit.unit)
        shape = shape_of(fit.points @ fit.rotation / fit.unit)
        self.traits = np.concatenate([tone_of(patch), shape / _SHAPE_SPREAD / 2])

    def as_donor(self) -> Donor:
        return Donor(self.traits, self._atlas.texture(self._patch.pixels, self._fit.points))

    def drift(self, pixels: Pixels) -> float:
        turn = self._mesh.fit(Patch(pixels, self._patch.face, self._patch.matrix)).rotation @ self._fit.rotation.T
        return float(np.degrees(np.arccos(np.clip((np.trace(turn) - 1) / 2, -1, 1))))

    def wear(self, identity: Identity) -> tuple[Pixels, Pixels]:
        colour, light, cover = self._layers
        scale = self._fit.unit * min(1, 1 / np.hypot(*self._patch.matrix[0, :2])) / UNIT
        look = blur(identity.look, 0.45 / scale) if scale < 1 else identity.look
        detail = cv2.remap(look, self._atlas_coordinates[..., 0], self._atlas_coordinates[..., 1], cv2.INTER_LINEAR)
        shade = detail.mean(axis=2, keepdims=True)
        contrast, saturation = self._strength
        contrast = np.clip(contrast / max(float(shade[self._core].std()), 0.01), 0.55, 1.3)
        detail = contrast * (shade + saturation * (detail - shade))
        painted = from_log(colour + cover * (light + detail - colour))
        return self._reshaped(painted, identity.features), self._reach

    @cached_property
    def _layers(self) -> tuple[Pixels, Pixels, Pixels]:
        """The original colour, its light, and how much of each pixel the new texture covers."""
        points = self._fit.points
        unit = self._fit.unit
        side = self._side
        colour = to_log(self._patch.pixels)
        usual = np.median(colour[self._skin > 0], axis=0)
        edge = depth_in(self._inside) / unit
        # Hair and background that reach into the face are neither its light nor to be painted over.
        unlike = abs(blur(colour, 0.03 * unit) - usual).max(axis=2)
        foreign = ramp(unlike, 0.45, 0.9) * ramp(edge, 0.45, 0.25)
        light = spread(colour, self._skin * (1 - 0.95 * foreign), LIGHT * unit)
        features = depth_in(1 - filled([points[ring] for ring in (*BROWS, LIPS)], side)) / unit
        # Glasses, strands of hair and deep folds look wrong when half erased, so they stay.
        marked = blur((light - colour).mean(axis=2), 0.012 * unit)
        marks = blur(ramp(marked, 0.16, 0.34), 0.015 * unit) * ramp(features, 0.03, 0.09)
        openings = depth_in(1 - filled([points[ring] for ring in (*EYES, MOUTH)], side)) / unit
        cover = ramp(edge, 0.02, 0.22) * ramp(openings, 0.008, 0.06) * (1 - marks)
        # A smile is in the folds beside the mouth, and in how the lips meet the teeth.
        folds = blur(filled([points[ring] for ring in SMILE_FOLDS], side), 0.05 * unit)
        parted = ramp(np.linalg.norm(points[MOUTH[5]] - points[MOUTH[15]]) / unit, 0.02, 0.12)
        lips = ramp(depth_in(1 - filled([points[MOUTH]], side)) / unit, 0.12, 0.04)
        cover *= (1 - (0.45 + 0.3 * parted) * folds) * (1 - 0.8 * parted * lips)
        cover *= 1 - foreign * ramp(features, 0.03, 0.09)
        return colour, light, cover[..., None].astype(np.float32)

    @cached_property
    def _strength(self) -> tuple[float, float]:
        """The face's own contrast, and how far it is from black and white."""
        colour, light, _ = self._layers
        core = self._core
        contrast = (colour - light).mean(axis=2)[core].std()
        return float(contrast), float(np.clip(np.ptp(light[core].mean(axis=0)) / 0.3, 0, 1))

    @cached_property
    def _core(self) -> Pixels:
        """A mask of the face's inner part, where the new texture shows."""
        _, _, cover = self._layers
        return (depth_in(self._inside) > 0.15 * self._fit.unit) & (cover[..., 0] > 0.2)

    @cached_property
    def _reach(self) -> Pixels:
        """How much of each pixel the swap may change: all of the face, fading out around it."""
        return ramp(depth_in(1 - self._inside) / self._fit.unit, _REACH, 0.8 * _REACH)

    @cached_property
    def _pull(self) -> Vector:
        """How much each landmark's movement counts at each point of a coarse grid."""
        fit = self._fit
        grid = (np.stack(np.meshgrid(*[np.arange(_GRID)] * 2), axis=-1).reshape(-1, 2) + 0.5) * self._side / _GRID
        squared = ((grid[:, None] - fit.points[:, :2]) ** 2).sum(axis=2) / (0.13 * fit.unit) ** 2
        weights = (1 + squared) ** -3
        outside = cv2.resize(depth_in(1 - self._inside), (_GRID, _GRID), interpolation=cv2.INTER_AREA) / fit.unit
        return weights / weights.sum(axis=1, keepdims=True) * ramp(outside, _REACH, -0.02).reshape(-1, 1)

    def _reshaped(self, pixels: Pixels, features: Vector) -> Pixels:
        moves = np.tensordot(features, self._changes, 1) @ self._fit.rotation.T * self._fit.unit
        coarse = (self._pull @ moves[:, :2]).reshape(_GRID, _GRID, 2).astype(np.float32)
        field = cv2.resize(coarse, (self._side, self._side), interpolation=cv2.INTER_CUBIC)
        y, x = np.mgrid[: self._side, : self._side].astype(np.float32)
        moved = cv2.remap(
            pixels, x - field[..., 0], y - field[..., 1], cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
        )
        return np.clip(moved, 0, 255)
