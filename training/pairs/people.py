"""Measuring an edit of a person: face identity, hair and body, leaving out what the instruction edits."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ...anonymize.backends.loading import load_backend
from ...core.boxes import Box, overlap
from ...core.models import Request
from ...core.models.conversation import Invalid
from ...core.models.prompting import Prompts
from ...evaluation.benchmarks.cases import Case
from ...evaluation.judging.panel import Judge
from .damage import Array, mask_of
from .measuring import Meter, crop
from .preferring import Measured, Metric
from .regions import Skipped, ask_or_skip, in_pixels, share_covered

if TYPE_CHECKING:
    from ...anonymize.detection.photos import Detection

IDENTITY = Metric("face", "identity", True, 0.06, -1)  # a distance, as a share of the one at which faces match
LOOKS = {part: Metric(part, "DINO similarity", True, 0.03) for part in ("hair", "body")}

# Around a face, in its widths and heights from its centre. No model segments these.
_AROUND = {"face": (-0.5, -0.5, 0.5, 0.5), "hair": (-1, -1.2, 1, 0.7), "body": (-2, 0.7, 2, 8)}
_WORDS = {
    "face": r"face|facial|skin|make-?up|lip\w*|beard|moustache|mustache|\w*glasses|wrinkles?|freckles?|older|younger|"
    r"age|nose|eyebrows?|eye colou?r|脸|妆|皮肤|胡|眼镜",
    "expression": r"smil\w+|laugh\w*|frown\w*|expression|wink\w*|angry|sad|happy|surprised|eyes|mouth|笑|表情",
    "hair": r"hair\w*|bald|blonde?|fringe|bangs|ponytail|braids?|hat|cap|helmet|头发|发型|帽",
    "body": r"cloth\w+|outfit|\w*shirt|jacket|coat|dress|suit|sweater|trousers|scarf|pose|stand\w*|sit\w*|wav\w+|"
    r"arms?|hands?|legs?|hold\w*|slim\w*|衣|裙|姿势|手",
}


class PeopleMeter:
    def __init__(self, meter: Meter, judge: Judge, policy: str, prompts: Prompts) -> None:
        self._meter, self._judge, self._policy, self._prompts = meter, judge, policy, prompts

    def measure(self, case: Case, outputs: Sequence[str]) -> tuple[dict[str, Measured], list[str]]:
        """Each output's measures, and the parts that the instruction edits. Raises `Skipped`."""
        if self._policy == "exclude":
            raise Skipped("edits of people need a face back end")
        if not (faces := self._faces(case.sources[0])):
            raise Skipped("no face is found in the source")
        if not (edited := self._edited_parts(case)):
            raise Skipped("it is not clear which part of the person the instruction edits")
        seen, box = max(faces, key=lambda face: face[0].face.size)
        if sum(other.face.size > seen.face.size / 3 for other, _ in faces) > 1:
            raise Skipped("the source shows several people, and it is not known which is edited")
        found = {output: _same_person(seen, box, self._faces(output), len(faces)) for output in outputs}
        person = [
            _around(own, part) for own in (box, *(face[1] for face in found.values() if face)) for part in _AROUND
        ]
        has_background = share_covered(person) < 0.9
        measured = {}
        for output, face in found.items():
            if not face:
                measured[output] = Measured({}, lost="the face has vanished")
                continue
            values = self._meter.outside(case, person, output) if has_background else {}
            if "face" not in edited:
                distance = np.linalg.norm(face[0].embedding - seen.embedding)
                values[IDENTITY] = float(distance / load_backend(self._policy).match)
            for part in (part for part in LOOKS if part not in edited):
                values |= self._looks(case, part, box, output, face[1])
            asked = [_around(box, "face" if part == "expression" else part) for part in edited]
            measured[output] = Measured(values, self._meter.edited(case, asked, output))
        return measured, edited

    def _looks(self, case: Case, part: str, before: Box, output: str, after: Box) -> Mapping[Metric, float]:
        """Each crop follows its own face, which is blanked, so that a new pose or expression costs nothing."""
        meter = self._meter
        if _around(before, part)[1] > 0.95 or not meter.networks.has("dino"):
            return {}

        def piece(asset: str, face: Box) -> Array:
            image = np.array(meter.open(asset))
            image[mask_of(in_pixels([face], image.shape), image.shape)] = 128
            return crop(image, _around(face, part))

        key = LOOKS[part], case.sources[0], output, self._policy, meter.networks.used["dino"]
        return {
            LOOKS[part]: meter.kept(key, lambda: meter.similarity(piece(case.sources[0], before), piece(output, after)))
        }

    def _faces(self, asset: str) -> "list[tuple[Detection, Box]]":
        backend = load_backend(self._policy)

        from ...anonymize.detection.detections import detections_in

        size = self._judge.workspace.assets.open(asset).size
        faces = detections_in(self._judge.workspace, backend, asset)
        return [(seen, tuple(np.divide(seen.face.box, size * 2).tolist())) for seen in faces]

    def _edited_parts(self, case: Case) -> list[str]:
        if self._judge.brief:
            asked = re.sub(r"(\b(keep|without|preserv|leav)|保持|保留)[^.;。]*", "", case.instruction.lower())
            return [part for part, words in _WORDS.items() if re.search(rf"(?<![a-z])({words})(?![a-z])", asked)]

        def parse(values: dict[str, Any]) -> list[str]:
            if not isinstance(listed := values.get("edited"), list) or not all(str(part) in _WORDS for part in listed):
                raise Invalid(f"`edited` must be a list of {', '.join(_WORDS)}")
            return listed

        request = Request((), (self._prompts.render("parts", instruction=case.instruction),))
        return ask_or_skip(self._judge, case, request, parse)


def _same_person(
    seen: "Detection", box: Box, faces: "Sequence[tuple[Detection, Box]]", before: int
) -> "tuple[Detection, Box] | None":
    """The face in the same place, or else the most alike, unless one has gone."""
    there = [face for face in faces if overlap(face[1], box) > 0.2]
    options = there or (faces if len(faces) >= before else [])
    return min(options, key=lambda face: float(np.linalg.norm(face[0].embedding - seen.embedding)), default=None)


def _around(face: Box, part: str) -> Box:
    centre, size = np.add(face[:2], face[2:]) / 2, np.subtract(face[2:], face[:2])
    return tuple(np.clip(np.tile(centre, 2) + np.tile(size, 2) * _AROUND[part], 0, 1).tolist())
