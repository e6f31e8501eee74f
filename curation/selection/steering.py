"""Pins, vetoes and redos: each records the curator's wish, and then picks whatever that calls for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...core.errors import EditwrightError
from ...core.formats.words import count
from ...core.models import Vlm
from ...core.project import OpenProject
from ...core.project.status import sample_statuses
from ...core.samples.tasks import Task
from ...core.workspace.catalog import IMPORTED
from ...core.workspace.steering import EVERY_TASK, PartBundle, Steer, Steering, add_steers, retire
from ..rendering.filling import render_due
from .overview import Pick, Supply, overview
from .picks import select
from .pools import Pools


@dataclass(frozen=True)
class Steered:
    """What a pin, a veto or a redo changed."""

    added: list[Pick]
    removed: list[Pick]
    """As they were. They are set aside with their drafts and decisions, and nothing is deleted."""
    tasks: list[Supply]
    """The state of the tasks concerned."""


@dataclass(frozen=True)
class PickControls:
    """Steers a project's picks in one person's name. Images are given by their hashes."""

    project: OpenProject
    vlm: Vlm
    pools: Pools | None  # None in a project that takes no photos
    person: str

    def pin(self, task: Task, bundles: Sequence[PartBundle], *, instead_of: Sequence[str] = ()) -> Steered:
        """Pins of the task that name only images of `instead_of` are undone in the same step."""
        for bundle in bundles:
            self._check_pin(task, bundle)
        standing = Steering(self.project.db).pins(task.id)
        known = {pin.images for pin in standing}
        undone = [
            pin.images for pin in standing if {*pin.images} - {None} <= {*instead_of} and pin.images not in bundles
        ]
        steers = [Steer("unpin", task.id, images, self.person) for images in undone]
        steers += [
            Steer("pin", task.id, images, self.person) for images in dict.fromkeys(bundles) if images not in known
        ]
        return self._after([task], lambda: add_steers(self.project.db, steers))

    def unpin(self, task: Task, images: Sequence[str]) -> Steered:
        """Undo each of the task's pins that names one of these images."""
        standing = Steering(self.project.db).standing
        pins = [steer for steer in standing if steer.action == "pin" and steer.task == task.id]
        for image in images:
            if not any(image in pin.images for pin in pins):
                raise EditwrightError(
                    f"{self._name(image)} is not pinned for {task.id}. `editwright picks` shows the pins."
                )
        steers = [Steer("unpin", task.id, pin.images, self.person) for pin in pins if set(images) & set(pin.images)]
        return self._after([task], lambda: add_steers(self.project.db, steers))

    def veto(self, task: Task | None, images: Sequence[str], reason: str = "") -> Steered:
        """With no `task`, for all tasks, those to come too."""
        scope = task.id if task else EVERY_TASK
        steers = [Steer("veto", scope, (image,), self.person, reason) for image in dict.fromkeys(images)]
        return self._after([task] if task else self._users_of(images), lambda: add_steers(self.project.db, steers))

    def unveto(self, task: Task | None, images: Sequence[str]) -> Steered:
        """With no `task`, undo every veto of these images."""
        vetoes = [steer for steer in Steering(self.project.db).standing if steer.action == "veto"]
        steers = []
        for image in dict.fromkeys(images):
            scopes = [veto.task for veto in vetoes if veto.images == (image,)]
            if not scopes:
                raise EditwrightError(f"{self._name(image)} is not vetoed. `editwright why FILE` gives its history.")
            if task and task.id not in scopes:
                vetoed_for = ", ".join(scope or "all tasks" for scope in scopes)
                raise EditwrightError(
                    f"{self._name(image)} is vetoed for {vetoed_for}. To undo that, leave out --task."
                )
            steers += [Steer("unveto", scope, (image,), self.person) for scope in ([task.id] if task else scopes)]
        tasks = [task] if task else list(self.project.tasks().values())
        return self._after(tasks, lambda: add_steers(self.project.db, steers), only_changed=task is None)

    def redo(self, task: Task) -> Steered:
        """Pick afresh by the present pool. Pins, imports and whatever a person has worked on stay."""
        imported = {file.image for file in self.project.catalog.picked().values() if file.source == IMPORTED}
        if self.pools:
            self.pools.descriptions.forget_failures()
        loose = [
            status.sample.id
            for status in sample_statuses(self.project)
            if status.sample.task == task.id
            and not (status.touched or status.pinned)
            and (status.rendering or not status.sample.imported)
            and status.sample.sources[0].image not in imported
        ]
        return self._after(
            [task], lambda: retire(self.project.db, dict.fromkeys(loose, f"{self.person} had its task picked again"))
        )

    def _after(self, tasks: Sequence[Task], change: Callable[[], None], *, only_changed: bool = False) -> Steered:
        before = overview(self.project, self.pools, tasks)
        change()
        only = [task.id for task in tasks]
        render_due(self.project, only)
        select(self.project, self.vlm, self.pools, only=only)
        after = overview(self.project, self.pools, tasks)
        were = {pick.id for pick in before.picks}
        are = {pick.id for pick in after.picks}
        added = [pick for pick in after.picks if pick.id not in were]
        removed = [pick for pick in before.picks if pick.id not in are]
        changed = {pick.task for pick in added + removed}
        return Steered(added, removed, [task for task in after.tasks if task.id in changed or not only_changed])

    def _users_of(self, images: Sequence[str]) -> list[Task]:
        statuses = [status for status in sample_statuses(self.project) if status.live]
        users = {status.sample.task for status in statuses if any(p.image in images for p in status.sample.sources)}
        return [task for task in self.project.tasks().values() if task.id in users]

    def _check_pin(self, task: Task, bundle: PartBundle) -> None:
        """A pin overrules fit, filters and `max_uses`, but not what would make its sample unusable."""
        if task.families or self.pools is None:
            raise EditwrightError(f"Families draw the samples of {task.id}. To pin files, remove its `families`.")
        images = [image for image in bundle if image]
        if len(bundle) != task.images or not images:
            raise EditwrightError(f"{task.id} takes {count(task.images, 'image')}. Pin one file, or a whole bundle.")
        if len(set(images)) < len(images):
            raise EditwrightError("A bundle cannot hold one image twice. Name different files.")
        for image in images:
            if image not in self.pools.files:
                raise EditwrightError(
                    f"{self._name(image)} is not among the usable images. `editwright why FILE` says why."
                )
            if image in self.pools.trained_on:
                raise EditwrightError(
                    f"{self._name(image)} went into training data, so it cannot be a test. Pin another."
                )
        if task.target == "required" and not task.derive and bundle[0] and bundle[0] not in self.pools.stock.targets:
            raise EditwrightError(
                f"{task.id} needs a target, and {self._name(bundle[0])} has none. "
                "Give it one in the metadata column `target`."
            )

    def _name(self, image: str) -> str:
        return next((file.path for file in self.project.catalog.files() if file.image == image), image)
