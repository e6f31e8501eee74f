"""Shade the land of an island by its height."""

from dataclasses import dataclass, replace
from random import Random

import contourpy
import numpy as np
import shapely

from ...boxes import Box, Point
from ...canvas import Canvas
from ...family import Family, Problem

_WIDTH, _HEIGHT = 900, 600  # of the map, in its own units
_LABEL = (58, 30)
_NAMES = ("Gannet", "Heather", "Puffin", "Raven", "Juniper", "Otter", "Curlew", "Bracken", "Seal", "Tern")


@dataclass(frozen=True)
class Contour:
    """A closed line, within which the ground rises."""

    height: int
    points: tuple[Point, ...]
    label_at: Point | None


@dataclass(frozen=True)
class Island:
    """To shade a contour is to shade the ground between it and the next ones up."""

    name: str
    interval: int
    contours: tuple[Contour, ...]  # from the coast upwards
    lowest: int  # of the land that the key names
    highest: int | None
    shaded: frozenset[int] = frozenset()


def problem(draws: Random, difficulty: int) -> Problem[Island] | None:
    steps, interval = (4, 5, 6)[difficulty], draws.choice([20, 25, 50, 100])
    rings = next(filter(None, (_rings(draws, difficulty, steps) for _ in range(25))), None)
    if rings is None:
        return None
    contours = _labelled(rings, interval, every=2 if difficulty == 2 else 1)
    if len({contour.height for contour in contours if contour.label_at}) < (3, 3, 2)[difficulty]:
        return None
    lowest = interval * draws.randint(1, steps - (4 if difficulty == 2 else 2))
    highest = lowest + interval * draws.randint(1, 2) if difficulty == 2 else None
    island = Island(draws.choice(_NAMES), interval, contours, lowest, highest)

    def shaded(offset: int) -> Island:
        band = range(lowest + offset, (highest or steps * interval * 2) + offset)
        return replace(island, shaded=frozenset(place for place, line in enumerate(contours) if line.height in band))

    english = _band(island)
    chinese = f"海拔在 {lowest} 米至 {highest} 米之间" if highest else f"海拔高于 {lowest} 米"
    bounds = f"{lowest} m and {highest} m" if highest else f"{lowest} m"
    return Problem(
        before=island,
        after=shaded(0),
        near_misses=[shaded(interval), shaded(-interval)],
        wordings=[
            (
                f"Fill all the land {english} with the key's colour. Leave the lines and the label boxes as they are.",
                f"把{chinese}的陆地全部涂成图例的颜色，等高线和高程标注框保持原样。",
            ),
            (
                f"Shade the ground {english} in the flat colour of the key, behind the contours and their label boxes.",
                f"用图例的颜色平涂{chinese}的区域，不要盖住等高线和高程标注框。",
            ),
        ],
        checklist=[f"Is all the land {english} shaded?", f"Does the shading stop at the contours of {bounds}?"],
        rationale=f"The ground rises by {interval} m from line to line, from 0 m at the coast. So the contour of "
        f"{lowest} m is line {lowest // interval} inland, and the shading ends at the contours of {bounds}.",
    )


def _band(island: Island) -> str:
    return f"between {island.lowest} m and {island.highest} m" if island.highest else f"above {island.lowest} m"


def _rings(draws: Random, difficulty: int, steps: int) -> list[tuple[int, shapely.LinearRing]]:
    """The contours of random hills, each with its step above the coast. None are returned for an unclear map."""
    x, y = np.meshgrid(np.linspace(0, _WIDTH, 121), np.linspace(0, _HEIGHT, 81))
    across = x + 22 * np.sin(y / draws.uniform(55, 90) + draws.uniform(0, 6))
    down = y + 22 * np.sin(x / draws.uniform(55, 90) + draws.uniform(0, 6))
    ground = np.zeros_like(x)
    for east in ([450], [290, 610], [230, 450, 670])[difficulty]:
        centre = east + draws.uniform(-40, 40), 300 + draws.uniform(-1, 1) * (30, 70, 110)[difficulty]
        wide, tall = ((370, 240), (235, 215), (185, 190))[difficulty]
        distance = np.hypot((across - centre[0]) / wide, (down - centre[1]) / tall)
        ground += (draws.uniform(0.6, 1) * np.exp(-2.1 * distance**1.6)) ** 3
    ground = np.cbrt(ground / ground.max())
    generator = contourpy.contour_generator(x, y, ground, line_type="Separate")
    levels = np.linspace(0.14, 0.84, steps)
    lines = [(step, np.asarray(line)) for step, level in enumerate(levels) for line in generator.lines(level)]
    if any(len(line) < 14 or (line[0] != line[-1]).any() for _, line in lines):
        return []
    rings = [(step, shapely.LinearRing(line.round(1))) for step, line in lines]
    has_hollow = len({ring.is_ccw for _, ring in rings}) > 1
    has_second_peak = len(rings) > steps
    return rings if not has_hollow and has_second_peak == bool(difficulty) else []


def _labelled(rings: list[tuple[int, shapely.LinearRing]], interval: int, every: int) -> tuple[Contour, ...]:
    """A label goes where its box is farthest from the other lines and labels, if there is room."""
    contours, labels = [], []
    for step, ring in rings:
        points, place = shapely.get_coordinates(ring), None
        if step and step % every == 0 and ring.length > 220:
            spots, half = points[::3], np.array(_LABEL) / 2
            boxes = np.array([shapely.box(*(spot - half), *(spot + half)) for spot in spots])
            others = shapely.GeometryCollection([*(other for _, other in rings if other is not ring), *labels])
            room = shapely.distance(boxes, others)
            if room.max() > 2:
                place = tuple(spots[room.argmax()].tolist())
                labels.append(boxes[room.argmax()])
        contours.append(Contour(step * interval, tuple(map(tuple, points.tolist())), place))
    return tuple(contours)


def draw(canvas: Canvas, island: Island) -> None:
    style = canvas.style
    colour = (222, 140, 70)
    canvas.title(f"{island.name} Island")
    canvas.caption(f"Heights in metres above the sea, with a contour every {island.interval} m")
    canvas.key([(f"Land {_band(island)}", colour)])
    sheet = canvas.area.fitted(_WIDTH, _HEIGHT)
    scale = sheet.width / _WIDTH
    canvas.box(sheet, (190, 220, 238), style.ink, 2)
    for place, contour in enumerate(island.contours):
        points = [sheet.at(x / _WIDTH, y / _HEIGHT) for x, y in contour.points]
        canvas.polygon(points, colour if place in island.shaded else (244, 243, 222), (92, 64, 40), 2.5)
    for contour in island.contours:
        if contour.label_at:
            x, y = contour.label_at
            box = Box.around(sheet.at(x / _WIDTH, y / _HEIGHT), scale * _LABEL[0], scale * _LABEL[1])
            canvas.box(box, style.paper, style.ink, 1.5, 5)
            canvas.text(box.centre, str(contour.height), size=23 * scale, bold=True)


FAMILY = Family("contour-shading", problem, draw, may_be_dark=False)
