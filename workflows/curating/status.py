"""How far a project has come, and what to do next."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.formats.versions import released_versions
from ...core.models.spending import total_usage
from ...core.project import OpenProject
from ...core.project.status import SampleStatus, State, sample_statuses
from ...core.samples.tasks import Task
from ...release.building.build import is_released
from ...release.building.gates import FIXES, closed_gates
from ..opening import reading, tasks_in
from ..tables import frame_of
from .open_points import OpenPoint, open_points

if TYPE_CHECKING:
    import polars as pl

FUNNEL_STEPS = ("quota", "picked", "skipped", "drafted", "rejected", "approved", "held_back", "cleared")


@dataclass(frozen=True)
class Funnel:
    """How many of one task's samples have reached each step, and how many are in each state."""

    id: str
    quota: int
    picked: int
    drafted: int
    undrafted: int
    unwritten: int
    failed: int
    in_review: int
    approved: int
    skipped: int
    rejected: int
    held_back: int
    cleared: int  # passed by stage 5
    rendered: int = 0  # of those picked
    declared: int = 0  # of those live, with an image whose people are declared synthetic or consented


@dataclass(frozen=True)
class Status:
    """How far a project has come."""

    name: str
    files: dict[str, int]
    """The number of source files with each status: `ok`, `duplicate`, `rejected` and `skipped`."""
    usage: dict[str, float | None]
    """The `calls`, `input_tokens`, `output_tokens` and `cost` of the project's replies, without the judges'."""
    latest_release: str | None
    """Its path within the project."""
    next: str
    """What to do next."""
    funnels: list[Funnel] = field(repr=False)
    open_points: list[OpenPoint] = field(default_factory=list, repr=False)
    """Disputes, mismatches and the like, each with its `sample`, `kind` and `detail`."""

    @property
    def tasks(self) -> "pl.DataFrame":
        """A row for each task, with the number of samples that are `picked`, `drafted`, `approved` and so on."""
        return frame_of(self.funnels, Funnel)

    def _repr_html_(self) -> str:
        from ..notebook.pages import project_html

        return project_html(
            self.name, self.files, self.tasks.select("id", *FUNNEL_STEPS), self.latest_release, self.next
        )


def project_status(root: Path) -> Status:
    with reading(root) as project:
        tasks = {task.id: task for task in tasks_in(project.root)}
        statuses = sample_statuses(project, tasks)
        versions = released_versions(project.releases)
        return Status(
            name=project.settings.name,
            files=project.catalog.counts(),
            usage=total_usage(project.db),
            latest_release=f"releases/{versions[-1]}" if versions else None,
            next=_next_step(project, statuses, taxonomy_changed=tasks != project.tasks()),
            funnels=[_funnel(task, statuses) for task in tasks.values()],
            open_points=open_points(project, statuses),
        )


def _funnel(task: Task, statuses: Sequence[SampleStatus]) -> Funnel:
    picked = [status for status in statuses if status.sample.task == task.id and status.state != State.SET_ASIDE]
    states = Counter(status.state for status in picked)
    return Funnel(
        id=task.id,
        quota=task.quota,
        picked=len(picked),
        drafted=sum(status.sample.revision is not None for status in picked),
        cleared=sum(status.live and status.cleared for status in picked),
        rendered=sum(status.rendering is not None for status in picked),
        declared=sum(status.live and any(status.declarations) for status in picked),
        **{state.value: states[state] for state in State if state != State.SET_ASIDE},
    )


def _next_step(project: OpenProject, statuses: Sequence[SampleStatus], *, taxonomy_changed: bool) -> str:
    only_imports = bool(statuses) and all(status.sample.imported and not status.rendering for status in statuses)
    if taxonomy_changed and only_imports:
        return "run `make stage-1` to check the taxonomy, then `make stage-3`"
    if taxonomy_changed:
        then = "`make stage-2` and `make stage-3`" if statuses else "`make stage-2`"
        return f"run `make stage-1` to check the taxonomy, then {then}"
    if not project.takes_photos() and not any(status.live for status in statuses):
        return "run `make stage-2` to draw the samples"
    if not statuses:
        return "run `make stage-2` to pick images, or `editwright import` to bring in samples"
    live = [status for status in statuses if status.live]
    if not live:
        return "import more samples" if only_imports else "add photos, then run `make stage-2`"
    files = project.catalog.picked()
    closed = Counter(gate for status in live for gate in closed_gates(status, files, preview=False))
    for gate, fix in FIXES.items():
        if gate in closed:
            return f"{closed[gate]:,} {gate}: {fix}"
    if not is_released(project):
        return "run `make stage-6` to release"
    return "nothing is due. `make stage-7` scores models. To grow, add photos or raise a quota, then run `make all`"
