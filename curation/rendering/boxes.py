"""Rectangles, for laying a figure out. All lengths are in pixels, and y runs down."""

from collections.abc import Sequence
from dataclasses import dataclass

Point = tuple[float, float]


@dataclass(frozen=True)
class Box:
    """A rectangle on the canvas."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, centre: Point, width: float, height: float) -> "Box":
        x, y = centre
        return cls(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    @classmethod
    def bounding(cls, points: Sequence[Point]) -> "Box":
        across, down = zip(*points, strict=True)
        return cls(min(across), min(down), max(across), max(down))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> Point:
        return self.at(0.5, 0.5)

    def at(self, across: float, down: float) -> Point:
        """The point at these shares of the sides."""
        return self.left + across * self.width, self.top + down * self.height

    def part(self, left: float, top: float, right: float, bottom: float) -> "Box":
        """The box between these shares of the sides."""
        return Box(*self.at(left, top), *self.at(right, bottom))

    def cell(self, column: int, row: int, columns: int, rows: int) -> "Box":
        return self.part(column / columns, row / rows, (column + 1) / columns, (row + 1) / rows)

    def inset(self, pixels: float) -> "Box":
        return Box(self.left + pixels, self.top + pixels, self.right - pixels, self.bottom - pixels)

    def fitted(self, columns: float = 1, rows: float = 1) -> "Box":
        """The largest box in the middle whose cells are square."""
        side = min(self.width / columns, self.height / rows)
        return Box.around(self.centre, side * columns, side * rows)

    def filled_with(self, points: Sequence[Point]) -> list[Point]:
        """The points, scaled alike in both directions and moved so that they just fit in the middle."""
        own = Box.bounding(points)
        room = self.fitted(own.width, own.height)
        return [room.at((x - own.left) / own.width, (y - own.top) / own.height) for x, y in points]

    def holds(self, other: "Box") -> bool:
        across = self.left <= other.left and other.right <= self.right
        return across and self.top <= other.top and other.bottom <= self.bottom
