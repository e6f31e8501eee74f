"""Merge the small slices of a pie chart. The new slice may have any colour and place, so a judge is needed."""

import math
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from random import Random

from ...boxes import Box
from ...canvas import Canvas
from ...family import Family, Problem

_TOPICS = {
    "Household spending": ("Rent", "Food", "Travel", "Energy", "Leisure", "Clothes"),
    "Where our visitors come from": ("Search", "Direct", "Social", "Email", "Adverts", "Partners"),
    "Electricity by source": ("Wind", "Gas", "Solar", "Hydro", "Nuclear", "Coal"),
    "Waste by weight": ("Food", "Paper", "Plastic", "Glass", "Metal", "Textiles"),
    "Loans by section": ("Fiction", "Children", "History", "Science", "Travel", "Poetry"),
}

Slice = tuple[str, int]  # its name and its percentage


@dataclass(frozen=True)
class Pie:
    """Slices under `limit` are to be merged."""

    title: str
    slices: tuple[Slice, ...]
    limit: int


def problem(draws: Random, difficulty: int) -> Problem[Pie] | None:
    title = draws.choice(list(_TOPICS))
    count, small = ((4, 2), (5, 2), (6, 3))[difficulty]
    cuts = sorted(draws.sample(range(1, 100), count - 1))
    shares = sorted((end - start for start, end in pairwise([0, *cuts, 100])), reverse=True)
    limit = 5 * (shares[-small] // 5 + 1)
    if shares[-1] < 3 or limit > 20 or shares[-small - 1] <= limit:
        return None
    slices = list(zip(_TOPICS[title], shares, strict=False))
    if difficulty == 2:
        draws.shuffle(slices)
    pie = Pie(title, tuple(slices), limit)

    def merging(under: int, name: str = "Other") -> Pie:
        kept = [one for one in slices if one[1] >= under]
        return replace(pie, slices=(*kept, (name, 100 - sum(share for _, share in kept))))

    merged = [name for name, share in slices if share < limit]
    total = sum(shares[-small:])
    return Problem(
        before=pie,
        after=merging(limit),
        near_misses=[merging(shares[-small - 1] + 1), merging(limit, merged[0])],
        wordings=[
            (
                f'Merge all slices under {limit}% into one called "Other", and update the legend.',
                f"把占比低于 {limit}% 的扇区合并为一个，命名为“Other”，并更新图例。",
            ),
            (
                f'Group whatever is below {limit}% as a single slice, "Other", with its percentage in the legend.',
                f"将不足 {limit}% 的各项归为一个扇区“Other”，并在图例中写出它的百分比。",
            ),
        ],
        explicit=(
            f'Replace the slices {", ".join(merged)} by one, and list it as "Other {total}%".',
            f"把 {'、'.join(merged)} 这几个扇区换成一个，并在图例中标为“Other {total}%”。",
        ),
        checklist=[
            f'Does the legend list "Other" at {total}%, and no longer {" or ".join(merged)}?',
            f"Does the pie have {count - small + 1} slices, with one of about {total}% in the colour of Other?",
            "Do the other slices keep their sizes and percentages?",
        ],
        rationale=f"{', '.join(merged)} are under {limit}%, and add up to {total}%.",
    )


def draw(canvas: Canvas, pie: Pie) -> None:
    style = canvas.style
    canvas.title(pie.title)
    disc = canvas.area.part(0, 0, 0.62, 1).fitted()
    legend = canvas.area.part(0.68, 0.15, 1, 0.85)
    ends = pairwise(accumulate((share for _, share in pie.slices), initial=0))
    for place, ((name, share), (start, end)) in enumerate(zip(pie.slices, ends, strict=True)):
        names = _TOPICS[pie.title]
        colour = style.colours[names.index(name)] if name in names else style.pale(style.ink, 0.45)
        turns = [step * math.tau / 400 for step in range(4 * start, 4 * end + 1)]
        rim = [disc.at(0.5 + math.sin(turn) / 2, 0.5 - math.cos(turn) / 2) for turn in turns]
        canvas.polygon([disc.centre, *rim], colour, style.paper)
        x, y = legend.cell(0, place, 1, 6).at(0, 0.5)
        canvas.box(Box.around((x + 16, y), 32, 32), colour, radius=4)
        canvas.text((x + 48, y), f"{name} {share}%", anchor="lm")


FAMILY = Family("pie-merge", problem, draw, protocol="reasoning", shape="wide")
