"""Replacing the drafts that told a pilot's editors apart least."""

from collections.abc import Mapping
from contextlib import suppress

from ...core.models import Postponed
from ...core.models.spending import Budget
from ...core.project import OpenProject
from ...core.project.status import SampleStatus, State, sample_statuses, vacancies
from ...core.workspace.steering import PilotDrop, set_pilot_drop
from ...curation.rendering.filling import render_due
from ...curation.selection.picks import select
from ..curating.drafting import drafter_of


def why_it_stays(status: SampleStatus) -> str:
    """Empty if a pilot may replace the sample."""
    if status.touched:
        return "a person has worked on it"
    if status.pinned:
        return "it is pinned"
    if status.sample.imported and not status.rendering:
        return "it was imported"
    if status.state == State.APPROVED:
        return "it is approved"
    return ""


def replace_samples(project: OpenProject, drops: Mapping[str, PilotDrop], budget: Budget) -> list[str]:
    """Set these samples aside and pick others. Returns those that went: one for which the pool has no other stays."""
    tasks = project.tasks()
    task_of = {id: project.ledger.sample(id).task for id in drops}
    before = vacancies(sample_statuses(project), tasks)
    with project.db.transaction():
        for id, drop in drops.items():
            set_pilot_drop(project.db, id, drop)
    replaced = []
    try:
        render_due(project, set(task_of.values()))
        with suppress(Postponed):
            select(project, drafter_of(project, budget), only=set(task_of.values()))
    finally:
        free = vacancies(sample_statuses(project), tasks)
        with project.db.transaction():
            for id, task in task_of.items():
                if free[task] > before[task]:
                    free[task] -= 1
                    set_pilot_drop(project.db, id, None)
                else:
                    project.ledger.log(id, "pilot", drops[id].reason)
                    replaced.append(id)
    return replaced
