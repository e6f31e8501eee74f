"""Stage 6 from end to end. A release appears whole or not at all, and is never overwritten."""

import json
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import EditwrightError
from ..core.project import Project
from ..core.versions import Version, released_versions
from . import checksums
from .card import attribution, card
from .gates import pass_gates
from .manifest import FILE_NAME, Manifest, describe_release, read_manifest, sealed
from .rows import Row, row_of
from .shards import write_shards
from .versioning import next_version


@dataclass(frozen=True)
class Released:
    path: Path
    written: bool  # False if an existing release already has this content
    samples: int
    tasks: int
    left_out: dict[str, int]


def release(project: Project, *, preview: bool) -> Released:
    manifest, rows, left_out = _plan(project, preview=preview)
    tasks = manifest["tasks"]
    existing = released_versions(project.releases)
    same_kind = _latest(project, existing, preview=preview)
    if same_kind and same_kind["fingerprint"] == manifest["fingerprint"]:
        return Released(project.releases / same_kind["version"], False, len(rows), len(tasks), left_out)
    version = next_version(manifest, existing, _latest(project, existing, preview=False))
    path = project.releases / str(version)
    if path.exists():
        raise EditwrightError(f"{path} exists and is never overwritten. Move it out of {project.releases}.")
    scratch = project.releases / ".partial"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    try:
        _write(project, scratch, {"version": str(version)} | manifest, rows)
        scratch.rename(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    return Released(path, True, len(rows), len(tasks), left_out)


def is_released(project: Project) -> bool:
    """Whether the latest full release holds just what a new one would."""
    latest = _latest(project, released_versions(project.releases), preview=False)
    return latest is not None and latest["fingerprint"] == _plan(project, preview=False)[0]["fingerprint"]


def _plan(project: Project, *, preview: bool) -> tuple[Manifest, list[Row], dict[str, int]]:
    entries, left_out = pass_gates(project, preview=preview)
    rows = [row_of(entry, project.settings.languages[0]) for entry in entries]
    tasks = list({entry.task.id: entry.task for entry in entries}.values())
    return describe_release(project.settings, tasks, rows, preview=preview), rows, left_out


def _latest(project: Project, existing: Sequence[Version], *, preview: bool) -> Manifest | None:
    versions = [version for version in existing if version.preview == preview]
    return read_manifest(project.releases / str(versions[-1])) if versions else None


def _write(project: Project, folder: Path, manifest: Manifest, rows: Sequence[Row]) -> None:
    manifest = sealed(manifest | {"shards": write_shards(folder, rows, project.assets)})
    (folder / FILE_NAME).write_bytes(json.dumps(manifest, indent=1, ensure_ascii=False).encode() + b"\n")
    (folder / "README.md").write_bytes(card(manifest, rows).encode())
    (folder / "ATTRIBUTION.csv").write_bytes(attribution(rows).encode())
    (folder / checksums.FILE_NAME).write_bytes(checksums.checksum_text(checksums.checksums_of(folder)).encode())
    for path in folder.rglob("*"):
        if path.is_file():
            with path.open("rb+") as stream:
                os.fsync(stream.fileno())
