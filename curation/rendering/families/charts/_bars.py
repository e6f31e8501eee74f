"""The bar chart that several families edit."""

from dataclasses import dataclass
from random import Random

from ...boxes import Box
from ...canvas import Canvas

GRIDLINES = 10
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
# A title, a unit, what one gridline may stand for, and the labels.
_OVER_TIME = [
    ("Monthly rainfall", "mm", (10, 20), _MONTHS),
    ("New library members", "people", (5, 10, 20), _MONTHS),
    ("Bicycles hired", "per day", (10, 20, 50), _DAYS),
    ("Support tickets closed", "per day", (2, 5, 10), _DAYS),
    ("Solar power generated", "kWh", (50, 100), _MONTHS),
]
_BY_KIND = [
    ("Fruit sold this week", "kg", (5, 10, 20), ("Apples", "Pears", "Plums", "Figs", "Limes", "Melons", "Grapes")),
    ("Club membership", "students", (2, 5, 10), ("Chess", "Drama", "Choir", "Tennis", "Rowing", "Judo", "Art")),
    ("Orders by city", "per week", (20, 50, 100), ("Lyon", "Porto", "Leeds", "Turin", "Ghent", "Bergen", "Graz")),
    ("How we get to work", "staff", (2, 5, 10), ("Bus", "Train", "Bike", "Car", "Tram", "Walk", "Ferry")),
    ("Birds counted", "sightings", (2, 5), ("Robin", "Wren", "Heron", "Finch", "Swift", "Crow", "Gull")),
]


@dataclass(frozen=True)
class Bar:
    """Its value lies on a gridline, so that it can be read and drawn exactly. 0 is a bar that is missing."""

    label: str
    value: int
    colour: int = 0


@dataclass(frozen=True)
class Chart:
    """`key` names the second colour, if there is one."""

    title: str
    unit: str
    step: int  # between gridlines
    bars: tuple[Bar, ...]
    key: str = ""


def drawn_chart(draws: Random, difficulty: int, *, over_time: bool) -> Chart:
    """No two of its bars are equal."""
    title, unit, steps, labels = draws.choice(_OVER_TIME if over_time else _BY_KIND)
    count = (4, 5, 6)[difficulty] + draws.randint(0, 1)
    first = draws.randint(0, len(labels) - count)
    chosen = labels[first : first + count] if over_time else draws.sample(labels, count)
    step = draws.choice(steps)
    heights = draws.sample(range(1, GRIDLINES + 1), count)
    return Chart(title, unit, step, tuple(Bar(label, step * up) for label, up in zip(chosen, heights, strict=True)))


def draw_chart(canvas: Canvas, chart: Chart) -> None:
    style = canvas.style
    canvas.title(f"{chart.title} ({chart.unit})")
    area = canvas.area
    plot = Box(area.left + 80, area.top + (56 if chart.key else 16), area.right, area.bottom - 62)
    if chart.key:
        label = canvas.text((area.right, area.top + 12), chart.key, anchor="rm")
        canvas.box(Box.around((label.left - 38, area.top + 12), 48, 32), style.colours[1])
    for line in range(GRIDLINES + 1):
        y = plot.at(0, 1 - line / GRIDLINES)[1]
        canvas.line([(plot.left, y), (plot.right, y)], style.pale(style.ink, 0.3), 1.5)
        canvas.text((plot.left - 14, y), str(line * chart.step), size=0.85 * style.letters, anchor="rm")
    for place, bar in enumerate(chart.bars):
        slot = plot.cell(place, 0, len(chart.bars), 1)
        if bar.value:
            canvas.box(slot.part(0.2, 1 - bar.value / chart.step / GRIDLINES, 0.8, 1), style.colours[bar.colour])
        canvas.field(Box(slot.left + 2, slot.bottom + 8, slot.right - 2, area.bottom), bar.label)
    canvas.line([plot.at(0, 0), plot.at(0, 1), plot.at(1, 1)])
