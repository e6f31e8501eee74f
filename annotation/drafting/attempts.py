"""Asking again in a later run, for an imported sample. No other sample is asked about twice: it is replaced."""

from collections.abc import Callable
from typing import Any, TypeVar

from ...core.models import Request, Vlm
from ...core.models.conversation import ask_anew, ask_json
from ...core.project import OpenProject
from ...core.samples.records import Sample

Parsed = TypeVar("Parsed")


def ask_about(
    project: OpenProject,
    vlm: Vlm,
    sample: Sample,
    request: Request,
    parse: Callable[[dict[str, Any]], Parsed],
    list_key: str = "",
) -> Parsed:
    def read(sent: Request) -> Parsed:
        return ask_json(vlm, sent, parse, project.settings.draft.reasks, list_key=list_key)

    return ask_anew(request, attempt_at(project, sample), read)


def attempt_at(project: OpenProject, sample: Sample) -> int:
    """How many runs got no valid reply for a sample."""
    if not sample.imported:
        return 0
    attempt = project.db.fact(f"draft attempts:{sample.id}")
    if attempt is None:  # Workspaces with no such count show a failure by the recipe alone.
        return 1 if sample.recipe and sample.revision == sample.imported else 0
    return attempt


def set_attempt(project: OpenProject, sample: Sample, attempt: int) -> None:
    project.db.set_fact(f"draft attempts:{sample.id}", attempt)
