"""Opening a project for a workflow."""

from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from ..core.project import OpenProject, open_project
from ..core.samples.tasks import Task
from ..core.workspace.catalog import IMPORTED
from ..evaluation.protocols import PROTOCOLS
from ..taxonomy.renames import adopt_tasks
from ..taxonomy.tree import FILE_NAME, load_taxonomy


@contextmanager
def working(root: Path, *, dry_run: bool = False) -> Generator[OpenProject]:
    """The project, locked for writing, with its taxonomy as the file now has it. A dry run's writes are not kept."""
    with open_project(root, "dry-run" if dry_run else "write", protocols=PROTOCOLS) as project:
        adopt_tasks(project, tasks_in(project.root))
        _restore_imported_copies(project)
        yield project


@contextmanager
def reading(root: Path) -> Generator[OpenProject]:
    """The project as it is stored. This takes no lock, so it works while a stage runs."""
    with open_project(root, "read", protocols=PROTOCOLS) as project:
        yield project


def tasks_in(root: Path) -> list[Task]:
    """The tasks as the project's taxonomy file now has them."""

    def family_fault(entry: str) -> str:
        from ..curation.rendering.naming import fault_in_entry

        return fault_in_entry(root, entry)

    return load_taxonomy(root / FILE_NAME, PROTOCOLS, family_fault)


def _restore_imported_copies(project: OpenProject) -> None:
    """Make deleted copies again. Stage 2 does so for photos, but a project of imports never runs it."""
    if not project.resolve(IMPORTED).is_dir():
        return
    assets = project.assets
    pictures = [picture for sample in project.ledger.samples() for picture in sample.pictures]
    lost = {picture.image for picture in pictures if not assets.path(picture.asset).exists()}
    lost = {image for image in lost if (project.resolve(IMPORTED) / image).is_file()}
    if lost:
        from ..curation.selection.copies import copy_in

        copy_in(project, [file for file in project.catalog.files() if file.source == IMPORTED and file.image in lost])
