"""One file's or sample's whole history."""

import html
import os
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ...core.errors import EditwrightError
from ...core.formats.versions import released_versions
from ...core.project import OpenProject, open_project
from ...core.project.declarations import Declarations
from ...core.project.status import SampleStatus, sample_statuses
from ...core.samples.records import Content, Declaration
from ...core.workspace.catalog import SourceFile
from ...core.workspace.steering import steer_history
from ...curation.fitting.descriptions import Descriptions
from ...curation.selection.suitability import reasons_passed_over
from ...evaluation.protocols import PROTOCOLS
from ...release.building.gates import closed_gates
from ...release.contents.manifest import read_manifest
from ..opening import reading
from .history_lines import history_lines
from .open_points import OpenPoint, open_points

_LIKELY = 0.3  # From this fit up, it is worth saying why a task passed an image over.


@dataclass(frozen=True)
class PastSteer:
    """A pin or a veto of a file, or the undoing of one."""

    action: str  # pin, unpin, veto or unveto
    task: str | None  # None for all tasks
    person: str
    reason: str


@dataclass(frozen=True)
class FileHistory:
    """What stage 2 made of a source file."""

    source: str
    path: str
    status: str
    reason: str
    duplicate_of: str | None
    license: str
    author: str
    passed_over: dict[str, str]  # why, for each task that turned it down
    steers: list[PastSteer]
    description: dict[str, object] | None  # what the VLM saw in it
    fits: dict[str, float]  # for each task, in its best role; given only for an image that no task has picked
    declared: Declaration | None = None  # of its people


@dataclass(frozen=True)
class SampleImage:
    """Where one of a sample's images came from, and where the workspace keeps its copy."""

    file: str | None  # None if it is no longer in the sources
    copy: str
    declared: Declaration | None = None  # of its people, in this sample


@dataclass(frozen=True)
class Event:
    """Something that a stage noted about a sample."""

    stage: str
    text: str


@dataclass(frozen=True)
class PastRevision:
    """One wording that a sample has had."""

    id: str
    current: bool
    content: Content
    origin: str
    author: str
    parent: str | None
    flag: str
    asked_by: str = ""  # the reviewer who wished for it
    awaits: str = ""  # what the model has yet to write


@dataclass(frozen=True)
class PastDecision:
    """What one person said about a sample."""

    round: str
    subject: str
    reviewer: str
    verdict: str
    reason: str


@dataclass(frozen=True)
class SampleHistory:
    """All that is recorded about a sample."""

    id: str
    task: str
    state: str
    reason: str
    images: list[SampleImage]
    events: list[Event]
    revisions: list[PastRevision]
    decisions: list[PastDecision]
    gates: list[str]  # what keeps it from a full release
    releases: list[str]
    open_points: list[OpenPoint]


@dataclass(frozen=True)
class History:
    """The files that have the name asked for, and the samples that have that id or use those files."""

    files: list[FileHistory]
    """Each with its `path`, `status`, `reason`, `license`, `author`, and its pins and vetoes as `steers`."""
    samples: list[SampleHistory]
    """Each with its `state`, `reason`, `events`, `revisions`, `decisions` and `releases`."""

    def __str__(self) -> str:
        return "\n".join(history_lines(self))

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"


def history_of(root: Path, subject: str) -> History:
    with reading(root) as project:
        statuses = sample_statuses(project)
        files = []
        chosen = [status for status in statuses if status.sample.id == subject]
        if not chosen:
            files = files_named(project, subject)
            images = {file.image for file in files}
            chosen = [status for status in statuses if any(p.image in images for p in status.sample.pictures)]
        if not (chosen or files):
            raise EditwrightError(
                f'"{subject}" is neither a sample id nor a file that stage 2 has seen. '
                "Give the file's name or path, or run `make stage-2` if it is new."
            )
        released = {_label(project, release): samples_in(release) for release in written_releases(project)}
        return History(
            [_file_history(project, file, _Fits({}, {}) if chosen else _fits(root, file)) for file in files],
            [_sample_history(project, status, released) for status in chosen],
        )


def files_named(project: OpenProject, name: str) -> list[SourceFile]:
    """The files with this full path if there are any, and otherwise those whose path ends so."""
    files = project.catalog.files()
    folders = {source: project.resolve(source).resolve() for source in {file.source for file in files}}
    paths = [(_one_spelling(f"{folders[file.source]}/{file.path}"), file) for file in files]
    full = _one_spelling(str(Path(name).parent.resolve() / Path(name).name))
    ending = "/" + _one_spelling(name if "://" in name else os.path.normpath(name))
    return [file for path, file in paths if path == full] or [file for path, file in paths if path.endswith(ending)]


