"""Recolour the bars that meet a rule."""

from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise
from random import Random
from statistics import fmean

from ...family import Family, Problem
from ._bars import Bar, Chart, draw_chart, drawn_chart


def problem(draws: Random, difficulty: int) -> Problem[Chart] | None:
    chart = drawn_chart(draws, difficulty, over_time=difficulty > 0 or draws.random() < 0.5)
    bars = chart.bars
    if difficulty == 0:
        limit = chart.step * draws.randint(3, 7)
        chosen = [bar for bar in bars if bar.value > limit]
        key, english, chinese = f"Over {limit}", f"higher than {limit}", f"高于 {limit} "
    elif difficulty == 1:
        chosen = [bar for before, bar in pairwise(bars) if bar.value < before.value]
        key, english, chinese = "Down on the one before", "lower than the bar to its left", "低于其左侧相邻柱子"
    else:
        mean = fmean(bar.value for bar in bars)
        chosen = [bar for bar in bars if bar.value > mean]
        key, english, chinese = "Above average", "higher than the mean of all bars", "高于所有柱子平均值"
    others = [bar for bar in bars if bar not in chosen]
    if len(chosen) < 2 or not others:
        return None

    def marking(marked: Collection[Bar]) -> Chart:
        return replace(chart, key=key, bars=tuple(replace(bar, colour=int(bar in marked)) for bar in bars))

    names = ", ".join(bar.label for bar in chosen)
    highest_other = max(others, key=lambda bar: bar.value)
    return Problem(
        before=marking([]),
        after=marking(chosen),
        near_misses=[marking([*chosen, highest_other]), marking(draws.sample(chosen, len(chosen) - 1))],
        wordings=[
            (f"Use the colour of the key for every bar that is {english}.", f"把{chinese}的柱子全部改成图例的颜色。"),
            (
                f"Apply the key: its colour is for each bar that is {english}. Leave the others.",
                f"按图例上色：{chinese}的柱子用图例的颜色填满，其余保持不变。",
            ),
        ],
        explicit=(
            f"Give these bars the colour of the key: {names}.",
            f"把这些柱子改成图例的颜色：{names.replace(', ', '、')}。",
        ),
        checklist=[f"Do the bars for {names} have the key's colour?", "Do all other bars keep their colour?"],
        rationale=f"The values are {', '.join(str(bar.value) for bar in bars)}. Each of {names} is {english}.",
    )


FAMILY = Family("chart-recolour", problem, draw_chart, shape="wide")
