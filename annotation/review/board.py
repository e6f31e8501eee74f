"""The board of a review round, or of the authoring round."""

from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from ...core.errors import Malformed
from ...core.formats.hashing import draw
from ...core.formats.templates import render
from ...core.formats.text import trimmed, well_formed
from ...core.project import OpenProject
from ...core.project.status import sample_statuses
from ...core.reviews.approval import AUTHORING
from ...core.reviews.boards import Ballot, Fields, Form
from ...core.samples.checklist_lines import SHAPE
from ...core.samples.records import MAX_IMAGES, Decision
from ...core.settings import Round
from .known_bad import known_bad_ballots
from .subjects import Shown, shown_as, text_fields
from .submissions import Submission, interpret, record

_LAYOUT = Path(__file__).with_name("layouts") / "review.xml"
_SLOTS = range(1, MAX_IMAGES + 2)  # for the sources and a target
_OTHER = "other"
_IMAGE_FAULTS = ("image is unsuitable", _OTHER)
_FAULTS = ("does not fit the image", "does not fit the task", "unclear", "too easy", *_IMAGE_FAULTS)


class ReviewBoard:
    """One round's samples as forms for reviewers, and what their answers do."""

    def __init__(self, project: OpenProject, round: Round) -> None:
        self._project = project
        self._round = round
        self._tasks = project.tasks()
        self.name = round.name
        self.quorum = round.quorum
        self._fields = text_fields(project)
        self._task_of = {sample.id: sample.task for sample in project.ledger.samples()}
        authoring = round == AUTHORING
        self.layout = render(
            _LAYOUT,
            fields=self._fields,
            authoring=authoring,
            faults=_IMAGE_FAULTS if authoring else _FAULTS,
            slots=_SLOTS,
            shape=SHAPE,
        )

    def ballots(self) -> list[Ballot]:
        statuses = sample_statuses(self._project)
        ballots = [
            Ballot(status.sample.subject, status.sample.id, status.sample.task, status.review.due)
            for status in statuses
            if status.live and status.review.due and status.review.due.round == self._round
        ]
        if self._round != AUTHORING:
            ballots += known_bad_ballots(self._project, self._round, statuses)
        # A task at a time, so that its guidance is read once; shuffled within, to hide the known-bad.
        order = list(self._tasks)
        seed = self._project.settings.seed
        return sorted(ballots, key=lambda ballot: (order.index(ballot.task), draw(seed, ballot.subject)))

    def form(self, ballot: Ballot) -> Form:
        task = self._tasks[ballot.task]
        shown = shown_as(self._project, ballot.subject)
        assert shown
        texts = {"heading": task.name, "guidance": f"{task.guidance} For example: “{task.examples[0]}”"}
        if shown.rendering:
            texts["guidance"] = f"Rendered: {shown.rendering.label}. Check that the target is the right answer."
        if shown.notice:
            texts["notice"] = shown.notice
        images = {}
        for slot, (label, asset) in zip_longest(_SLOTS, _labelled_pictures(shown), fillvalue=("", "")):
            texts[f"label{slot}"] = label
            images[f"image{slot}"] = asset
        prefill = {name: [text] for name, text in shown.texts.items()}
        prefill["checklist"] = shown.checklist_lines
        return Form(texts, images, prefill)

    def receive(self, decision: Decision, fields: Fields) -> Decision:
        def text(name: str) -> str:
            return trimmed(well_formed("\n".join(map(str, fields.get(name, [])))))

        if len(fields.get("verdict", [])) != 1:
            raise Malformed("no verdict was chosen")
        verdict, _, fault = text("verdict").partition(": ")
        if fault == _OTHER:
            reason = text("note")
            if not reason:
                raise Malformed('a rejection for "other" needs a note')
        else:
            reason = ": ".join(part for part in (fault, text("note")) if part)
        texts = {name: text(name) for name in self._fields}
        shown = shown_as(self._project, decision.subject)
        assert shown
        outcome, fix = interpret(
            Submission(verdict, reason, texts, [text("checklist")]),
            shown,
            self._tasks.get(self._task_of.get(shown.sample, "")),
            self._project.settings.languages,
            self._project.protocols,
        )
        decision = replace(decision, verdict=outcome, reason=reason)
        record(self._project, decision, fix)
        return decision


def review_boards(project: OpenProject) -> list[ReviewBoard]:
    return [ReviewBoard(project, round) for round in (AUTHORING, *project.settings.review.rounds)]


def _labelled_pictures(shown: Shown) -> list[tuple[str, str]]:
    numbered = len(shown.sources) > 1 or shown.target
    pictures = [(f"Image {number}" if numbered else "Image", asset) for number, asset in enumerate(shown.sources, 1)]
    if shown.target:
        pictures.append(("Target", shown.target))
    return pictures
