"""A staff with a treble clef. Its signs are drawn, since the fonts have none."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline

from ...boxes import Point
from ...canvas import Canvas

# The clef's stroke from its curl to its tail: across and up from the G line, and thickness, in staff spaces.
_CLEF = np.array(
    [
        (-0.10, -0.55, 0.06),
        (-0.42, -0.05, 0.16),
        (-0.15, 0.62, 0.34),
        (0.50, 0.72, 0.40),
        (1.05, 0.05, 0.24),
        (0.75, -0.80, 0.12),
        (-0.15, -1.02, 0.10),
        (-0.98, -0.45, 0.16),
        (-1.10, 0.55, 0.32),
        (-0.50, 1.52, 0.44),
        (0.35, 2.38, 0.32),
        (0.66, 3.35, 0.14),
        (0.38, 4.20, 0.30),
        (-0.10, 3.70, 0.20),
        (-0.18, 2.70, 0.12),
        (0.12, 0.70, 0.12),
        (0.50, -1.55, 0.12),
        (0.28, -2.35, 0.12),
        (-0.35, -2.45, 0.12),
        (-0.62, -2.10, 0.14),
    ]
)
# The strokes of a sharp, a natural and a flat, around the note's height, each with its thickness.
_ACCIDENTALS = {
    1: [
        ([(-0.18, -1.35), (-0.18, 1.25)], 0.1),
        ([(0.18, -1.25), (0.18, 1.35)], 0.1),
        ([(-0.45, 0.32), (0.45, 0.6)], 0.26),
        ([(-0.45, -0.6), (0.45, -0.32)], 0.26),
    ],
    0: [
        ([(-0.25, -0.6), (-0.25, 1.3)], 0.1),
        ([(0.25, -1.3), (0.25, 0.6)], 0.1),
        ([(-0.25, 0.35), (0.25, 0.5)], 0.24),
        ([(-0.25, -0.5), (0.25, -0.35)], 0.24),
    ],
    -1: [
        ([(-0.3, -0.6), (-0.3, 1.7)], 0.11),
        ([(-0.3, 0.2), (0, 0.45), (0.25, 0.43), (0.36, 0.2), (0.25, -0.1), (-0.3, -0.58)], 0.17),
    ],
}


@dataclass(frozen=True)
class Staff:
    """A position counts lines and spaces from 0 at the bottom line, which is E4."""

    canvas: Canvas
    bottom: float
    space: float

    def at(self, x: float, position: int, across: float = 0, up: float = 0) -> Point:
        """The offsets are in staff spaces."""
        return x + across * self.space, self.bottom - (position / 2 + up) * self.space

    def rule(self, left: float, right: float) -> None:
        for position in range(0, 9, 2):
            self.canvas.line([self.at(left, position), self.at(right, position)], width=2)

    def bar_line(self, x: float, width: float = 2.5) -> None:
        self.canvas.line([self.at(x, 0), self.at(x, 8)], width=width)

    def clef(self, x: float) -> None:
        stroke = CubicSpline(range(len(_CLEF)), _CLEF)(np.linspace(0, len(_CLEF) - 1, 160))
        points = [self.at(x, 2, across, up) for across, up, _ in stroke]
        for start in range(len(points) - 2):
            self.canvas.line(points[start : start + 3], width=stroke[start + 1, 2] * self.space)
        self.canvas.circle(self.at(x, 2, -0.38, -1.98), 0.36 * self.space, self.canvas.style.ink)

    def crotchet(self, x: float, position: int, accidental: int | None) -> None:
        for ledger in (*range(-2, position - 1, -2), *range(10, position + 1, 2)):
            self.canvas.line([self.at(x, ledger, -1), self.at(x, ledger, 1)], width=2)
        turn = np.linspace(0, 2 * np.pi, 32)
        head = (0.66 * np.cos(turn) + 0.45j * np.sin(turn)) * np.exp(0.4j)
        self.canvas.polygon([self.at(x, position, point.real, point.imag) for point in head], self.canvas.style.ink)
        side = 1 if position < 4 else -1
        self.canvas.line([self.at(x, position, 0.58 * side, up * side) for up in (0.15, 3.4)])
        if accidental is not None:
            for points, thickness in _ACCIDENTALS[accidental]:
                stroke = [self.at(x, position, across - 1.5, up) for across, up in points]
                self.canvas.line(stroke, width=thickness * self.space)
