"""The human check: before beside after, and what a person's answer means."""

import math
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ...core.errors import Malformed
from ...core.formats.templates import render
from ...core.formats.text import trimmed, well_formed
from ...core.project import OpenProject
from ...core.project.status import SampleStatus, sample_statuses
from ...core.reviews.boards import Ballot, Fields, Form
from ...core.reviews.faces import FACES, face_subject
from ...core.reviews.notices import dispute_notice
from ...core.reviews.translating import translated
from ...core.samples.records import MAX_IMAGES, Decision, Mark, Sample, Verdict

_LAYOUT = Path(__file__).with_name("layouts") / "faces.xml"
_SLOTS = range(1, MAX_IMAGES + 2)
ACCEPT = "accept"
MISSED = "missed face"
RETRY = "try another face"
SPARE = "not a face"
_VERDICTS = (ACCEPT, MISSED, RETRY, SPARE, "reject: instruction no longer applies", "reject: other")


class FaceBoard:
    """The face check as a review round: a person compares each image before and after its swap."""

    name = FACES

    def __init__(self, project: OpenProject) -> None:
        self._project = project
        self.quorum = project.settings.anonymize.quorum
        self._say = partial(translated, project.settings.review.screen_language)
        self.layout = render(_LAYOUT, slots=_SLOTS, verdicts=_VERDICTS, say=self._say)
        self._due: dict[str, SampleStatus] = {}

    def ballots(self) -> list[Ballot]:
        self._due = {}
        ballots = []
        for status in sample_statuses(self._project):
            if status.live and status.faces.due and status.clearance:
                subject = face_subject(status.sample, status.clearance)
                self._due[subject] = status
                ballots.append(Ballot(subject, status.sample.id, status.sample.task, status.faces.due))
        return ballots

    def form(self, ballot: Ballot) -> Form:
        sample = self._due[ballot.subject].sample
        clearance = self._due[ballot.subject].clearance
        assert clearance and clearance.outputs
        guidance = self._say(f"Faces swapped: {clearance.swapped}. Blurred: {clearance.blurred}.")
        if clearance.reason:
            guidance += " " + self._say(f"Look closely: {clearance.reason}.")
        texts = {
            "heading": " / ".join(self._project.ledger.current(sample).content.instructions.values()),
            "guidance": guidance,
            "notice": dispute_notice(ballot.due, self._project.settings.review.screen_language),
        }
        originals = [picture.asset for picture in sample.pictures]
        shown = list(zip(labels_of(sample), originals, clearance.outputs, strict=True))
        images = {}
        for slot in _SLOTS:
            label, before, after = shown[slot - 1] if slot <= len(shown) else ("", "", "")
            texts[f"label_before{slot}"] = self._say(f"{label}, before") if label else ""
            texts[f"label_after{slot}"] = self._say(f"{label}, after") if label else ""
            images[f"before{slot}"] = before
            images[f"after{slot}"] = after
        return Form(texts, images)

    def receive(self, decision: Decision, fields: Fields) -> Decision:
        """Record an answer. A box counts as a missed face even under "accept", since someone saw something there."""
        if len(fields.get("verdict", [])) != 1:
            raise Malformed("no verdict was chosen")
        verdict, _, fault = str(fields["verdict"][0]).partition(": ")
        note = trimmed(well_formed(" ".join(map(str, fields.get("note", [])))))
        reason = ": ".join(filter(None, (fault if fault != "other" else "", note)))
        sample = self._project.ledger.sample(decision.sample)
        marks = [
            Mark(decision.key, sample.id, "spare" if verdict == SPARE else "missed", picture.asset, _box(box))
            for slot, picture in enumerate(sample.pictures, 1)
            for box in fields.get(f"box{slot}", [])
        ]
        if verdict not in (ACCEPT, MISSED, RETRY, SPARE, "reject"):
            raise Malformed(f'"{verdict}" is not one of the verdicts')
        if verdict in (MISSED, SPARE) and not marks:
            raise Malformed(f'"{verdict}" needs a box around it')
        if verdict == "reject" and not reason:
            raise Malformed("a rejection needs a reason")
        if verdict == RETRY:
            marks.append(Mark(decision.key, sample.id, "retry"))
        if verdict == "reject":
            decision = replace(decision, verdict=Verdict.REJECT, reason=reason)
        elif marks:
            what = MISSED if verdict == ACCEPT else verdict
            decision = replace(decision, verdict=Verdict.FIX, reason=": ".join(filter(None, (what, note))))
        else:
            decision = replace(decision, verdict=Verdict.ACCEPT, reason=note)
        with self._project.db.transaction():
            if self._project.ledger.add_decision(decision):
                self._project.ledger.add_marks(marks)
        return decision


def labels_of(sample: Sample) -> list[str]:
    """A caption for each of a sample's pictures."""
    if len(sample.pictures) == 1:
        return ["Image"]
    labels = [f"Image {number}" for number in range(1, len(sample.sources) + 1)]
    if sample.target:
        labels.append("Target")
    return labels


def _box(drawn: Any) -> tuple[float, float, float, float]:
    """Convert a drawn box from percentages to shares of the image."""
    try:
        x, y, width, height = (float(drawn[key]) / 100 for key in ("x", "y", "width", "height"))
    except (KeyError, TypeError, ValueError):
        raise Malformed("a box cannot be read") from None
    box = max(x, 0), max(y, 0), min(x + width, 1), min(y + height, 1)
    if not (math.isfinite(x + y + width + height) and box[0] < box[2] and box[1] < box[3]):
        raise Malformed("a box is empty or outside the image")
    return box
