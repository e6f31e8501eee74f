"""Work out the unknown angle of a figure."""

import math
from dataclasses import dataclass, replace
from random import Random

from ...boxes import Box, Point
from ...canvas import Canvas
from ...family import Family, Problem
from ._plane import arc, step_from


@dataclass(frozen=True)
class Figure:
    """It is drawn to scale. Its points are named by their place in `points`."""

    points: tuple[Point, ...]
    lines: tuple[tuple[int, ...], ...]
    angles: tuple[tuple[int, int, int], ...]  # the vertex is in the middle, and the last angle is the unknown one
    given: tuple[int, ...]
    note: str = "All lines are straight."
    answer: int | None = None


Solved = tuple[Figure, int, str]  # with its unknown angle, and the reason for that


def _meeting(first: Point, first_heading: float, second: Point, second_heading: float) -> Point:
    across, down = step_from((0, 0), second_heading, 1)
    own_across, own_down = step_from((0, 0), first_heading, 1)
    length = ((second[0] - first[0]) * down - (second[1] - first[1]) * across) / (own_across * down - own_down * across)
    return step_from(first, first_heading, length)


def _triangle(draws: Random) -> Solved:
    a, b = draws.randint(32, 85), draws.randint(32, 70)
    points = (0, 0), (1, 0), _meeting((0, 0), a, (1, 0), 180 - b)
    figure = Figure(points, ((0, 1, 2, 0),), ((1, 0, 2), (0, 1, 2), (0, 2, 1)), (a, b))
    return figure, 180 - a - b, f"The angles of a triangle add up to 180°, so x = 180° − {a}° − {b}°"


def _fan(draws: Random) -> Solved:
    a, b = draws.randint(28, 80), draws.randint(28, 70)
    points = (0, 0), *(step_from((0, 0), heading, 1) for heading in (0, a, 180 - b, 180))
    figure = Figure(points, ((1, 4), (2, 0, 3)), ((1, 0, 2), (3, 0, 4), (2, 0, 3)), (a, b))
    return figure, 180 - a - b, f"Angles on a straight line add up to 180°, so x = 180° − {a}° − {b}°"


def _exterior(draws: Random) -> Solved:
    a, b = draws.randint(35, 70), draws.randint(45, 80)
    points = (0, 0), (1, 0), _meeting((0, 0), a, (1, 0), a + b), (1.45, 0)
    figure = Figure(points, ((3, 0, 2, 1),), ((1, 0, 2), (0, 2, 1), (2, 1, 3)), (a, b))
    return figure, a + b, f"An exterior angle is the sum of the two opposite interior angles, so x = {a}° + {b}°"


def _quadrilateral(draws: Random) -> Solved:
    a, b = draws.randint(58, 105), draws.randint(58, 88)
    c = 180 - a + draws.choice([-1, 1]) * draws.randint(6, 16)
    corner = step_from((0, 0), a, 0.6)
    points = (0, 0), (1, 0), _meeting(corner, a + c - 180, (1, 0), 180 - b), corner
    figure = Figure(points, ((0, 1, 2, 3, 0),), ((1, 0, 3), (0, 1, 2), (0, 3, 2), (1, 2, 3)), (a, b, c))
    reason = f"The angles of a quadrilateral add up to 360°, so x = 360° − {a}° − {b}° − {c}°"
    return figure, 360 - a - b - c, reason


def _bow_tie(draws: Random) -> Solved:
    half = draws.randint(22, 32)
    a, c = draws.sample(range(50, 80), 2)
    b = 180 - 2 * half - a
    left, right = step_from((0, 0), 180 - half, 1), step_from((0, 0), half, draws.uniform(0.9, 1.1))
    points = left, _meeting(left, -half - a, (0, 0), half), right, _meeting(right, 180 + half + c, (0, 0), -half)
    figure = Figure(points, ((0, 1, 2, 3, 0),), ((3, 0, 1), (0, 1, 2), (1, 2, 3), (2, 3, 0)), (a, b, c))
    reason = f"The triangles' angles at the crossing are equal, so x = {a}° + {b}° − {c}°"
    return figure, a + b - c, reason


