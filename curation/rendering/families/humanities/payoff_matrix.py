"""Shade the Nash equilibria of a game."""

from dataclasses import dataclass, replace
from itertools import product
from random import Random

import numpy as np

from ...boxes import Box
from ...canvas import Canvas
from ...family import Family, Problem

Cell = tuple[int, int]  # row and column

_GAMES = {
    "A pricing game": (("Firm A", "Firm B"), ("Low", "Medium", "High", "Premium")),
    "Where to advertise": (("Brand X", "Brand Y"), ("Online", "Radio", "Print", "Television")),
    "Choosing a site": (("Bakery", "Café"), ("Centre", "Station", "Harbour", "Campus")),
    "Trade policy": (("Home", "Foreign"), ("Free trade", "Tariff", "Quota", "Subsidy")),
    "When to launch": (("Studio A", "Studio B"), ("Spring", "Summer", "Autumn", "Winter")),
    "What to plant": (("Hill Farm", "Vale Farm"), ("Wheat", "Barley", "Maize", "Beans")),
}


@dataclass(frozen=True)
class Game:
    """The first player chooses the row. No two replies to a strategy pay the same."""

    title: str
    players: tuple[str, str]
    strategies: tuple[str, ...]
    payoffs: dict[Cell, tuple[int, int]]
    shaded: frozenset[Cell] = frozenset()


def problem(draws: Random, difficulty: int) -> Problem[Game] | None:
    title = draws.choice(list(_GAMES))
    players, strategies = _GAMES[title]
    size = 2 + difficulty
    first, second = (np.array([draws.sample(range(10 + 5 * difficulty), size) for _ in range(size)]) for _ in players)
    first = first.T
    cells = list(product(range(size), range(size)))
    first_content, second_content = first == first.max(axis=0), second == second.max(axis=1, keepdims=True)
    equilibria = [cell for cell in cells if first_content[cell] and second_content[cell]]
    others = [cell for cell in cells if cell not in equilibria]
    if not equilibria:
        return None
    game = Game(title, players, strategies[:size], {cell: (int(first[cell]), int(second[cell])) for cell in cells})
    richest = max(others, key=lambda cell: sum(game.payoffs[cell]))
    one_sided = draws.choice([cell for cell in others if first_content[cell] or second_content[cell]] or others)
    named = " and ".join(f"row {strategies[row]}, column {strategies[column]}" for row, column in equilibria)
    chinese = "、".join(f"第 {row + 1} 行第 {column + 1} 列" for row, column in equilibria)
    return Problem(
        before=game,
        after=replace(game, shaded=frozenset(equilibria)),
        near_misses=[replace(game, shaded=frozenset(slip)) for slip in ([richest], [*equilibria, one_sided])],
        wordings=[
            (
                "Fill the whole cell of every pure-strategy Nash equilibrium with the key's colour. Keep the numbers.",
                "把每个纯策略纳什均衡所在的单元格整格涂成图例的颜色，数字保持可见。",
            ),
            (
                "Find each outcome from which neither player gains by switching alone, and give its cell the colour "
                "of the key as a background.",
                "找出任何一方单独改变策略都不会获益的所有结果，把这些单元格的底色改为图例的颜色。",
            ),
        ],
        explicit=(
            f"Use the key's colour as the background at {named}.",
            f"把收益矩阵中{chinese}的底色改为图例的颜色。",
        ),
        checklist=[f"Is the matrix shaded at {named}?", "Is every other cell of payoffs left unshaded?"],
        rationale=f"Only at {named} is the first payoff the best of its column and the second the best of its row.",
    )


def draw(canvas: Canvas, game: Game) -> None:
    style = canvas.style
    colour = style.pale(style.colours[0], 0.6)
    canvas.title(game.title)
    canvas.caption(f"Each cell gives the payoff of {game.players[0]}, then that of {game.players[1]}.")
    canvas.key([("Nash equilibrium", colour)])
    area, size = canvas.area, len(game.strategies)
    names = max(canvas.width_of(name, bold=True) for name in (*game.strategies, game.players[0])) + 20
    table = Box(area.left + names, area.top + 104, area.right, area.bottom)
    canvas.text((table.left - 14, table.top - 4), game.players[0], bold=True, anchor="rm")
    canvas.text((table.centre[0], area.top + 30), game.players[1], bold=True)
    for place, name in enumerate(game.strategies):
        x, y = table.cell(place, place, size, size).centre
        canvas.text((x, table.top - 26), name, size=26)
        canvas.text((table.left - 14, y), name, size=26, anchor="rm")
    for (row, column), (first, second) in game.payoffs.items():
        box = table.cell(column, row, size, size)
        canvas.box(box, colour if (row, column) in game.shaded else None, style.ink)
        canvas.text(box.centre, f"{first}, {second}", size=72 - 9 * size)


FAMILY = Family("payoff-matrix", problem, draw)
