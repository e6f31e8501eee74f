"""The commands for stage 6: release, diff, gallery, publish and withdraw."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import EditwrightError
from ..core.formats.words import count
from .app import HERE, app
from .options import AsJson, DryRun, Release
from .printing import fields_of, show

if TYPE_CHECKING:
    from ..release.building.build import Released
    from ..release.building.readiness import Readiness
    from ..release.publishing import Published
    from ..workflows.curating.releasing import Difference
    from ..workflows.curating.takedown import Takedown


@app.command()
def release(
    preview: Annotated[bool, typer.Option("--preview", help="Include unreviewed samples, and say so.")] = False,
    version: Annotated[str | None, typer.Option(help="A higher one than the change calls for.")] = None,
    when_reviewed: Annotated[
        bool, typer.Option("--when-reviewed", help="Do nothing while any sample still waits for a person.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Report what it would hold and lack, and write nothing.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Stage 6: write the samples that pass the gates as a new version of the data set."""
    from ..workflows.curating.releasing import StillInReview, readiness, release, release_when_reviewed

    if dry_run:
        if when_reviewed:
            raise EditwrightError("--dry-run reports on the samples as they are now. Leave out --when-reviewed.")
        report = readiness(HERE, preview=preview, version=version)
        show(as_json, {"path": None, "written": False, "readiness": report}, _readiness_lines(report))
        return
    workflow = release_when_reviewed if when_reviewed else release
    result = workflow(HERE, preview=preview, version=version)
    if isinstance(result, StillInReview):
        line = f"No release yet: {count(result.samples, 'sample')} in review. `make stage-6` releases the rest now."
        show(as_json, {"path": None, "written": False}, [line])
        return
    paths = {"path": _in_project(result.path), "held_out_path": _in_project(result.held_out_path)}
    show(as_json, fields_of(result) | paths, released_lines(result))


@app.command()
def diff(
    old: Annotated[str, typer.Argument(metavar="A", help="A release's folder or version.")],
    new: Annotated[str, typer.Argument(metavar="B")],
    as_json: AsJson = False,
) -> None:
    """List what changed from one release to another, by sample."""
    from ..workflows.curating.releasing import diff

    result = diff(HERE, old, new)
    show(as_json, fields_of(result.changes) | {"bump": result.changes.bump}, _difference_lines(result))


@app.command()
def gallery(
    release: Release = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: reports/gallery in a project.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write a static page on which to browse and search a release."""
    from ..workflows.curating.releasing import gallery

    page = gallery(HERE, release, out)
    show(as_json, {"page": page}, [f"Open {page}"])


@app.command()
def publish(
    release: Release = None,
    repo: Annotated[str, typer.Option(metavar="ORG/NAME", help="Default: `repo` under [release].")] = "",
    public: Annotated[bool, typer.Option("--public", help="Let anyone see it.")] = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Upload a release to the Hugging Face Hub, privately by default, and tag its version."""
    from ..workflows.curating.releasing import publish

    result = publish(HERE, release, repo=repo, public=public, dry_run=dry_run)
    show(as_json, result, _published_lines(result, dry_run))


@app.command()
def withdraw(
    subjects: Annotated[
        list[str], typer.Argument(metavar="FILE_OR_ID...", help="Files, or samples with all their images.")
    ],
    reason: Annotated[str, typer.Option(help="Kept in the workspace, and never released.")] = "",
    undo: Annotated[bool, typer.Option("--undo", help="Take a withdrawal back.")] = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Remove an image, its near-duplicates and their samples from all future releases."""
    from ..workflows.curating.takedown import reinstate, withdraw

    if undo:
        result = reinstate(HERE, subjects, dry_run=dry_run)
        verb = "Would reinstate" if dry_run else "Reinstated"
    else:
        result = withdraw(HERE, subjects, reason=reason, dry_run=dry_run)
        verb = "Would withdraw" if dry_run else "Withdrew"
    show(as_json, result, _takedown_lines(result, verb, dry_run))


def released_lines(result: "Released") -> Iterator[str]:
    size = f"{count(result.samples, 'sample')} in {count(result.tasks, 'task')}"
    yield f"Released {result.path.name}: {size}." if result.written else f"{result.path.name} is up to date: {size}."
    if result.held_out:
        yield f"  {result.held_out:,} more are held out in {result.held_out_path}."
    yield from _left_out_lines(result.left_out)
    yield "Load it with:"
    yield f'  datasets.load_dataset({json.dumps(str(result.path), ensure_ascii=False)}, split="test")'


def _readiness_lines(report: "Readiness") -> Iterator[str]:
    size = count(report.samples, "sample")
    if report.refusal:
        yield f"The release would be refused. {report.refusal}"
    else:
        yield (
            f"Would release {report.version}: {size}." if report.is_new else f"{report.version} is up to date: {size}."
        )
    if report.samples:  # Otherwise the refusal has listed them.
        yield from _left_out_lines(report.left_out)
    yield "Readiness:"
    yield from report.lines()


def _left_out_lines(left_out: Mapping[str, int]) -> Iterator[str]:
    from ..release.building.gates import FIXES

    for gate, number in left_out.items():
        yield f"  Left out {number:,} {gate}: {FIXES[gate]}."


def _in_project(path: Path | None) -> str | None:
    return path.relative_to(HERE.resolve()).as_posix() if path else None


def _difference_lines(result: "Difference") -> Iterator[str]:
    changes = result.changes
    samples = {sample.id: sample for sample in (*result.old.samples, *result.new.samples)}

    def line(mark: str, id: str, note: str = "") -> str:
        instruction = " ".join(next(iter(samples[id].instructions.values())).split())
        return f"{mark} {id} ({samples[id].task}): {note or instruction[:80]}"

    yield from (line("+", id) for id in changes.added)
    yield from (line("-", id) for id in changes.removed)
    yield from (line("~", id, ", ".join(fields)) for id, fields in changes.changed.items())
    yield from (line(".", id, "credits, tags or review level") for id in changes.annotated)
    if changes.scoring:
        yield f"Scoring: {', '.join(changes.scoring)}."
    if changes.metadata:
        yield f"Metadata: {', '.join(changes.metadata)}."
    yield (
        f"{result.old.version} to {result.new.version}: {len(changes.added):,} added, "
        f"{len(changes.removed):,} removed, {len(changes.changed):,} changed. Bump: {changes.bump}."
    )


def _published_lines(result: "Published", dry_run: bool) -> Iterator[str]:
    where = f"{result.repo} ({'private' if result.private else 'public'})"
    if result.uploaded:
        verb = "Would publish" if dry_run else "Published"
        files = f"{count(len(result.uploaded), 'file')}, removing {len(result.removed):,}"
        yield f"{verb} {result.version} to {where}: {files}."
    else:
        yield f"{result.version} is on {where} already."
    if dry_run:
        yield from (f"  + {name}" for name in result.uploaded)
        yield from (f"  - {name}" for name in result.removed)
    if result.commit:
        yield f'  datasets.load_dataset("{result.repo}", revision="{result.version}", split="test")'


def _takedown_lines(result: "Takedown", verb: str, dry_run: bool) -> Iterator[str]:
    yield f"{verb} {count(len(result.files), 'file')} and {count(len(result.samples), 'sample')}:"
    yield from (f"  {name}" for name in (*result.files, *result.samples))
    if result.releases:
        yield "These releases still hold them, as do any published copies and galleries. Delete those if you must:"
        yield from (f"  {path}: {', '.join(ids)}" for path, ids in result.releases.items())
    if not dry_run:
        yield "Run `make all` to bring the samples and the release up to date."
