"""A self-contained page that shows samples: images, instructions and checklists."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from ...core.formats.files import write_atomically
from ...core.formats.limits import MAX_QUESTIONS
from ...core.formats.templates import render
from ...core.project import OpenProject
from ...core.project.status import SampleStatus
from .subjects import shown_as

_PAGE = Path(__file__).with_name("pages") / "samples.html"


def write_page(project: OpenProject, path: Path, chosen: Sequence[SampleStatus], sheet: str = "") -> None:
    tasks = project.tasks()
    samples = [
        (status.sample, tasks[status.sample.task], shown_as(project, status.sample.subject)) for status in chosen
    ]
    link = cache(partial(project.assets.data_url, max_side=640))
    title = project.settings.name
    page = render(_PAGE, title=title, samples=samples, link=link, sheet=sheet, most_questions=MAX_QUESTIONS)
    write_atomically(path, page)
