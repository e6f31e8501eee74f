"""Stage 6 from end to end. A release appears whole or not at all, and is never overwritten."""

import os
import shutil
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.errors import EditwrightError
from ...core.formats.hashing import digest_bytes
from ...core.formats.versions import Version, released_versions
from ...core.formats.words import count
from ...core.progress import notice
from ...core.project import OpenProject
from ...core.project.quality import quality
from ..contents import checksums
from ..contents.card import attribution, card
from ..contents.croissant import croissant
from ..contents.figure import figure
from ..contents.manifest import FILE_NAME, ChangeSummary, ManifestContent, complete_manifest, read_manifest
from ..contents.shards import write_shards
from .changes import BUMPS, Bump, Changes, compare
from .gates import Gated, pass_gates
from .planning import EarlierRelease, PlannedPart, PlannedRelease, latest_release, plan_release
from .readiness import Readiness, assess
from .splitting import Copies
from .versioning import next_version

_ISSUED = "issued-versions"  # the fact that keeps each version's fingerprint
_PARTIAL = ".partial"


@dataclass(frozen=True)
class Released:
    """The release that has the project's present content."""

    path: Path
    """The folder to give to `datasets.load_dataset`."""
    written: bool
    """False if an existing release already has this content."""
    samples: int
    tasks: int
    left_out: dict[str, int]
    """The number of samples that each gate stopped."""
    held_out: int
    """The number of samples in the private part."""
    held_out_path: Path | None
    readiness: Readiness
    """What a curator should know before sharing it."""


@dataclass(frozen=True)
class _Versioned:
    """The version that a planned release gets."""

    version: Version
    is_new: bool
    changes: dict[Path, ChangeSummary]  # by each part's folder


def release(project: OpenProject, copies: Copies, *, preview: bool, wanted: str | None = None) -> Released:
    """Write a new version, unless the latest has this content. `wanted` is a version that the curator asks for."""
    gated = pass_gates(project, preview=preview)
    planned = plan_release(project, gated, copies, preview=preview)
    content = planned.public.content
    versioned = _versioned(project, planned, wanted)
    version = versioned.version
    report = _readiness(project, gated, planned, versioned)
    if not versioned.is_new:
        return _result(project, planned, version, report, written=False)

    notice("\n".join([f"Readiness of {version}:", *report.lines()]))
    _write_whole(project, planned, version, versioned.changes)
    _warn_of_useless_keys(content)
    _warn_of_guessable_figures(project, content)
    issued = project.db.fact(_ISSUED) or {}
    project.db.set_fact(_ISSUED, issued | {str(version): content.fingerprint})
    return _result(project, planned, version, report, written=True)


def readiness(project: OpenProject, copies: Copies, *, preview: bool, wanted: str | None = None) -> Readiness:
    """What `release` would report. Where that would refuse, this says why."""
    gated = pass_gates(project, preview=preview)
    try:
        planned = plan_release(project, gated, copies, preview=preview)
        versioned = _versioned(project, planned, wanted)
    except EditwrightError as refusal:
        return replace(assess(project, gated), refusal=str(refusal))
    return _readiness(project, gated, planned, versioned)


def is_released(project: OpenProject) -> bool:
    """Whether the latest full release holds just what a new one would. Any new image means that it does not."""
    try:
        latest = latest_release(project.releases, preview=False)
        if latest is None:
            return False
        planned = plan_release(project, pass_gates(project, preview=False), lambda _: [], preview=False)
    except EditwrightError:
        return False
    return latest.manifest.fingerprint == planned.public.content.fingerprint


def _versioned(project: OpenProject, planned: PlannedRelease, wanted: str | None) -> _Versioned:
    content = planned.public.content
    latest = latest_release(project.releases, preview=content.preview)
    if latest and latest.manifest.fingerprint == content.fingerprint and _satisfies(latest.version, wanted):
        return _Versioned(latest.version, is_new=False, changes={})

    last_full = latest_release(project.releases, preview=False) if content.preview else latest
    changes = _changes_since(project, last_full, planned) if last_full else {}
    bump = _bump(project, last_full, planned, changes) if last_full else "none"
    version = _choose_version(project, content, bump, wanted)
    path = project.releases / str(version)
    if path.exists():
        raise EditwrightError(f"{path} exists and is never overwritten. Move it out of {project.releases}.")
    summaries = {folder: part.summary(str(last_full.version)) for folder, part in changes.items()} if last_full else {}
    return _Versioned(version, is_new=True, changes=summaries)


def _readiness(project: OpenProject, gated: Gated, planned: PlannedRelease, versioned: _Versioned) -> Readiness:
    """Of the samples in either part."""
    ids = {row["id"] for part in _parts_by_folder(project, planned).values() for row in part.rows}
    entries = [entry for entry in gated.entries if entry.id in ids]
    report = assess(project, replace(gated, entries=entries, left_out=planned.left_out))
    return replace(report, version=str(versioned.version), is_new=versioned.is_new)


def _warn_of_useless_keys(content: ManifestContent) -> None:
    if not content.imported_keys:
        return
    keys = Counter(sample.key for sample in content.samples if sample.key)
    ids = {sample.id for sample in content.samples if sample.key != sample.id}
    ambiguous = [key for key, times in keys.items() if times > 1 or key in ids]
    if not keys:
        notice("Warning: `imported_keys` is on, but no sample was imported with a key, so the column `key` is empty.")
    elif ambiguous:
        notice(
            f'Warning: {count(len(ambiguous), "key")} cannot name an output, such as "{ambiguous[0]}", which is also '
            "another sample's key or id. Give the rows keys of their own, run `editwright import` again, and release."
        )


