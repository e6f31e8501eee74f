"""Line up the cards on a slide."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

from ...boxes import Box
from ...canvas import Canvas
from ...family import Family, Problem

_SLIDES = {
    "How we launch a product": ("Research", "Design", "Build the prototype", "Test with users", "Ship"),
    "Agenda": ("Welcome", "Last quarter", "Budget", "Plans for next year", "Questions"),
    "From bean to cup": ("Harvest", "Wash and dry", "Roast", "Grind", "Brew and serve"),
    "Your first week": ("Collect your badge", "Meet the team", "Set up", "Training", "First review"),
    "The scientific method": ("Observe", "Form a hypothesis", "Experiment", "Analyse the data", "Report"),
}
_EDGES = [("left edges", "左边缘", 0.0), ("right edges", "右边缘", 1.0), ("centres", "中心", 0.5)]
_COLUMNS = 40  # of the grid on which cards lie


@dataclass(frozen=True)
class Card:
    """Its place and width are in columns."""

    text: str
    left: float
    width: int


@dataclass(frozen=True)
class Slide:
    """The cards are to meet the card `anchor` at the share `edge` of their widths."""

    title: str
    cards: tuple[Card, ...]
    anchor: int
    edge: float


def problem(draws: Random, difficulty: int) -> Problem[Slide] | None:
    title = draws.choice(list(_SLIDES))
    texts = _SLIDES[title][: 3 + difficulty]
    widths = [2 * (4 + len(text) // 4 + draws.randint(0, 1)) for text in texts]
    cards = [Card(text, draws.randint(0, _COLUMNS - width), width) for text, width in zip(texts, widths, strict=True)]
    anchor = draws.randrange(len(cards)) if difficulty else 0
    english, chinese, edge = _EDGES[draws.randint(0, difficulty)]

    def aligned(to: Card, at: float) -> Sequence[Card]:
        return [replace(card, left=to.left + at * (to.width - card.width)) for card in cards]

    right = aligned(cards[anchor], edge)
    moved = [place for place, card in enumerate(cards) if card != right[place]]
    if len(moved) < 2 or any(not 0 <= card.left <= _COLUMNS - card.width for card in right):
        return None
    one_left_out = [cards[place] if place == moved[-1] else card for place, card in enumerate(right)]
    one_a_little_off = [
        replace(card, left=card.left + 1) if place == moved[0] else card for place, card in enumerate(right)
    ]
    before, after, *wrong = (
        Slide(title, tuple(one), anchor, edge) for one in (cards, right, one_left_out, one_a_little_off)
    )
    name = texts[anchor]
    return Problem(
        before=before,
        after=after,
        near_misses=wrong,
        wordings=[
            (
                f'Move the other cards sideways, so that their {english} line up with that of "{name}".',
                f"水平移动其他卡片，使它们的{chinese}与“{name}”对齐。",
            ),
            (
                f'Align the {english} of all cards in one vertical line. Leave "{name}" where it is, and resize none.',
                f"把所有卡片的{chinese}对齐到同一条竖线上。“{name}”保持不动，卡片大小不变。",
            ),
        ],
        checklist=[
            f'Are the {english} of all cards in line with that of "{name}"?',
            f'Has "{name}" stayed in its place?',
        ],
        rationale=f'"{name}" stays, and {len(moved)} cards move sideways to meet it.',
    )


def draw(canvas: Canvas, slide: Slide) -> None:
    style = canvas.style
    canvas.title(slide.title)
    area = canvas.area
    canvas.line([(area.left, area.top - 12), (area.right, area.top - 12)], style.colours[5], 4)
    for place, card in enumerate(slide.cards):
        row = area.cell(0, place, 1, len(slide.cards))
        box = row.part(card.left / _COLUMNS, 0.14, (card.left + card.width) / _COLUMNS, 0.9)
        canvas.box(box, style.pale(style.colours[place], 0.3), style.colours[place], radius=14)
        canvas.box(Box.around((box.left + 26, box.centre[1]), 14, 14), style.colours[place], radius=7)
        canvas.text((box.left + 46, box.centre[1]), card.text, anchor="lm")


FAMILY = Family("align-elements", problem, draw, shape="wide")