def _zigzag(draws: Random) -> Solved:
    top, middle, bottom = draws.randint(32, 58), draws.randint(22, 40), draws.randint(32, 58)
    first = step_from((0, 0), -top, 0.6)
    second = step_from(first, 180 + middle, 0.6)
    foot = step_from(second, -bottom, 0.6)
    points = (0, 0), first, second, foot, (-0.7, 0), (1.1, 0), (-0.7, foot[1]), (1.1, foot[1])
    angles = (5, 0, 1), (0, 1, 2), (2, 3, 6), (1, 2, 3)
    given = top, top + middle, bottom
    figure = Figure(points, ((4, 5), (6, 7), (0, 1, 2, 3)), angles, given, "The top and bottom lines are parallel.")
    reason = f"Parallels through the two bends give alternate angles, so x = {top + middle}° − {top}° + {bottom}°"
    return figure, middle + bottom, reason


def problem(draws: Random, difficulty: int) -> Problem[Figure] | None:
    build = draws.choice([(_triangle, _fan), (_exterior, _quadrilateral), (_bow_tie, _zigzag)][difficulty])
    figure, answer, reason = build(draws)
    if answer in figure.given:
        return None
    if draws.random() < 0.5:
        figure = replace(figure, points=tuple((-x, y) for x, y in figure.points))
    return Problem(
        before=figure,
        after=replace(figure, answer=answer),
        near_misses=[replace(figure, answer=slip) for slip in (180 - answer, answer + 10, figure.given[-1])],
        wordings=[
            (
                "Work out the angle x, and write the number of degrees in the box.",
                "求角 x，把度数（只写数字）填入方框。",
            ),
            ("How many degrees is x? Put only the number in the empty box.", "角 x 是多少度？在空白方框中只填数字。"),
        ],
        explicit=(f"Write {answer} in the box.", f"在方框中写上 {answer}。"),
        checklist=[f"Does the box hold {answer}?", "Are the figure and its given angles unchanged?"],
        rationale=f"{reason} = {answer}°.",
    )


def draw(canvas: Canvas, figure: Figure) -> None:
    style = canvas.style
    canvas.title("Find the missing angle")
    canvas.caption(figure.note)
    area = canvas.area
    points = Box(area.left, area.top, area.right, area.bottom - 100).inset(18).filled_with(figure.points)
    labels = [*(f"{degrees}°" for degrees in figure.given), "x"]
    for (one, vertex, other), label in zip(figure.angles, labels, strict=True):
        x, y = points[vertex]
        start, end = (math.degrees(math.atan2(y - points[arm][1], points[arm][0] - x)) for arm in (one, other))
        sweep = (end - start + 180) % 360 - 180
        colour = style.colours[1 if label == "x" else 0]
        canvas.polygon([(x, y), *arc((x, y), 46, start, sweep)], style.pale(colour, 0.5), colour, 2)
        distance = max(86, 34 / math.sin(math.radians(abs(sweep) / 2)))
        canvas.text(step_from((x, y), start + sweep / 2, distance), label, size=32, bold=label == "x")
    for line in figure.lines:
        canvas.line([points[place] for place in line], width=4)
    box = Box.around((area.centre[0] + 20, area.bottom - 38), 150, 76)
    canvas.text((box.left - 18, box.centre[1]), "x =", size=40, anchor="rm")
    canvas.text((box.right + 16, box.centre[1]), "degrees", anchor="lm")
    canvas.box(box, outline=style.ink, width=2, radius=6)
    canvas.field(box.inset(5), "" if figure.answer is None else str(figure.answer), size=40)


FAMILY = Family("angle-chase", problem, draw)
