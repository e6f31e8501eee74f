"""Mark the shortest path through a weighted graph."""

from dataclasses import dataclass, replace
from itertools import islice, pairwise, product
from random import Random

import networkx as nx

from ...boxes import Box, Point
from ...canvas import Canvas
from ...family import Family, Problem

_NAMES = "ABCDEFGHJKLMNPQ"
_TITLES = ("Road distances in kilometres", "Travel times in minutes", "Link costs in a network", "A weighted graph")


@dataclass(frozen=True)
class Network:
    """Its edges do not cross."""

    title: str
    places: dict[str, Point]  # as shares of the sides
    edges: tuple[tuple[str, str, int], ...]
    start: str
    goal: str
    coloured: frozenset[str]


def problem(draws: Random, difficulty: int) -> Problem[Network] | None:
    columns, rows = ((3, 2), (4, 3), (5, 3))[difficulty]
    names = dict(zip(product(range(columns), range(rows)), _NAMES, strict=False))
    links = list(nx.grid_2d_graph(columns, rows).edges)
    for column, row in product(range(columns - 1), range(rows - 1)):
        if draws.random() < (0.8, 0.4, 0.6)[difficulty]:
            top = draws.randint(0, 1)
            links.append(((column, row + top), (column + 1, row + 1 - top)))
    edges = tuple((names[one], names[other], draws.randint(1, (9, 12, 20)[difficulty])) for one, other in links)
    graph = nx.Graph()
    graph.add_weighted_edges_from(edges)
    row = draws.choice([0, rows - 1])
    start, goal = names[0, row], names[columns - 1, rows - 1 - row]
    best, *others = islice(nx.shortest_simple_paths(graph, start, goal, "weight"), 3)
    length, runner_up = (nx.path_weight(graph, path, "weight") for path in (best, others[0]))
    has_fewest_edges = len(best) == len(nx.shortest_path(graph, start, goal))
    if length == runner_up or len(best) < 3 or (difficulty == 2 and has_fewest_edges):
        return None
    places = {
        name: ((column + draws.uniform(0, 0.2)) / (columns - 0.8), (row + draws.uniform(0, 0.2)) / (rows - 0.8))
        for (column, row), name in names.items()
    }
    network = Network(draws.choice(_TITLES), places, edges, start, goal, frozenset([start, goal]))
    between = ", ".join(best[1:-1])
    terms = " + ".join(str(graph.edges[step]["weight"]) for step in pairwise(best))
    return Problem(
        before=network,
        after=replace(network, coloured=frozenset(best)),
        near_misses=[replace(network, coloured=frozenset(path)) for path in others],
        wordings=[
            (
                f"Find the path from {start} to {goal} with the least total weight, and fill its nodes with the colour "
                "of those two. Leave the edges as they are.",
                f"找出从 {start} 到 {goal} 总权重最小的路径，把途经的结点涂成与这两个结点相同的颜色，边保持不变。",
            ),
            (
                f"On which route from {start} to {goal} do the numbers add up to the least? Give every circle on it "
                f"the colour of {start}, and change nothing else.",
                f"在从 {start} 到 {goal} 的路线中选出数字之和最小的一条，把沿途的圆圈涂成 {start} 的颜色，只改圆圈。",
            ),
        ],
        explicit=(f"Fill {between} with the colour of {start}.", f"把 {between} 涂成 {start} 的颜色。"),
        checklist=[f"Are these nodes filled like {start} and {goal}: {between}?", "Is every other node left unfilled?"],
        rationale=f"{'–'.join(best)} totals {terms} = {length}. The next best path totals {runner_up}.",
    )


def draw(canvas: Canvas, network: Network) -> None:
    style = canvas.style
    canvas.title(network.title)
    places = {name: canvas.area.inset(40).at(*shares) for name, shares in network.places.items()}
    for one, other, _ in network.edges:
        canvas.line([places[one], places[other]], style.pale(style.ink, 0.7))
    for one, other, weight in network.edges:
        middle = Box(*places[one], *places[other]).centre
        canvas.circle(middle, 24, style.paper)
        canvas.text(middle, str(weight))
    for name, place in places.items():
        fill = style.pale(style.colours[0], 0.65) if name in network.coloured else style.paper
        canvas.circle(place, 38, fill, style.ink)
        canvas.text(place, name, size=34, bold=True)


FAMILY = Family("shortest-path", problem, draw, shape="wide")
