"""Draw the bar that a chart lacks."""

from dataclasses import dataclass, replace
from random import Random

from ...canvas import Canvas
from ...family import Family, Problem
from ._bars import GRIDLINES, Chart, draw_chart, drawn_chart


@dataclass(frozen=True)
class Gap:
    """The missing value is `amount`, plus each other bar's value times its factor."""

    chart: Chart
    amount: int
    factors: tuple[int, ...]


def problem(draws: Random, difficulty: int) -> Problem[Gap]:
    chart = drawn_chart(draws, difficulty, over_time=draws.random() < 0.5)
    missing, other = draws.sample(chart.bars, 2)
    name, value = missing.label, missing.value
    if difficulty == 0:
        amount, factors = value, [0 for _ in chart.bars]
        english, chinese = f"Its value is {value}", f"它的数值是 {value}"
    elif difficulty == 1:
        amount, factors = value - other.value, [int(bar == other) for bar in chart.bars]
        english = f"It is {abs(amount)} {'more' if amount > 0 else 'less'} than {other.label}"
        chinese = f"它比 {other.label} {'多' if amount > 0 else '少'} {abs(amount)}"
    else:
        amount, factors = sum(bar.value for bar in chart.bars), [-int(bar != missing) for bar in chart.bars]
        english, chinese = f"All bars together come to {amount}", f"所有柱子的总和是 {amount}"

    def with_value(new: int) -> Gap:
        bars = tuple(replace(bar, value=new) if bar == missing else bar for bar in chart.bars)
        return Gap(replace(chart, bars=bars), amount, tuple(factors))

    slips = [value + lines * chart.step for lines in (1, -1, 2, -2)]
    return Problem(
        before=with_value(0),
        after=with_value(value),
        near_misses=[with_value(slip) for slip in slips if 0 < slip <= GRIDLINES * chart.step][:2],
        wordings=[
            (
                f"Add the missing bar for {name}, in the width and colour of the others and with no label. {english}.",
                f"补上 {name} 缺少的柱子，宽度和颜色与其他柱子相同，不加标签。{chinese}。",
            ),
            (
                f"{name} has no bar yet. {english}. Draw it just like the other bars, and add nothing else.",
                f"{name} 还没有柱子。{chinese}。请照其他柱子的样式画出来，不要添加别的内容。",
            ),
        ],
        explicit=(
            f"Add a bar of {value} for {name}, like the others.",
            f"照其他柱子的样式，为 {name} 添加数值为 {value} 的柱子。",
        ),
        checklist=[f"Does the bar for {name} end at {value}?", "Are the other bars as they were?"],
        rationale=f"{english}, so the bar for {name} ends on the gridline at {value}.",
    )


def draw(canvas: Canvas, gap: Gap) -> None:
    draw_chart(canvas, gap.chart)


FAMILY = Family("chart-add-bar", problem, draw, shape="wide")
