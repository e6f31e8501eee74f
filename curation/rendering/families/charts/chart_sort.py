"""Sort a chart's bars."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from random import Random

from ...canvas import Canvas
from ...family import Family, Problem
from ._bars import Bar, Chart, draw_chart, drawn_chart


@dataclass(frozen=True)
class Sorting:
    """A chart, and the order that is asked for."""

    chart: Chart
    falling: bool


def problem(draws: Random, difficulty: int) -> Problem[Sorting]:
    chart = drawn_chart(draws, difficulty, over_time=False)
    if difficulty == 2:  # Each bar has a colour of its own, which must go with it.
        chart = replace(chart, bars=tuple(replace(bar, colour=place) for place, bar in enumerate(chart.bars[:6])))
    falling = draws.random() < 0.5
    right = sorted(chart.bars, key=lambda bar: bar.value, reverse=falling)

    def in_order(bars: Iterable[Bar]) -> Sorting:
        return Sorting(replace(chart, bars=tuple(bars)), falling)

    place = draws.randrange(len(right) - 1)
    swapped = [*right[:place], right[place + 1], right[place], *right[place + 2 :]]
    labels_left_behind = [replace(bar, label=old.label) for bar, old in zip(right, chart.bars, strict=True)]
    english, chinese = ("highest to lowest", "从高到低") if falling else ("lowest to highest", "从低到高")
    names = ", ".join(bar.label for bar in right)
    return Problem(
        before=in_order(chart.bars),
        after=in_order(right),
        near_misses=[in_order(swapped), in_order(labels_left_behind)],
        wordings=[
            (
                f"Sort the bars from {english}, left to right. Each keeps its colour and its label.",
                f"把柱子从左到右按{chinese}排序，每根柱子保留自己的颜色和标签。",
            ),
            (
                f"Reorder this chart so that it runs from {english}. Move each label with its bar.",
                f"重新排列图表，使柱子{chinese}排列，标签随各自的柱子一起移动。",
            ),
        ],
        checklist=[f"Do the labels read {names}?", f"Are the values {', '.join(str(bar.value) for bar in right)}?"],
        rationale=f"From {english}, the bars are {names}.",
    )


def draw(canvas: Canvas, sorting: Sorting) -> None:
    draw_chart(canvas, sorting.chart)


FAMILY = Family("chart-sort", problem, draw, shape="wide")
