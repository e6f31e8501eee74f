"""Stage 1: listing the presets, checking the taxonomy, and mining real requests for tasks that it lacks."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.project import OpenProject
from ...core.project.status import State, sample_statuses
from ...core.samples.tasks import Task
from ...evaluation.protocols import PROTOCOLS
from ...taxonomy.tree import load_taxonomy, preset_file, presets
from ..opening import working
from ..tables import frame_of
from .cautions import unfillable, unscorable

if TYPE_CHECKING:
    import polars as pl

    from ...taxonomy.mining import RequestCoverage


@dataclass(frozen=True)
class TaskProgress:
    """A task's place in the taxonomy, and how many of its samples have come how far."""

    id: str
    name: str
    quota: int
    images: int
    protocol: str
    subset: str
    category: str
    picked: int
    drafted: int
    approved: int


@dataclass(frozen=True)
class Taxonomy:
    """A taxonomy that passed its checks."""

    rows: list[TaskProgress] = field(repr=False)
    resolved: dict[str, Task] = field(repr=False)
    """Each task by its id, with every key as `extends` left it."""
    warnings: list[str]
    """Of tasks that cannot fill as the project stands."""

    @property
    def tasks(self) -> "pl.DataFrame":
        """A row for each task, with its `quota` and how many samples are `picked`, `drafted` and `approved`."""
        return frame_of(self.rows, TaskProgress)

    def _repr_html_(self) -> str:
        from ..notebook.pages import table_html

        return table_html(self.tasks, limit=None)


@dataclass(frozen=True)
class Preset:
    """A taxonomy that comes with Editwright."""

    name: str
    samples: int
    subsets: list[str]
    protocols: list[str]
    needs_endpoint: bool
    """Whether a task lacks the template by which the embedded model drafts."""
    tasks: list[Task]

    @property
    def takes_photos(self) -> bool:
        return not all(task.families for task in self.tasks)


def read_preset(name: str) -> Preset:
    tasks = load_taxonomy(preset_file(name), PROTOCOLS)
    return Preset(
        name=name,
        samples=sum(task.quota for task in tasks),
        subsets=list(dict.fromkeys(task.subset for task in tasks)),
        protocols=list(dict.fromkeys(task.protocol for task in tasks)),
        needs_endpoint=any(not (task.template or task.families) for task in tasks),
        tasks=tasks,
    )


def read_presets() -> list[Preset]:
    return [read_preset(name) for name in presets()]


def check_taxonomy(root: Path) -> Taxonomy:
    with working(root) as project:
        tasks = project.tasks()
        _load_own_families(project)
        live = [status for status in sample_statuses(project) if status.live]
        warnings = [*unfillable(project), *unscorable(project)]
    rows = []
    for task in tasks.values():
        statuses = [status for status in live if status.sample.task == task.id]
        rows.append(
            TaskProgress(
                **task.model_dump(include={"id", "name", "quota", "images", "protocol", "subset", "category"}),
                picked=len(statuses),
                drafted=sum(status.sample.revision is not None for status in statuses),
                approved=sum(status.state == State.APPROVED for status in statuses),
            )
        )
    return Taxonomy(rows, dict(tasks), warnings)


def _load_own_families(project: OpenProject) -> None:
    """Stage 1 is where a fault in a project's own file should show."""
    files = {entry for task in project.tasks().values() for entry in task.families if entry.endswith(".py")}
    if files:
        from ...curation.rendering.naming import load_family

        for entry in sorted(files):
            load_family(project.root, entry)


def mine_requests(
    root: Path, requests: Path, *, column: str, out: Path, min_size: int | None, match: float, open_set: bool
) -> "RequestCoverage":
    from ...taxonomy.mining import mine
    from .drafting import drafter_of

    with working(root) as project:
        return mine(project, drafter_of(project), requests, column, out, min_size, match, open_set=open_set)
