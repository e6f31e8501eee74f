"""Fill in a Punnett square."""

from dataclasses import dataclass, replace
from itertools import product
from random import Random

from ...canvas import Canvas
from ...family import Family, Problem

# Dominant and recessive traits, of genes that assort independently.
_TRAITS = {
    "pea plants": [("round seeds", "wrinkled"), ("tall stem", "short"), ("green pods", "yellow")],
    "guinea pigs": [("black coat", "brown"), ("rough coat", "smooth"), ("short hair", "long")],
    "fruit flies": [("grey body", "ebony"), ("long wings", "vestigial")],
    "tomatoes": [("red fruit", "yellow"), ("tall stem", "dwarf")],
    "rabbits": [("black fur", "brown"), ("short fur", "angora")],
    "maize": [("purple kernels", "yellow"), ("starchy kernels", "sweet")],
}
_LETTERS = "ABDEGHNRT"  # whose capitals differ in shape from their small forms


@dataclass(frozen=True)
class Cross:
    """The first parent's gametes head the columns, and the second's the rows."""

    organism: str
    traits: tuple[str, ...]
    parents: tuple[str, str]
    columns: tuple[str, ...]
    rows: tuple[str, ...]
    cells: tuple[str, ...]  # row by row


def problem(draws: Random, difficulty: int) -> Problem[Cross] | None:
    organism = draws.choice(list(_TRAITS))
    letters = sorted(draws.sample(_LETTERS, 2 if difficulty else 1))
    traits = zip(letters, draws.sample(_TRAITS[organism], len(letters)), strict=True)
    first = [letter + letter.lower() for letter in letters]
    second = [draws.choice([pair, pair, pair.upper(), pair.lower()]) for pair in first]
    if difficulty == 0 and draws.random() < 0.5:
        first, second = second, first
    columns, rows = ([*map("".join, product(*parent))] for parent in (first, second))
    if difficulty == 1:
        rows = list(dict.fromkeys(rows))
    if len(rows) != (2, 2, 4)[difficulty] or (difficulty and len(set(rows)) == 1):
        return None
    cells = tuple(
        "".join("".join(sorted(alleles)) for alleles in zip(row, column, strict=True))
        for row, column in product(rows, columns)
    )
    shown = draws.sample(range(len(cells)), difficulty)
    cross = Cross(
        organism,
        tuple(f"{letter}: {dominant}, {letter.lower()}: {recessive}" for letter, (dominant, recessive) in traits),
        ("".join(first), "".join(second)),
        tuple(columns),
        tuple(rows),
        tuple(cell if place in shown else "" for place, cell in enumerate(cells)),
    )
    wrong = [
        (*cells[:place], draws.choice(sorted(set(cells) - {cells[place]})), *cells[place + 1 :])
        for place in draws.sample([place for place in range(len(cells)) if place not in shown], 2)
    ]
    lines = [", ".join(cells[start : start + len(columns)]) for start in range(0, len(cells), len(columns))]
    order, chinese = "a capital letter before a small one", "大写字母写在小写字母之前"
    if difficulty:
        order = f"gene {letters[0]} before gene {letters[1]}, and within each pair {order}"
        chinese = f"先写 {letters[0]} 基因，再写 {letters[1]} 基因，每对基因中{chinese}"
    return Problem(
        before=cross,
        after=replace(cross, cells=cells),
        near_misses=[replace(cross, cells=slip) for slip in wrong],
        wordings=[
            (f"Complete the Punnett square. Write {order}.", f"补全这个旁氏表（棋盘格）。{chinese}。"),
            (
                f"Put the offspring's genotype in each empty cell, with {order}.",
                f"在每个空格中填入子代的基因型，{chinese}。",
            ),
        ],
        explicit=(f"Make the rows read: {'; '.join(lines)}.", f"把各行依次填成：{'；'.join(lines)}。"),
        checklist=[f"Does row {number} read {line}?" for number, line in enumerate(lines, 1)],
        rationale=f"Each cell joins the gametes of its row and its column: {'; '.join(lines)}.",
    )


def draw(canvas: Canvas, cross: Cross) -> None:
    style = canvas.style
    canvas.title(f"A cross of {cross.organism}: {' × '.join(cross.parents)}")
    for trait in cross.traits:
        canvas.caption(trait)
    across, down = len(cross.columns) + 1, len(cross.rows) + 1
    table = canvas.area.inset(10).fitted(across * (1.25 if down > 3 else 1), down)
    size = min(64, 0.26 * table.width / across)
    heads = [(place, 0, gamete, 0) for place, gamete in enumerate(cross.columns, 1)]
    heads += [(0, place, gamete, 1) for place, gamete in enumerate(cross.rows, 1)]
    for column, row, gamete, parent in heads:
        box = table.cell(column, row, across, down)
        canvas.box(box, style.pale(style.colours[parent], 0.35), style.ink)
        canvas.text(box.centre, gamete, size=size, bold=True)
    canvas.text(table.cell(0, 0, across, down).centre, "Gametes", size=24)
    for (row, column), genotype in zip(product(range(1, down), range(1, across)), cross.cells, strict=True):
        box = table.cell(column, row, across, down)
        canvas.box(box, outline=style.ink)
        canvas.field(box.inset(5), genotype, size=size)


FAMILY = Family("punnett-square", problem, draw)
