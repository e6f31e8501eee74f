"""Stage 6: writing a release, and comparing, checking, showing and publishing one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.errors import EditwrightError
from ...core.project import OpenProject, is_project
from ...core.project.status import sample_statuses
from ...evaluation.protocols import PROTOCOLS
from ...release.building import build
from ...release.building.changes import Changes, compare
from ...release.building.readiness import Readiness
from ...release.building.splitting import Copies
from ...release.contents.manifest import Manifest, read_manifest
from ..locating import find_release
from ..opening import reading, working

if TYPE_CHECKING:
    from ...release.publishing import Published


@dataclass(frozen=True)
class StillInReview:
    """Why no release was written: this many samples wait for a person."""

    samples: int


@dataclass(frozen=True)
class Difference:
    """Two releases, and what changed from the first to the second."""

    old: Manifest
    new: Manifest
    changes: Changes


@dataclass(frozen=True)
class Verified:
    """A release that matches its checksums, its schema and its manifest."""

    version: str
    samples: int
    hash: str


def release(root: Path, *, preview: bool = False, version: str | None = None) -> build.Released:
    with working(root) as project:
        return write_release(project, preview=preview, version=version)


def release_when_reviewed(
    root: Path, *, preview: bool = False, version: str | None = None
) -> build.Released | StillInReview:
    with working(root) as project:
        waiting = sum(status.waits_for_people or status.waits_for_face_check for status in sample_statuses(project))
        if waiting:
            return StillInReview(waiting)
        return write_release(project, preview=preview, version=version)


def write_release(project: OpenProject, *, preview: bool, version: str | None = None) -> build.Released:
    return build.release(project, _copies_in(project), preview=preview, wanted=version)


def readiness(root: Path, *, preview: bool = False, version: str | None = None) -> Readiness:
    with working(root, dry_run=True) as project:
        return build.readiness(project, _copies_in(project), preview=preview, wanted=version)


def _copies_in(project: OpenProject) -> Copies:
    def copies_among(images: Sequence[str]) -> list[tuple[str, str]]:
        from ...curation.withdrawal import copies_among_picks

        return copies_among_picks(project, images)

    return copies_among


def diff(root: Path, old: str, new: str) -> Difference:
    before = read_manifest(find_release(root, old))
    after = read_manifest(find_release(root, new))
    return Difference(before, after, compare(before, after, PROTOCOLS))


def verify(root: Path, name: str) -> Verified:
    from ...release.verify import verify

    manifest = verify(find_release(root, name))
    return Verified(manifest.version, len(manifest.samples), manifest.hash)


def gallery(root: Path, name: str | None, out: Path | None = None) -> Path:
    """Write the release's gallery, and return its page."""
    from ...release.gallery import write_gallery

    folder = find_release(root, name)
    if out is None:
        reports = root / "reports" if is_project(root) else root
        out = reports / ("gallery" if read_manifest(folder).part == "public" else "gallery-held-out")
    return write_gallery(folder, out).resolve()


def publish(
    root: Path, name: str | None, *, repo: str = "", public: bool = False, dry_run: bool = False
) -> "Published":
    """In a project, a release that holds a withdrawn image, or rests on a declaration that has ended, is refused."""
    from ...release.publishing import publish
    from .takedown import no_longer_declared_in, withdrawn_in

    folder = find_release(root, name)
    token = None
    if is_project(root):
        with reading(root) as project:
            repo = repo or project.settings.release.repo
            token = project.secret("HF_TOKEN") or None
            withdrawn = withdrawn_in(project, folder)
            undeclared = no_longer_declared_in(project, folder)
        if undeclared and not withdrawn:
            raise EditwrightError(
                f"{folder} shows people under a declaration that has changed or no longer covers them, as in "
                f"{undeclared[0]}. Run `make stage-5` and `make stage-6`, and publish that."
            )
        if withdrawn:
            raise EditwrightError(
                f"{folder} holds withdrawn images, as in {withdrawn[0]}. Run `make stage-6` and publish that."
            )
    return publish(folder, repo, token, public=public, dry_run=dry_run)
