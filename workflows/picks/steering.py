"""Listing the picks, and pins, vetoes and redos by the names of files and tasks."""

import getpass
from collections.abc import Generator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ...core.errors import EditwrightError, suggest
from ...core.formats.words import count
from ...core.project import OpenProject
from ...core.samples.tasks import Task
from ...core.settings import person
from ...core.workspace.catalog import IMPORTED, SourceFile
from ...core.workspace.steering import PartBundle
from ...curation.embedding.store import Embeddings
from ...curation.selection.overview import Overview, overview
from ...curation.selection.pools import Pools
from ...curation.selection.steering import PickControls, Steered
from ...curation.selection.stock import Stock
from ..curating.cautions import check_queries
from ..curating.drafting import drafter_of
from ..curating.history import files_named
from ..opening import working

_PATHS_LISTED = 3


def list_picks(root: Path, task: str | None = None) -> Overview:
    """This changes nothing and takes no lock, so it works while a stage runs."""
    with working(root, dry_run=True) as project:
        tasks = [task_named(project, task)] if task else list(project.tasks().values())
        return overview(project, pools_of(project) if project.takes_photos() else None, tasks)


def pin(root: Path, task_id: str, files: Sequence[str], *, role: str | None = None, undo: bool = False) -> Steered:
    with _steering(root) as controls:
        task = task_named(controls.project, task_id)
        if undo:
            return controls.unpin(task, _images(controls.project, files))
        return controls.pin(task, _bundles(controls.pools, task, _usable_images(controls.project, files), role))


def veto(root: Path, files: Sequence[str], *, task: str | None = None, reason: str = "", undo: bool = False) -> Steered:
    with _steering(root) as controls:
        scope = task_named(controls.project, task) if task else None
        images = _images(controls.project, files)
        return controls.unveto(scope, images) if undo else controls.veto(scope, images, " ".join(reason.split()))


def redo(root: Path, task: str) -> Steered:
    with _steering(root) as controls:
        return controls.redo(task_named(controls.project, task))


def task_named(project: OpenProject, id: str) -> Task:
    tasks = project.tasks()
    if id not in tasks:
        raise EditwrightError(f'There is no task "{id}".{suggest(id, tasks) or " `editwright taxonomy` lists them."}')
    return tasks[id]


def pools_of(project: OpenProject, stock: Stock | None = None, embeddings: Embeddings | None = None) -> Pools:
    if not project.ledger.samples() and not project.catalog.counts()["ok"]:
        raise EditwrightError("There are no picks yet. Run `make stage-2` first.")
    pools = Pools(project, stock, embeddings)
    check_queries(project, pools.embeddings, warn=False)
    return pools


def controls_of(project: OpenProject, stock: Stock | None = None, embeddings: Embeddings | None = None) -> PickControls:
    return PickControls(project, drafter_of(project), pools_of(project, stock, embeddings), person(getpass.getuser()))


@contextmanager
def _steering(root: Path) -> Generator[PickControls]:
    with working(root) as project:
        if project.takes_photos():
            yield controls_of(project)
        else:
            yield PickControls(project, drafter_of(project), None, person(getpass.getuser()))


def _bundles(pools: Pools | None, task: Task, images: Sequence[str], role: str | None) -> list[PartBundle]:
    """A whole bundle if there is a file for each role. Else each file is a pin, in the named role or its best."""
    names = [role.name for role in task.roles]
    if role is not None and role not in names:
        roles = f"Its roles are: {', '.join(names)}." if names else "Leave out --role."
        raise EditwrightError(f'{task.id} has no role "{role}". {roles}')
    if role is None and task.images > 1:
        if len(images) == task.images:
            return [tuple(images)]
        if len(images) > 1:
            raise EditwrightError(
                f"{task.id} takes {count(task.images, 'image')}, and you named {len(images)}. Name one whole bundle, "
                "or one file, or several files with --role."
            )
    slots = range(task.images)
    bundles: list[PartBundle] = []
    for image in images:
        fits = [(pools and pools.fit(task, slot, image)) or 0 for slot in slots]
        best = fits.index(max(fits)) if role is None else names.index(role)
        bundles.append(tuple(image if slot == best else None for slot in slots))
    return bundles


def _images(project: OpenProject, names: Sequence[str]) -> list[str]:
    """A near-duplicate's name stands for the copy that was kept, since only that one can be picked."""
    kept = {file.path: file.image for file in project.catalog.files() if file.status == "ok"}
    images = []
    for file in _files(project, names):
        image = kept.get(file.duplicate_of or "") or file.image
        if not image:
            raise EditwrightError(f"{file.path} is {file.status} already: {file.reason}. No task can pick it.")
        images.append(image)
    return images


def _usable_images(project: OpenProject, names: Sequence[str]) -> list[str]:
    images = []
    for file in _files(project, names):
        if file.status == "duplicate" and file.score != 1:
            raise EditwrightError(f"{file.path} is {file.reason}. Pin that file.")
        if file.status in ("rejected", "skipped") or not file.image:
            raise EditwrightError(
                f"{file.path} was {file.status}: {file.reason}. If it is wanted, relax the limit under [collect] or "
                "the task's `pool.screen`, and run `make stage-2`."
            )
        images.append(file.image)
    return images


def _files(project: OpenProject, names: Sequence[str]) -> list[SourceFile]:
    """The one file that each name means. A path as `picks` prints it wins over longer paths that end so."""
    if not names:
        raise EditwrightError("No file is named. Name one or more, as `editwright picks` prints them.")
    files = []
    for name in names:
        found = sorted(files_named(project, name), key=lambda file: file.source == IMPORTED)
        found = [file for file in found if file.path == name] or found
        if not found and project.ledger.has_sample(name):
            picked = project.catalog.picked()
            own = [
                picked[picture.image].path for picture in project.ledger.sample(name).sources if picture.image in picked
            ]
            raise EditwrightError(f"{name} is a sample. Name one of its files: {', '.join(own)}.")
        if not found:
            fix = suggest(name, (file.path for file in project.catalog.files()[:5000]))
            raise EditwrightError(f'Stage 2 has seen no file "{name}".{fix or " If it is new, run `make stage-2`."}')
        if len({file.image for file in found}) > 1:
            paths = ", ".join(f"{file.source}/{file.path}" for file in found[:_PATHS_LISTED])
            raise EditwrightError(f'"{name}" names several files, such as {paths}. Give more of its path.')
        files.append(found[0])
    return files
