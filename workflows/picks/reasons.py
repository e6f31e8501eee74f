"""Why a file was dropped, and what each task makes of an image."""

from dataclasses import dataclass
from typing import Literal

from ...core.errors import EditwrightError
from ...core.project.status import SampleStatus, State
from ...core.samples.tasks import Task
from ...core.workspace.catalog import SourceFile
from ...core.workspace.steering import Steer, steer_history
from ...curation.screening.measures import limits_of, why_rejected
from ...curation.selection.suitability import reasons_passed_over
from .cards import Card, best_slot, file_card
from .following import Snapshot

DROPPED = (State.SKIPPED, State.REJECTED, State.HELD_BACK)
_STEERS = {"pin": "Pinned", "unpin": "Unpinned", "veto": "Vetoed", "unveto": "Veto lifted"}


@dataclass(frozen=True)
class Verdict:
    """What one task makes of an image."""

    task: str
    slot: int
    fit: float | None
    outcome: Literal["picked", "candidate", "out"]
    reason: str


@dataclass(frozen=True)
class FileView:
    """All that the board can say about one file."""

    card: Card
    size: tuple[int, int] | None
    license: str
    author: str
    kept_copy: Card | None  # of a duplicate
    verdicts: list[Verdict]
    steers: list[str]


def file_view(snapshot: Snapshot, file: SourceFile) -> FileView:
    library = snapshot.library
    card = file_card(snapshot, file, why_dropped(snapshot, file))
    measures = library.stock.measures.get(file.image or "")
    kept = None
    if file.duplicate_of:
        kept = next((other for other in library.stock.files.values() if other.path == file.duplicate_of), None)
    verdicts = []
    if file.image and card.usable:
        verdicts = [_verdict(snapshot, task, file.image) for task in snapshot.tasks.values()]
        verdicts.sort(key=lambda verdict: (verdict.outcome != "picked", -(verdict.fit or 0)))
    steers = [steer for steer in steer_history(snapshot.project.db) if file.image and file.image in steer.images]
    return FileView(
        card=card,
        size=(measures.width, measures.height) if measures else None,
        license=file.license,
        author=file.author,
        kept_copy=file_card(snapshot, kept) if kept else None,
        verdicts=verdicts,
        steers=[steer_in_words(steer) for steer in steers],
    )


def why_dropped(snapshot: Snapshot, file: SourceFile) -> str:
    """What keeps a file from every task. Empty if nothing does."""
    withdrawn = snapshot.library.basis.withdrawn.get(file.image or "")
    if withdrawn:
        return _sentence(withdrawn)
    if file.status != "ok":
        return f"{file.status.capitalize()}: {file.reason}"
    return _sentence(file.reason)


def why_not_candidate(snapshot: Snapshot, task: Task, slot: int, image: str) -> str:
    """Why a usable image is not among the candidates for a role."""
    pools = snapshot.pools
    veto = snapshot.steering.veto_of(task.id, image)
    if veto:
        return steer_in_words(veto)
    for status in snapshot.samples_with.get(image, ()):
        may_return = status.steered_away and not snapshot.steering.is_dropped_by_pilot(status.sample)
        if status.sample.task == task.id and not (status.live or may_return):
            return sample_in_words(status)
    if image in pools.trained_on:
        return "It went into training data"
    passed_over = reasons_passed_over(snapshot.project, image).get(task.id)
    if passed_over:
        return f"Passed over: {passed_over}"
    rejected = why_rejected(pools.stock.measures[image], limits_of(task, snapshot.project.settings.collect))
    if rejected:
        return _sentence(rejected)
    if not pools.allowed(task, slot)[pools.stock.rows[image]]:
        return "Left out by the task's `folders`, `where` or `target`"
    lacks = pools.lacks(task, slot, image)
    if lacks:
        return f"By its description, {lacks}"
    fit = pools.fit(task, slot, image)
    if fit is not None and fit < task.pool.min_fit:
        return f"Does not fit: under {task.pool.min_fit:.2f}"
    if any(image in pin.images for pin in snapshot.steering.pins(task.id)):
        return "Pinned, and waits for a partner"
    return "Too much like images that were refused for this task"


def steer_in_words(steer: Steer) -> str:
    words = f"{_STEERS[steer.action]} for {steer.task or 'all tasks'} by {steer.person}"
    return f"{words}: {steer.reason}" if steer.reason else words


def sample_in_words(status: SampleStatus) -> str:
    words = f"Its sample for {status.sample.task} is {status.state.replace('_', ' ')}"
    return f"{words}: {status.reason}" if status.reason else words


def _verdict(snapshot: Snapshot, task: Task, image: str) -> Verdict:
    try:
        slot = best_slot(snapshot, image, task)
        fit = snapshot.pools.fit(task, slot, image)
        for status in snapshot.samples_with.get(image, ()):
            if status.live and status.sample.task == task.id:
                how = "Pinned" if status.pinned else "Picked"
                return Verdict(
                    task.id, slot, fit, "picked", f"{how}: {status.sample.id}, {status.state.replace('_', ' ')}"
                )
        for role in dict.fromkeys([slot, *range(task.images)]):
            ranked = snapshot.ranking(task, role).images
            if image in ranked:
                place = f"Candidate {ranked.index(image) + 1:,} of {len(ranked):,}"
                named = f"{place} as {task.roles[role].name}" if task.roles else place
                return Verdict(task.id, role, snapshot.pools.fit(task, role, image), "candidate", named)
        return Verdict(task.id, slot, fit, "out", why_not_candidate(snapshot, task, slot, image))
    except EditwrightError as error:  # One task's faulty pool should not hide what the others say.
        return Verdict(task.id, 0, None, "out", str(error))


def _sentence(reason: str) -> str:
    return reason[:1].upper() + reason[1:]
