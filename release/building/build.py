"""Stage 6 from end to end. A release appears whole or not at all, and is never overwritten."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import EditwrightError
from ...core.formats.hashing import digest_bytes
from ...core.formats.versions import Version, released_versions
from ...core.project import OpenProject
from ...core.project.quality import quality
from ..contents import checksums
from ..contents.card import attribution, card
from ..contents.croissant import croissant
from ..contents.figure import figure
from ..contents.manifest import FILE_NAME, Manifest, manifest_text, read_manifest, sealed
from ..contents.shards import write_shards
from .changes import BUMPS, Bump, Changes, compare
from .planning import Draft, Plan, latest, plan
from .splitting import Copies
from .versioning import next_version

_ISSUED = "issued-versions"


@dataclass(frozen=True)
class Released:
    path: Path
    written: bool  # False if an existing release already has this content
    samples: int
    tasks: int
    left_out: dict[str, int]
    held_out: int
    held_out_path: Path | None


def release(project: OpenProject, copies: Copies, *, preview: bool, wanted: str | None = None) -> Released:
    planned = plan(project, copies, preview=preview)
    same = latest(project.releases, preview=preview)
    unchanged = same and same[1]["fingerprint"] == planned.public.manifest["fingerprint"]
    if (
        same
        and unchanged
        and (wanted is None or ((asked := Version.parse(wanted)) and asked.numbers == same[0].numbers))
    ):
        return _result(project, planned, same[0], written=False)
    last = latest(project.releases, preview=False)
    drafts = {project.held_out: planned.private, project.releases: planned.public}
    changes = {folder: _since(folder, last and last[0], draft) for folder, draft in drafts.items()}
    bump = BUMPS[max((BUMPS.index(change.bump) for change in changes.values() if change), default=0)]
    if (
        last
        and last[1]["held_out"]
        and not changes[project.held_out]
        and last[1]["held_out"] != planned.public.manifest["held_out"]
    ):
        bump = "major"  # The private part changed, and what it held cannot be seen.
    elif last and planned.private and not last[1]["held_out"]:
        bump = "major" if bump == "major" else "minor"
    version = _version(project, planned.public.manifest, bump, wanted)
    if (path := project.releases / str(version)).exists():
        raise EditwrightError(f"{path} exists and is never overwritten. Move it out of {project.releases}.")
    try:
        for folder, draft in drafts.items():
            shutil.rmtree(folder / ".partial", ignore_errors=True)
            if draft:
                change = changes[folder]
                history = {"changes": last and change and {"since": str(last[0]), **change.summary()}}
                _write(project, folder / ".partial", {"version": str(version)} | draft.manifest | history, draft)
        with project.db.transaction():
            project.db.set_fact("canary", planned.canary)
            project.db.run_many("INSERT OR IGNORE INTO parts VALUES (?, ?)", planned.parts.items())
        # The public folder comes last and makes the release. A private one without it is left from a kill.
        if (orphan := project.held_out / str(version)).exists():
            orphan.rename(project.held_out / f".unreleased-{read_manifest(orphan)['hash'][:8]}-{os.getpid()}")
        for folder in (folder for folder, draft in drafts.items() if draft):
            (folder / ".partial").rename(folder / str(version))
    finally:
        for folder in drafts:
            shutil.rmtree(folder / ".partial", ignore_errors=True)
    issued = project.db.fact(_ISSUED) or {}
    project.db.set_fact(_ISSUED, issued | {str(version): planned.public.manifest["fingerprint"]})
    return _result(project, planned, version, written=True)


def is_released(project: OpenProject) -> bool:
    """Whether the latest full release holds just what a new one would. Any new image means that it does not."""
    try:
        last = latest(project.releases, preview=False)
        return (
            last is not None
            and last[1]["fingerprint"] == plan(project, lambda _: [], preview=False).public.manifest["fingerprint"]
        )
    except EditwrightError:
        return False


def _version(project: OpenProject, manifest: Manifest, bump: Bump, wanted: str | None) -> Version:
    """A version whose folder was deleted, as after a takedown, is never given to other content."""
    present, preview = released_versions(project.releases), manifest["preview"]
    issued = {
        version: mark for name, mark in (project.db.fact(_ISSUED) or {}).items() if (version := Version.parse(name))
    }
    known = sorted({*present, *issued}, key=lambda version: version.order)
    same_kind, full = ([version for version in known if version.preview == kind] for kind in (preview, False))
    if not wanted and same_kind and same_kind[-1] not in present and issued[same_kind[-1]] == manifest["fingerprint"]:
        return same_kind[-1]
    return next_version(known, "major" if full and full[-1] not in present else bump, preview=preview, wanted=wanted)


def _since(folder: Path, version: Version | None, draft: Draft | None) -> Changes | None:
    return (
        compare(read_manifest(folder / str(version)), draft.manifest)
        if version and draft and (folder / str(version)).is_dir()
        else None
    )


def _result(project: OpenProject, planned: Plan, version: Version, *, written: bool) -> Released:
    public, private = planned.public, planned.private
    held_out = (len(private.rows), project.held_out / str(version)) if private else (0, None)
    return Released(
        project.releases / str(version),
        written,
        len(public.rows),
        len(public.manifest["tasks"]),
        planned.left_out,
        *held_out,
    )


def _write(project: OpenProject, folder: Path, manifest: Manifest, draft: Draft) -> None:
    folder.mkdir(parents=True)
    shards, sums = write_shards(folder, draft.rows, project.assets)
    manifest = sealed(manifest | {"shards": shards})
    agreement = [row for row in quality(project).rounds if row.task is None]
    files = {
        FILE_NAME: manifest_text(manifest).encode(),
        "README.md": card(manifest, draft.rows, agreement).encode(),
        "tasks.png": figure(manifest),
        "croissant.json": croissant(manifest, sums).encode(),
        "ATTRIBUTION.csv": attribution(draft.rows).encode(),
    }
    sums |= {name: digest_bytes(data) for name, data in files.items()}
    for name, data in (
        files | {checksums.FILE_NAME: checksums.checksum_text(dict(sorted(sums.items()))).encode()}
    ).items():
        with (folder / name).open("wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
