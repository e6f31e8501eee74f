"""A self-contained page that shows samples: images, instructions and checklists."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from ..core.files import write_atomically
from ..core.project import Project
from ..core.standing import Standing
from ..core.templates import render
from .subjects import Shown, shown_as

_PAGE = Path(__file__).with_name("pages") / "samples.html"


def write_page(
    project: Project, path: Path, chosen: Sequence[Standing], sheet: str = "", *, cleared: bool = False
) -> None:
    """With `cleared`, the images are those that stage 5 made."""
    tasks = project.tasks()
    samples = [(s.sample, tasks[s.sample.task], _shown(project, s, cleared)) for s in chosen]
    link = cache(partial(project.assets.data_url, max_side=640))
    write_atomically(path, render(_PAGE, title=project.settings.name, samples=samples, link=link, sheet=sheet))


def _shown(project: Project, standing: Standing, cleared: bool) -> Shown | None:
    shown = shown_as(project, standing.sample.subject)
    if not (cleared and shown and standing.clearance and (outputs := standing.clearance.outputs)):
        return shown
    return replace(shown, sources=outputs[: len(shown.sources)], target=shown.target and outputs[-1])
