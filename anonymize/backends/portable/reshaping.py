"""Keeping a change of proportions to what real faces have, and the expression as it is."""

import numpy as np

from ...detection.faces import Pixels, Vector, blur, ramp
from .atlas import UNIT, Atlas
from .mesh import BROWS, EYES, MOUTH, NOSE_BASE
from .tuning import P

_SMOOTHINGS = 10


class _Part:
    """A part of the face that moves as a whole, in a few ways, each up to a limit."""

    def __init__(self, mask: Pixels, ways: list[tuple[Pixels, Pixels, float]]) -> None:
        self._mask = mask[..., None].astype(np.float32)
        self._ways = np.array([np.dstack([across, down]) for across, down, _ in ways], np.float32)
        self._limits = np.array([limit for _, _, limit in ways], np.float32)
        weights = np.repeat(np.sqrt(self._mask), 2, axis=2).ravel()
        self._fit = np.linalg.pinv((self._ways.reshape(len(ways), -1) * weights).T) * weights

    def held(self, moves: Pixels, strength: float) -> Pixels:
        amounts = np.clip(self._fit @ moves.ravel(), -self._limits * P["lim"] * strength, self._limits * P["lim"] * strength)
        return moves + self._mask * (np.tensordot(amounts, self._ways, 1) - moves)


class Limits:
    """How far the pixels of the atlas may move, in eye distances."""

    def __init__(self, atlas: Atlas) -> None:
        x, y = atlas.x, atlas.y
        none, whole, outward = np.zeros_like(x), np.ones_like(x), np.tanh(8 * x)

        def around(centre: Vector, width: float, height: float) -> Pixels:
            return ramp(np.hypot((abs(x) - abs(centre[0])) / width, (y - centre[1]) / height), 1.7, 0.9)

        eye, mouth = (atlas.mean[ring].mean(axis=0) for ring in (EYES[1], MOUTH))
        along, below = x - outward * eye[0], y - eye[1]
        eyes = [
            (outward, none, 0.035),  # spacing
            (none, whole, 0.06),  # height
            (along, none, 0.09),  # width
            (none, below, 0.16),  # opening
            (none, along * outward, 0.075),  # slant
        ]
        lips = [
            (x, none, 0.075),  # width
            (none, whole, 0.08),  # height
            (none, np.tanh((y - mouth[1]) / 0.1) * np.exp(-((x / 0.35) ** 2)), 0.03),  # fullness
        ]
        brow = atlas.mean[BROWS[1]].mean(axis=0)
        brows = [
            (outward, none, 0.04),  # spacing
            (none, whole, P["bh"]),  # height
            (none, y - brow[1], 0.2),  # thickness
            (none, abs(x) - brow[0], P["bs"]),  # slant, of which more would frown
        ]
        tip = atlas.mean[NOSE_BASE] - (0, 0.1, 0)
        nose = around(tip, 0.3, 0.16)
        noses = [
            (x, none, P["nw"]),  # width
            (none, whole, 0.05),  # length
            (none, np.exp(-((x / 0.16) ** 2)), 0.025),  # how far its tip hangs
        ]
        self._parts = (
            _Part(around(brow, 0.38, 0.08), brows),
            _Part(around(eye, 0.24, 0.09), eyes),
            _Part(nose, noses),
            _Part(around(mouth, 0.46, 0.16), lips),
        )
        # Sideways and up or down. A nose or a chin soon looks like a caricature.
        rim = ramp(atlas.from_edge, 0.35, 0.1)
        self._furthest = P["cap"] * np.dstack([0.09 - P["nose"] * nose, 0.085 - 0.025 * np.maximum(nose, rim)]).astype(np.float32)

    def held(self, moves: Pixels, strength: float) -> Pixels:
        """The moves, smoothed where they stretch the skin too far. Irises stay round, and a smile keeps its curve."""
        moves = self._furthest * strength * np.tanh(moves / (self._furthest * strength))
        for _ in range(_SMOOTHINGS):
            down, across = np.gradient(moves * UNIT, axis=(0, 1))
            strain = np.sqrt(across[..., 0] ** 2 + down[..., 1] ** 2 + (across[..., 1] ** 2 + down[..., 0] ** 2) / 2)
            too_far = np.clip(2 * blur(ramp(strain / strength, P["strain"], 1.4 * P["strain"]), 1.5), 0, 1)
            if too_far.max() < 0.2:
                break
            moves = moves + too_far[..., None] * (blur(moves, 3) - moves)
        for part in self._parts:
            moves = part.held(moves, strength)
        return moves.astype(np.float32)
