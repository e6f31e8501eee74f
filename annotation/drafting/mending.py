"""What reviews leave for the model to write: redrafts, checklists for chosen candidates, and parts behind a fix."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...core.models import CallFailed, Postponed, Vlm
from ...core.project import OpenProject
from ...core.project.status import SampleStatus, sample_statuses
from ...core.samples.records import Origin, Revision, Sample
from .aligning import aligned, can_align
from .checklists import with_checklist
from .drafts import Draft, Dropped
from .due import recipes_of
from .free_drafter import draft_freely, or_dropped
from .stage import choosers_for

_NOT_ALIGNED = "not aligned:"
_NO_REPLY = "no reply:"
_LONGEST_REASON = 300  # characters


@dataclass(frozen=True)
class Mended:
    """How many samples the model rewrote, and the ids of those for which no reply came."""

    rewritten: int = 0
    failed: tuple[str, ...] = ()


def due_for_mending(project: OpenProject, statuses: Sequence[SampleStatus]) -> list[Sample]:
    """Wishes; and fixes that left parts behind, unless someone has approved one in which no mismatch is found."""
    ledger = project.ledger
    wishes = ledger.wishes()
    live = [status for status in statuses if status.live]
    due = [status.sample for status in live if status.sample.revision in wishes]
    if project.settings.uses_templates:
        return due
    fixes = ledger.human_authors()
    fixed = [status for status in live if status.sample.revision in fixes]
    decided = {decision.subject for decision in ledger.decisions()} if fixed else set()
    for status in fixed:
        id = status.sample.subject
        is_open = status.mismatches or id not in decided
        if is_open and not project.db.fact(_NOT_ALIGNED + id) and can_align(ledger.since_draft(id)):
            due.append(status.sample)
    return due


def mend_due(project: OpenProject, vlm: Vlm) -> Mended:
    """What has to wait for a batch or for money stays due."""
    statuses = sample_statuses(project)
    due = due_for_mending(project, statuses)
    if not due:
        return Mended()
    if project.settings.uses_templates:
        with project.db.transaction():
            for sample in due:
                _give_up(project, sample, "no endpoint is named under [vlm]")
        return Mended()
    choosers = choosers_for(project, vlm, statuses, due, recipes_of(project, vlm.prompts))

    def write(sample: Sample) -> Draft:
        chooser = choosers[sample.task]
        current = project.ledger.current(sample)
        if current.awaits == "redraft":
            with chooser.wordings.taking_part(sample.id):
                return draft_freely(chooser, sample, current)
        chooser.wordings.let_pass(sample.id)
        if current.awaits == "checklist":
            return Draft(with_checklist(project, vlm, chooser.task, sample, current.content), current.alternatives)
        return aligned(project, vlm, chooser.task, sample, project.ledger.since_draft(current.id))

    rewritten = 0
    failed = []
    with vlm.each("Following up reviews", lambda sample: or_dropped(lambda: write(sample)), due) as results:
        for sample, result in results:
            with project.db.transaction():
                if isinstance(result, Draft):
                    _record(project, sample, result, vlm.backend.name)
                    rewritten += 1
                elif isinstance(result, Dropped):
                    _give_up(project, sample, result.reason)
                elif isinstance(result, CallFailed) and not isinstance(result, Postponed):
                    project.ledger.log(sample.id, "draft", f"failed: {result}")
                    project.db.set_fact(_NO_REPLY + sample.subject, str(result))
                    failed.append(sample.id)
    return Mended(rewritten, tuple(failed))


def skip_failed_mending(project: OpenProject) -> None:
    """Leave to people what no reply came for."""
    with project.db.transaction():
        for sample in due_for_mending(project, sample_statuses(project)):
            failure = project.db.fact(_NO_REPLY + sample.subject)
            if failure:
                _give_up(project, sample, failure)


def _record(project: OpenProject, sample: Sample, draft: Draft, model: str) -> None:
    current = project.ledger.current(sample)
    revision = draft.revision(sample, Origin.MODEL, model, parent=current.id)
    if current.awaits:
        _make_current(project, sample, revision, f"at the wish of {current.asked_by}")
    else:
        revision = revision.model_copy(update={"fixer": current.person})
        _make_current(project, sample, revision, f"to agree with the fix by {current.person}")


def _give_up(project: OpenProject, sample: Sample, reason: str) -> None:
    """A fix stays as it is, with its flags. After a wish, the text that was shown goes back to review."""
    current = project.ledger.current(sample)
    shown = project.ledger.revision(current.parent or "")
    if not (current.awaits and shown):
        project.db.set_fact(_NOT_ALIGNED + current.id, True)
        project.ledger.log(sample.id, "draft", f"could not bring the other texts into line with the fix: {reason}")
        return
    wanted = f'A redraft ("{current.note}")' if current.awaits == "redraft" else "Another candidate"
    flag = f"{wanted} was asked for and not written ({reason[:_LONGEST_REASON]}). Fix this text, or reject it."
    # As a child of the text that was shown, it has a new id however often this happens.
    _make_current(project, sample, shown.model_copy(update={"flag": flag, "parent": shown.id}), f"as before: {reason}")


def _make_current(project: OpenProject, sample: Sample, revision: Revision, why: str) -> None:
    id = project.ledger.add_revision(revision)
    project.ledger.save(replace(sample, revision=id))
    project.ledger.log(sample.id, "draft", f"drafted revision {id}, {why}")
