"""The board of a review round, or of the authoring round."""

from dataclasses import replace
from pathlib import Path

from ...core.errors import Malformed
from ...core.formats.hashing import draw
from ...core.formats.templates import render
from ...core.project import OpenProject
from ...core.project.status import sample_statuses
from ...core.reviews.approval import AUTHORING
from ...core.reviews.boards import Ballot, Fields, Form
from ...core.samples.checklist_lines import SHAPE, to_line
from ...core.samples.records import MAX_IMAGES, Decision
from ...core.settings import Round
from .known_bad import known_bad_ballots
from .subjects import shown_as, text_fields
from .submissions import Submission, interpret, record

_LAYOUT = Path(__file__).with_name("layouts") / "review.xml"
_OTHER = "other"
_IMAGE_FAULTS = ("image is unsuitable", _OTHER)
_FAULTS = ("does not fit the image", "does not fit the task", "unclear", "too easy", *_IMAGE_FAULTS)


class ReviewBoard:
    def __init__(self, project: OpenProject, round: Round) -> None:
        self._project, self._round, self._tasks = project, round, project.tasks()
        self.name, self.quorum = round.name, round.quorum
        self._fields = text_fields(project)
        self._task_of = {sample.id: sample.task for sample in project.ledger.samples()}
        authoring = round == AUTHORING
        self.layout = render(
            _LAYOUT,
            fields=self._fields,
            authoring=authoring,
            faults=_IMAGE_FAULTS if authoring else _FAULTS,
            slots=range(1, MAX_IMAGES + 2),
            shape=SHAPE,
        )

    def ballots(self) -> list[Ballot]:
        found = sample_statuses(self._project)
        ballots = [
            Ballot(s.sample.subject, s.sample.id, s.sample.task, s.review.due)
            for s in found
            if s.live and s.review.due and s.review.due.round == self._round
        ]
        if self._round != AUTHORING:
            ballots += known_bad_ballots(self._project, self._round, found)
        # A task at a time, so that its guidance is read once; shuffled within, to hide the known-bad.
        order, seed = list(self._tasks), self._project.settings.seed
        return sorted(ballots, key=lambda ballot: (order.index(ballot.task), draw(seed, ballot.subject)))

    def form(self, ballot: Ballot) -> Form:
        task, shown = self._tasks[ballot.task], shown_as(self._project, ballot.subject)
        assert shown
        several = len(shown.sources) > 1 or shown.target
        pictures = [(f"Image {n}" if several else "Image", asset) for n, asset in enumerate(shown.sources, 1)]
        pictures += [("Target", shown.target)] if shown.target else []
        pictures += [("", "")] * (MAX_IMAGES + 1 - len(pictures))
        texts = {"heading": task.name, "guidance": f"{task.guidance} For example: “{task.examples[0]}”"}
        texts |= {"notice": shown.flag} if shown.flag else {}
        prefill = {name: [text] for name, text in shown.texts.items()}
        return Form(
            texts | {f"label{n}": label for n, (label, _) in enumerate(pictures, 1)},
            {f"image{n}": asset for n, (_, asset) in enumerate(pictures, 1)},
            prefill | {"checklist": [to_line(item) for item in shown.checklist]},
        )

    def receive(self, decision: Decision, fields: Fields) -> Decision:
        def text(name: str) -> str:
            return "\n".join(map(str, fields.get(name, []))).strip()

        if len(fields.get("verdict", [])) != 1:
            raise Malformed("no verdict was chosen")
        verdict, _, fault = text("verdict").partition(": ")
        reason = ": ".join(filter(None, (fault if fault != _OTHER else "", text("note"))))
        if fault == _OTHER and not reason:
            raise Malformed('a rejection for "other" needs a note')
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
