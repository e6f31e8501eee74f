"""Measuring an edit of a person: face identity, hair and body, leaving out what the instruction edits."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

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

# A distance, as a share of the one at which faces match.
IDENTITY = Metric("face", "identity", primary=True, tolerance=0.06, sign=-1)
LOOKS = {part: Metric(part, "DINO similarity", primary=True, tolerance=0.03) for part in ("hair", "body")}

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


class _Face(NamedTuple):
    """A detected face, with its box as shares of the image's sides."""

    detection: "Detection"
    box: Box

    def distance_to(self, other: "_Face") -> np.floating[Any]:
        return np.linalg.norm(self.detection.embedding - other.detection.embedding)


class PeopleMeter:
    """Measures how well outputs keep the parts of a person that the instruction does not edit."""

    def __init__(self, meter: Meter, judge: Judge, policy: str, prompts: Prompts) -> None:
        self._meter = meter
        self._judge = judge
        self._policy = policy
        self._prompts = prompts

    def measure(self, case: Case, outputs: Sequence[str]) -> tuple[dict[str, Measured], list[str]]:
        """Each output's measures, and the parts that the instruction edits. Raises `Skipped`."""
        if self._policy == "exclude":
            raise Skipped("edits of people need a face back end")
        faces = self._faces(case.sources[0])
        if not faces:
            raise Skipped("no face is found in the source")
        edited = self._edited_parts(case)
        if not edited:
            raise Skipped("it is not clear which part of the person the instruction edits")
        before = max(faces, key=lambda face: face.detection.face.size)
        if sum(face.detection.face.size > before.detection.face.size / 3 for face in faces) > 1:
            raise Skipped("the source shows several people, and it is not known which is edited")
        matches = {output: _same_person(before, self._faces(output), len(faces)) for output in outputs}
        face_boxes = [before.box, *(face.box for face in matches.values() if face)]
        person = [_around(box, part) for box in face_boxes for part in _AROUND]
        has_background = share_covered(person) < 0.9
        to_change = [_around(before.box, "face" if part == "expression" else part) for part in edited]
        measured = {}
        for output, after in matches.items():
            if not after:
                measured[output] = Measured({}, lost="the face has vanished")
                continue
            values = self._meter.outside(case, person, output) if has_background else {}
            if "face" not in edited:
                values[IDENTITY] = float(after.distance_to(before) / load_backend(self._policy).match)
            for part in LOOKS:
                if part not in edited:
                    values |= self._looks(case, part, before.box, output, after.box)
            measured[output] = Measured(values, self._meter.edited(case, to_change, output))
        return measured, edited

    def _looks(self, case: Case, part: str, before: Box, output: str, after: Box) -> Mapping[Metric, float]:
        """Compare hair or body. Each crop follows its own face, blanked, so a new pose or expression costs nothing."""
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

    def _faces(self, asset: str) -> list[_Face]:
        backend = load_backend(self._policy)

        from ...anonymize.detection.detections import detections_in

        width, height = self._judge.workspace.assets.open(asset).size
        return [
            _Face(detection, tuple(np.divide(detection.face.box, (width, height, width, height)).tolist()))
            for detection in detections_in(self._judge.workspace, backend, asset)
        ]

    def _edited_parts(self, case: Case) -> list[str]:
        if self._judge.brief:
            # A clause that says what to keep names no edit.
            asked = re.sub(r"(\b(keep|without|preserv|leav)|保持|保留)[^.;。]*", "", case.instruction.lower())
            return [part for part, words in _WORDS.items() if re.search(rf"(?<![a-z])({words})(?![a-z])", asked)]

        def parse(values: dict[str, Any]) -> list[str]:
            listed = values.get("edited")
            if not isinstance(listed, list) or not all(str(part) in _WORDS for part in listed):
                raise Invalid(f"`edited` must be a list of {', '.join(_WORDS)}")
            return listed

        request = Request((), (self._prompts.render("parts", instruction=case.instruction),))
        return ask_or_skip(self._judge, case, request, parse)


def _same_person(before: _Face, faces: Sequence[_Face], faces_before: int) -> _Face | None:
    """Find a face again in an output: the one in the same place, or else, unless a face has gone, the most alike."""
    options = [face for face in faces if overlap(face.box, before.box) > 0.2]
    if not options and len(faces) >= faces_before:
        options = faces
    return min(options, key=lambda face: float(face.distance_to(before)), default=None)


def _around(face: Box, part: str) -> Box:
    centre = np.add(face[:2], face[2:]) / 2
    size = np.subtract(face[2:], face[:2])
    return tuple(np.clip(np.tile(centre, 2) + np.tile(size, 2) * _AROUND[part], 0, 1).tolist())
