"""Insert keys into a binary search tree."""

from dataclasses import dataclass, replace
from random import Random

from ...boxes import Box, Point
from ...canvas import Canvas
from ...family import Family, Problem

# The root is node 1, and the children of node n are 2n and 2n + 1.
_IN_ORDER: tuple[int, ...] = (8, 4, 9, 2, 10, 5, 11, 1, 12, 6, 13, 3, 14, 7, 15)


@dataclass(frozen=True)
class Tree:
    """Four levels of nodes, of which some hold a key."""

    keys: dict[int, int]  # by node
    arriving: tuple[int, ...]


def problem(draws: Random, difficulty: int) -> Problem[Tree]:
    full = dict(zip(_IN_ORDER, sorted(draws.sample(range(10, 100), len(_IN_ORDER))), strict=True))
    present, added = ((5, 1), (6, 3), (4, 6))[difficulty]
    grown = [1]
    while len(grown) < present + added:
        grown.append(draws.choice(_free(grown)))
    tree = Tree({node: full[node] for node in grown[:present]}, tuple(full[node] for node in grown[present:]))
    keys, routes = dict(tree.keys), []
    for key in tree.arriving:
        node = 1
        while node in keys:
            node = 2 * node + 1 if key > keys[node] else 2 * node
        keys[node] = key
        routes.append((key, "right" if node % 2 else "left", keys[node // 2]))
    last = grown[-1]
    rest = {node: key for node, key in keys.items() if node != last}
    elsewhere = sorted(set(_free(list(rest))) - {last}, key=lambda node: abs(full[node] - full[last]))
    listed = ", ".join(map(str, tree.arriving))
    order, chinese_order = (", in that order,", "依次") if added > 1 else ("", "")
    places = "; ".join(f"{key} as the {side} child of {parent}" for key, side, parent in routes)
    chinese = "；".join(f"{key} 为 {parent} 的{'左' if side == 'left' else '右'}孩子" for key, side, parent in routes)
    return Problem(
        before=tree,
        after=replace(tree, keys=keys),
        near_misses=[replace(tree, keys={**rest, node: keys[last]}) for node in elsewhere[:2]],
        wordings=[
            (
                f"Insert {listed}{order} into the binary search tree, without rebalancing. Write in the empty nodes.",
                f"把 {listed} {chinese_order}插入这棵二叉搜索树，不做平衡调整，把数字写在相应的空结点中。",
            ),
            (
                f"Add {listed}{order} to this search tree by writing in the empty nodes. Move no other key.",
                f"按二叉搜索树的普通插入规则，把 {listed} {chinese_order}写入正确的空结点，其余结点保持不变。",
            ),
        ],
        explicit=(f"Write {places}.", f"在空结点中写入：{chinese}。"),
        checklist=[
            *(f"Is {key} the {side} child of {parent}?" for key, side, parent in routes),
            "Are all other nodes as they were?",
        ],
        rationale=f"From the root, a smaller key goes left and a larger one right. That places {places}.",
    )


def _free(taken: list[int]) -> list[int]:
    return [node for node in _IN_ORDER if node not in taken and node // 2 in taken]


def draw(canvas: Canvas, tree: Tree) -> None:
    style, colour = canvas.style, canvas.line_colours()[0]
    canvas.title("Binary search tree")
    canvas.caption(f"To insert: {', '.join(map(str, tree.arriving))}")

    def place(node: int) -> Point:
        level = node.bit_length() - 1
        return canvas.area.cell(node - 2**level, level, 2**level, 4).centre

    for node in range(2, 16):
        canvas.line([place(node // 2), place(node)])
    for node in range(1, 16):
        box = Box.around(place(node), 92, 72)
        canvas.box(box, style.pale(colour, 0.15), colour, 4, 18)
        canvas.field(box.inset(8), str(tree.keys.get(node, "")), size=38, bold=True)


FAMILY = Family("search-tree", problem, draw, shape="wide")
