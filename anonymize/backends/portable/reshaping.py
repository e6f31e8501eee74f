"""Keeping a change of proportions near what real faces have, and the expression as it is."""

import numpy as np

from ...detection.faces import Pixels, Vector, blur, ramp
from .atlas import UNIT, Atlas, symmetric_moves
from .mesh import BROWS, EYES, MOUTH, NOSE_BASE
from .proportions import changes

_FEATURES = 0.75  # of the changes that `proportions` has
_TOGETHER = 1.3  # how much further they and a blend may go than a blend alone
_MOST_PARTING = 0.06  # of brows and eyes
_MOST_STRAIN = 0.8
_SMOOTHINGS = 10


class _Part:
    """A part of the face that moves as a whole, in a few ways. Each has its move across, its move down and a limit."""

    def __init__(self, mask: Pixels, *ways: tuple[Pixels, Pixels, float]) -> None:
        self._mask = mask[..., None].astype(np.float32)
        self._ways = np.array([np.dstack([across, down]) for across, down, _ in ways], np.float32)
        self._limits = np.array([limit for _, _, limit in ways], np.float32)
        weights = np.repeat(np.sqrt(self._mask), 2, axis=2).ravel()
        self._fit = np.linalg.pinv((self._ways.reshape(len(ways), -1) * weights).T) * weights

    def held(self, moves: Pixels, strength: float) -> Pixels:
        amounts = np.clip(self._fit @ moves.ravel(), -self._limits * strength, self._limits * strength)
        return moves + self._mask * (np.tensordot(amounts, self._ways, 1) - moves)


class Limits:
    """How far the pixels of the atlas may move, in eye distances."""

    def __init__(self, atlas: Atlas) -> None:
        x, y = atlas.x, atlas.y
        none, whole, outward = np.zeros_like(x), np.ones_like(x), np.tanh(8 * x)

        def around(centre: Vector, width: float, height: float) -> Pixels:
            return ramp(np.hypot((abs(x) - abs(centre[0])) / width, (y - centre[1]) / height), 1.7, 0.9)

        brow, eye, mouth = (atlas.mean[ring].mean(axis=0) for ring in (BROWS[1], EYES[1], MOUTH))
        nose = around(atlas.mean[NOSE_BASE] - (0, 0.1, 0), 0.3, 0.16)
        along_eye = x - outward * eye[0]
        self._parts = (
            _Part(
                around(brow, 0.38, 0.08),
                (outward, none, 0.06),  # spacing
                (none, whole, 0.065),  # height
                (none, y - brow[1], 0.3),  # thickness
                (none, abs(x) - brow[0], 0.06),  # slant, of which more would frown
            ),
            _Part(
                around(eye, 0.24, 0.09),
                (outward, none, 0.05),  # spacing
                (none, whole, 0.09),  # height
                (along_eye, none, 0.12),  # width
                (none, y - eye[1], 0.22),  # opening
                (none, along_eye * outward, 0.11),  # slant
            ),
            _Part(
                nose,
                (x, none, 0.18),  # width
                (none, whole, 0.075),  # length
                (none, np.exp(-((x / 0.16) ** 2)), 0.04),  # how far its tip hangs
            ),
            _Part(
                around(mouth, 0.46, 0.16),
                (x, none, 0.11),  # width
                (none, whole, 0.12),  # height
                (none, np.tanh((y - mouth[1]) / 0.1) * np.exp(-((x / 0.35) ** 2)), 0.04),  # fullness
            ),
        )
        self._brows, self._eyes = (mask / mask.sum() for mask in (around(brow, 0.2, 0.04), around(eye, 0.12, 0.04)))
        self._above_eyes = ramp(y, eye[1] - 0.05, brow[1] + 0.04) * ramp(y, brow[1] - 0.5, brow[1] - 0.1)
        self._ways = np.array([symmetric_moves(atlas.field(way)) for way in changes(atlas.mean)])
        # Across and down. A nose or a chin soon looks like a caricature, and ears are dragged along.
        rim = ramp(atlas.from_edge, 0.35, 0.1)
        across, down = 0.11 - 0.06 * nose - 0.04 * rim, 0.105 - 0.03 * np.maximum(nose, rim)
        self._furthest = np.dstack([across, down]).astype(np.float32)

    def held(self, moves: Pixels, strength: float) -> Pixels:
        """The moves, smoothed where they stretch the skin too far. Irises stay round, and a smile keeps its curve."""
        furthest = self._furthest * strength
        moves = furthest * np.tanh(moves / furthest)
        for _ in range(_SMOOTHINGS):
            down, across = np.array(np.gradient(moves * (UNIT / strength), axis=(0, 1)))
            strain = np.sqrt(across[..., 0] ** 2 + down[..., 1] ** 2 + (across[..., 1] ** 2 + down[..., 0] ** 2) / 2)
            too_far = np.clip(2 * blur(ramp(strain, _MOST_STRAIN, 1.4 * _MOST_STRAIN), 1.5), 0, 1)
            if too_far.max() < 0.2:
                break
            moves = moves + too_far[..., None] * (blur(moves, 3) - moves)
        for part in self._parts:
            moves = part.held(moves, strength)
        return moves.astype(np.float32)

    def with_features(self, moves: Pixels, features: Vector) -> Pixels:
        """The moves with broad changes added. Where both go the same way, they give way a little."""
        moves = moves + np.tensordot((_FEATURES * features).astype(np.float32), self._ways, 1)
        furthest = _TOGETHER * self._furthest
        moves = furthest * np.tanh(moves / furthest)
        # Brows that part from the eyes stretch the lashes into streaks.
        parting = float(((self._brows - self._eyes) * moves[..., 1]).sum())
        excess = parting - np.clip(parting, -_MOST_PARTING, _MOST_PARTING)
        moves[..., 1] -= excess * self._above_eyes
        return moves
