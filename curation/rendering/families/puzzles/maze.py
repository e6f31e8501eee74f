"""Fill the way through a maze."""

from dataclasses import dataclass, replace
from itertools import pairwise, product
from random import Random

import networkx as nx

from ...canvas import Canvas
from ...family import Family, Problem

Cell = tuple[int, int]


@dataclass(frozen=True)
class Maze:
    """Its passages form a tree, so there is one way between any two cells."""

    side: int
    passages: frozenset[tuple[Cell, Cell]]  # the lower cell first
    start: Cell
    goal: Cell
    filled: frozenset[Cell]


def problem(draws: Random, difficulty: int) -> Problem[Maze] | None:
    side = (5, 8, 11)[difficulty] + draws.randint(0, 1)
    grid = nx.grid_2d_graph(side, side)
    nx.set_edge_attributes(grid, {edge: draws.random() for edge in grid.edges}, "weight")
    tree = nx.minimum_spanning_tree(grid)
    start, goal = (0, draws.randrange(side)), (side - 1, draws.randrange(side))
    way = nx.shortest_path(tree, start, goal)
    turnings = sorted(cell for step in way[1:-1] for cell in tree[step] if cell not in way)
    if len(way) < 1.6 * side or len(turnings) < 2:
        return None
    empty = Maze(side, frozenset((min(edge), max(edge)) for edge in tree.edges), start, goal, frozenset([start, goal]))
    detour, dead_end = draws.sample(turnings, 2)
    wrong = [[*way, detour], [*nx.shortest_path(tree, start, dead_end), goal]]
    moves = {(1, 0): "right", (-1, 0): "left", (0, 1): "down", (0, -1): "up"}
    route = ", ".join(moves[to[0] - at[0], to[1] - at[1]] for at, to in pairwise(way))
    return Problem(
        before=empty,
        after=replace(empty, filled=frozenset(way)),
        near_misses=[replace(empty, filled=frozenset(cells)) for cells in wrong],
        wordings=[
            (
                "Solve the maze: fill every cell on the way from S to G completely, in the colour of those two cells.",
                "走出迷宫：把从 S 到 G 的路径上的每个格子整格涂满，颜色与这两个格子相同。",
            ),
            (
                "Give the whole of each cell on the shortest route from S to G the colour of S, and keep the walls.",
                "把从 S 到 G 的最短路线经过的每个格子整格涂成 S 的颜色，墙壁保持可见。",
            ),
        ],
        checklist=[f"Do the filled cells lead from S {route} to G?", "Is every cell off that route left unfilled?"],
        rationale=f"The only way from S goes {route}.",
    )


def draw(canvas: Canvas, maze: Maze) -> None:
    canvas.title("Find the way from S to G")
    board = canvas.area.fitted()
    cells = {(x, y): board.cell(x, y, maze.side, maze.side) for x, y in product(range(maze.side), repeat=2)}
    for cell in sorted(maze.filled):
        canvas.box(cells[cell], canvas.style.pale(canvas.style.colours[0], 0.65))
    for (column, row), box in cells.items():
        for neighbour, corner in (((column + 1, row), box.at(1, 0)), ((column, row + 1), box.at(0, 1))):
            if neighbour in cells and ((column, row), neighbour) not in maze.passages:
                canvas.box(replace(box, left=corner[0], top=corner[1]).inset(-2.5), canvas.style.ink)
    canvas.box(board, outline=canvas.style.ink, width=7)
    for letter, cell in (("S", maze.start), ("G", maze.goal)):
        canvas.text(cells[cell].centre, letter, size=0.55 * cells[cell].height, bold=True)


FAMILY = Family("maze", problem, draw)
