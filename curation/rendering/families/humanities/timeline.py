"""Put historical events in order."""

from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random

from ...boxes import Box
from ...canvas import Canvas
from ...family import Family, Problem

_EVENTS = {
    800: "Charlemagne is crowned emperor",
    960: "The Song dynasty is founded",
    1066: "The Battle of Hastings is fought",
    1206: "Temüjin is proclaimed Genghis Khan",
    1215: "King John seals Magna Carta",
    1324: "Mansa Musa sets out for Mecca",
    1368: "The Ming dynasty is founded",
    1405: "Zheng He begins his first voyage",
    1453: "Constantinople falls to the Ottomans",
    1492: "Columbus reaches the Caribbean",
    1517: "Luther writes his Ninety-five Theses",
    1526: "Babur founds the Mughal Empire",
    1588: "The Spanish Armada sails against England",
    1603: "The Tokugawa shogunate begins",
    1620: "The Mayflower crosses the Atlantic",
    1648: "The Peace of Westphalia is signed",
    1666: "The Great Fire of London breaks out",
    1687: "Newton publishes the Principia",
    1703: "Saint Petersburg is founded",
    1776: "The United States declares independence",
    1789: "The Bastille is stormed",
    1804: "Haiti declares independence",
    1815: "Napoleon is defeated at Waterloo",
    1822: "Brazil declares independence",
    1848: "The Communist Manifesto is published",
    1859: "Darwin publishes On the Origin of Species",
    1865: "Abraham Lincoln is assassinated",
    1869: "The Suez Canal opens",
    1876: "Bell patents the telephone",
    1889: "The Eiffel Tower is completed",
    1896: "Athens holds the first modern Olympics",
    1903: "The Wright brothers make their first powered flight",
    1912: "The Titanic sinks",
    1914: "The First World War begins",
    1919: "The Treaty of Versailles is signed",
    1922: "Tutankhamun's tomb is discovered",
    1928: "Fleming discovers penicillin",
    1936: "The Spanish Civil War begins",
    1945: "The United Nations is founded",
    1947: "India becomes independent",
    1953: "Hillary and Tenzing climb Everest",
    1957: "Sputnik 1 is launched",
    1961: "Gagarin orbits the Earth",
    1969: "Apollo 11 lands on the Moon",
    1977: "Voyager 1 is launched",
    1986: "The Chernobyl reactor explodes",
    1989: "The Berlin Wall falls",
    1994: "Mandela becomes president of South Africa",
    2002: "Euro notes and coins enter circulation",
    2008: "Beijing holds the Summer Olympics",
}


@dataclass(frozen=True)
class Timeline:
    """The events are numbered from 1 as they are listed."""

    events: tuple[str, ...]
    years: tuple[int, ...]  # written under the boxes, if at all
    order: tuple[int, ...] = ()


def problem(draws: Random, difficulty: int) -> Problem[Timeline] | None:
    # The harder the problem, the shorter the stretch of history from which its events come.
    stretch = (len(_EVENTS), 24, 14)[difficulty]
    start = draws.randint(0, len(_EVENTS) - stretch)
    listed = draws.sample(list(_EVENTS)[start : start + stretch], (4, 5, 7)[difficulty])
    years = sorted(listed)
    if listed == years or min(later - year for year, later in pairwise(years)) < (25, 5, 2)[difficulty]:
        return None
    order = tuple(listed.index(year) + 1 for year in years)
    timeline = Timeline(tuple(_EVENTS[year] for year in listed), () if difficulty else tuple(years))
    swaps = [
        (*order[:place], order[place + 1], order[place], *order[place + 2 :])
        for place in draws.sample(range(len(order) - 1), 2)
    ]
    spelt = ", ".join(map(str, order))
    return Problem(
        before=timeline,
        after=replace(timeline, order=order),
        near_misses=[replace(timeline, order=swap) for swap in swaps],
        wordings=[
            (
                "Write each event's number in a box on the timeline, from the earliest to the latest.",
                "按时间先后，把各事件的编号依次填入时间轴上的方框。",
            ),
            (
                "In what order did these events happen? Put only their numbers in the boxes, the earliest at the left.",
                "这些事件发生的先后顺序是什么？在方框中只填编号，最早的在最左边。",
            ),
        ],
        explicit=(f"Write {spelt} in the boxes, from left to right.", f"在方框中从左到右依次填入 {spelt}。"),
        checklist=[f"Do the boxes read {spelt} from left to right?", "Is the list of events unchanged?"],
        rationale=f"{'; '.join(f'{year}: {_EVENTS[year]}' for year in years)}.",
    )


def draw(canvas: Canvas, timeline: Timeline) -> None:
    style, count = canvas.style, len(timeline.events)
    canvas.title("A timeline of world history")
    area = canvas.area
    cards = Box(area.left, area.top, area.right, area.bottom - 190)
    for place, event in enumerate(timeline.events):
        card = cards.cell(0, place, 1, count).inset(4)
        canvas.box(card, style.pale(style.colours[0], 0.18), radius=10)
        canvas.text((card.left + 34, card.centre[1]), str(place + 1), bold=True)
        canvas.text((card.left + 74, card.centre[1]), event, anchor="lm")
    axis = area.bottom - 50
    canvas.arrow((area.left, axis), (area.right, axis), width=4)
    labels = [*map(str, timeline.years)] or ["earliest", *[""] * (count - 2), "latest"]
    for place, label in enumerate(labels):
        x = area.inset(16).cell(place, 0, count, 1).centre[0]
        box = Box.around((x, axis - 72), 92, 76)
        canvas.line([box.at(0.5, 1), (x, axis)])
        canvas.circle((x, axis), 10, style.colours[0], style.ink, 2)
        canvas.box(box, outline=style.ink, radius=6)
        canvas.field(box.inset(6), str(timeline.order[place]) if timeline.order else "", size=42, bold=True)
        if label:
            canvas.text((x, axis + 34), label, size=26)


FAMILY = Family("timeline", problem, draw)
