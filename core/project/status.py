"""Where each sample stands. Derived afresh from the records, so no stage can leave it stale."""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from ..reviews.approval import MISMATCHES, ReviewProgress, authoring_progress, mismatch_progress, review_progress
from ..reviews.faces import FaceVotes
from ..samples.records import Clearance, Decision, Declaration, Drafting, Mark, Rendering, Revision, Sample, Verdict
from ..samples.tasks import Task, family_name
from ..workspace.catalog import SourceFile
from ..workspace.steering import Steering
from .declarations import Declarations, left_as_declared
from .opening import OpenProject
from .privacy import marks_and_declarations, privacy_recipe
from .spot_checks import Member, stood_for
from .wholeness import Wholeness


class State(StrEnum):
    """Where a sample stands on its way from pick to release."""

    UNDRAFTED = "undrafted"
    UNWRITTEN = "unwritten"
    FAILED = "failed"
    IN_REVIEW = "in_review"
    APPROVED = "approved"
    SKIPPED = "skipped"
    REJECTED = "rejected"
    HELD_BACK = "held_back"
    SET_ASIDE = "set_aside"


QUOTA_FULL = "its task's quota is full"
_LIVE = {State.UNDRAFTED, State.UNWRITTEN, State.FAILED, State.IN_REVIEW, State.APPROVED}


@dataclass(frozen=True)
class SampleStatus:
    """A sample with its state, the reason for it, and how far its review and face check have come."""

    sample: Sample
    state: State
    reason: str
    review: ReviewProgress
    clearance: Clearance | None  # under the present settings
    touched: bool  # a person has worked on it, so no model may rewrite it
    faces: ReviewProgress  # of the face check
    doubtful: bool  # a real face may be left in it
    lacks_checklist: bool = False  # and its protocol scores by one
    pinned: bool = False
    steered_away: bool = False  # it is set aside by a veto, a redo or a pin
    rendering: Rendering | None = None
    mismatches: tuple[str, ...] = ()  # between its texts, which nobody has overruled
    declarations: tuple[Declaration | None, ...] = (None,)  # of the people in each of its pictures

    @property
    def live(self) -> bool:
        """Whether it fills a place in its task's quota."""
        return self.state in _LIVE

    @property
    def surplus(self) -> bool:
        """Whether it is set aside only because its task has enough."""
        return self.reason == QUOTA_FULL

    @property
    def waits_for_people(self) -> bool:
        """One that waits for its family's share to be reviewed is handed to nobody."""
        is_due = self.state in (State.IN_REVIEW, State.UNWRITTEN) and self.review.due is not None
        return is_due or self.not_completed

    @property
    def not_completed(self) -> bool:
        """Whether it was imported, and a model failed to write what it lacks. A person may write that instead."""
        return self.state == State.FAILED and self.sample.revision is not None

    @property
    def waits_for_face_check(self) -> bool:
        return self.live and self.faces.due is not None

    @property
    def has_face_check(self) -> bool:
        return bool(self.sample.revision and self.clearance and (self.clearance.check or self.doubtful))

    @property
    def declared_assets(self) -> list[str]:
        return [self.sample.pictures[index].asset for index, declared in enumerate(self.declarations) if declared]

    @property
    def left_as_declared(self) -> Mapping[int, Declaration]:
        """The pictures that stage 5 passed unchanged under a declaration, by their index."""
        outputs = self.clearance.outputs if self.clearance else None
        return left_as_declared(self.sample, self.declarations, outputs) if outputs else {}

    @property
    def cleared(self) -> bool:
        return self.clearance is not None and self.clearance.outputs is not None


