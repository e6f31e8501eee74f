import re
from dataclasses import replace

from skimage.measure import points_in_poly

SUBSTITUTES = "tea|margarine|petrol cars|rice|scooters|e-books|train tickets|frozen yoghurt|holiday cabins|hot dogs"
INPUTS = "raw .*|lithium|durum wheat|steel tubing|paper|jet fuel|nylon|beef"
CHRONOLOGY = """Charlemagne Song Hastings Genghis Magna Mansa Ming Zheng Constantinople Columbus Luther Babur Armada
Tokugawa Mayflower Westphalia London Newton Petersburg States Bastille Haiti Waterloo Brazil Manifesto Darwin Lincoln
Suez Bell Eiffel Athens Wright Titanic World Versailles Tutankhamun Fleming Civil Nations India Everest Sputnik Gagarin
Apollo Voyager Chernobyl Berlin Mandela Euro Beijing"""


def demand_shift(market):
    shifts = {}
    for event in market.news:
        change = 1 if event.endswith("rises.") else -1
        if re.search(f"tax|price of ({INPUTS}) ", event):
            shifts["supply"] = -change
        elif re.search("firms|subsidy", event):
            shifts["supply"] = change
        elif re.search(f"people|popularity|income|price of ({SUBSTITUTES}) ", event):
            shifts["demand"] = change
        else:
            shifts["demand"] = -change
    return [replace(market, **shifts)]


def payoff_matrix(game):
    def is_stable(row, column):
        first, second = game.payoffs[row, column]
        return not any(
            game.payoffs[other, column][0] > first or game.payoffs[row, other][1] > second
            for other in range(len(game.strategies))
        )

    return [replace(game, shaded=frozenset(cell for cell in game.payoffs if is_stable(*cell)))]


def contour_shading(island):
    """By counting the lines between a contour and the sea."""
    shaded = set()
    for place, contour in enumerate(island.contours):
        others = [other for other in island.contours if other is not contour]
        height = island.interval * sum(points_in_poly(contour.points[:1], other.points)[0] for other in others)
        assert height == contour.height
        if island.lowest <= height and (island.highest is None or height + island.interval <= island.highest):
            shaded.add(place)
    return [replace(island, shaded=frozenset(shaded))]


def timeline(scene):
    numbered = list(enumerate(scene.events, 1))
    order = [number for word in CHRONOLOGY.split() for number, event in numbered if word in event]
    return [replace(scene, order=tuple(order))]


def bracket(scene):
    """From the champion backwards."""
    teams = sum(map(bool, scene.names))

    def holder(place):
        if place < teams:
            return scene.names[place]
        upper = 2 * (place - teams)
        lead = sum(own - other for own, other in zip(*scene.scores[upper : upper + 2], strict=True))
        assert lead
        return holder(upper if lead > 0 else upper + 1)

    return [replace(scene, names=tuple(map(holder, range(len(scene.names)))))]


def transposition(exercise):
    """By counting letters and semitones."""

    def semitones(position):
        return 12 * (position // 7) + (0, 1, 3, 5, 7, 8, 10)[position % 7]

    sign = 1 if exercise.direction == "up" else -1
    size = {"M2": 2, "m3": 3, "M3": 4, "P4": 5, "P5": 7, "m6": 8, "M6": 9, "P8": 12}[exercise.interval]
    notes = []
    for note in exercise.melody:
        position = note.position + sign * (int(exercise.interval[1]) - 1)
        alteration = semitones(note.position) + note.alteration + sign * size - semitones(position)
        notes.append(replace(note, position=position, alteration=alteration))
    return [replace(exercise, transposed=tuple(notes))]
