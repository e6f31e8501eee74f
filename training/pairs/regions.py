"""Where an edit is meant to happen. Boxes here are shares of an image's sides."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from ...core.boxes import Box, overlap
from ...core.errors import EditwrightError
from ...core.formats.names import KnownNames
from ...core.formats.nesting import parse_json
from ...core.formats.tables import read_table
from ...core.models import Request
from ...core.models.conversation import Invalid, ask_json
from ...core.models.prompting import Prompts
from ...evaluation.benchmarks.cases import Case
from ...evaluation.judging.panel import Failure, Judge
from .damage import mask_of
from .grounding import PER_MILLE, Convention, boxes_in, convention_of, on_patch_grid, scaled_boxes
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
    """The boxes around what an instruction edits, in the source and in each output."""

    by: str  # what found it
    source: Sequence[Box] = ()
    outputs: Mapping[str, Sequence[Box]] = field(default_factory=dict)

    @property
    def boxes(self) -> list[Box]:
        """One region for all candidates, so that each is measured on the same pixels."""
        every = [*self.source, *(box for boxes in self.outputs.values() for box in boxes)]
        return [(x0 - _MARGIN, y0 - _MARGIN, x1 + _MARGIN, y1 + _MARGIN) for x0, y0, x1, y1 in dict.fromkeys(every)]


def in_pixels(boxes: Sequence[Box], shape: Sequence[int]) -> list[Box]:
    height, width = shape[:2]
    return [(x0 * width, y0 * height, x1 * width, y1 * height) for x0, y0, x1, y1 in boxes]


def share_covered(boxes: Sequence[Box]) -> float:
    return float(mask_of(in_pixels(boxes, (100, 100)), (100, 100)).mean())


def read_boxes(path: Path, cases: Mapping[str, Case]) -> dict[str, list[Box]]:
    """Read a table with `id` and `boxes`, in pixels of the sample's first source image."""
    by_sample: dict[str, list[Box]] = {}
    ids = KnownNames("sample", cases)
    for row in read_table(path, ["id", "boxes"], {"sample": "id", "box": "boxes"}):
        case = cases.get(ids.find(row["id"], f"{path}:{row.line}") or "")
        if not case:
            raise EditwrightError(
                f'{path}:{row.line}: the release has no sample "{row["id"]}". Correct or remove the row.'
            )
        try:
            boxes = scaled_boxes(parse_json(row["boxes"] or "[]"), case.size)
            if any(x1 * case.size[0] <= 1.01 and y1 * case.size[1] <= 1.01 for _, _, x1, y1 in boxes):
                raise Invalid("these are shares of the sides")
        except (ValueError, Invalid) as error:
            raise EditwrightError(
                f"{path}:{row.line}: `boxes` must be like [[x0, y0, x1, y1]], in pixels of an image that is "
                f"{case.size[0]} by {case.size[1]}. Correct it."
            ) from error
        by_sample.setdefault(case.id, []).extend(boxes)
    return by_sample


