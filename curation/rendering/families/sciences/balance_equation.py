"""Balance chemical equations."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from random import Random

import sympy

from ...boxes import Box
from ...canvas import Canvas
from ...family import Family, Problem
from ._formulas import formula_width, write_formula

# Real reactions, by difficulty.
_REACTIONS = (
    """H2 O2 = H2O, N2 H2 = NH3, Mg O2 = MgO, Na Cl2 = NaCl, H2 Cl2 = HCl, H2O2 = H2O O2, CO O2 = CO2, SO2 O2 = SO3,
    K Br2 = KBr, Ca O2 = CaO, HgO = Hg O2, NO O2 = NO2, Li O2 = Li2O, Mg N2 = Mg3N2, Cu O2 = CuO, Ag2O = Ag O2,
    NaN3 = Na N2, Li N2 = Li3N, Al S = Al2S3, Na2O H2O = NaOH""",
    """CH4 O2 = CO2 H2O, Al O2 = Al2O3, Fe Cl2 = FeCl3, KClO3 = KCl O2, Na H2O = NaOH H2, Zn HCl = ZnCl2 H2,
    Fe2O3 CO = Fe CO2, C2H4 O2 = CO2 H2O, Al HCl = AlCl3 H2, Fe H2O = Fe3O4 H2, ZnS O2 = ZnO SO2, Al Fe2O3 = Al2O3 Fe,
    H2S O2 = SO2 H2O, NO2 H2O = HNO3 NO, C3H8 O2 = CO2 H2O, WO3 H2 = W H2O, SiCl4 H2O = SiO2 HCl, Fe O2 = Fe2O3""",
    """C2H6 O2 = CO2 H2O, C4H10 O2 = CO2 H2O, NH3 O2 = NO H2O, FeS2 O2 = Fe2O3 SO2, C6H6 O2 = CO2 H2O,
    CO2 H2O = C6H12O6 O2, Al H2SO4 = Al2(SO4)3 H2, C5H12 O2 = CO2 H2O, C2H2 O2 = CO2 H2O, CH3OH O2 = CO2 H2O,
    C8H18 O2 = CO2 H2O, Al4C3 H2O = Al(OH)3 CH4, Pb(NO3)2 = PbO NO2 O2, NH3 NO = N2 H2O, Fe3O4 Al = Al2O3 Fe,
    PCl5 H2O = H3PO4 HCl, Mg3N2 H2O = Mg(OH)2 NH3, NH3 CuO = Cu N2 H2O""",
)
_BOX = 70


@dataclass(frozen=True)
class Equation:
    """It has a coefficient for each substance, or none."""

    reactants: tuple[str, ...]
    products: tuple[str, ...]
    coefficients: tuple[int, ...] = ()


Sheet = tuple[Equation, ...]


def problem(draws: Random, difficulty: int) -> Problem[Sheet]:
    reactions = [reaction.split("=") for reaction in draws.sample(_REACTIONS[difficulty].split(","), 3)]
    blank = tuple(Equation(tuple(left.split()), tuple(right.split())) for left, right in reactions)
    right = tuple(map(_balanced, blank))
    *rest, last = right[-1].coefficients
    miscounted = replace(right[-1], coefficients=(*rest, last + 1))
    doubled = replace(right[0], coefficients=tuple(2 * count for count in right[0].coefficients))
    rows = [", ".join(map(str, equation.coefficients)) for equation in right]
    return Problem(
        before=blank,
        after=right,
        near_misses=[(*right[:-1], miscounted), (doubled, *right[1:])],
        wordings=[
            (
                "Balance each equation with the smallest whole numbers. Fill in every box, even where the number is 1.",
                "用最小的整数配平每个化学方程式。每个方框都要填，系数为 1 时也要写出。",
            ),
            (
                "Write the lowest whole-number coefficients in the boxes, including any 1, so that all atoms balance.",
                "在方框中填入最简整数系数（包括 1），使方程式两边的各种原子数目相等。",
            ),
        ],
        explicit=(f"Write in the boxes, row by row: {'; '.join(rows)}.", f"在各行方框中依次填入：{'；'.join(rows)}。"),
        checklist=[f"Do the boxes of row {number} read {row}?" for number, row in enumerate(rows, 1)],
        rationale=f"Each element has as many atoms on both sides with {'; '.join(map(_written, right))}.",
    )


def _atoms(formula: str) -> Counter[str]:
    expanded = re.sub(r"\((\w+)\)(\d+)", lambda group: group[1] * int(group[2]), formula)
    counts: Counter[str] = Counter()
    for element, count in re.findall(r"([A-Z][a-z]?)(\d*)", expanded):
        counts[element] += int(count or 1)
    return counts


@cache
def _balanced(equation: Equation) -> Equation:
    substances = [_atoms(formula) for formula in (*equation.reactants, *equation.products)]
    elements = sorted({element for atoms in substances for element in atoms})
    (ratios,) = sympy.Matrix([[atoms[element] for atoms in substances] for element in elements]).nullspace()
    whole = ratios * sympy.lcm([sympy.denom(ratio) for ratio in ratios])
    return replace(equation, coefficients=tuple(abs(int(count)) for count in whole))


def _written(equation: Equation) -> str:
    formulas = (*equation.reactants, *equation.products)
    terms = [f"{count} {formula}" for count, formula in zip(equation.coefficients, formulas, strict=True)]
    split = len(equation.reactants)
    return f"{' + '.join(terms[:split])} → {' + '.join(terms[split:])}"


def draw(canvas: Canvas, sheet: Sheet) -> None:
    style = canvas.style
    canvas.title("Balancing chemical equations")
    rows = [canvas.area.cell(0, row, 1, len(sheet)).part(0, 0.07, 1, 0.93) for row in range(len(sheet))]
    size = next(
        size
        for size in range(52, 10, -2)
        if all(sum(_widths(canvas, equation, size)) <= canvas.area.width - 30 for equation in sheet)
    )
    for row, equation in zip(rows, sheet, strict=True):
        canvas.box(row, style.pale(style.colours[0], 0.14), radius=14)
        widths = _widths(canvas, equation, size)
        left, y = row.centre[0] - (sum(widths) - 1.7 * size) / 2, row.centre[1]
        for place, formula in enumerate((*equation.reactants, *equation.products)):
            if place == len(equation.reactants):
                canvas.arrow((left - 1.45 * size, y), (left - 0.25 * size, y))
            elif place:
                canvas.text((left - 0.85 * size, y), "+", size=size)
            box = Box(left, y - _BOX / 2, left + _BOX, y + _BOX / 2)
            canvas.box(box, style.paper, style.ink, 2, 4)
            canvas.field(box.inset(4), str(equation.coefficients[place]) if equation.coefficients else "", size=38)
            write_formula(canvas, (box.right + 10 + formula_width(canvas, formula, size) / 2, y), formula, size)
            left += widths[place]


def _widths(canvas: Canvas, equation: Equation, size: float) -> list[float]:
    """Of each substance, with its box and the sign that follows it."""
    formulas = (*equation.reactants, *equation.products)
    return [_BOX + 10 + formula_width(canvas, formula, size) + 1.7 * size for formula in formulas]


FAMILY = Family("balance-equation", problem, draw, shape="wide")
