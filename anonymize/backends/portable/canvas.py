"""The portable swap: a face's own pixels, shaded anew and moved to other proportions."""

from dataclasses import replace
from functools import cached_property

import cv2
import numpy as np

from ...detection.faces import Patch, Pixels, blur, ramp
from ...swapping.tone import tone_of
from ..interface import Donor, Identity
from .appearance import Appearance, frontal, smile_of
from .atlas import UNIT, Atlas, depth_in, from_log, pulled, spread, to_log
from .covering import covering_of
from .fitting import Fitted, fitted
from .mesh import Fit
from .reshaping import Limits
from .shading import Shader
from .zones import Zones

_GRID = 256  # changes are laid out at this size, and enlarged to the patch
_DOUBLINGS = 4
_REACH = 0.4  # how far beyond the face, in eye distances, pixels give way to its new outline


class MeshCanvas:
    """One face with its mesh fitted, ready to take other shading and other proportions."""

    def __init__(self, patch: Patch, fit: Fit, atlas: Atlas, zones: Zones, limits: Limits) -> None:
        self._fit = fit
        self._atlas = atlas
        self._zones = zones
        self._limits = limits
        self._fitted: dict[Donor, Fitted] = {}
        self._side = len(patch.pixels)
        self._colour = to_log(patch.pixels)
        shrink = fit.unit / UNIT
        flat = atlas.unwrapped(blur(self._colour, 0.4 * shrink) if shrink > 1.3 else self._colour, fit.points)
        self._flat = flat
        self._covering = covering_of(atlas, flat)
        shape = frontal(fit, atlas.mean)
        self._own = Appearance.of(atlas, flat, self._covering.clear, shape)
        self.traits = np.concatenate([tone_of(patch), smile_of(atlas, self._own)])

    def as_donor(self) -> Donor:
        hidden = 1 - np.average(self._own.clear * (1 - self._covering.glasses), weights=self._zones.central)
        return Donor(self.traits, self._own.packed(), flaw=float(hidden / 0.15 + (self._fit.turn / 15) ** 2))

    def wear(self, identity: Identity) -> tuple[Pixels, Pixels]:
        donors = [self._fit_to_face(donor) for donor in identity.donors]
        weights = identity.weights.astype(np.float32)
        shaded = from_log(self._unmarked + self._on_patch(self._shader.change(donors, weights)))
        moves = identity.strength * np.tensordot(weights, [donor.moves for donor in donors], 1)
        moves = self._limits.held(moves, identity.strength)
        moves = self._limits.with_features(moves, identity.features)
        if self._covering.glasses.any():  # Frames may take another shape, but not a wavy one.
            moves += self._covering.glasses[..., None] * (blur(moves, 0.07 * UNIT) - moves)
        return np.clip(pulled(shaded, self._offsets(moves), cv2.INTER_CUBIC), 0, 255), self._reach

    def _fit_to_face(self, donor: Donor) -> Fitted:
        if donor not in self._fitted:
            uncovered = (1 - self._covering.hair) * (1 - self._covering.frames)
            other = Appearance.unpacked(donor.look)
            if not donor.traits.size:  # A painted donor has no proportions of its own, but changes to the face's.
                other = replace(other, shape=self._own.shape + other.shape)
            self._fitted[donor] = fitted(self._atlas, self._zones, self._own, other, uncovered)
        return self._fitted[donor]

    @cached_property
    def _shader(self) -> Shader:
        return Shader(self._atlas, self._zones, self._own, self._flat)

    @cached_property
    def _lookup(self) -> tuple[Pixels, Pixels]:
        """On the grid: each point's place in the atlas, and whether it has one."""
        return self._atlas.lookup((self._fit.points + 0.5) * _GRID / self._side - 0.5, _GRID)

    @property
    def _unit(self) -> float:
        """The distance between the eyes, on the grid."""
        return self._fit.unit * _GRID / self._side

    def _enlarged(self, values: Pixels) -> Pixels:
        return np.atleast_3d(cv2.resize(values, (self._side, self._side), interpolation=cv2.INTER_CUBIC))

    def _on_patch(self, values: Pixels) -> Pixels:
        on_grid = np.atleast_3d(cv2.remap(values, self._lookup[0], np.empty(0), cv2.INTER_CUBIC))
        return self._enlarged(on_grid * self._rim)

    @cached_property
    def _rim(self) -> Pixels:
        """Fades towards the face's outline, which in a turned head is not the atlas's."""
        return ramp(depth_in(self._lookup[1]) / self._unit, 0, 0.06)[..., None]

    @cached_property
    def _unmarked(self) -> Pixels:
        """The face's colour with its pores and grain, but without the moles and scars by which people know it."""
        bare = self._on_patch((self._shader.cover * self._zones.bare).astype(np.float32))
        fine = self._colour - blur(self._colour, 0.02 * self._fit.unit)
        most = 3.5 * float((abs(fine) * bare).sum() / (3 * bare.sum() + 1)) + 1e-3
        return self._colour + bare * (most * np.tanh(fine / most) - fine)

    @cached_property
    def _outside(self) -> Pixels:
        """How far each point of the grid is from the face, in eye distances."""
        return depth_in(1 - self._lookup[1]) / self._unit

    @cached_property
    def _reach(self) -> Pixels:
        """How much of each pixel the swap may change: all of the face, fading out around it."""
        return cv2.resize(ramp(self._outside, _REACH, 0.8 * _REACH), (self._side, self._side))

    def _offsets(self, moves: Pixels) -> Pixels:
        """Where each pixel of the patch comes from, once those of the atlas have made these moves."""
        coordinates, inside, outside = (np.ascontiguousarray(part[::2, ::2]) for part in (*self._lookup, self._outside))
        unit = self._unit / 2  # Moves are smooth, so half the grid will do.
        turned = (self._fit.rotation[:2, :2].T * unit).astype(np.float32)
        moves = cv2.remap(moves, coordinates, np.empty(0), cv2.INTER_LINEAR) @ turned
        moves = np.where(inside[..., None] > 0, moves, spread(moves, inside, 0.1 * unit))
        moves = blur((moves * ramp(outside, _REACH, -0.02)[..., None]).astype(np.float32), 0.6)
        # Many small steps, each on the last, cannot fold the picture over as one large step can.
        offsets = -moves / 2**_DOUBLINGS
        for _ in range(_DOUBLINGS):
            offsets = offsets + pulled(offsets, offsets)
        return self._enlarged(offsets * (2 * self._side / _GRID))
