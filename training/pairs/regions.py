"""Where an edit is meant to happen. Boxes here are shares of an image's sides."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from ...core.boxes import Box, overlap
from ...core.errors import EditwrightError
from ...core.formats.tables import read_table
from ...core.models import Request
from ...core.models.conversation import Invalid, ask_json
from ...core.models.prompting import Prompts
from ...evaluation.benchmarks.cases import Case
from ...evaluation.judging.panel import Failure, Judge
from .damage import mask_of
from .networks import Networks

Parsed = TypeVar("Parsed")

_IN_SOURCE = {"remove", "replace", "colour", "material", "size", "local"}
_IN_OUTPUT = {"add", "replace", "size", "reference", "local"}
_MARGIN = 0.02  # for shadows, and for boxes that are a little tight
_MOST_COVERED = 0.9
_PREPOSITION = re.compile(
    r"\b(next|beside|near|behind|in|on|from|under|above|below|by|with|at|to|into|onto|and)\b", re.I
)
_OTHER_WORDS = {
    "person": "man|men|woman|women|boy|girl|child|children|people",
    "couch": "sofa",
    "tv": "television",
    "bicycle": "bike",
    "motorcycle": "motorbike",
    "airplane": "aeroplane|plane",
    "cup": "mug",
    "cell phone": "phone",
    "dining table": "table",
    "potted plant": "plant",
    "sports ball": "ball",
    "wine glass": "glass",
}


class Skipped(Exception):
    """Why a sample gives no pairs."""


@dataclass(frozen=True)
class Region:
    by: str  # what found it
    source: Sequence[Box] = ()
    outputs: Mapping[str, Sequence[Box]] = field(default_factory=dict)

    @property
    def boxes(self) -> list[Box]:
        """One region for all candidates, so that each is measured on the same pixels."""
        own = [*self.source, *(box for boxes in self.outputs.values() for box in boxes)]
        return [(x0 - _MARGIN, y0 - _MARGIN, x1 + _MARGIN, y1 + _MARGIN) for x0, y0, x1, y1 in dict.fromkeys(own)]


def in_pixels(boxes: Sequence[Box], shape: Sequence[int]) -> list[Box]:
    return [(x0 * shape[1], y0 * shape[0], x1 * shape[1], y1 * shape[0]) for x0, y0, x1, y1 in boxes]


def share_covered(boxes: Sequence[Box]) -> float:
    return float(mask_of(in_pixels(boxes, (100, 100)), (100, 100)).mean())


def read_boxes(path: Path, cases: Mapping[str, Case]) -> dict[str, list[Box]]:
    """From rows with `id` and `boxes`, in pixels of the sample's first source image."""
    found: dict[str, list[Box]] = {}
    for row in read_table(path, ["id", "boxes"], {"sample": "id", "box": "boxes"}):
        if not (case := cases.get(row["id"])):
            raise EditwrightError(
                f'{path}:{row.line}: the release has no sample "{row["id"]}". Correct or remove the row.'
            )
        try:
            listed = json.loads(row["boxes"] or "[]")
            found.setdefault(case.id, []).extend(own := _boxes(listed, case.size))
            if any(x1 * case.size[0] <= 1.01 and y1 * case.size[1] <= 1.01 for _, _, x1, y1 in own):
                raise Invalid("these are shares of the sides")
        except (ValueError, Invalid) as error:
            raise EditwrightError(
                f"{path}:{row.line}: `boxes` must be like [[x0, y0, x1, y1]], in pixels of an image that is "
                f"{case.size[0]} by {case.size[1]}. Correct it."
            ) from error
    return found


