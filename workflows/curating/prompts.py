"""Listing the prompts that are sent to models, and copying one into a project to be edited."""

from pathlib import Path

from ...core.formats.files import write_atomically
from ...core.models.prompting import FOLDER, Prompts, built_in
from ..arguments import check_choice
from ..opening import reading


def list_prompts(root: Path, copy: str | None = None) -> dict[str, str | None]:
    """Each prompt's file in the project, or None where the built-in one is used. `copy` names one to copy first."""
    with reading(root) as project:
        check_choice("prompt", copy, built_in())
        if copy:
            path = project.root / FOLDER / f"{copy}.txt"
            if not path.exists():
                write_atomically(path, built_in()[copy].read_bytes())
        overridden = Prompts.of(project.root).own
    return {name: f"{FOLDER}/{name}.txt" if name in overridden else None for name in built_in()}
