"""Chemical formulas, with their digits lowered."""

import re

from ...boxes import Point
from ...canvas import Canvas

_SUBSCRIPT = 0.68  # of the letters' size
_GAP = 2.5


def formula_width(canvas: Canvas, formula: str, size: float) -> float:
    return sum(canvas.width_of(run, own) + _GAP for run, own in _runs(formula, size)) - _GAP


def write_formula(canvas: Canvas, centre: Point, formula: str, size: float) -> None:
    left = centre[0] - formula_width(canvas, formula, size) / 2
    for run, own in _runs(formula, size):
        baseline = centre[1] + size * (0.52 if run.isdigit() else 0.34)
        canvas.text((left, baseline), run, size=own, anchor="ls")
        left += canvas.width_of(run, own) + _GAP


def _runs(formula: str, size: float) -> list[tuple[str, float]]:
    return [(run, size * _SUBSCRIPT if run.isdigit() else size) for run in re.findall(r"\d+|\D+", formula)]
