"""What both ways of reviewing do after taking in decisions."""

from collections.abc import Mapping
from typing import Any

from ..core.errors import EditwrightError
from ..core.models.spending import Budget
from ..core.project import OpenProject
from ..core.project.status import State, sample_statuses, vacancies
from ..core.samples.records import Verdict
from .app import recorded_line
from .drafting import drafted_lines


def replace_rejected(project: OpenProject, budget: Budget) -> list[str]:
    """Draft replacements, and say how that went. A model that is down must not hold up the reviewers."""
    found = sample_statuses(project)
    free = vacancies(found, project.tasks())
    unfinished = {status.sample.task for status in found if status.state == State.UNDRAFTED}
    if not any(s.state == State.REJECTED and (free[s.sample.task] or s.sample.task in unfinished) for s in found):
        return []
    from .quotas import fill_quotas, stopped_at_budget

    if budget.limit is None and stopped_at_budget(project):
        return [
            "Rejected samples are not replaced yet, since drafting under a budget has not finished. "
            "Add --budget AMOUNT, or run `make stage-3`."
        ]
    try:
        return list(drafted_lines(fill_quotas(project, budget=budget)))
    except EditwrightError as error:
        return [f"Rejected samples are not replaced yet: {error}"]


def summary(
    project: OpenProject, recorded: Mapping[Verdict, int], replaced: list[str]
) -> tuple[dict[str, Any], list[str]]:
    states = [status.state for status in sample_statuses(project)]
    totals = {s.value: states.count(s) for s in (State.APPROVED, State.REJECTED, State.IN_REVIEW, State.UNWRITTEN)}
    lines = [recorded_line(recorded)] * bool(recorded)
    counts = (f"{n:,} {state.replace('_', ' ')}" for state, n in totals.items() if n or state != State.UNWRITTEN)
    return {"recorded": recorded, **totals}, [*lines, *replaced, ", ".join(counts) + "."]
