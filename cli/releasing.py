"""The commands for stage 6: release, diff, gallery, publish and withdraw."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import EditwrightError
from .app import AsJson, app, count, show, working

if TYPE_CHECKING:
    from ..core.project import OpenProject
    from ..release.building.build import Released

Release = Annotated[str | None, typer.Argument(help="A release's folder or version. Default: the project's latest.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would happen, and change nothing.")]


@app.command()
def release(
    preview: Annotated[bool, typer.Option("--preview", help="Include unreviewed samples, and say so.")] = False,
    version: Annotated[str | None, typer.Option(help="A higher one than the change calls for.")] = None,
    when_reviewed: Annotated[
        bool, typer.Option("--when-reviewed", help="Do nothing while any sample still waits for a person.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Stage 6: write the samples that pass the gates as a new version of the data set."""
    from ..core.project.status import sample_statuses

    with working() as project:
        if when_reviewed and (
            waiting := sum(s.waits_for_people or s.waits_for_face_check for s in sample_statuses(project))
        ):
            line = f"No release yet: {count(waiting, 'sample')} in review. `make stage-6` releases the rest now."
            return show(as_json, {"path": None, "written": False}, [line])
        result = make_release(project, preview=preview, wanted=version)
    paths = {
        key: path and path.relative_to(project.root).as_posix()
        for key in ("path", "held_out_path")
        for path in [getattr(result, key)]
    }
    show(as_json, asdict(result) | paths, released_lines(result))


@app.command()
def diff(
    old: Annotated[str, typer.Argument(metavar="A", help="A release's folder or version.")],
    new: Annotated[str, typer.Argument(metavar="B")],
    as_json: AsJson = False,
) -> None:
    """List what changed from one release to another, by sample."""
    from ..release.building.changes import compare
    from ..release.contents.manifest import read_manifest

    before, after = read_manifest(find_release(old)), read_manifest(find_release(new))
    changes = compare(before, after)
    samples = {sample["id"]: sample for sample in (*before["samples"], *after["samples"])}

    def line(mark: str, id: str, note: str = "") -> str:
        text = " ".join(next(iter(samples[id]["instructions"].values())).split())
        return f"{mark} {id} ({samples[id]['task']}): {note or text[:80]}"

    lines = [
        *(line("+", id) for id in changes.added),
        *(line("-", id) for id in changes.removed),
        *(line("~", id, ", ".join(fields)) for id, fields in changes.changed.items()),
        *(line(".", id, "credits or review level") for id in changes.annotated),
        f"Scoring: {', '.join(changes.scoring)}." * bool(changes.scoring),
        f"Metadata: {', '.join(changes.metadata)}." * bool(changes.metadata),
        f"{before['version']} to {after['version']}: {len(changes.added):,} added, {len(changes.removed):,} removed, "
        f"{len(changes.changed):,} changed. Bump: {changes.bump}.",
    ]
    show(as_json, asdict(changes) | {"bump": changes.bump}, lines)


@app.command()
def gallery(
    release: Release = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: reports/gallery in a project.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write a static page on which to browse and search a release."""
    from ..release.contents.manifest import read_manifest
    from ..release.gallery import write_gallery

    folder = find_release(release)
    name = "gallery" if read_manifest(folder)["part"] == "public" else "gallery-held-out"
    page = write_gallery(folder, out or Path("reports" if _in_project() else "", name)).resolve()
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
    from ..core.project import open_project
    from ..release.publishing import publish
    from .takedown import withdrawn_in

    folder, token = find_release(release), None
    if _in_project():
        with open_project(Path(), "read") as project:
            repo, token = repo or project.settings.release.repo, project.secret("HF_TOKEN") or None
            if ids := withdrawn_in(project, folder):
                raise EditwrightError(
                    f"{folder} holds withdrawn images, as in {ids[0]}. Run `make stage-6` and publish that."
                )
    result = publish(folder, repo, token, public=public, dry_run=dry_run)
    where = f"{result.repo} ({'private' if result.private else 'public'})"
    files = f"{count(len(result.uploaded), 'file')}, removing {len(result.removed):,}"
    lines = [
        f"{result.version} is on {where} already."
        if not result.uploaded
        else f"{'Would publish' if dry_run else 'Published'} {result.version} to {where}: {files}.",
        *(
            f"  {mark} {name}"
            for mark, names in (("+", result.uploaded), ("-", result.removed))
            for name in names
            if dry_run
        ),
        f'  datasets.load_dataset("{result.repo}", revision="{result.version}", split="test")' * bool(result.commit),
    ]
    show(as_json, asdict(result), lines)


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
    from .takedown import take_down

    with working() as project:
        show(as_json, *take_down(project, subjects, reason, undo=undo, dry_run=dry_run))


def make_release(project: "OpenProject", *, preview: bool, wanted: str | None = None) -> "Released":
    from ..release.building.build import release

    def copies(images: Sequence[str]) -> list[tuple[str, str]]:
        from ..curation.withdrawal import copies_among_picks

        return copies_among_picks(project, images)

    return release(project, copies, preview=preview, wanted=wanted)


def find_release(name: str | None) -> Path:
    from ..core.workspace.folder import secret_in
    from ..release import reading

    return reading.find_release(name, secret_in(Path(), "HF_TOKEN") or None)


def released_lines(result: "Released") -> Iterator[str]:
    from ..release.building.gates import FIXES

    size = f"{count(result.samples, 'sample')} in {count(result.tasks, 'task')}"
    yield (f"Released {result.path.name}: {size}." if result.written else f"{result.path.name} is up to date: {size}.")
    yield f"  {result.held_out:,} more are held out in {result.held_out_path}." * bool(result.held_out)
    yield from (f"  Left out {number:,} {gate}: {FIXES[gate]}." for gate, number in result.left_out.items())
    yield "Load it with:"
    yield f'  datasets.load_dataset({json.dumps(str(result.path), ensure_ascii=False)}, split="test")'


def _in_project() -> bool:
    return Path("editwright.toml").is_file()
