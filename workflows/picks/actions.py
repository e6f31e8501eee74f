"""What the board's buttons do, and undoing it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from ...core.errors import EditwrightError
from ...core.formats.words import count
from ...core.project.status import sample_statuses
from ...core.workspace.steering import Steer, Steering
from ...curation.selection.experience import bundle_of
from ...curation.selection.steering import PickControls, Steered
from .steering import task_named

_DONE = {
    "pin": "Pinned.",
    "swap": "Swapped, and the new bundle is pinned.",
    "unpin": "Unpinned.",
    "veto": "Vetoed.",
    "unveto": "The veto is lifted.",
    "redo": "Picked again.",
    "undo": "Undone.",
}
_PICKS_NAMED = 3


class Action(BaseModel, extra="forbid"):
    """One press of a button."""

    kind: Literal["pin", "swap", "unpin", "veto", "unveto", "redo", "undo"]
    task: str | None = None  # For a veto, None means all tasks.
    image: str = ""
    slot: Annotated[int, Field(ge=0)] = 0
    sample: str = ""  # in which `image` is to take the place at `slot`
    reason: Annotated[str, Field(max_length=2000)] = ""
    confirmed: bool = False


class NeedsConfirmation(EditwrightError):
    """The action would set aside a person's work. It is done if it comes again as `confirmed`."""


@dataclass(frozen=True)
class Change:
    """The pins and vetoes that one action made and ended."""

    made: list[Steer]
    ended: list[Steer]


class Actions:
    """Does actions, and remembers them so that they can be undone, the latest first."""

    def __init__(self) -> None:
        self._changes: list[Change] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._changes)

    def do(self, controls: PickControls, action: Action) -> str:
        """Returns what happened, in words."""
        if action.kind == "undo":
            self._undo(controls, confirmed=action.confirmed)
            return _DONE["undo"]
        before = _standing(controls)
        try:
            return _in_words(action, _steer(controls, action))
        finally:  # A decision is recorded even if picking fails after it.
            after = _standing(controls)
            change = Change(_without(after, before), _without(before, after))
            if change.made or change.ended:
                self._changes.append(change)

    def _undo(self, controls: PickControls, *, confirmed: bool) -> None:
        if not self._changes:
            raise EditwrightError("There is nothing to undo.")
        if not confirmed:
            for steer in self._changes[-1].ended:
                if steer.action == "veto":
                    _warn_of_reviewed(controls, steer.task, steer.images[0] or "")
        change = self._changes.pop()
        # Ending one steer ends others about the same image, so whatever should stand is made again.
        wanted = [*_without(_standing(controls), change.made), *change.ended]
        for steer in change.made:
            if steer in _standing(controls):
                _end(controls, steer)
        for steer in _without(wanted, _standing(controls)):
            _make(controls, steer)


def _steer(controls: PickControls, action: Action) -> Steered:
    task = task_named(controls.project, action.task) if action.task else None
    if action.kind == "unveto":
        return controls.unveto(task, [action.image])
    if action.kind == "veto":
        is_measured = controls.pools and action.image in controls.pools.stock.measures
        if not (is_measured or action.image in controls.project.catalog.rendered()):
            raise EditwrightError("The project has no such image. Reload the page.")
        if not action.confirmed:
            _warn_of_reviewed(controls, action.task, action.image)
        return controls.veto(task, [action.image], " ".join(action.reason.split()))
    if task is None:
        raise EditwrightError(f"A {action.kind} is for one task. Open a task first.")
    if action.kind == "redo":
        return controls.redo(task)
    if action.kind == "unpin":
        return controls.unpin(task, [action.image])
    if action.slot >= task.images:
        raise EditwrightError(f"{task.id} takes {count(task.images, 'image')} now. Reload the page.")
    old = _bundle_to_change(controls, task.id, action.sample) if action.kind == "swap" else ()
    bundle: list[str | None] = [*old] or [None] * task.images
    bundle[action.slot] = action.image
    return controls.pin(task, [tuple(bundle)], instead_of=old)


def _bundle_to_change(controls: PickControls, task: str, sample: str) -> tuple[str, ...]:
    for status in sample_statuses(controls.project):
        if status.sample.id == sample and status.sample.task == task and status.live:
            if status.touched or status.sample.imported:
                raise EditwrightError(
                    "That pick was imported or reviewed, so it stays as it is. Veto the image that is wrong instead."
                )
            return bundle_of(status.sample)
    raise EditwrightError("That pick is gone. Choose another.")


def _warn_of_reviewed(controls: PickControls, task: str | None, image: str) -> None:
    reviewed = [
        status.sample
        for status in sample_statuses(controls.project)
        if status.live and status.touched and image in bundle_of(status.sample)
    ]
    tasks = [sample.task for sample in reviewed if not task or sample.task == task]
    if tasks:
        raise NeedsConfirmation(
            f"This veto sets aside {count(len(tasks), 'reviewed sample')} of {', '.join(dict.fromkeys(tasks))}. "
            "The reviews are kept, and count again if you lift the veto."
        )


def _make(controls: PickControls, steer: Steer) -> None:
    task = task_named(controls.project, steer.task) if steer.task else None
    if steer.action == "pin" and task:
        controls.pin(task, [steer.images])
    else:
        controls.veto(task, [image for image in steer.images if image], steer.reason)


def _end(controls: PickControls, steer: Steer) -> None:
    task = task_named(controls.project, steer.task) if steer.task else None
    images = [image for image in steer.images if image]
    if steer.action == "pin" and task:
        controls.unpin(task, images)
    else:
        controls.unveto(task, images)


def _standing(controls: PickControls) -> list[Steer]:
    return Steering(controls.project.db).standing


def _without(steers: Sequence[Steer], others: Sequence[Steer]) -> list[Steer]:
    left_out = set(others)
    return [steer for steer in steers if steer not in left_out]


def _in_words(action: Action, steered: Steered) -> str:
    sentences = [_DONE[action.kind]]
    for way, picks in (("In", steered.added), ("Out", steered.removed)):
        if len(picks) > _PICKS_NAMED:
            sentences.append(f"{way}: {count(len(picks), 'pick')}.")
        elif picks:
            sentences.append(f"{way}: {', '.join(' + '.join(pick.files) for pick in picks)}.")
    if not (steered.added or steered.removed):
        sentences.append("The picks are the same as before.")
        if action.kind == "redo":
            sentences.append("For others, veto some or change the task's `pool` first.")
    return " ".join(sentences)