class Finder:
    """It takes given boxes first, then a judge that can write JSON, then the detector."""

    def __init__(self, given: Mapping[str, Sequence[Box]], judge: Judge, networks: Networks, prompts: Prompts) -> None:
        self._given, self._judge, self._networks, self._prompts = given, judge, networks, prompts

    def find(self, case: Case, edit: str, outputs: Sequence[str]) -> Region:
        """Raises `Skipped`."""
        if given := self._given.get(case.id):
            region = Region("given", given, dict.fromkeys(outputs, given) if edit in _IN_OUTPUT else {})
        else:
            region = (self._detected if self._judge.brief else self._grounded)(case, edit, outputs)
        if not region.boxes or (edit in _IN_SOURCE - {"local"} and not region.source):
            raise Skipped(f"{region.by} does not find what the instruction edits")
        if share_covered(region.boxes) > _MOST_COVERED:
            raise Skipped("the edit's region covers nearly the whole image")
        return region

    def _grounded(self, case: Case, edit: str, outputs: Sequence[str]) -> Region:
        def boxes(*images: str) -> list[Box]:
            text = self._prompts.render("ground", instruction=case.instruction, edited=len(images) > 1)
            return ask_or_skip(
                self._judge, case, Request(images, (text,)), lambda v: _boxes(v.get("boxes"), (1000, 1000))
            )

        source = boxes(case.sources[0]) if edit in _IN_SOURCE else []
        own = {output: boxes(case.sources[0], output) for output in outputs if edit in _IN_OUTPUT}
        return Region(self._judge.name, source, own)

    def _detected(self, case: Case, edit: str, outputs: Sequence[str]) -> Region:
        if not self._networks.has("detector"):
            raise Skipped("there are no boxes, no judge that can give them, and no detector")
        places = {
            label: match.start()
            for label in self._networks.labels()
            if (
                match := re.search(
                    rf"\b({re.escape(label)}|{_OTHER_WORDS.get(label, '(?!)')})(e?s)?\b", case.instruction, re.I
                )
            )
        }
        # What is named first is what is edited. What follows a preposition only says where, or what comes instead.
        rest = _PREPOSITION.search(case.instruction)
        if not places or (rest and rest.start() < min(places.values())):
            raise Skipped("the instruction edits nothing that the detector knows")
        before = [(label, box) for label, box in self._objects(case.sources[0]) if label in places]
        target = min(places, key=places.__getitem__)
        source = [box for label, box in before if label == target and edit in _IN_SOURCE]

        def after(output: str) -> list[Box]:
            return [
                box
                for label, box in self._objects(output)
                if label in places
                and (
                    (edit in ("size", "local") and label == target)
                    or not any(label == old and overlap(box, place) > 0.6 for old, place in before)
                )
            ]

        own = {output: after(output) for output in outputs if edit in _IN_OUTPUT}
        return Region("the detector", source, own)

    def _objects(self, asset: str) -> list[tuple[str, Box]]:
        workspace, key = self._judge.workspace, f"objects:{self._networks.used['detector']}:{asset}"
        if (found := workspace.db.fact(key)) is None:
            workspace.db.set_fact(key, found := self._networks.detect(workspace.assets.open(asset)))
        return [(label, (x0, y0, x1, y1)) for label, (x0, y0, x1, y1) in found]


def ask_or_skip(judge: Judge, case: Case, request: Request, parse: Callable[[dict[str, Any]], Parsed]) -> Parsed:
    if isinstance(answer := judge.ask(request, lambda own: ask_json(judge.vlm, own, parse, 1), case.id), Failure):
        raise Skipped(f"the judge could not say what is edited ({answer.reason})")
    return answer


def _boxes(listed: Any, size: tuple[int, int]) -> list[Box]:
    fault = Invalid("`boxes` must be a list of [x0, y0, x1, y1], with x0 < x1, y0 < y1, and all from 0 to 1000")
    if not isinstance(listed, list):
        raise fault
    boxes = []
    for box in listed if all(isinstance(box, list) for box in listed) else [listed]:
        if len(box) != 4 or not all(type(value) in (int, float) for value in box):
            raise fault
        x0, y0, x1, y1 = (value / side for value, side in zip(box, size * 2, strict=True))
        if not (-0.01 <= x0 < x1 <= 1.01 and -0.01 <= y0 < y1 <= 1.01):
            raise fault
        boxes.append((x0, y0, x1, y1))
    return boxes