def sample_statuses(project: OpenProject, tasks: Mapping[str, Task] | None = None) -> list[SampleStatus]:
    """Every sample's status, in order of task and rank."""
    ledger = project.ledger
    tasks = tasks or project.tasks()
    files = project.catalog.picked()
    authors = ledger.human_authors()
    recipe = privacy_recipe(project)
    marks = ledger.marks()
    clearances = {id: clearance for id, clearance in ledger.clearances().items() if clearance.recipe == recipe}
    declared = Declarations(project)
    on_subject: dict[str | None, list[Decision]] = defaultdict(list)
    touched = set()
    decisions = ledger.decisions()
    samples = ledger.samples()
    withdrawn = project.catalog.withdrawn()
    steering = Steering(project.db)
    renderings = ledger.renderings()
    wishes = ledger.wishes()
    mismatches = Wholeness(project).of_current()
    face_votes = FaceVotes(decisions, samples, project.settings)
    for decision in decisions:
        on_subject[decision.subject].append(decision)
        touched.add(decision.sample)
    statuses = []
    for sample in samples:
        review = ReviewProgress()
        open_mismatches = mismatches.get(sample.subject, ())
        if sample.revision and sample.revision not in wishes:
            votes = on_subject[sample.revision]
            review = review_progress(sample.id, authors.get(sample.revision), votes, project.settings)
            if review.due and sample.revision in authors:
                review = _unless_disowned(review, ledger.current(sample), on_subject)
            if open_mismatches and not (review.due or review.rejection):
                review = mismatch_progress(review, votes)
        elif sample.drafting == Drafting.UNWRITTEN:
            review = authoring_progress(on_subject[sample.id])
        declarations = declared.of(sample)
        clearance = _current(clearances.get(sample.id), sample, marks, declarations)
        faces = face_votes.progress(sample, clearance)
        taken_down = next((withdrawn[picture.image] for picture in sample.pictures if picture.image in withdrawn), "")
        rendering = renderings.get(sample.id)
        is_import = bool(sample.imported and not rendering)
        steered_away = steering.why_set_aside(sample, stays=sample.id in touched or is_import)
        reason = taken_down or _why_unusable(sample, rendering, tasks.get(sample.task), files) or steered_away
        if reason:
            state = State.SET_ASIDE
        else:
            state, reason = _state(sample, review, clearance, faces)
        if state in _LIVE and sample.revision in wishes:
            state, reason = State.UNDRAFTED, "waits for the model to write what a reviewer asked for"
        lacks_checklist = state in _LIVE and not rendering and _lacks_checklist(project, sample, tasks[sample.task])
        # A recipe shows that a model has tried.
        tried_in_vain = sample.recipe and sample.revision == sample.imported and sample.id not in touched
        if state == State.IN_REVIEW and tried_in_vain and (lacks_checklist or _lacks_language(project, sample)):
            state = State.FAILED
            reason = sample.reason or "the model gave no valid checklist or translation"
        statuses.append(
            SampleStatus(
                sample,
                state,
                reason,
                review,
                clearance,
                sample.id in touched,
                faces,
                face_votes.doubts(sample, clearance),
                lacks_checklist,
                steering.is_pinned(sample),
                bool(steered_away),
                rendering,
                open_mismatches,
                declarations,
            )
        )
    return _spot_checked(_within_quotas(statuses, tasks), authors, project.settings.review.rendered_share)


def vacancies(statuses: Sequence[SampleStatus], tasks: Mapping[str, Task]) -> dict[str, int]:
    """How many more samples each task needs to fill its quota."""
    live = Counter(status.sample.task for status in statuses if status.live)
    return {id: max(0, task.quota - live[id]) for id, task in tasks.items()}


def _current(
    clearance: Clearance | None, sample: Sample, marks: Sequence[Mark], declarations: Sequence[Declaration | None]
) -> Clearance | None:
    """The clearance, unless a later mark or a change to a declaration voids it."""
    said = marks_and_declarations(sample, marks, declarations)
    return clearance if clearance and clearance.marks == said else None


def _unless_disowned(
    review: ReviewProgress, fix: Revision, on_subject: Mapping[str | None, Sequence[Decision]]
) -> ReviewProgress:
    """Workspaces of format 1 kept a fix as the current text after its author had changed it to a rejection."""
    own = [
        decision
        for decision in on_subject.get(fix.parent, ())
        if decision.reviewer == fix.author and decision.verdict not in (Verdict.IGNORED, Verdict.RETURNED)
    ]
    if own and own[-1].verdict == Verdict.REJECT:
        return ReviewProgress(rejection=f"rejected in round {own[-1].round}: {own[-1].reason}")
    return review


