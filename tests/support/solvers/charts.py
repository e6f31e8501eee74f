from dataclasses import replace
from itertools import pairwise, permutations, product


def chart_add_bar(gap):
    bars = gap.chart.bars
    due = gap.amount + sum(factor * bar.value for factor, bar in zip(gap.factors, bars, strict=True))
    return [replace(gap, chart=replace(gap.chart, bars=tuple(replace(bar, value=bar.value or due) for bar in bars)))]


def chart_sort(sorting):
    def is_sorted(bars):
        return all(a.value >= b.value if sorting.falling else a.value <= b.value for a, b in pairwise(bars))

    orders = filter(is_sorted, permutations(sorting.chart.bars))
    return [replace(sorting, chart=replace(sorting.chart, bars=bars)) for bars in orders]


def chart_recolour(chart):
    values = [bar.value for bar in chart.bars]

    def meets_the_key(place):
        if chart.key.startswith("Over"):
            return values[place] > int(chart.key.split()[1])
        if chart.key == "Above average":
            return values[place] * len(values) > sum(values)
        return place > 0 and values[place] < values[place - 1]

    colourings = product((0, 1), repeat=len(values))
    right = [one for one in colourings if all(colour == meets_the_key(place) for place, colour in enumerate(one))]
    return [
        replace(chart, bars=tuple(replace(bar, colour=c) for bar, c in zip(chart.bars, one, strict=True)))
        for one in right
    ]


def chart_from_table(update):
    bars = tuple(replace(bar, value=dict(update.rows)[bar.label]) for bar in update.chart.bars)
    return [replace(update, chart=replace(update.chart, bars=bars))]


def pie_merge(pie):
    assert sum(share for _, share in pie.slices) == 100 and pie.limit not in dict(pie.slices).values()
    small = [one for one in pie.slices if one[1] < pie.limit]
    return [
        replace(pie, slices=(*(one for one in pie.slices if one not in small), ("Other", sum(dict(small).values()))))
    ]
