"""Reflect or rotate a polygon on a coordinate grid."""

import math
from dataclasses import dataclass, replace
from itertools import product
from random import Random

from shapely import Polygon, affinity, box

from ...boxes import Box
from ...canvas import Canvas
from ...family import Family, Problem, Wording
from ._plane import clipped, draw_plane, signed

Corner = tuple[int, int]

_REACH = 7
_TURNS = {
    90: ("90° anticlockwise", "逆时针旋转 90°"),
    -90: ("90° clockwise", "顺时针旋转 90°"),
    180: ("180°", "旋转 180°"),
}


@dataclass(frozen=True)
class Motion:
    """A rotation about the centre, or a reflection in the line through the centre that rises at this angle."""

    is_rotation: bool
    centre: Corner
    degrees: int


@dataclass(frozen=True)
class Figure:
    """A polygon, and its image once that is drawn."""

    corners: tuple[Corner, ...]
    motion: Motion
    image: tuple[Corner, ...] = ()


def problem(draws: Random, difficulty: int) -> Problem[Figure] | None:
    motion = _motion(draws, difficulty)
    for _ in range(60):
        corners = _polygon(draws, draws.randint(3, 4) + difficulty)
        image = _moved(corners, motion)
        if _is_clear(corners) and _fits(image) and Polygon(corners).distance(Polygon(image)) >= 1:
            break
    else:
        return None
    bounds, own = Box.bounding(image), Box.bounding(corners)
    slid = tuple((round(x + bounds.left - own.left), round(y + bounds.top - own.top)) for x, y in corners)
    slips = [slid, _moved(corners, replace(motion, degrees=motion.degrees + (180 if motion.is_rotation else 90)))]
    slips += [tuple((x + across, y + up) for x, y in image) for across, up in ((1, 0), (-1, 0), (0, 1), (0, -1))]
    wrong = [
        slip for slip in slips if _fits(slip) and set(slip) != set(image) and Polygon(slip).disjoint(Polygon(corners))
    ]
    english, chinese = _in_words(motion)
    places = ", ".join(map(_pair, image))
    figure = Figure(corners, motion)
    return Problem(
        before=figure,
        after=replace(figure, image=image),
        near_misses=[replace(figure, image=slip) for slip in wrong[:3]],
        wordings=[
            (
                f"Draw the image of the shape after a {english}, with the same fill and outline. "
                "Keep the original, and add no labels.",
                f"把图形{chinese}，画出所得的图形，填充和轮廓与原图形相同。保留原图形，不加标注。",
            ),
            (
                f"Add an unlabelled copy of the polygon, filled and outlined alike, where a {english} would take it.",
                f"把多边形{chinese}，在所得位置添加一个填充和轮廓都相同的副本，不加标注。",
            ),
        ],
        explicit=(
            f"Add an unlabelled polygon with the corners {places}, filled and outlined like the first.",
            f"添加一个顶点依次为 {places} 的多边形，填充和轮廓与原图形相同，不加标注。",
        ),
        checklist=[f"Is there a new polygon with the corners {places}?", "Is the original polygon unchanged?"],
        rationale=f"The {english} takes {', '.join(map(_pair, corners))} to {places}.",
    )


def _motion(draws: Random, difficulty: int) -> Motion:
    if difficulty == 0:
        return Motion(False, (0, 0), draws.choice([0, 90]))
    if difficulty == 1:
        offset = draws.choice([-2, -1, 1, 2])
        centre, degrees = draws.choice([((0, offset), 0), ((offset, 0), 90), ((0, 0), 45), ((0, 0), 135)])
        return Motion(False, centre, degrees)
    return Motion(True, (draws.randint(-2, 2), draws.randint(-2, 2)), draws.choice(list(_TURNS)))


def _polygon(draws: Random, count: int) -> tuple[Corner, ...]:
    x, y = draws.randint(-4, 4), draws.randint(-4, 4)
    offsets = draws.sample([place for place in product(range(-2, 3), repeat=2) if math.hypot(*place) > 1], count)
    return tuple((x + across, y + up) for across, up in sorted(offsets, key=lambda place: math.atan2(*place)))


def _is_clear(corners: tuple[Corner, ...]) -> bool:
    """Whether it is large, is nowhere thin, and bends at every corner."""
    shape = Polygon(corners)
    return (
        shape.is_valid
        and shape.area >= 5
        and shape.minimum_clearance > 0.9
        and all(Polygon([corners[place - 2], corners[place - 1], corner]).area for place, corner in enumerate(corners))
    )


def _fits(corners: tuple[Corner, ...]) -> bool:
    return box(-_REACH, -_REACH, _REACH, _REACH).covers(Polygon(corners).envelope)


def _moved(corners: tuple[Corner, ...], motion: Motion) -> tuple[Corner, ...]:
    shape = Polygon(corners)
    if motion.is_rotation:
        shape = affinity.rotate(shape, motion.degrees, motion.centre)
    else:
        shape = affinity.rotate(affinity.scale(shape, 1, -1, origin=motion.centre), 2 * motion.degrees, motion.centre)
    return tuple((round(x), round(y)) for x, y in shape.exterior.coords[:-1])


def _pair(corner: Corner) -> str:
    return f"({signed(corner[0])}, {signed(corner[1])})"


def _in_words(motion: Motion) -> Wording:
    if motion.is_rotation:
        english, chinese = _TURNS[motion.degrees]
        return f"rotation of {english} about the point {_pair(motion.centre)}", f"绕点 {_pair(motion.centre)} {chinese}"
    x, y = map(signed, motion.centre)
    line = {0: f"y = {y}", 90: f"x = {x}", 45: "y = x", 135: "y = −x"}[motion.degrees]
    axis = {"y = 0": "x", "x = 0": "y"}.get(line)
    if axis:
        return f"reflection in the {axis}-axis", f"沿 {axis} 轴翻折"
    return f"reflection in the line {line}", f"沿直线 {line} 翻折"


def draw(canvas: Canvas, figure: Figure) -> None:
    style, motion = canvas.style, figure.motion
    canvas.title("Rotation" if motion.is_rotation else "Reflection")
    plane = draw_plane(canvas, canvas.area.fitted(), _REACH)
    fill, marker, *_ = canvas.line_colours()
    if motion.is_rotation:
        canvas.circle(plane.at(*motion.centre), 9, marker, style.ink, 2)
    else:
        (x, y), angle = motion.centre, math.radians(motion.degrees)
        ends = [plane.at(x + far * math.cos(angle), y + far * math.sin(angle)) for far in (-20, 20)]
        canvas.line(clipped(ends, plane.box)[0], marker, 5, dash=14)
    for corners in (figure.corners, figure.image):
        if corners:
            canvas.polygon([plane.at(*corner) for corner in corners], style.pale(fill, 0.75), style.ink)


FAMILY = Family("grid-reflection", problem, draw)