def _lacks_checklist(project: OpenProject, sample: Sample, task: Task) -> bool:
    protocol = project.protocols.get(task.protocol)
    # Drafts always have one.
    if not (sample.revision and (sample.imported or sample.by_hand) and protocol and protocol.scores_checklist):
        return False
    return not project.ledger.current(sample).content.checklist


def _lacks_language(project: OpenProject, sample: Sample) -> bool:
    return not project.ledger.current(sample).content.instructions.keys() >= set(project.settings.languages)


def _why_unusable(
    sample: Sample, rendering: Rendering | None, task: Task | None, files: Mapping[str, SourceFile]
) -> str:
    if task is None:
        return f'task "{sample.task}" is no longer in the taxonomy'
    if rendering and rendering.family not in map(family_name, task.families):
        return f'its task no longer names the family "{rendering.family}"'
    if not rendering and task.images != len(sample.sources):
        return f"it has {len(sample.sources)} image(s), and its task now takes {task.images}"
    for picture in sample.pictures:
        if picture.image not in files:
            return "its image is no longer in the sources"
        if files[picture.image].status != "ok":
            return f"its image is no longer accepted: {files[picture.image].reason}"
    return ""


def _state(
    sample: Sample, review: ReviewProgress, clearance: Clearance | None, faces: ReviewProgress
) -> tuple[State, str]:
    if sample.drafting in (Drafting.SKIPPED, Drafting.UNUSABLE):
        return State.SKIPPED, sample.reason
    if sample.drafting == Drafting.FAILED:
        return State.FAILED, sample.reason
    if review.rejection:
        return State.REJECTED, review.rejection
    if sample.revision is None:
        return (State.UNWRITTEN, "waits for a person to write it") if review.due else (State.UNDRAFTED, "")
    if clearance and clearance.outputs is None:
        return State.HELD_BACK, clearance.reason
    if faces.rejection:
        return State.HELD_BACK, faces.rejection
    if review.due and review.due.round is MISMATCHES:
        return State.IN_REVIEW, "its texts disagree, and wait for a person to fix or overrule that"
    if review.due:
        return State.IN_REVIEW, f"waits for {review.due.needed} more in round {review.due.round.name}"
    return State.APPROVED, ""


def _spot_checked(statuses: list[SampleStatus], fixed: Container[str | None], share: float) -> list[SampleStatus]:
    """Rendered samples outside their family's share follow it. `fixed` are the revisions that people wrote."""
    if share == 1:
        return statuses
    members = [
        Member(
            id=status.sample.id,
            family=status.rendering.family,
            rank=status.sample.rank,
            live=status.live,
            approved=status.state == State.APPROVED,
            faulty=bool(status.review.rejection) or status.sample.revision in fixed,
            needs_own_review=status.touched or status.sample.revision != status.sample.imported,
        )
        for status in statuses
        if status.rendering
    ]
    others = stood_for(members, share)

    def following(status: SampleStatus) -> SampleStatus:
        if status.sample.id not in others or status.state != State.IN_REVIEW:
            return status
        if others[status.sample.id]:
            return replace(status, state=State.APPROVED, reason="", review=ReviewProgress("spot-checked"))
        return replace(status, reason="waits for the review of its family's share", review=ReviewProgress())

    return [following(status) for status in statuses]


def _within_quotas(statuses: list[SampleStatus], tasks: Mapping[str, Task]) -> list[SampleStatus]:
    """Past a task's quota, keep first what people approved, then what they worked on, then pins, then early picks."""
    taken: Counter[str] = Counter()
    surplus = set()
    for status in sorted(
        statuses, key=lambda status: (status.state != State.APPROVED, not status.touched, not status.pinned)
    ):
        if status.live:
            taken[status.sample.task] += 1
            if taken[status.sample.task] > tasks[status.sample.task].quota:
                surplus.add(status.sample.id)
    return [
        replace(status, state=State.SET_ASIDE, reason=QUOTA_FULL) if status.sample.id in surplus else status
        for status in statuses
    ]
