"""Draw the graph of a polynomial's derivative."""

from dataclasses import dataclass, replace
from fractions import Fraction
from random import Random

import numpy as np
import sympy

from ...canvas import Canvas
from ...family import Family, Problem
from ._plane import clipped, draw_plane, signed

Coefficients = tuple[Fraction, ...]  # of the highest power first

_REACH = 6
_X = sympy.Symbol("x")
_STEEPNESS = (["1/2", "1", "2", "2/3"], ["1/2", "1", "3/4", "1/4"], ["1/4", "1/6", "1/8", "1/3"])


@dataclass(frozen=True)
class Graph:
    """A function, and its derivative once that is drawn."""

    function: Coefficients
    shows_formula: bool
    derivative: Coefficients = ()


def problem(draws: Random, difficulty: int) -> Problem[Graph] | None:
    for _ in range(40):
        turns = sorted(draws.sample(range(-4, 5), difficulty + 1))
        steepness = draws.choice([1, -1]) * sympy.Rational(draws.choice(_STEEPNESS[difficulty]))
        slope = sympy.Mul(steepness, *(_X - turn for turn in turns))
        function = sympy.Poly(slope, _X).integrate().as_expr() + draws.randint(-4, 4)
        heights = [float(function.subs(_X, turn)) for turn in turns]
        if max(map(abs, heights)) <= _REACH - 0.5 and all(abs(np.diff(heights)) >= 1):
            break
    else:
        return None
    derivative = function.diff(_X)
    graph = Graph(_coefficients(function), shows_formula=difficulty < 2)
    formula = _written(_coefficients(derivative))
    zeros = f"x = {', '.join(map(signed, turns))}"
    probe = min((x for x in range(-4, 5) if x not in turns), key=lambda x: abs(abs(derivative.subs(_X, x)) - 3))
    return Problem(
        before=graph,
        after=replace(graph, derivative=_coefficients(derivative)),
        near_misses=[
            replace(graph, derivative=_coefficients(slip))
            for slip in (-derivative, derivative.diff(_X), derivative.subs(_X, _X + 2))
        ],
        wordings=[
            (
                "Draw the graph of the derivative of f on the same axes, in the colour that the key gives it.",
                "在同一坐标系中画出 f 的导函数图像，使用图例中对应的颜色。",
            ),
            (
                "The key names a curve that is missing. Add it: the slope of f at each x.",
                "图例中有一条曲线尚未画出。请补上它，即 f 在每个 x 处的斜率。",
            ),
        ],
        explicit=(
            f"Plot y = {formula} on the same axes, in the key's second colour.",
            f"用图例中的第二种颜色，在同一坐标系中画出 y = {formula}。",
        ),
        checklist=[
            f"Is there a new {('straight line', 'parabola', 'cubic curve')[difficulty]}, in the key's colour for f′?",
            f"Does it cross the x-axis at {zeros}, and nowhere else?",
            f"Is it {'above' if steepness > 0 else 'below'} the x-axis to the right of x = {signed(turns[-1])}?",
            f"Does it pass close to ({signed(probe)}, {signed(round(float(derivative.subs(_X, probe)), 1))})?",
        ],
        rationale=f"f′(x) = {formula}, which is zero where f turns, at {zeros}.",
    )


def _coefficients(polynomial: sympy.Expr) -> Coefficients:
    return tuple(Fraction(str(coefficient)) for coefficient in sympy.Poly(polynomial, _X).all_coeffs())


def _written(coefficients: Coefficients) -> str:
    """Such as `x³/3 − 2x + 1`."""
    text = ""
    for coefficient, power in zip(coefficients, ("x³", "x²", "x", "")[-len(coefficients) :], strict=True):
        if coefficient:
            factor = "" if abs(coefficient.numerator) == 1 and power else abs(coefficient.numerator)
            divisor = f"/{coefficient.denominator}" if coefficient.denominator > 1 else ""
            text += f" {'+' if coefficient > 0 else '−'} {factor}{power}{divisor}"
    return text[3:] if text[1] == "+" else f"−{text[3:]}"


def draw(canvas: Canvas, graph: Graph) -> None:
    colours = canvas.line_colours()
    canvas.title(f"f(x) = {_written(graph.function)}" if graph.shows_formula else "A function and its derivative")
    canvas.key([("y = f(x)", colours[0]), ("y = f′(x)", colours[1])])
    plane = draw_plane(canvas, canvas.area, _REACH)
    across = np.linspace(-_REACH, _REACH, 161)
    for coefficients, colour in zip((graph.function, graph.derivative), colours, strict=False):
        if coefficients:
            heights = np.polyval([float(coefficient) for coefficient in coefficients], across)
            for piece in clipped([plane.at(x, y) for x, y in zip(across, heights, strict=True)], plane.box):
                canvas.line(piece, colour, 5)


FAMILY = Family("derivative-graph", problem, draw, protocol="reasoning")