class RegionFinder:
    """Finds an edit's region: from given boxes first, then by a judge that can write JSON, then by the detector."""

    def __init__(self, given: Mapping[str, Sequence[Box]], judge: Judge, networks: Networks, prompts: Prompts) -> None:
        self._given = given
        self._judge = judge
        self._networks = networks
        self._prompts = prompts

    def find(self, case: Case, edit: str, outputs: Sequence[str]) -> Region:
        """Find one sample's region, or raise `Skipped`."""
        given = self._given.get(case.id)
        if given:
            region = Region("given", given, dict.fromkeys(outputs, given) if edit in _IN_OUTPUT else {})
        elif self._judge.brief:
            region = self._detected(case, edit, outputs)
        else:
            region = self._grounded(case, edit, outputs)
        if not region.boxes or (edit in _IN_SOURCE - {"local"} and not region.source):
            raise Skipped(f"{region.by} does not find what the instruction edits")
        if share_covered(region.boxes) > _MOST_COVERED:
            raise Skipped("the edit's region covers nearly the whole image")
        return region

    def _grounded(self, case: Case, edit: str, outputs: Sequence[str]) -> Region:
        model = self._judge.name
        convention = convention_of(model)
        if convention is None:
            raise Skipped(f"versions of {model} differ in how they write boxes. Use --boxes, or another judge")

        def boxes(*images: str) -> list[Box]:
            size = PER_MILLE
            if convention == Convention.PIXELS:
                fitted = [on_patch_grid(self._judge.workspace.assets, image) for image in images]
                images = tuple(asset for asset, _ in fitted)
                _, size = fitted[-1]
            request = Request(images, (self._prompt(case, convention, size, edited=len(images) > 1),))
            return ask_or_skip(self._judge, case, request, lambda reply: boxes_in(reply, model, size), "boxes")

        source = boxes(case.sources[0]) if edit in _IN_SOURCE else []
        in_outputs = {output: boxes(case.sources[0], output) for output in outputs if edit in _IN_OUTPUT}
        return Region(self._judge.name, source, in_outputs)

    def _prompt(self, case: Case, convention: Convention, size: tuple[int, int], *, edited: bool) -> str:
        def worded(convention: Convention) -> str:
            values = {"instruction": case.instruction, "edited": edited, "width": size[0], "height": size[1]}
            return self._prompts.render("ground", convention=convention, **values)

        if convention != Convention.X_FIRST and worded(convention) == worded(Convention.X_FIRST):
            raise Skipped(f"prompts/ground.txt does not ask for boxes as {self._judge.name} writes them. Copy it anew")
        return worded(convention)

    def _detected(self, case: Case, edit: str, outputs: Sequence[str]) -> Region:
        if not self._networks.has("detector"):
            raise Skipped("there are no boxes, no judge that can give them, and no detector")
        mentions = _mentions(case.instruction, self._networks.labels())
        # What is named first is what is edited. What follows a preposition only says where, or what comes instead.
        preposition = _PREPOSITION.search(case.instruction)
        if not mentions or (preposition and preposition.start() < min(mentions.values())):
            raise Skipped("the instruction edits nothing that the detector knows")
        before = [(label, box) for label, box in self._objects(case.sources[0]) if label in mentions]
        target = min(mentions, key=lambda label: mentions[label])
        source = [box for label, box in before if label == target and edit in _IN_SOURCE]

        def is_edited(label: str, box: Box) -> bool:
            if edit in ("size", "local") and label == target:
                return True
            was_there = any(label == old_label and overlap(box, old_box) > 0.6 for old_label, old_box in before)
            return label in mentions and not was_there

        in_outputs = {}
        if edit in _IN_OUTPUT:
            for output in outputs:
                in_outputs[output] = [box for label, box in self._objects(output) if is_edited(label, box)]
        return Region("the detector", source, in_outputs)

    def _objects(self, asset: str) -> list[tuple[str, Box]]:
        workspace = self._judge.workspace
        key = f"objects:{self._networks.used['detector']}:{asset}"
        objects = workspace.db.fact(key)
        if objects is None:
            objects = self._networks.detect(workspace.assets.open(asset))
            workspace.db.set_fact(key, objects)
        return [(label, (x0, y0, x1, y1)) for label, (x0, y0, x1, y1) in objects]


def ask_or_skip(
    judge: Judge, case: Case, request: Request, parse: Callable[[dict[str, Any]], Parsed], list_key: str = ""
) -> Parsed:
    """Ask the judge for JSON, and raise `Skipped` if it gives none that `parse` takes."""
    answer = judge.ask(request, lambda sent: ask_json(judge.vlm, sent, parse, 1, list_key=list_key), case.id)
    if isinstance(answer, Failure):
        raise Skipped(f"the judge could not say what is edited ({answer.reason})")
    return answer


def _mentions(instruction: str, labels: Sequence[str]) -> dict[str, int]:
    """The labels that an instruction names, each with where it first does."""
    positions = {}
    for label in labels:
        words = re.escape(label)
        if label in _OTHER_WORDS:
            words += "|" + _OTHER_WORDS[label]
        match = re.search(rf"\b({words})(e?s)?\b", instruction, re.I)
        if match:
            positions[label] = match.start()
    return positions
