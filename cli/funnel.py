"""What `status` reports."""

from collections.abc import Sequence
from typing import Any

from ..core.formats.versions import released_versions
from ..core.models.spending import total_usage
from ..core.project import OpenProject
from ..core.project.status import SampleStatus, State, sample_statuses
from ..release.building.build import is_released
from ..release.building.gates import FIXES, closed_gates
from ..taxonomy.tree import FILE_NAME, load_taxonomy

COLUMNS = ("quota", "picked", "skipped", "drafted", "rejected", "approved", "held_back", "cleared")


def project_status(project: OpenProject) -> dict[str, Any]:
    tasks = {task.id: task for task in load_taxonomy(project.root / FILE_NAME)}
    found = sample_statuses(project, tasks)
    versions = released_versions(project.releases)
    return {
        "name": project.settings.name,
        "files": project.catalog.counts(),
        "tasks": [
            {"id": id, "quota": task.quota, **_funnel([s for s in found if s.sample.task == id])}
            for id, task in tasks.items()
        ],
        "usage": total_usage(project.db),
        "latest_release": f"releases/{versions[-1]}" if versions else None,
        "next": _next_step(project, found, changed=tasks != project.tasks()),
    }


def _funnel(found: Sequence[SampleStatus]) -> dict[str, int]:
    found = [status for status in found if status.state != State.SET_ASIDE]
    states = [status.state for status in found]
    return {
        "picked": len(found),
        "drafted": sum(status.sample.revision is not None for status in found),
        **{state.value: states.count(state) for state in State if state != State.SET_ASIDE},
        "cleared": sum(status.live and status.cleared for status in found),
    }


def _next_step(project: OpenProject, found: Sequence[SampleStatus], *, changed: bool) -> str:
    live = [status for status in found if status.live]
    if changed:
        return "run `make stage-1` to check the taxonomy, then `make stage-2`" + " and `make stage-3`" * bool(found)
    if not live:
        return "add photos, then run `make stage-2`" if found else "run `make stage-2` to pick images"
    files = project.catalog.picked()
    closed = [gate for status in live for gate in closed_gates(status, files, preview=False)]
    for gate, fix in FIXES.items():
        if gate in closed:
            return f"{closed.count(gate):,} {gate}: {fix}"
    if not is_released(project):
        return "run `make stage-6` to release"
    return "nothing is due. `make stage-7` scores models. To grow, add photos or raise a quota, then run `make all`"
