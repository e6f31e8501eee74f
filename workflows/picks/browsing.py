"""Lists of files: by name, by what became of them, and the vetoes that stand."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.errors import EditwrightError
from ...core.workspace.catalog import SourceFile
from ...curation.fitting.scores import score_at
from .cards import Card, Page, Stretch, file_card
from .following import Snapshot
from .library import folded
from .reasons import DROPPED, sample_in_words, steer_in_words, why_dropped

GROUPS = {
    "all": "All",
    "picked": "Picked",
    "spare": "Fit, not picked",
    "misfit": "Fit no task",
    "vetoed": "Vetoed",
    "dropped": "Dropped after picking",
    "duplicate": "Duplicates",
    "rejected": "Rejected",
    "skipped": "Skipped",
}
_NOTES = {"spare": "Fits a task that has not picked it", "misfit": "Fits no task"}


@dataclass(frozen=True)
class Group:
    """The files that came to one kind of end."""

    id: str
    name: str
    files: int


@dataclass(frozen=True)
class FilesView:
    """A page of one group's files, and how many each group has of the name that was asked for."""

    groups: list[Group]
    files: Page[Card]


@dataclass(frozen=True)
class VetoView:
    """A veto that stands."""

    task: str | None  # None for all tasks
    card: Card


def files_view(snapshot: Snapshot, group: str, name: str, stretch: Stretch) -> FilesView:
    if group not in GROUPS:
        raise EditwrightError(f'There is no group of files "{group}". Use one of: {", ".join(GROUPS)}.')
    library = snapshot.library
    part = folded(name.strip())
    fates = _fates(snapshot)
    fitting = _fitting_some_task(snapshot)

    def group_of(file: SourceFile) -> str:
        if file.status != "ok":
            return file.status
        if file.image in fates:
            return fates[file.image][0]
        if file.image not in library.stock.rows:
            return "rejected" if file.image in library.basis.withdrawn else "all"
        return "spare" if fitting[library.stock.rows[file.image]] else "misfit"

    def note_on(file: SourceFile) -> str:
        fate = fates.get(file.image or "")
        return why_dropped(snapshot, file) or (fate[1] if fate else _NOTES.get(group_of(file), ""))

    named = [file for file, path in zip(library.files, library.folded_paths, strict=True) if part in path]
    grouped: dict[str, list[SourceFile]] = {id: [] for id in GROUPS}
    for file in named:
        grouped[group_of(file)].append(file)
    grouped["all"] = named
    cards = [file_card(snapshot, file, note_on(file)) for file in grouped[group][stretch.slice]]
    return FilesView([Group(id, GROUPS[id], len(grouped[id])) for id in GROUPS], Page(cards, len(grouped[group])))


def vetoes_view(snapshot: Snapshot, stretch: Stretch) -> Page[VetoView]:
    """The latest first."""
    vetoes = [steer for steer in reversed(snapshot.steering.standing) if steer.action == "veto"]
    views = []
    for veto in vetoes[stretch.slice]:
        image = veto.images[0] or ""
        gone = SourceFile("", "A file that has left the sources", b"", "", None, "skipped")
        card = file_card(snapshot, snapshot.library.by_image.get(image, gone), steer_in_words(veto))
        views.append(VetoView(veto.task or None, replace(card, image=image)))
    return Page(views, len(vetoes))


def _fates(snapshot: Snapshot) -> dict[str, tuple[str, str]]:
    """The group of each image that was picked or vetoed, with a note. A pick counts most, and then a veto."""
    fates = {}
    for image, statuses in snapshot.samples_with.items():
        for status in statuses:
            if status.state in DROPPED:
                fates[image] = "dropped", sample_in_words(status)
    for steer in snapshot.steering.standing:
        if steer.action == "veto":
            fates[steer.images[0] or ""] = "vetoed", steer_in_words(steer)
    for image in snapshot.samples_with:
        if snapshot.users_of(image):
            fates[image] = "picked", ""
    return {image: fate for image, fate in fates.items() if image not in snapshot.library.basis.withdrawn}


def _fitting_some_task(snapshot: Snapshot) -> list[bool]:
    """For each image of the stock, whether a task's filters and queries let it through."""
    pools = snapshot.pools
    fitting = np.zeros(len(pools.stock.images), bool)
    for task in snapshot.tasks.values():
        for slot in range(task.images):
            scores = pools.scores(task, slot)
            allowed = pools.allowed(task, slot)
            fitting |= allowed if scores is None else allowed & (scores >= score_at(task.pool.min_fit))
    return fitting.tolist()
