"""Which samples may be released."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from ...core.errors import EditwrightError
from ...core.formats.licenses import spdx_id
from ...core.project import OpenProject
from ...core.project.status import SampleStatus, State, sample_statuses
from ...core.reviews.approval import MISMATCHES, Level
from ...core.samples.records import Clearance, Declaration, Origin, Rendering, Revision
from ...core.samples.tasks import Task
from ...core.workspace.catalog import SourceFile

BOTH_PARTS = "with images from both the public and the held-out part"
MISMATCHED = "with texts that disagree"
_WISHED = "waiting for the model to write what a reviewer asked for"
FIXES = {
    "not drafted": "run `make stage-3`",
    _WISHED: "run `make stage-4`",
    "not completed by the model": "run `make stage-3` to ask again, or write what they lack in `make stage-4`",
    "without a checklist": (
        "run `make stage-3` with an endpoint under [vlm], or write one in `editwright review --all --export FILE`"
    ),
    "not written by hand yet": "run `make stage-4`",
    MISMATCHED: "run `make stage-4`, to mend the texts or give the verdict `overrule`",
    "not reviewed": "run `make stage-4`, or make a preview with `editwright release --preview`",
    "not through stage 5": "run `make stage-5`",
    "faces not checked": "run `make stage-5`, which asks a person",
    "licence unknown": "give `license` under [[sources]] or in metadata.csv and run `make stage-2`, or for imported "
    "samples run `import` again with --license",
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
    derived: str = ""  # how its source was made from its target, if it was
    declared: Mapping[int, Declaration] = field(default_factory=dict)  # the images that stay as they are, by index

    @property
    def rendering(self) -> Rendering | None:
        return self.revision.content.rendering

    @property
    def protocol(self) -> str:
        """A rendered sample has its family's."""
        return (self.rendering or self.task).protocol

    @property
    def images(self) -> list[str]:
        """The hashes of its original files."""
        return [file.image or "" for file in self.credits]


@dataclass(frozen=True)
class Gated:
    """What the gates make of a project."""

    entries: list[Entry]  # in the taxonomy's order
    left_out: dict[str, int]  # samples, by the gate that stopped them
    statuses: list[SampleStatus]  # of all samples


def closed_gates(status: SampleStatus, files: Mapping[str, SourceFile], *, preview: bool) -> list[str]:
    """Say what keeps a live sample out. A preview lifts the human checks, unless a real face may be left."""
    if status.sample.revision is None:
        return ["not written by hand yet" if status.state == State.UNWRITTEN else "not drafted"]
    if status.state == State.UNDRAFTED:
        return [_WISHED]
    due = status.review.due
    passed_its_rounds = status.state == State.APPROVED or (due is not None and due.round == MISMATCHES)
    passes = {
        "not completed by the model": preview or not status.not_completed,
        "without a checklist": not status.lacks_checklist,
        MISMATCHED: preview or not status.mismatches,
        "not reviewed": preview or passed_its_rounds,
        "not through stage 5": status.cleared,
        "faces not checked": not status.faces.due or (preview and not status.doubtful),
        "licence unknown": all(spdx_id(files[picture.image].license) for picture in status.sample.pictures),
    }
    return [gate for gate, passed in passes.items() if not passed]


def pass_gates(project: OpenProject, *, preview: bool) -> Gated:
    statuses = sample_statuses(project)
    tasks = project.tasks()
    files = project.catalog.picked()
    entries: list[Entry] = []
    left_out: Counter[str] = Counter()
    for status in statuses:
        if status.live:
            closed = closed_gates(status, files, preview=preview)
            left_out.update(closed)
            if not closed:
                entries.append(_entry(project, status, tasks[status.sample.task], files))
    order = {id: position for position, id in enumerate(tasks)}
    return Gated(sorted(entries, key=lambda entry: order[entry.task.id]), dict(left_out), statuses)


def require_entries(gated: Gated) -> None:
    if not gated.entries:
        causes = "".join(f"\n  {count} {gate}: {FIXES[gate]}." for gate, count in gated.left_out.items())
        raise EditwrightError(f"No sample can be released yet.{causes or ' `editwright status` gives the next step.'}")


def _entry(project: OpenProject, status: SampleStatus, task: Task, files: Mapping[str, SourceFile]) -> Entry:
    sample = status.sample
    clearance = status.clearance
    assert clearance and clearance.outputs
    credits = []
    for picture, output in zip(sample.pictures, clearance.outputs, strict=True):
        file = files[picture.image]
        if output != picture.asset and not project.settings.release.link_originals:
            file = file._replace(url="")  # The address of a photo leads to the very face that was replaced.
        credits.append(file)
    revision = project.ledger.current(sample)
    derivation = project.ledger.derivation_of(sample.sources[0].asset) if sample.target else None
    return Entry(
        id=sample.id,
        task=task,
        revision=revision,
        drafted_by=_drafted_by(project, revision),
        review=status.review.level,
        sources=clearance.outputs[: len(sample.sources)],
        target=clearance.outputs[-1] if sample.target else None,
        clearance=clearance,
        faces_checked=status.faces.level != "none",
        credits=tuple(credits),
        derived=derivation.kind if derivation else "",
        declared=status.left_as_declared,
    )


def _drafted_by(project: OpenProject, revision: Revision) -> str:
    """Say who wrote a sample's draft, and who has worked on it since. A reviewer's wish leads to a new draft."""
    earlier = project.ledger.lineage(revision.parent) if revision.parent else []
    *later, first = revision, *takewhile(lambda step: not step.awaits, earlier)
    words = "person" if first.origin == Origin.PERSON else f"{first.origin}:{first.author}"
    steps = pairwise([*later, first])
    if any(step.origin == Origin.MODEL and step.content != parent.content for step, parent in steps):
        words += ", completed by a model"
    if later and revision.person:
        words += ", edited by a person"
    return words
