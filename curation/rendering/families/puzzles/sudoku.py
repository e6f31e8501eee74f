"""Complete a sudoku."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

from ...canvas import Canvas
from ...family import Family, Problem

_LEVELS = [(2, 2, 4), (2, 3, 8), (3, 3, 14)]  # a block's rows and columns, and the number of empty cells


@dataclass(frozen=True)
class Sudoku:
    """Its digits row by row, with 0 for an empty cell."""

    block: tuple[int, int]
    digits: tuple[int, ...]
    open_cells: frozenset[int]


def problem(draws: Random, difficulty: int) -> Problem[Sudoku] | None:
    tall, wide, gaps = _LEVELS[difficulty]
    side = tall * wide
    rows, columns, names = (
        _shuffled(draws, wide, tall),
        _shuffled(draws, tall, wide),
        draws.sample(range(1, side + 1), side),
    )
    solution = [names[(wide * (row % tall) + row // tall + column) % side] for row in rows for column in columns]
    empty = sorted(draws.sample(range(side * side), gaps))
    if not _follows_step_by_step(solution, empty, tall, wide):
        return None

    def with_digits(changed: Mapping[int, int]) -> Sudoku:
        return Sudoku(
            (tall, wide), tuple(changed.get(cell, digit) for cell, digit in enumerate(solution)), frozenset(empty)
        )

    first, second, third = draws.sample(empty, 3)
    answer = ", ".join(str(solution[cell]) for cell in empty)
    return Problem(
        before=with_digits(dict.fromkeys(empty, 0)),
        after=with_digits({}),
        near_misses=[
            with_digits({first: solution[second], second: solution[first]}),
            with_digits({third: solution[third] % side + 1}),
        ],
        wordings=[
            (
                "Solve the sudoku: write one digit in each shaded cell.",
                "完成这道数独：在每个有底色的格子里填一个数字。",
            ),
            (
                f"Fill the empty cells so that each row, column and block has 1 to {side} once. Keep their shading.",
                f"填满空格，使每行、每列、每宫都恰好包含 1 到 {side}，格子的底色保持不变。",
            ),
        ],
        explicit=(
            f"Row by row, write these in the shaded cells: {answer}.",
            f"按从左到右、从上到下的顺序，在有底色的格子里填入：{answer}。",
        ),
        checklist=[f"Row by row, do the shaded cells read {answer}?", "Are the given digits as they were?"],
        rationale=f"At each step, some empty cell has just one digit left. Row by row, they are {answer}.",
    )


def _shuffled(draws: Random, bands: int, width: int) -> list[int]:
    """Rows or columns in an order that keeps each band together, and so keeps a sudoku valid."""
    return [
        band * width + line for band in draws.sample(range(bands), bands) for line in draws.sample(range(width), width)
    ]


def _follows_step_by_step(solution: list[int], empty: list[int], tall: int, wide: int) -> bool:
    side = tall * wide

    def groups(cell: int) -> set[object]:
        row, column = divmod(cell, side)
        return {("row", row), ("column", column), (row // tall, column // wide)}

    left = set(empty)
    while left:
        known = [cell for cell in range(side * side) if cell not in left]
        forced = {
            cell for cell in left if len({solution[one] for one in known if groups(one) & groups(cell)}) == side - 1
        }
        if not forced:
            return False
        left -= forced
    return True


def draw(canvas: Canvas, sudoku: Sudoku) -> None:
    style = canvas.style
    tall, wide = sudoku.block
    side = tall * wide
    canvas.title(f"Sudoku, {side} × {side}")
    board = canvas.area.fitted()
    for cell, digit in enumerate(sudoku.digits):
        box = board.cell(cell % side, cell // side, side, side)
        shade = style.pale(style.colours[0], 0.25) if cell in sudoku.open_cells else None
        canvas.box(box, shade, style.pale(style.ink, 0.55), 2)
        canvas.field(box.inset(6), str(digit or ""), size=0.55 * box.height)
    for block in range(side):
        canvas.box(board.cell(block % tall, block // tall, tall, wide), outline=style.ink, width=5)


FAMILY = Family("sudoku", problem, draw)
