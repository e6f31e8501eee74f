"""An image as the board shows it, and pages of them."""

from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from ...core.formats.licenses import spdx_id
from ...core.samples.tasks import Task
from ...core.workspace.catalog import SourceFile
from ...core.workspace.steering import EVERY_TASK
from .following import Snapshot

Item = TypeVar("Item")


@dataclass(frozen=True)
class Card:
    """One file, with what a curator needs in order to decide about it."""

    source: str
    path: str
    image: str | None
    hidden: str  # why there is no picture to show, if there is none
    usable: bool  # whether a task could take it
    licensed: bool
    picked_by: list[str]
    note: str = ""
    # The rest is about the task that is open. With none, `vetoed` is about all tasks.
    slot: int = 0
    fit: float | None = None
    pinned: bool = False
    vetoed: bool = False
    vetoed_for: str | None = None  # None if the veto is for all tasks
    passed_by: bool = False  # the task would not take it unasked


@dataclass(frozen=True)
class Page(Generic[Item]):
    """A stretch of a long list."""

    items: list[Item]
    total: int


@dataclass(frozen=True)
class Stretch:
    """Which part of a long list is wanted."""

    start: int
    count: int

    @property
    def slice(self) -> slice:
        return slice(self.start, self.start + self.count)


def file_card(snapshot: Snapshot, file: SourceFile, note: str = "") -> Card:
    library = snapshot.library
    usable = file.status == "ok" and file.image in library.stock.files
    return Card(
        source=file.source,
        path=file.path,
        image=file.image,
        hidden=library.why_hidden(file),
        usable=usable,
        licensed=bool(spdx_id(file.license)),
        picked_by=snapshot.users_of(file.image or "") if file.status == "ok" else [],
        note=note,
        vetoed=snapshot.steering.veto_of(EVERY_TASK, file.image or "") is not None,
    )


def task_card(snapshot: Snapshot, image: str, task: Task, slot: int, note: str = "") -> Card:
    """An image in one of a task's roles."""
    veto = snapshot.steering.veto_of(task.id, image)
    fit = None if task.families else snapshot.pools.fit(task, slot, image)
    return replace(
        file_card(snapshot, snapshot.library.by_image[image], note),
        slot=slot,
        fit=fit,
        passed_by=fit is not None and fit < task.pool.min_fit,
        pinned=any(image in pin.images for pin in snapshot.steering.pins(task.id)),
        vetoed=veto is not None,
        vetoed_for=task.id if veto and veto.task else None,
    )


def best_slot(snapshot: Snapshot, image: str, task: Task) -> int:
    return max(range(task.images), key=lambda slot: snapshot.pools.fit(task, slot, image) or 0)
