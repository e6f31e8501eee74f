"""From a family and a seed to a finished sample."""

from collections import Counter
from dataclasses import dataclass
from random import Random
from typing import Any

from PIL import Image

from ...core.errors import EditwrightError
from ...core.formats.hashing import digest
from ...core.samples.records import DIFFICULTIES, Question, Reading
from .canvas import Canvas
from .family import Family, Problem
from .styles import Style

_TRIES = 200


@dataclass(frozen=True)
class Rendered:
    """A sample with its pictures."""

    family: str
    difficulty: str
    protocol: str
    sources: tuple[Image.Image, ...]
    target: Image.Image
    near_misses: tuple[Image.Image, ...]
    instructions: dict[str, str]  # by language
    explicit: dict[str, str]
    rationale: str
    checklist: tuple[Question, ...]
    readings: tuple[Reading, ...]
    problem: Problem[Any]
    tries: int  # how many problems were drawn for it


def render_sample(family: Family[Any], seed: int | str, number: int, *, near_misses: bool = True) -> Rendered:
    """A family's sample of this number. The difficulties take turns. Without near misses, the rest is the same."""
    level = number % len(DIFFICULTIES)
    refused: Counter[str] = Counter()
    for attempt in range(1, _TRIES + 1):
        draws = Random(digest(seed, family.name, number, attempt))
        problem = family.problem(draws, level)
        if problem is None or not _is_sound(problem):
            refused["its target or a near miss repeats another scene" if problem else "`problem` returned None"] += 1
            continue
        style = Style.drawn(draws, family.shape, may_be_dark=family.may_be_dark)
        source, target = (_drawn(family, style, scene) for scene in (problem.before, problem.after))
        sources = [source]
        if family.draw_reference:
            sources.append(Canvas(style))
            family.draw_reference(sources[1], problem.before)
        faults = [fault for canvas in (*sources, target) for fault in canvas.faults()]
        if faults:
            refused[faults[0]] += 1
            continue
        wrong = problem.near_misses if near_misses else ()
        return Rendered(
            family=family.name,
            difficulty=DIFFICULTIES[level],
            protocol=family.protocol,
            sources=tuple(canvas.picture() for canvas in sources),
            target=target.picture(),
            near_misses=tuple(_drawn(family, style, scene).picture() for scene in wrong),
            instructions=dict(zip(("en", "zh"), draws.choice(problem.wordings), strict=True)),
            explicit=dict(zip(("en", "zh"), problem.explicit or (), strict=False)),
            rationale=problem.rationale,
            checklist=_checklist(problem),
            readings=_readings(source, target),
            problem=problem,
            tries=attempt,
        )
    raise EditwrightError(
        f'The family "{family.name}" gave no usable sample in {_TRIES} tries. Most often, '
        f"{refused.most_common(1)[0][0]}. Correct its file."
    )


def _is_sound(problem: Problem[Any]) -> bool:
    scenes = [problem.before, problem.after, *problem.near_misses]
    return len(scenes) >= 4 and all(scene not in scenes[:place] for place, scene in enumerate(scenes))


def _drawn(family: Family[Any], style: Style, scene: object) -> Canvas:
    canvas = Canvas(style)
    family.draw(canvas, scene)
    return canvas


def _checklist(problem: Problem[Any]) -> tuple[Question, ...]:
    weight = round(1 / len(problem.checklist), 4)
    return tuple(Question(dimension="R", question=question, weight=weight) for question in problem.checklist)


def _readings(source: Canvas, target: Canvas) -> tuple[Reading, ...]:
    """The fields in which the edit writes text."""
    width, height = target.style.size
    readings = []
    for field in target.fields:
        if field.text and field not in source.fields:
            box = field.box
            sides = box.left / width, box.top / height, box.right / width, box.bottom / height
            readings.append(Reading(text=field.text, box=tuple(round(side, 4) for side in sides)))  # pyright: ignore[reportArgumentType]
    return tuple(readings)
