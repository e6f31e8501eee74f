"""What `withdraw` does and reports."""

from collections.abc import Collection, Sequence
from pathlib import Path

from ..core.errors import EditwrightError
from ..core.formats.hashing import digest_file
from ..core.formats.versions import released_versions
from ..core.project import OpenProject
from ..release.contents.manifest import read_manifest
from .app import count
from .history import files_named
from .waiting import Report


def take_down(project: OpenProject, subjects: Sequence[str], reason: str, *, undo: bool, dry_run: bool) -> Report:
    from ..curation.withdrawal import reinstate, withdraw

    named = sorted({image for subject in subjects for image in _images_of(project, subject)})
    before = project.db.rows("SELECT * FROM withdrawn")
    try:
        if undo:
            reinstate(project, named)
            images = {image for image, _, _ in before} - project.catalog.withdrawn().keys()
        else:
            withdraw(project, named, reason)
            images = {
                image
                for image, original in project.db.rows("SELECT image, original FROM withdrawn")
                if original in named
            }
    finally:
        if dry_run:
            with project.db.transaction():
                project.db.run("DELETE FROM withdrawn")
                project.db.run_many("INSERT INTO withdrawn VALUES (?, ?, ?)", before)
    files = [file.path for file in project.catalog.files() if file.image in images]
    samples = _samples_with(project, images)
    past = (
        folder / str(version)
        for folder in (project.releases, project.held_out)
        for version in released_versions(folder)
    )
    releases = {
        path.relative_to(project.root).as_posix(): ids for path in past if not undo and (ids := _held_in(path, samples))
    }
    verb = {
        (False, False): "Withdrew",
        (False, True): "Would withdraw",
        (True, False): "Reinstated",
        (True, True): "Would reinstate",
    }
    lines = [
        f"{verb[undo, dry_run]} {count(len(files), 'file')} and {count(len(samples), 'sample')}:",
        *(f"  {name}" for name in (*files, *samples)),
        "These releases still hold them, as do any published copies and galleries. Delete those if you must:"
        * bool(releases),
        *(f"  {path}: {', '.join(ids)}" for path, ids in releases.items()),
        "Run `make all` to bring the samples and the release up to date." * (not dry_run),
    ]
    return {"files": files, "samples": samples, "releases": releases}, lines


def withdrawn_in(project: OpenProject, release: Path) -> list[str]:
    return _held_in(release, _samples_with(project, project.catalog.withdrawn()))


def _samples_with(project: OpenProject, images: Collection[str]) -> list[str]:
    return [
        sample.id for sample in project.ledger.samples() if any(picture.image in images for picture in sample.pictures)
    ]


def _held_in(release: Path, samples: Sequence[str]) -> list[str]:
    return sorted({sample["id"] for sample in read_manifest(release)["samples"]}.intersection(samples))


def _images_of(project: OpenProject, subject: str) -> set[str]:
    """A takedown request may cite a sample, a source file, or an image saved from a release."""
    samples = project.ledger.samples()
    if cited := [sample for sample in samples if sample.id == subject]:
        return {picture.image for picture in cited[0].pictures}
    if len(images := {file.image for file in files_named(project, subject) if file.image}) > 1:
        raise EditwrightError(f'"{subject}" names {len(images)} different files. Give more of its path.')
    if not images and Path(subject).is_file():
        content, clearances = digest_file(Path(subject)), project.ledger.clearances()
        images = {image for (image,) in project.db.rows("SELECT id FROM images WHERE id = ?", content)}
        for sample in samples:
            outputs = (sample.id in clearances and clearances[sample.id].outputs) or [p.asset for p in sample.pictures]
            images |= {
                p.image
                for p, output in zip(sample.pictures, outputs, strict=True)
                if content in (output[:64], p.asset[:64], p.image)
            }
    if not images:
        raise EditwrightError(
            f'"{subject}" is neither a sample id nor an image of this project. `editwright why` takes the same names.'
        )
    return images
