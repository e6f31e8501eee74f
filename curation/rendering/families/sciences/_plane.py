"""A coordinate grid, and plane geometry."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import shapely

from ...boxes import Box, Point
from ...canvas import Canvas


@dataclass(frozen=True)
class Plane:
    """A grid that runs from −reach to reach along both axes."""

    box: Box
    reach: int

    def at(self, x: float, y: float) -> Point:
        return self.box.at(0.5 + x / (2 * self.reach), 0.5 - y / (2 * self.reach))


def draw_plane(canvas: Canvas, room: Box, reach: int) -> Plane:
    """The numbers stand outside the grid, so that nothing drawn on it hides them."""
    style = canvas.style
    plane = Plane(Box(room.left + 40, room.top + 44, room.right - 44, room.bottom - 32), reach)
    for step in range(-reach, reach + 1):
        canvas.line([plane.at(step, -reach), plane.at(step, reach)], style.pale(style.ink), 1.5)
        canvas.line([plane.at(-reach, step), plane.at(reach, step)], style.pale(style.ink), 1.5)
        canvas.text((plane.at(step, 0)[0], plane.box.bottom + 22), signed(step), size=20)
        canvas.text((plane.box.left - 12, plane.at(0, step)[1]), signed(step), size=20, anchor="rm")
    x, y = plane.at(0, 0)
    canvas.arrow((plane.box.left, y), (plane.box.right + 22, y), width=2.5)
    canvas.arrow((x, plane.box.bottom), (x, plane.box.top - 22), width=2.5)
    canvas.text((plane.box.right + 36, y - 2), "x")
    canvas.text((x + 20, plane.box.top - 30), "y")
    return plane


def signed(number: float) -> str:
    """With a true minus sign."""
    return f"{number:g}".replace("-", "−")


def clipped(points: Sequence[Point], box: Box) -> list[list[Point]]:
    """The pieces of a line that lie in the box."""
    inside = shapely.clip_by_rect(shapely.LineString(points), box.left, box.top, box.right, box.bottom)
    return [[(x, y) for x, y in piece.coords] for piece in shapely.get_parts(inside)]


def step_from(start: Point, degrees: float, length: float) -> Point:
    """The point in this direction, anticlockwise from the right as the picture shows it."""
    return start[0] + length * math.cos(math.radians(degrees)), start[1] - length * math.sin(math.radians(degrees))


def arc(centre: Point, radius: float, start: float, sweep: float) -> list[Point]:
    return [step_from(centre, start + sweep * step / 24, radius) for step in range(25)]
