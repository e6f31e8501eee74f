"""Opening a project for a workflow."""

from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from ..core.project import OpenProject, open_project
from ..evaluation.protocols import PROTOCOLS
from ..taxonomy.renames import adopt_tasks
from ..taxonomy.tree import FILE_NAME, load_taxonomy


@contextmanager
def working(root: Path, *, dry_run: bool = False) -> Generator[OpenProject]:
    """The project, locked for writing, with its taxonomy as the file now has it. A dry run's writes are not kept."""
    with open_project(root, "dry-run" if dry_run else "write", protocols=PROTOCOLS) as project:
        adopt_tasks(project, load_taxonomy(project.root / FILE_NAME, PROTOCOLS))
        yield project


@contextmanager
def reading(root: Path) -> Generator[OpenProject]:
    """The project as it is stored. This takes no lock, so it works while a stage runs."""
    with open_project(root, "read", protocols=PROTOCOLS) as project:
        yield project
