"""What is unsettled about samples in review, for `status`, `why` and stage 4 to tell the curator."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from ...core.project import OpenProject
from ...core.project.status import SampleStatus, State
from ...core.reviews.notices import dispute_notice
from ...core.samples.mismatches import unchanged_by_fix


@dataclass(frozen=True)
class OpenPoint:
    """One thing that is unsettled about a sample. It names no reviewer."""

    sample: str
    kind: Literal["dispute", "mismatch", "left_behind", "wish"]
    detail: str


def open_points(project: OpenProject, statuses: Sequence[SampleStatus]) -> list[OpenPoint]:
    fixed = project.ledger.human_authors()
    live = [status for status in statuses if status.live and status.sample.revision]
    return [point for status in live for point in _of(project, status, status.sample.revision in fixed)]


def _of(project: OpenProject, status: SampleStatus, is_fixed: bool) -> Iterator[OpenPoint]:
    sample = status.sample
    if status.state == State.UNDRAFTED:
        wish = project.ledger.current(sample)
        wanted = (
            f"a redraft: {wish.note}" if wish.awaits == "redraft" else "another candidate, which needs a checklist."
        )
        yield OpenPoint(sample.id, "wish", f"A reviewer asked for {wanted}")
        return
    for due in (status.review.due, status.faces.due):
        if due and due.disputed:
            yield OpenPoint(sample.id, "dispute", f"Round {due.round.name}. {dispute_notice(due)}")
    if status.mismatches:
        yield OpenPoint(sample.id, "mismatch", f"The texts disagree: {'; '.join(status.mismatches)}.")
    elif is_fixed and status.state == State.IN_REVIEW:
        parts = unchanged_by_fix(project.ledger.since_draft(sample.subject))
        if parts:
            yield OpenPoint(sample.id, "left_behind", f"A fix left these as they were: {', '.join(parts)}.")
