"""Fill the gaps in a pattern of shapes and colours."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from random import Random

from ...canvas import Canvas
from ...family import Family, Problem

# Each with its corners, and how far the first is turned from the top.
_SHAPES = {
    ("circle", "圆形"): (72, 0.0),
    ("triangle", "三角形"): (3, 0.0),
    ("square", "正方形"): (4, 0.5),
    ("diamond", "菱形"): (4, 0.0),
    ("hexagon", "六边形"): (6, 0.5),
}
_NAMES = list(_SHAPES)

Tile = tuple[int, int]  # its shape and its colour
Place = tuple[int, int]  # its row and its column


@dataclass(frozen=True)
class Pattern:
    """No shape and no colour comes twice in a row or a column."""

    rows: tuple[tuple[Tile | None, ...], ...]


def problem(draws: Random, difficulty: int) -> Problem[Pattern]:
    side = 3 + difficulty
    shapes, colours = draws.sample(range(len(_NAMES)), side), draws.sample(range(6), side)
    down, across = draws.sample(range(side), side), draws.sample(range(side), side)
    tiles = {
        (row, column): (shapes[(down[row] + across[column]) % side], colours[(down[row] - across[column]) % side])
        for row, column in product(range(side), repeat=2)
    }
    gaps = sorted(
        zip(draws.sample(range(side), 1 + difficulty), draws.sample(range(side), 1 + difficulty), strict=True)
    )

    def with_tiles(changed: Mapping[Place, Tile | None]) -> Pattern:
        shown = tiles | dict(changed)
        return Pattern(tuple(tuple(shown[row, column] for column in range(side)) for row in range(side)))

    def like(gap: Place) -> Place:
        """Where that gap's colour can be seen."""
        return next(at for at, tile in tiles.items() if tile[1] == tiles[gap][1] and at not in gaps)

    shape, colour = tiles[gaps[0]]
    neighbour = tiles[gaps[0][0], (gaps[0][1] + 1) % side]
    answers = [(row + 1, column + 1, _NAMES[tiles[row, column][0]], like((row, column))) for row, column in gaps]
    english = [
        f"a {name[0]} in row {row}, column {column}, in the colour of row {model[0] + 1}, column {model[1] + 1}"
        for row, column, name, model in answers
    ]
    chinese = [
        f"在第 {row} 行第 {column} 列画{name[1]}，颜色同第 {model[0] + 1} 行第 {model[1] + 1} 列"
        for row, column, name, model in answers
    ]
    return Problem(
        before=with_tiles(dict.fromkeys(gaps)),
        after=with_tiles({}),
        near_misses=[with_tiles({gaps[0]: (shape, neighbour[1])}), with_tiles({gaps[0]: (neighbour[0], colour)})],
        wordings=[
            (
                "Complete the pattern. A missing shape has the same size and position as in the other cells.",
                "补全图案。缺少的图形，大小和在格子中的位置要与同类图形一致。",
            ),
            (
                "Each row and column has every shape and every colour once. Fill what is empty with an exact copy of "
                "the right shape, in the right colour.",
                "每行每列中，每种形状和每种颜色都恰好出现一次。请在空格中原样画出正确的形状，并涂上正确的颜色。",
            ),
        ],
        explicit=(f"Draw {'; '.join(english)}.", f"{'；'.join(chinese)}。"),
        checklist=[*(f"Is there {answer}?" for answer in english), "Are the other cells as they were?"],
        rationale="Every row and column has each shape once and each colour once, which leaves one of each for a gap.",
    )


def draw(canvas: Canvas, pattern: Pattern) -> None:
    style, side = canvas.style, len(pattern.rows)
    canvas.title("What is missing?")
    board = canvas.area.fitted()
    for row, column in product(range(side), repeat=2):
        box = board.cell(column, row, side, side)
        canvas.box(box.inset(5), outline=style.pale(style.ink, 0.5), width=2, radius=10)
        tile = pattern.rows[row][column]
        if tile:
            corners, turn = _SHAPES[_NAMES[tile[0]]]
            angles = [(corner + turn) * math.tau / corners for corner in range(corners)]
            outline = [box.at(0.5 + 0.35 * math.sin(angle), 0.5 - 0.35 * math.cos(angle)) for angle in angles]
            canvas.polygon(outline, style.colours[tile[1]])


FAMILY = Family("pattern", problem, draw)
