"""Which samples may be released."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from ...core.errors import EditwrightError
from ...core.formats.licenses import spdx_id
from ...core.project import OpenProject
from ...core.project.status import SampleStatus, State, sample_statuses
from ...core.reviews.approval import Level
from ...core.samples.records import Clearance, Origin, Revision
from ...core.samples.tasks import Task
from ...core.workspace.catalog import SourceFile

BOTH_PARTS = "with images from both the public and the held-out part"
FIXES = {
    "not drafted": "run `make stage-3`",
    "not written by hand yet": "run `make stage-4`",
    "not reviewed": "run `make stage-4`, or make a preview with `editwright release --preview`",
    "not through stage 5": "run `make stage-5`",
    "faces not checked": "run `make stage-5`, which asks a person",
    "licence unknown": "give `license` under [[sources]] or in metadata.csv, and run `make stage-2`",
    BOTH_PARTS: "reject them, so that others take their places",
}


@dataclass(frozen=True)
class Entry:
    """A sample that passed the gates, with all that is released about it."""

    id: str
    task: Task
    revision: Revision
    drafted_by: str
    review: Level
    sources: tuple[str, ...]  # the assets that stage 5 cleared
    target: str | None
    clearance: Clearance
    faces_checked: bool
    credits: tuple[SourceFile, ...]  # for the sources, then the target


def closed_gates(status: SampleStatus, files: Mapping[str, SourceFile], *, preview: bool) -> list[str]:
    """For a live sample. A preview lifts the human checks, except where it is unsure whether a face is left."""
    if status.sample.revision is None:
        return ["not written by hand yet" if status.state == State.UNWRITTEN else "not drafted"]
    passes = {
        "not reviewed": preview or status.state == State.APPROVED,
        "not through stage 5": status.cleared,
        "faces not checked": not status.faces.due or (preview and not status.doubtful),
        "licence unknown": all(spdx_id(files[picture.image].license) for picture in status.sample.pictures),
    }
    return [gate for gate, passed in passes.items() if not passed]


def pass_gates(project: OpenProject, *, preview: bool) -> tuple[list[Entry], dict[str, int]]:
    """The samples to release in the taxonomy's order, and how many each gate left out."""
    tasks, files = project.tasks(), project.catalog.picked()
    entries: list[Entry] = []
    left_out: Counter[str] = Counter()
    for status in sample_statuses(project):
        if status.live:
            closed = closed_gates(status, files, preview=preview)
            left_out.update(closed)
            if not closed:
                entries.append(_entry(project, status, tasks[status.sample.task], files))
    if not entries:
        causes = "".join(f"\n  {count} {gate}: {FIXES[gate]}." for gate, count in left_out.items())
        raise EditwrightError(f"No sample can be released yet.{causes or ' `editwright status` gives the next step.'}")
    order = {id: place for place, id in enumerate(tasks)}
    return sorted(entries, key=lambda entry: order[entry.task.id]), dict(left_out)


def _entry(project: OpenProject, status: SampleStatus, task: Task, files: Mapping[str, SourceFile]) -> Entry:
    sample, clearance = status.sample, status.clearance
    assert clearance and clearance.outputs
    revision = first = project.ledger.current(sample)
    completed = False
    while first.parent and (parent := project.ledger.revision(first.parent)):
        completed |= first.origin == Origin.MODEL
        first = parent
    drafted_by = "person" if first.origin == Origin.PERSON else f"{first.origin}:{first.author}"
    # The address of a photo leads to the very face that was replaced.
    credits = (
        files[picture.image]
        if output == picture.asset or project.settings.release.link_originals
        else files[picture.image]._replace(url="")
        for picture, output in zip(sample.pictures, clearance.outputs, strict=True)
    )
    return Entry(
        sample.id,
        task,
        revision,
        drafted_by
        + (", completed by a model" * completed)
        + (", edited by a person" * (revision is not first and revision.origin == Origin.PERSON)),
        status.review.level,
        clearance.outputs[: len(sample.sources)],
        clearance.outputs[-1] if sample.target else None,
        clearance,
        status.faces.level != "none",
        tuple(credits),
    )