def _warn_of_guessable_figures(project: OpenProject, content: ManifestContent) -> None:
    if not project.settings.release.held_out:
        return
    renderings = project.ledger.renderings()
    guessable = [sample for sample in content.samples if sample.family and not renderings[sample.id].secret]
    if guessable:
        notice(
            f"Warning: {count(len(guessable), 'rendered sample')} cannot be held out, having been drawn from the open "
            f"`seed` before `held_out` was set. Raise the quotas, or run `editwright picks redo {guessable[0].task}`."
        )


def _satisfies(version: Version, wanted: str | None) -> bool:
    if wanted is None:
        return True
    parsed = Version.parse(wanted)
    return parsed is not None and parsed.numbers == version.numbers


def _parts_by_folder(project: OpenProject, planned: PlannedRelease) -> dict[Path, PlannedPart]:
    """The public part comes last, since its folder is what makes the release."""
    if planned.private:
        return {project.held_out: planned.private, project.releases: planned.public}
    return {project.releases: planned.public}


def _changes_since(project: OpenProject, last: EarlierRelease, planned: PlannedRelease) -> dict[Path, Changes]:
    """For each part of which the earlier version is at hand."""
    changes = {}
    for folder, part in _parts_by_folder(project, planned).items():
        earlier = folder / str(last.version)
        if earlier.is_dir():
            changes[folder] = compare(read_manifest(earlier), part.content, project.protocols)
    return changes


def _bump(project: OpenProject, last: EarlierRelease, planned: PlannedRelease, changes: Mapping[Path, Changes]) -> Bump:
    bumps: list[Bump] = ["none", *(part.bump for part in changes.values())]
    was_held_out = last.manifest.held_out
    if was_held_out and project.held_out not in changes and was_held_out != planned.public.content.held_out:
        bumps.append("major")  # The private part changed, and what it held cannot be seen.
    if planned.private and not was_held_out:
        bumps.append("minor")
    return max(bumps, key=BUMPS.index)


def _choose_version(project: OpenProject, content: ManifestContent, bump: Bump, wanted: str | None) -> Version:
    """A version whose folder was deleted, as after a takedown, is never given to other content."""
    present = released_versions(project.releases)
    stored = project.db.fact(_ISSUED) or {}
    issued = {version: fingerprint for name, fingerprint in stored.items() if (version := Version.parse(name))}
    known = sorted({*present, *issued}, key=lambda version: version.order)

    same_kind = [version for version in known if version.preview == content.preview]
    if not wanted and same_kind and same_kind[-1] not in present and issued[same_kind[-1]] == content.fingerprint:
        return same_kind[-1]
    full = [version for version in known if not version.preview]
    if full and full[-1] not in present:
        bump = "major"
    return next_version(known, bump, preview=content.preview, wanted=wanted)


def _write_whole(
    project: OpenProject, planned: PlannedRelease, version: Version, changes: Mapping[Path, ChangeSummary]
) -> None:
    """Write the parts under a hidden name, and then move them into place."""
    parts = _parts_by_folder(project, planned)
    _remove_partial(project)
    try:
        for folder, part in parts.items():
            _write_part(project, folder / _PARTIAL, part, version, changes.get(folder))
        with project.db.transaction():
            project.db.set_fact("canary", planned.canary)
            project.db.run_many("INSERT OR IGNORE INTO parts VALUES (?, ?)", planned.image_parts.items())
        # A private part with no public one is left from a kill.
        orphan = project.held_out / str(version)
        if orphan.exists():
            orphan.rename(project.held_out / f".unreleased-{read_manifest(orphan).hash[:8]}-{os.getpid()}")
        for folder in parts:
            (folder / _PARTIAL).rename(folder / str(version))
    finally:
        _remove_partial(project)


def _remove_partial(project: OpenProject) -> None:
    for folder in (project.held_out, project.releases):
        shutil.rmtree(folder / _PARTIAL, ignore_errors=True)


def _write_part(
    project: OpenProject, folder: Path, part: PlannedPart, version: Version, changes: ChangeSummary | None
) -> None:
    folder.mkdir(parents=True)
    shards, shard_sums = write_shards(folder, part.rows, project.assets)
    manifest, manifest_text = complete_manifest(part.content, str(version), changes, shards)
    agreement = [row for row in quality(project).rounds if row.task is None]
    files = {
        FILE_NAME: manifest_text.encode(),
        "README.md": card(manifest, part.rows, agreement, project.protocols, part.derived).encode(),
        "tasks.png": figure(manifest),
        "croissant.json": croissant(manifest, shard_sums).encode(),
        "ATTRIBUTION.csv": attribution(part.rows).encode(),
    }
    sums = shard_sums | {name: digest_bytes(data) for name, data in files.items()}
    files[checksums.FILE_NAME] = checksums.checksum_text(dict(sorted(sums.items()))).encode()
    for name, data in files.items():
        with (folder / name).open("wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())


def _result(
    project: OpenProject, planned: PlannedRelease, version: Version, report: Readiness, *, written: bool
) -> Released:
    private = planned.private
    return Released(
        path=project.releases / str(version),
        written=written,
        samples=len(planned.public.rows),
        tasks=len(planned.public.content.tasks),
        left_out=planned.left_out,
        held_out=len(private.rows) if private else 0,
        held_out_path=project.held_out / str(version) if private else None,
        readiness=report,
    )
