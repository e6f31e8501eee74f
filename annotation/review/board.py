"""The board of a review round, of the authoring round, or of the samples whose texts disagree."""

from dataclasses import replace
from functools import partial
from itertools import zip_longest
from pathlib import Path

from ...core.errors import Malformed
from ...core.formats.hashing import draw
from ...core.formats.templates import render
from ...core.formats.text import trimmed, well_formed
from ...core.project import OpenProject
from ...core.project.status import SampleStatus, sample_statuses
from ...core.project.wholeness import Wholeness
from ...core.reviews.approval import AUTHORING, MISMATCHES, all_rounds
from ...core.reviews.boards import Ballot, Fields, Form
from ...core.reviews.translating import translated
from ...core.samples.checklist_lines import SHAPE
from ...core.samples.mismatches import left_behind
from ...core.samples.records import MAX_IMAGES, Decision, Verdict
from ...core.settings import Round
from .captions import Captions
from .known_bad import known_bad_ballots
from .line_breaks import for_box, from_box
from .subjects import Shown, shown_as, text_fields
from .submissions import Submission, check_settles, interpret, record

_LAYOUT = Path(__file__).with_name("layouts") / "review.xml"
_SLOTS = range(1, MAX_IMAGES + 2)  # for the sources and a target
_OTHER = "other"
_IMAGE_FAULTS = ("image is unsuitable", _OTHER)
_FAULTS = ("does not fit the image", "does not fit the task", "unclear", "too easy", *_IMAGE_FAULTS)
_VERDICTS = ("accept", "fix", *(f"reject: {fault}" for fault in _FAULTS))
_AUTHORS_VERDICTS = ("written", *(f"reject: {fault}" for fault in _IMAGE_FAULTS))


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
        self._wholeness = Wholeness(project)
        self._say = partial(translated, project.settings.review.screen_language)
        self.layout = render(
            _LAYOUT,
            fields=self._fields,
            verdicts=_AUTHORS_VERDICTS if round == AUTHORING else _VERDICTS,
            redrafts=round != AUTHORING and not project.settings.uses_templates,
            slots=_SLOTS,
            shape=SHAPE,
            say=self._say,
        )

    def ballots(self) -> list[Ballot]:
        statuses = sample_statuses(self._project)
        self._wholeness = Wholeness(self._project)
        authors = self._project.ledger.human_authors()
        ballots = []
        for status in statuses:
            sample, due = status.sample, status.review.due
            if status.live and due and due.round.name == self.name:
                author = authors.get(sample.subject, "")
                fixer = author if author and self._goes_back_to_fixer(status) else ""
                ballots.append(Ballot(sample.subject, sample.id, sample.task, due, fixer=fixer))
        if self._round in self._project.settings.review.rounds:
            ballots += known_bad_ballots(self._project, self._round, statuses)
        # A task at a time, so that its guidance is read once; shuffled within, to hide the known-bad.
        order = list(self._tasks)
        seed = self._project.settings.seed
        return sorted(ballots, key=lambda ballot: (order.index(ballot.task), draw(seed, ballot.subject)))

    def _goes_back_to_fixer(self, status: SampleStatus) -> bool:
        """A fix does if it has a mismatch, or left parts behind that no model will see to, until a round passes it."""
        if status.review.level != "none":
            return False
        if status.mismatches:
            return True
        history = self._project.ledger.since_draft(status.sample.subject)
        return self._project.settings.uses_templates and bool(left_behind(history))

    def form(self, ballot: Ballot) -> Form:
        task = self._tasks[ballot.task]
        shown = shown_as(self._project, ballot.subject, self._wholeness)
        assert shown
        captions = Captions(shown, ballot.due, self._project.settings.review.screen_language, bool(ballot.fixer))
        guidance = f"{task.guidance} {self._say('For example: “{example}”').format(example=task.examples[0])}"
        if shown.rendering:
            guidance = f"{captions.rendering} {self._say('Check that the target is the right answer.')}"
        texts = {
            "heading": task.name,
            "guidance": guidance,
            "notice": captions.notice,
            "difficulty": captions.difficulty,
            "candidates": captions.candidates,
        }
        images = {}
        for slot, (label, asset) in zip_longest(_SLOTS, captions.pictures, fillvalue=("", "")):
            texts[f"label{slot}"] = label
            images[f"image{slot}"] = asset
        prefill = {name: [for_box(text)] for name, text in shown.texts.items()}
        prefill["checklist"] = shown.checklist_lines
        return Form(texts, images, prefill, _further_verdicts(shown, ballot))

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
        shown = shown_as(self._project, decision.subject)
        assert shown
        texts = {name: from_box(text(name), shown.texts.get(name, "")) for name in self._fields}
        outcome, content = interpret(
            Submission(verdict, reason, texts, [text("checklist")]),
            shown,
            self._tasks.get(self._task_of.get(shown.sample, "")),
            self._project.settings.languages,
            self._project.protocols,
        )
        check_settles(self._round, outcome, shown)
        if outcome == Verdict.REJECT and self._is_barred_as_author(decision):
            raise Malformed("a fix is not rejected by its own author")
        decision = replace(decision, verdict=outcome, reason=reason)
        record(self._project, decision, content)
        return decision

    def _is_barred_as_author(self, decision: Decision) -> bool:
        revision = self._project.ledger.revision(decision.subject)
        is_author = revision is not None and revision.person == decision.reviewer
        return is_author and not self._project.settings.review.solo and self._round is not MISMATCHES


def review_boards(project: OpenProject) -> list[ReviewBoard]:
    return [ReviewBoard(project, round) for round in all_rounds(project.settings)]


def _further_verdicts(shown: Shown, ballot: Ballot) -> dict[str, str]:
    """The verdicts that this sample allows beyond the usual ones, each with its key."""
    keys = {}
    if shown.can_redraft:
        keys["redraft"] = "9"
    if shown.mismatches and not ballot.fixer:
        keys["overrule"] = "0"
    return keys | {verdict: f"shift+{verdict[-1]}" for verdict in shown.candidates}
