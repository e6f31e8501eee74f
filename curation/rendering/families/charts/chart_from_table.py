"""Bring a chart up to date from a table in a second image."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from random import Random

from ...canvas import Canvas
from ...family import Family, Problem
from ._bars import GRIDLINES, Chart, draw_chart, drawn_chart


@dataclass(frozen=True)
class Update:
    """A chart, and the rows of the table beside it."""

    chart: Chart
    rows: tuple[tuple[str, int], ...]


def problem(draws: Random, difficulty: int) -> Problem[Update]:
    chart = drawn_chart(draws, difficulty, over_time=False)
    values = range(chart.step, (GRIDLINES + 1) * chart.step, chart.step)
    outdated = draws.sample(chart.bars, (1, 2, 4)[difficulty])
    new = {bar.label: draws.choice([value for value in values if value != bar.value]) for bar in outdated}
    rows = [(bar.label, new.get(bar.label, bar.value)) for bar in chart.bars]
    if difficulty:
        draws.shuffle(rows)

    def with_values(changed: Mapping[str, int]) -> Update:
        bars = tuple(replace(bar, value=changed.get(bar.label, bar.value)) for bar in chart.bars)
        return Update(replace(chart, bars=bars), tuple(rows))

    label, value = next(iter(new.items()))
    other = next(bar.label for bar in chart.bars if bar.label != label)
    one_line_off = value + chart.step if value < values[-1] else value - chart.step
    listed = ", ".join(f"{label} {value}" for label, value in new.items())
    return Problem(
        before=with_values({}),
        after=with_values(new),
        near_misses=[with_values(new | {label: one_line_off}), with_values(new | {other: value})],
        wordings=[
            (
                "Update the bars in image 1 to the figures in image 2. Change only their heights.",
                "按图 2 中的数据更新图 1 的柱子，只改变柱子的高度。",
            ),
            (
                "Image 2 has the corrected figures. Make the heights of the bars in image 1 agree with it.",
                "图 2 是更正后的数据，请让图 1 中各柱子的高度与之一致。",
            ),
        ],
        explicit=(f"Set these bars to new heights: {listed}.", f"把这些柱子改成新的高度：{listed}。"),
        checklist=[
            *(f"Does the bar for {name} end at {height}?" for name, height in new.items()),
            "Is the rest as it was?",
        ],
        rationale=f"The table differs from the chart only in: {listed}.",
    )


def draw(canvas: Canvas, update: Update) -> None:
    draw_chart(canvas, update.chart)


def draw_table(canvas: Canvas, update: Update) -> None:
    style = canvas.style
    canvas.title(f"{update.chart.title}: corrected figures")
    table = canvas.area.part(0.2, 0, 0.8, 1)
    for number, (label, value) in enumerate([("", update.chart.unit), *update.rows]):
        row = table.cell(0, number, 1, len(update.rows) + 1)
        canvas.box(row, style.pale(style.colours[0], 0.35) if number == 0 else None, style.pale(style.ink, 0.45), 2)
        canvas.text(row.at(0.06, 0.5), label, anchor="lm")
        canvas.text(row.at(0.94, 0.5), str(value), bold=number == 0, anchor="rm")


FAMILY = Family("chart-from-table", problem, draw, shape="wide", draw_reference=draw_table)
