"""The human check: before beside after, and what a person's answer means."""

import math
from collections.abc import Iterator, Sequence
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
from ...core.reviews.faces import FACES, IDENTITIES, face_subject, identities_in
from ...core.reviews.notices import dispute_notice
from ...core.reviews.translating import translated
from ...core.samples.records import MAX_IMAGES, Decision, Mark, Sample, Verdict
from ..swapping.store import versions_of
from .closeups import closeup

_LAYOUT = Path(__file__).with_name("layouts") / "faces.xml"
_SLOTS = range(1, MAX_IMAGES + 2)
ACCEPT = "accept"
MISSED = "missed face"
RETRY = "try another face"
SPARE = "not a face"
_VERDICTS = (ACCEPT, MISSED, RETRY, SPARE, "reject: instruction no longer applies", "reject: other")
_KEYS = {verdict: str(key) for key, verdict in enumerate((*_VERDICTS, *IDENTITIES), 1)}
# What follows a slot's number in the fields of each identity. A single swap has the first.
_COLUMNS = ("", "b", "c")


class FaceBoard:
    """The face check as a review round: a person compares each image before and after its swap."""

    name = FACES

    def __init__(self, project: OpenProject) -> None:
        self._project = project
        self.quorum = project.settings.anonymize.quorum
        self._say = partial(translated, project.settings.review.screen_language)
        self.layout = render(_LAYOUT, slots=_SLOTS, columns=_COLUMNS, say=self._say)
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
        status = self._due[ballot.subject]
        sample, clearance = status.sample, status.clearance
        assert clearance and clearance.outputs
        offered = identities_in(ballot.subject)
        guidance = self._say(f"Faces swapped: {clearance.swapped}. Blurred: {clearance.blurred}.")
        if clearance.reason:
            guidance += " " + self._say(f"Look closely: {clearance.reason}.")
        texts = {
            "heading": " / ".join(self._project.ledger.current(sample).content.instructions.values()),
            "task": self._task(is_choice=bool(offered)),
            "guidance": guidance,
            "notice": dispute_notice(ballot.due, self._project.settings.review.screen_language),
        }
        shown = self._pictures(sample, clearance.options if offered else [clearance.outputs], offered)
        if offered:
            shown |= self._closeups(status)
        images = {}
        for field in _image_fields():
            texts[f"label_{field}"], images[field] = shown.get(field, ("", ""))
        verdicts = (*offered, *_VERDICTS[1:]) if offered else _VERDICTS
        return Form(texts, images, choices={verdict: _KEYS[verdict] for verdict in verdicts})

    def _task(self, *, is_choice: bool) -> str:
        if is_choice:
            return self._say(
                "Choose an identity with which every face is anonymous and natural, and this instruction still "
                "applies. If none will do, try another face. For a missed face, or something that is not a face, "
                "drag a box on a whole image of any identity."
            )
        return self._say(
            "Accept if every face is anonymous and natural, and this instruction still applies. For a missed face, "
            "or something that is not a face, drag a box on the right-hand image."
        )

    def _pictures(
        self, sample: Sample, options: Sequence[Sequence[str]], offered: Sequence[str]
    ) -> dict[str, tuple[str, str]]:
        """The caption and asset of each field that shows a whole image."""
        shown = {}
        for slot, (label, picture) in enumerate(zip(labels_of(sample), sample.pictures, strict=True), 1):
            shown[f"before{slot}"] = self._say(f"{label}, before"), picture.asset
            for index, outputs in enumerate(options):
                caption = self._say(offered[index]) if offered else self._say(f"{label}, after")
                shown[f"after{slot}{_COLUMNS[index]}"] = caption, outputs[slot - 1]
        return shown

    def _closeups(self, status: SampleStatus) -> dict[str, tuple[str, str]]:
        """The same for the fields that show the faces alone."""
        from ...core.images import encode

        assert status.clearance
        assets = self._project.assets
        first, *_ = versions_of(self._project, status, self._project.ledger.marks())
        columns = [("faces_before", self._say("Faces, before"), [picture.asset for picture in status.sample.pictures])]
        for column, identity, outputs in zip(_COLUMNS, IDENTITIES, status.clearance.options, strict=False):
            columns.append((f"faces_after{column}", self._say(identity), list(outputs)))
        return {
            field: (caption, assets.add(encode(closeup(assets, images, first), lossless=False)))
            for field, caption, images in columns
        }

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
            for column in _COLUMNS
            for box in fields.get(f"box{slot}{column}", [])
        ]
        offered = identities_in(decision.subject)
        if verdict in IDENTITIES and verdict not in offered:
            raise Malformed(f"{verdict} is not on offer here")
        if verdict == ACCEPT and offered and not marks:
            raise Malformed('there are several identities, so name the one to accept, such as "identity A"')
        if verdict not in (ACCEPT, MISSED, RETRY, SPARE, "reject", *offered):
            raise Malformed(f'"{verdict}" is not one of the verdicts')
        if verdict in (MISSED, SPARE) and not marks:
            raise Malformed(f'"{verdict}" needs a box around it')
        if verdict == "reject" and not reason:
            raise Malformed("a rejection needs a reason")
        if verdict == RETRY:
            marks.append(Mark(decision.key, sample.id, "offer"))
        if verdict == "reject":
            decision = replace(decision, verdict=Verdict.REJECT, reason=reason)
        elif marks:
            what = MISSED if verdict in (ACCEPT, *offered) else verdict
            decision = replace(decision, verdict=Verdict.FIX, reason=": ".join(filter(None, (what, note))))
        elif offered:
            decision = replace(decision, verdict=Verdict.CHOOSE, reason=": ".join(filter(None, (verdict, note))))
        else:
            decision = replace(decision, verdict=Verdict.ACCEPT, reason=note)
        with self._project.db.transaction():
            if self._project.ledger.add_decision(decision):
                self._project.ledger.add_marks(marks)
        return decision


def _image_fields() -> Iterator[str]:
    """Label Studio needs a value for each, whether or not a ballot uses it."""
    yield "faces_before"
    yield from (f"faces_after{column}" for column in _COLUMNS)
    for slot in _SLOTS:
        yield f"before{slot}"
        yield from (f"after{slot}{column}" for column in _COLUMNS)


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
