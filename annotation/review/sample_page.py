"""A self-contained page that shows samples: images, instructions and checklists."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from ...core.formats.files import write_atomically
from ...core.formats.limits import MAX_QUESTIONS
from ...core.formats.templates import render
from ...core.project import OpenProject
from ...core.project.status import SampleStatus
from ...core.reviews.translating import translated
from .captions import Captions

_PAGE = Path(__file__).with_name("pages") / "samples.html"


def write_page(project: OpenProject, path: Path, chosen: Sequence[tuple[SampleStatus, Captions]], sheet: str) -> None:
    tasks = project.tasks()
    page = render(
        _PAGE,
        title=project.settings.name,
        language=project.settings.review.screen_language,
        samples=[(status.sample, tasks[status.sample.task], captions) for status, captions in chosen],
        link=cache(partial(project.assets.data_url, max_side=640)),
        sheet=sheet,
        most_questions=MAX_QUESTIONS,
        say=partial(translated, project.settings.review.screen_language),
    )
    write_atomically(path, page)
