"""Sort the rows of a table."""

from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from ...canvas import Canvas
from ...family import Family, Problem

# A title, the headings, the rows' names, and the range of each column of numbers.
_TABLES = [
    ("Stock list", ("Item", "Boxes", "Units"), "Bolts Nails Hinges Brackets Washers Rivets Anchors Clamps", 120, 980),
    ("Reading challenge", ("Reader", "Books", "Pages"), "Amara Bruno Chen Dalia Emil Farah Goran Hana", 600, 2400),
    ("League table", ("Team", "Wins", "Goals"), "Falcons Otters Rangers Comets Badgers Rovers Herons Giants", 12, 58),
    (
        "Delivery rounds",
        ("Route", "Vans", "Parcels"),
        "North Harbour Airport Market Hills Centre Lakes Campus",
        150,
        900,
    ),
]

Row = tuple[str, int, int]


@dataclass(frozen=True)
class Table:
    """`by` are the columns that it is to be sorted by, the first one first."""

    title: str
    headings: tuple[str, ...]
    rows: tuple[Row, ...]
    by: tuple[int, ...]
    falling: bool


def problem(draws: Random, difficulty: int) -> Problem[Table] | None:
    title, headings, names, least, most = draws.choice(_TABLES)
    count = (4, 5, 7)[difficulty]
    chosen, amounts = draws.sample(names.split(), count), draws.sample(range(least, most), count)
    rows = [(name, draws.randint(4, 7), amount) for name, amount in zip(chosen, amounts, strict=True)]
    by = (1, 2) if difficulty == 2 else (2,)
    falling = draws.random() < 0.5
    right = sorted(rows, key=lambda row: [row[column] for column in by], reverse=falling)

    def in_order(ordered: Iterable[Row]) -> Table:
        return Table(title, headings, tuple(ordered), by, falling)

    place = draws.randrange(count - 1)
    swapped = [*right[:place], right[place + 1], right[place], *right[place + 2 :]]
    numbers_alone = [(old[0], *new[1:]) for old, new in zip(rows, right, strict=True)]
    english = ", then by ".join(headings[column] for column in by)
    way, chinese_way = ("largest first", "从大到小") if falling else ("smallest first", "从小到大")
    chinese = "，相同时再".join(f"按“{headings[column]}”{chinese_way}排序" for column in by)
    order = ", ".join(row[0] for row in right)
    return Problem(
        before=in_order(rows),
        after=in_order(right),
        near_misses=[in_order(swapped), in_order(numbers_alone)],
        wordings=[
            (f"Sort the rows by {english}, {way}.", f"把各行{chinese}。"),
            (
                f"Reorder this table by {english}, with the {way}. Keep each row together.",
                f"请重新排列表格：{chinese}。整行一起移动。",
            ),
        ],
        checklist=[f"Are the rows in the order {order}?", "Does each row still have its own numbers?"],
        rationale=f"By {english}, {way}: {order}.",
    )


def draw(canvas: Canvas, table: Table) -> None:
    style = canvas.style
    canvas.title(table.title)
    size = 1.2 * style.letters
    for number, cells in enumerate([table.headings, *table.rows]):
        row = canvas.area.cell(0, number, 1, len(table.rows) + 1)
        canvas.box(row, style.pale(style.colours[0], 0.4) if number == 0 else None, style.pale(style.ink, 0.45), 2)
        for column, cell in enumerate(cells):
            box = row.inset(8).cell(column, 0, 3, 1).part(0.05, 0, 0.95, 1)
            canvas.field(box, str(cell), size=size, bold=number == 0, align=1 if column else 0)


FAMILY = Family("table-sort", problem, draw)