def written_releases(project: OpenProject) -> list[Path]:
    """The folders of all releases, and then those of their held-out parts."""
    return [
        folder / str(version)
        for folder in (project.releases, project.held_out)
        for version in released_versions(folder)
    ]


def samples_in(release: Path) -> set[str]:
    return {sample.id for sample in read_manifest(release).samples}


def _label(project: OpenProject, release: Path) -> str:
    return f"{release.name} (held out)" if release.parent == project.held_out else release.name


def _one_spelling(path: str) -> str:
    return unicodedata.normalize("NFC", path.replace("\\", "/"))


class _Fits(NamedTuple):
    """How an image that no task has picked stands with each."""

    by_task: dict[str, float]  # the best first
    unmet: dict[str, str]  # why its description rules it out, for the tasks that it may fit


def _fits(root: Path, file: SourceFile) -> _Fits:
    if file.status != "ok" or not file.image or not file.is_collected:
        return _Fits({}, {})
    from ...curation.selection.pools import Pools
    from ...curation.selection.stock import Stock

    with open_project(root, "dry-run", protocols=PROTOCOLS) as project:
        pools = Pools(project, Stock.of(project, only=file.image))
        fits = {}
        unmet = {}
        for task in project.tasks().values():
            if task.families:
                continue
            by_role = [pools.fit(task, slot, file.image) for slot in range(task.images)]
            lacks = [pools.lacks(task, slot, file.image) for slot in range(task.images)]
            if all(lacks):
                unmet[task.id] = lacks[0]
            if None not in by_role:
                fits[task.id] = max(fit or 0.0 for fit in by_role)
    return _Fits(
        dict(sorted(fits.items(), key=lambda item: -item[1])),
        {id: unmet[id] for id in unmet if fits.get(id, 1) >= _LIKELY},
    )


def _file_history(project: OpenProject, file: SourceFile, fits: _Fits) -> FileHistory:
    steers = [steer for steer in steer_history(project.db) if file.image and file.image in steer.images]
    description = Descriptions(project).known.get(file.image or "")
    return FileHistory(
        source=file.source,
        path=file.path,
        status=file.status,
        reason=file.reason,
        duplicate_of=file.duplicate_of,
        license=file.license,
        author=file.author,
        passed_over=fits.unmet | reasons_passed_over(project, file.image) if file.image else {},
        steers=[PastSteer(steer.action, steer.task or None, steer.person, steer.reason) for steer in steers],
        description=description.model_dump() if description else None,
        fits=fits.by_task,
        declared=Declarations(project).images.get(file.image or ""),
    )


def _sample_history(project: OpenProject, status: SampleStatus, released: Mapping[str, set[str]]) -> SampleHistory:
    sample = status.sample
    files = project.catalog.picked()
    images = [
        SampleImage(
            file=files[picture.image].path if picture.image in files else None,
            copy=project.assets.path(picture.asset).relative_to(project.root).as_posix(),
            declared=declared,
        )
        for picture, declared in zip(sample.pictures, status.declarations, strict=True)
    ]
    revisions = [
        PastRevision(
            id=id,
            current=id == sample.revision,
            content=revision.content,
            origin=revision.origin.value,
            author=revision.author,
            parent=revision.parent,
            flag=revision.flag,
            asked_by=revision.asked_by,
            awaits=revision.awaits,
        )
        for id, revision in project.ledger.revisions_of(sample.id).items()
    ]
    decisions = [
        PastDecision(decision.round, decision.subject, decision.reviewer, decision.verdict.value, decision.reason)
        for decision in project.ledger.decisions()
        if decision.sample == sample.id
    ]
    return SampleHistory(
        id=sample.id,
        task=sample.task,
        state=status.state.value,
        reason=status.reason,
        images=images,
        events=[Event(stage, text) for stage, text in project.ledger.events(sample.id)],
        revisions=revisions,
        decisions=decisions,
        gates=closed_gates(status, files, preview=False) if status.live else [],
        releases=[label for label, ids in released.items() if sample.id in ids],
        open_points=open_points(project, [status]),
    )
