"""What a family draws on. It notes whatever overlaps text or is cut off, and where new text is to be read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from PIL import Image, ImageDraw, ImageFont

from .boxes import Box, Point
from .styles import Colour, Style, font

_FINE = 2  # It draws this many times as large, for smooth edges.
_CLEAR_EDGE = 0.03  # of a side, which an editor's drift may crop


@dataclass(frozen=True)
class Field:
    """A place for one line of text, which an editor may write in any font."""

    box: Box
    text: str


class Canvas:
    """One picture. Lengths are in its pixels, and colours default to the style's ink."""

    def __init__(self, style: Style) -> None:
        self.style = style
        self.area = Box(0, 0, *style.size).inset(style.margin)  # what is free to draw on
        self.fields: list[Field] = []
        self.image = Image.new("RGB", (_FINE * style.size[0], _FINE * style.size[1]), style.paper)
        self._pen = ImageDraw.Draw(self.image)
        self._safe = Box(0, 0, *style.size).part(_CLEAR_EDGE, _CLEAR_EDGE, 1 - _CLEAR_EDGE, 1 - _CLEAR_EDGE)
        self._faults: list[str] = []
        self._written: list[tuple[str, tuple[int, int, int, int], bytes]] = []

    def title(self, text: str) -> None:
        """Write a heading, and take its room from `area`."""
        size, area = round(1.3 * self.style.letters), self.area
        anchor = "mm" if self.style.title_at else "lm"
        self.text((area.at(self.style.title_at, 0)[0], area.top + size / 2), text, size=size, bold=True, anchor=anchor)
        self.area = Box(area.left, area.top + 1.9 * size, area.right, area.bottom)

    def caption(self, text: str) -> None:
        """Write a line under the heading, smaller if it is long, and take its room from `area`."""
        size, area = self.style.letters, self.area
        place = area.at(self.style.title_at, 0)[0], area.top + size / 2
        fitting = size * min(1, 0.98 * area.width / self.width_of(text))
        self.text(place, text, size=fitting, anchor="mm" if self.style.title_at else "lm")
        self.area = Box(area.left, area.top + 1.6 * size, area.right, area.bottom)

    def key(self, entries: Sequence[tuple[str, Colour]]) -> None:
        """Draw a row of named colours at the foot of `area`, and take its room."""
        area, side, size = self.area, 38, 0.9 * self.style.letters
        widths = [side + 12 + self.width_of(name, size) + 30 for name, _ in entries]
        left = area.centre[0] - (sum(widths) - 30) / 2
        for (name, colour), width in zip(entries, widths, strict=True):
            self.box(Box(left, area.bottom - side, left + side, area.bottom), colour, self.style.ink, 2)
            self.text((left + side + 12, area.bottom - side / 2), name, size=size, anchor="lm")
            left += width
        self.area = Box(area.left, area.top, area.right, area.bottom - side - 26)

    def line(self, points: Sequence[Point], colour: Colour | None = None, width: float = 3, *, dash: float = 0) -> None:
        """With `dash`, each straight piece is dashed at about that length."""
        self._keep_inside(points)
        pieces = [piece for start, end in pairwise(points) for piece in _dashes(start, end, dash)] if dash else [points]
        for piece in pieces:
            self._pen.line(_fine(piece), colour or self.style.ink, round(_FINE * width), "curve")

    def arrow(self, start: Point, end: Point, colour: Colour | None = None, width: float = 3) -> None:
        angle = math.atan2(end[1] - start[1], end[0] - start[0])

        def back(length: float, turn: float) -> Point:
            return end[0] - length * math.cos(angle + turn), end[1] - length * math.sin(angle + turn)

        head = 9 + 2.5 * width
        self.line([start, back(0.8 * head, 0)], colour, width)
        self.polygon([end, back(head, 0.4), back(head, -0.4)], colour or self.style.ink)

    def polygon(
        self, points: Sequence[Point], fill: Colour | None = None, outline: Colour | None = None, width: float = 3
    ) -> None:
        self._keep_inside(points)
        if fill:
            self._pen.polygon(_fine(points), fill)
        if outline:
            self.line([*points, *points[:2]], outline, width)

    def box(
        self, box: Box, fill: Colour | None = None, outline: Colour | None = None, width: float = 3, radius: float = 0
    ) -> None:
        """The outline lies on the edge, so neighbouring boxes share theirs."""
        corners = _corners(box.inset(-width / 2) if outline else box)
        self._keep_inside(corners)
        self._pen.rounded_rectangle(_fine(corners), _FINE * radius, fill, outline, round(_FINE * width))

    def circle(
        self, centre: Point, radius: float, fill: Colour | None = None, outline: Colour | None = None, width: float = 3
    ) -> None:
        corners = _corners(Box.around(centre, 2 * radius, 2 * radius))
        self._keep_inside(corners)
        self._pen.ellipse(_fine(corners), fill, outline, round(_FINE * width))

    def text(
        self,
        place: Point,
        text: str,
        colour: Colour | None = None,
        *,
        size: float | None = None,
        bold: bool = False,
        anchor: str = "mm",
    ) -> Box:
        """Write one line, and return its box. `anchor` is Pillow's, such as `lm` for the middle of its left end."""
        face = self._font(text, size, bold=bold)
        (at,) = _fine([place])
        left, top, right, bottom = self._pen.textbbox(at, text, face, anchor)
        box = Box(left / _FINE, top / _FINE, right / _FINE, bottom / _FINE)
        self._keep_inside(_corners(box))
        room = round(left - 2), round(top - 2), round(right + 2), round(bottom + 2)
        if self.image.crop(room).getcolors(1) is None:
            self._faults.append(f'"{text}" is written over something')
        self._pen.text(at, text, colour or self.style.ink, face, anchor)
        self._written.append((text, room, self.image.crop(room).tobytes()))
        return box

    def field(
        self,
        box: Box,
        text: str,
        colour: Colour | None = None,
        *,
        size: float | None = None,
        bold: bool = False,
        align: float = 0.5,
    ) -> None:
        """Text that an edit may write, change or erase. Draw it also while it is empty, and after its background.

        The box holds nothing else, and is all the room that a person would write in. `align` is 0, 0.5 or 1.
        """
        top_left, bottom_right = _fine(_corners(box))
        if self.image.crop((*top_left, *bottom_right)).getcolors(1) is None:
            self._faults.append(f'the field for "{text}" holds something else')
        self.fields.append(Field(box, text))
        anchor = {0: "lm", 0.5: "mm", 1: "rm"}[align]
        place = box.inset(6).at(align, 0.5)
        if text and not box.holds(self.text(place, text, colour, size=size, bold=bold, anchor=anchor)):
            self._faults.append(f'"{text}" does not fit its field')

    def line_colours(self) -> list[Colour]:
        """The style's colours without the two lightest, in which a line would be faint."""
        darkest = sorted(self.style.colours, key=lambda colour: 3 * colour[0] + 6 * colour[1] + colour[2])[:-2]
        return [colour for colour in self.style.colours if colour in darkest]

    def width_of(self, text: str, size: float | None = None, *, bold: bool = False) -> float:
        return self._font(text, size, bold=bold).getlength(text) / _FINE

    def faults(self) -> list[str]:
        """What a typesetter would not let pass."""
        covered = [text for text, room, pixels in self._written if self.image.crop(room).tobytes() != pixels]
        return [*self._faults, *(f'something is drawn over "{text}"' for text in covered)]

    def picture(self) -> Image.Image:
        return self.image.reduce(_FINE)

    def _font(self, text: str, size: float | None, *, bold: bool) -> ImageFont.FreeTypeFont:
        """Only Noto has Chinese, and signs such as arrows and sharps."""
        face = "noto" if max(text, default="") > "\u2100" and max(text) != "−" else self.style.face
        return font(face, round(_FINE * (size or self.style.letters)), bold=bold)

    def _keep_inside(self, points: Sequence[Point]) -> None:
        if not all(self._safe.holds(Box(*point, *point)) for point in points):
            self._faults.append(f"something is cut off near {points[0][0]:.0f}, {points[0][1]:.0f}")


def _fine(points: Sequence[Point]) -> list[Point]:
    return [(round(_FINE * x), round(_FINE * y)) for x, y in points]


def _corners(box: Box) -> list[Point]:
    return [(box.left, box.top), (box.right, box.bottom)]


def _dashes(start: Point, end: Point, length: float) -> list[Sequence[Point]]:
    steps = 2 * round(math.dist(start, end) / length / 2) + 1
    ends = [Box(*start, *end).at(step / steps, step / steps) for step in range(steps + 1)]
    return list(zip(ends[::2], ends[1::2], strict=True))
