"""Withdrawing images from all future releases, and taking that back."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import EditwrightError
from ...core.formats.hashing import digest_file
from ...core.project import OpenProject
from ...core.project.declarations import Declarations
from ...curation import withdrawal
from ...curation.screening.image_index import was_examined
from ...release.contents.manifest import read_manifest
from ...release.contents.rows import declared_images
from ..opening import working
from .history import files_named, samples_in, written_releases


@dataclass(frozen=True)
class Takedown:
    """What a withdrawal, or its undoing, applies to."""

    files: list[str]
    samples: list[str]
    releases: dict[str, list[str]]  # the withdrawn samples that each existing release still holds


def withdraw(root: Path, subjects: Sequence[str], *, reason: str = "", dry_run: bool = False) -> Takedown:
    """Each subject is a sample's id, a source file, or an image saved from a release. Near-duplicates go too."""
    with working(root, dry_run=dry_run) as project:
        named = _images_named(project, subjects)
        withdrawal.withdraw(project, named, reason)
        images = project.catalog.withdrawn_with(named)
        samples = _samples_with(project, images)
        releases = {}
        for release in written_releases(project):
            held = sorted(samples_in(release).intersection(samples))
            if held:
                releases[release.relative_to(project.root).as_posix()] = held
        return Takedown(_files_with(project, images), samples, releases)


def reinstate(root: Path, subjects: Sequence[str], *, dry_run: bool = False) -> Takedown:
    with working(root, dry_run=dry_run) as project:
        before = project.catalog.withdrawn()
        withdrawal.reinstate(project, _images_named(project, subjects))
        images = before.keys() - project.catalog.withdrawn().keys()
        return Takedown(_files_with(project, images), _samples_with(project, images), releases={})


def withdrawn_in(project: OpenProject, release: Path) -> list[str]:
    """The ids of this release's samples whose images have been withdrawn since."""
    return sorted(samples_in(release).intersection(_samples_with(project, project.catalog.withdrawn())))


def no_longer_declared_in(project: OpenProject, release: Path) -> list[str]:
    """The ids of this release's samples that rest on a declaration which has since been removed or changed."""
    declarations = Declarations(project)
    ended = []
    for released in read_manifest(release).samples:
        if released.declared and project.ledger.has_sample(released.id):
            sample = project.ledger.sample(released.id)
            now = {index: declared for index, declared in enumerate(declarations.of(sample)) if declared}
            if not set(released.declared) <= set(declared_images(len(sample.sources), now)):
                ended.append(released.id)
    return ended


def _files_with(project: OpenProject, images: Collection[str]) -> list[str]:
    return [file.path for file in project.catalog.files() if file.image in images]


def _samples_with(project: OpenProject, images: Collection[str]) -> list[str]:
    return [
        sample.id for sample in project.ledger.samples() if any(picture.image in images for picture in sample.pictures)
    ]


def _images_named(project: OpenProject, subjects: Sequence[str]) -> list[str]:
    return sorted({image for subject in subjects for image in _images_of(project, subject)})


def _images_of(project: OpenProject, subject: str) -> set[str]:
    if project.ledger.has_sample(subject):
        return {picture.image for picture in project.ledger.sample(subject).pictures}
    images = {file.image for file in files_named(project, subject) if file.image}
    if len(images) > 1:
        raise EditwrightError(f'"{subject}" names {len(images)} different files. Give more of its path.')
    if not images and Path(subject).is_file():
        images = _images_with_content(project, digest_file(Path(subject)))
    if not images:
        raise EditwrightError(
            f'"{subject}" is neither a sample id nor an image of this project. `editwright why` takes the same names.'
        )
    return images


def _images_with_content(project: OpenProject, sha: str) -> set[str]:
    """The originals of a file with this hash, be it an original itself, the workspace's copy or a released image."""
    images = {sha} if was_examined(project, sha) else set()
    clearances = project.ledger.clearances()
    for sample in project.ledger.samples():
        released = [picture.asset for picture in sample.pictures]
        if sample.id in clearances:
            released = clearances[sample.id].outputs or released
        for picture, output in zip(sample.pictures, released, strict=True):
            if sha in (Path(output).stem, Path(picture.asset).stem, picture.image):
                images.add(picture.image)
    return images
