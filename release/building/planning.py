"""What a release would hold, worked out without writing anything."""

import re
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import EditwrightError
from ...core.formats.hashing import digest
from ...core.formats.versions import Version, released_versions
from ...core.models.prompting import Prompts
from ...core.project import OpenProject
from ..contents.manifest import Manifest, describe_release, read_manifest
from ..contents.rows import Row, row_of
from .gates import BOTH_PARTS, Entry, pass_gates
from .licensing import conflict, fitting
from .splitting import Copies, Part, assign_parts

_LISTED = 20


@dataclass(frozen=True)
class Draft:
    """One part's manifest, with no version or shards yet."""

    manifest: Manifest
    rows: list[Row]


@dataclass(frozen=True)
class Plan:
    public: Draft
    private: Draft | None
    parts: dict[str, Part]  # of each image
    left_out: dict[str, int]
    canary: str


def plan(project: OpenProject, copies: Copies, *, preview: bool) -> Plan:
    entries, left_out = pass_gates(project, preview=preview)
    _check_licences(project, entries)
    settings, placed = project.settings, dict(project.db.rows("SELECT image, part FROM parts"))
    samples = {entry.id: (entry.task.id, [file.image or "" for file in entry.credits]) for entry in entries}
    parts: dict[str, Part | None] = dict.fromkeys(samples, "public")
    if settings.release.held_out or "private" in placed.values():
        images = {image for _, own in samples.values() for image in own}
        pairs = copies(sorted(images | placed.keys()))
        parts = assign_parts(samples, placed, pairs, settings.release.held_out, settings.seed)
    if torn := sum(part is None for part in parts.values()):
        left_out[BOTH_PARTS] = torn
    # The same in every version, and unlike any other project's.
    canary = (
        project.db.fact("canary")
        or f"editwright canary {uuid.UUID(digest(settings.name, sorted(samples))[:32], version=4)}"
    )

    def draft(part: Part, held_out: Draft | None) -> Draft | None:
        if not (own := [entry for entry in entries if parts[entry.id] == part]):
            return None
        rows = [row_of(entry, settings.languages[0]) | {"canary": canary} for entry in own]
        tasks = list({entry.task.id: entry.task for entry in own}.values())
        # The public part commits to the private one without giving any of it away.
        promise = held_out and {"samples": len(held_out.rows), "fingerprint": held_out.manifest["fingerprint"]}
        prompts = Prompts.of(project.root)
        return Draft(
            describe_release(settings, prompts, tasks, rows, preview=preview, part=part, held_out=promise), rows
        )

    private = draft("private", None)
    if not (public := draft("public", private)):
        raise EditwrightError("Every sample is held out, since they share images. Add samples, or lower `held_out`.")
    _check_secrets(project, public.rows + (private.rows if private else []))
    return Plan(
        public,
        private,
        {image: part for id, part in parts.items() if part for image in samples[id][1]},
        left_out,
        canary,
    )


def latest(folder: Path, *, preview: bool) -> tuple[Version, Manifest] | None:
    versions = [version for version in released_versions(folder) if version.preview == preview]
    return (versions[-1], read_manifest(folder / str(versions[-1]))) if versions else None


def _check_licences(project: OpenProject, entries: Sequence[Entry]) -> None:
    settings, files = project.settings.release, {file.image: file for entry in entries for file in entry.credits}
    reasons = {
        terms: conflict(terms, settings.license, settings.also_allow)
        for terms in {file.license for file in files.values()}
    }
    if not (blocked := sorted((file for file in files.values() if reasons[file.license]), key=lambda file: file.path)):
        return
    lines = [f"\n  {file.path}: {file.license} {reasons[file.license]}" for file in blocked[:_LISTED]]
    lines += [f"\n  and {len(blocked) - _LISTED:,} more"] * (len(blocked) > _LISTED)
    fits = [
        option
        for option in sorted(set(map(fitting, reasons)))
        if not any(conflict(terms, option, settings.also_allow) for terms in reasons)
    ]
    fix = f'Set `license = "{fits[0]}"` under [release], or remove' if fits else "Remove"
    raise EditwrightError(
        f"These images cannot be in a release under {settings.license or 'no licence'}:{''.join(lines)}\n"
        f"{fix} them with "
        "`editwright withdraw FILE`. If you may include a licence's images, list it in `also_allow`."
    )


def _check_secrets(project: OpenProject, rows: Sequence[Row]) -> None:
    """A key or a path can be pasted into a text by accident."""
    names = (project.settings.vlm.api_key_env, "HF_TOKEN", "LABEL_STUDIO_API_KEY", "LABEL_STUDIO_PASSWORD")
    secrets = {value: name for name in names if len(value := project.secret(name)) >= 10} | {
        str(project.root) + "/": "the project's path"
    }
    pattern = re.compile("|".join(map(re.escape, secrets)))
    for row in rows:
        if found := pattern.search(
            repr(
                [row[key] for key in ("instructions", "explicit_instructions", "rationale", "checklist", "attribution")]
            )
        ):
            raise EditwrightError(f"Sample {row['id']} contains {secrets[found[0]]}. Correct its text or its metadata.")
