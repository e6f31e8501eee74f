"""Light the lamps of a circuit through which current flows."""

from dataclasses import dataclass, replace
from random import Random
from typing import Literal

import networkx as nx

from ...boxes import Box, Point
from ...canvas import Canvas
from ...family import Family, Problem

Node = tuple[int, int]  # a column, and a row from 0 to 2
Kind = Literal["wire", "battery", "lamp", "open", "closed"]

_GLOW = (255, 205, 40)
_RADIUS = 32


@dataclass(frozen=True)
class Part:
    """What joins two neighbouring nodes. Lamps and switches have names."""

    kind: Kind
    start: Node
    end: Node
    name: str = ""


@dataclass(frozen=True)
class Circuit:
    """A ladder with the battery as its first rung. It has no bridges, so the lamps' resistances do not matter."""

    parts: tuple[Part, ...]
    lit: frozenset[str] = frozenset()


def problem(draws: Random, difficulty: int) -> Problem[Circuit] | None:
    for _ in range(60):
        parts = _ladder(draws, difficulty)
        lamps = [part.name for part in parts if part.kind == "lamp"]
        lit = _lit(parts)
        bypassed = _lit(parts, closed_is_wire=False) - lit
        has_its_size = len(lamps) >= 6 if difficulty else len(lamps) <= 4
        if has_its_size and difficulty < len(lit) < len(lamps) and bool(bypassed) == (difficulty == 2):
            break
    else:
        return None
    circuit = Circuit(parts)
    on, off = (", ".join(name for name in lamps if (name in lit) == state) for state in (True, False))
    dark = [name for name in lamps if name not in lit]
    slips = [lit | bypassed if bypassed else lit | {draws.choice(dark)}, frozenset(dark), lit - {min(lit)}]
    shorts = f" A closed switch short-circuits {', '.join(sorted(bypassed))}." if bypassed else ""
    return Problem(
        before=circuit,
        after=replace(circuit, lit=lit),
        near_misses=[replace(circuit, lit=slip) for slip in slips if slip],
        wordings=[
            (
                "Fill the whole circle of every lamp that is on with the key's colour for a lit lamp. Keep its cross.",
                "把每个发光灯泡的圆圈整个涂成图例中表示发光的颜色，保留其中的叉号。",
            ),
            (
                "Which lamps carry current with the switches as drawn? Fill their circles with the key's flat colour "
                "for “lit”, behind the crosses.",
                "开关处于图示状态时，哪些灯泡有电流通过？用图例中“lit”的颜色平涂它们的圆圈，叉号保持可见。",
            ),
        ],
        explicit=(
            f"Fill the circles of {on} with the key's colour for “lit”, behind the crosses.",
            f"用图例中“lit”的颜色涂满 {on} 的圆圈，叉号保持可见。",
        ),
        checklist=[f"Are these lamps lit: {on}?", f"Are these lamps left unlit: {off}?"],
        rationale=f"Current from the battery flows through {on}, and not through {off}.{shorts}",
    )


def _ladder(draws: Random, difficulty: int) -> tuple[Part, ...]:
    def switch() -> Kind:
        return draws.choice(("open", "closed", "closed"))

    parts = [Part("battery", (0, 0), (0, 1)), Part("wire", (0, 1), (0, 2))]
    for column in range(1, draws.randint(2, 3) + 1 if difficulty == 0 else 5):
        rung: list[Kind] = ["lamp", draws.choice((switch(), switch(), switch(), "lamp", "wire"))]
        if difficulty == 2 and column > 1 and draws.random() < 0.35:
            rung = [switch(), "wire"]
        rails: list[Kind] = [draws.choice(("wire", "lamp", switch())), "wire"]
        if difficulty > 0:
            rails[1] = draws.choice(("wire", "wire", "lamp", switch()))
        draws.shuffle(rung)
        parts.append(Part(rails[0], (column - 1, 0), (column, 0)))
        parts.append(Part(rails[1], (column - 1, 2), (column, 2)))
        parts += [Part(kind, (column, row), (column, row + 1)) for row, kind in enumerate(rung)]
    for letter, kinds in (("L", ("lamp",)), ("S", ("open", "closed"))):
        places = [place for place, part in enumerate(parts) if part.kind in kinds]
        for number, place in enumerate(places, 1):
            parts[place] = replace(parts[place], name=f"{letter}{number}")
    return tuple(parts)


def _lit(parts: tuple[Part, ...], *, closed_is_wire: bool = True) -> frozenset[str]:
    """The lamps that share a loop with the battery, once the nodes that wires join count as one."""
    joined = nx.utils.UnionFind()
    loads = []
    for part in parts:
        if part.kind == "wire" or (part.kind == "closed" and closed_is_wire):
            joined.union(part.start, part.end)
        elif part.kind != "open":
            loads.append(part)
    graph = nx.Graph((part, joined[node]) for part in loads for node in (part.start, part.end))
    loop = next(block for block in nx.biconnected_components(graph) if parts[0] in block)
    return frozenset(part.name for part in loads if part.kind == "lamp" and part in loop)


def draw(canvas: Canvas, circuit: Circuit) -> None:
    canvas.title("Which lamps are on?")
    canvas.caption("Wires and closed switches have no resistance.")
    canvas.key([("lit", _GLOW), ("unlit", canvas.style.paper)])
    area = canvas.area
    board = Box(area.left + 44, area.top + 84, area.right - 84, area.bottom - 30)
    columns = circuit.parts[-1].end[0]
    for part in circuit.parts:
        start, end = (board.at(column / columns, row / 2) for column, row in (part.start, part.end))
        _draw_part(canvas, part, start, end, is_lit=part.name in circuit.lit)
    for column in range(1, columns):
        for down in (0, 1):
            canvas.circle(board.at(column / columns, down), 7, canvas.style.ink)


def _draw_part(canvas: Canvas, part: Part, start: Point, end: Point, *, is_lit: bool) -> None:
    style = canvas.style
    x, y = Box(*start, *end).centre
    is_level = start[1] == end[1]

    def at(along: float, aside: float = 0) -> Point:
        return (x + along, y - aside) if is_level else (x + aside, y + along)

    gap = {"wire": 0, "battery": 9}.get(part.kind, _RADIUS - 3)
    canvas.line([start, at(-gap)])
    canvas.line([at(gap), end])
    if part.kind == "battery":
        canvas.line([at(-gap, -36), at(-gap, 36)])
        canvas.line([at(gap, -18), at(gap, 18)], width=8)
        canvas.text(at(-32, 28), "+")
    elif part.kind == "lamp":
        canvas.circle((x, y), _RADIUS, _GLOW if is_lit else style.paper, style.ink)
        for aside in (-21, 21):
            canvas.line([at(-21, aside), at(21, -aside)])
    elif part.kind != "wire":
        canvas.line([at(-gap), at(gap - 8, 28) if part.kind == "open" else at(gap)], width=5)
        for along in (-gap, gap):
            canvas.circle(at(along), 7, style.paper, style.ink)
    if part.name:
        reach = 12 if part.kind == "closed" else _RADIUS
        canvas.text(at(0, reach + (20 if is_level else 26)), part.name, size=24)


FAMILY = Family("lamp-circuit", problem, draw, may_be_dark=False)
