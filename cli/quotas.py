"""Stages 2 and 3 by turns, until each quota is met or its pool has no more to give."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from ..annotation.drafting.stage import draft_due
from ..anonymize.hiding import face_hider
from ..core.errors import EditwrightError
from ..core.models import Postponed, Vlm
from ..core.models.spending import Budget, Usage, in_batches
from ..core.project import OpenProject
from ..core.project.status import State, sample_statuses, vacancies
from ..core.samples.records import Drafting
from ..curation.selection.picks import select

_STOPPED = "drafting stopped at its budget"


@dataclass(frozen=True)
class Drafted:
    drafted: int
    by_hand: int
    skipped: int
    failed: list[str]
    short: dict[str, int]
    model_calls: int
    usage: Usage
    over_budget: bool
    in_batches: int  # requests that are not answered yet


def vlm_of(project: OpenProject, budget: Budget | None = None, batch: bool = False) -> Vlm:
    return Vlm(project.drafter, face_hider(project), budget=budget, batch=batch)


def stopped_at_budget(project: OpenProject) -> bool:
    """Whether the latest drafting had a budget, and did not get to its end within it."""
    return bool(project.db.fact(_STOPPED))


def fill_quotas(
    project: OpenProject, *, budget: Budget | None = None, batch: bool = False, pause: float | None = None
) -> Drafted:
    """With a `pause`, it waits for batches, and looks at them that often."""
    vlm = vlm_of(project, budget, batch)
    tried: dict[str, Drafting] = {}

    def draft() -> None:
        with suppress(Postponed):
            while draft_due(project, vlm, tried) or select(project, vlm):
                pass

    project.db.set_fact(_STOPPED, vlm.budget.limit is not None)  # This stands if the run is cut short.
    if batch or in_batches(project.db):
        from ..core.models.batches import Batches, await_replies

        (batches := Batches(vlm)).collect()
        while True:
            draft()
            batches.submit()
            if not (pause and await_replies([batches], pause)):
                break
    else:
        draft()
    if not (vlm.budget.exhausted or in_batches(project.db)):
        project.db.set_fact(_STOPPED, False)
    found, outcomes = sample_statuses(project), Counter(tried.values())
    if outcomes and not (
        in_batches(project.db) or vlm.budget.exhausted or any(s.sample.revision or s.waits_for_people for s in found)
    ):
        last = next(status for status in reversed(found) if status.sample.id in tried)
        raise EditwrightError(
            f"No sample could be drafted. For example {last.sample.id}: {last.reason}. "
            "Check the model under [vlm], or add photos that suit the tasks."
        )
    return Drafted(
        drafted=outcomes[Drafting.DONE],
        by_hand=outcomes[Drafting.UNWRITTEN],
        skipped=outcomes[Drafting.SKIPPED] + outcomes[Drafting.UNUSABLE],
        failed=[s.sample.id for s in found if s.state == State.FAILED or tried.get(s.sample.id) == Drafting.FAILED],
        short={task: places for task, places in vacancies(found, project.tasks()).items() if places},
        model_calls=vlm.calls,
        usage=vlm.usage,
        over_budget=vlm.budget.exhausted,
        in_batches=in_batches(project.db),
    )
