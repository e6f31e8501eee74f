"""What a release would hold, worked out without writing anything."""

import re
import uuid
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import EditwrightError
from ...core.formats.hashing import digest
from ...core.formats.versions import Version, released_versions
from ...core.models.prompting import Prompts
from ...core.project import OpenProject
from ...core.samples.protocols import Protocol
from ...core.workspace.steering import pilot_drops
from ..contents.manifest import (
    DIFFICULTY_FIELDS,
    EXTENDED_FORMAT,
    FORMAT,
    Citation,
    HeldOut,
    JudgingRules,
    Manifest,
    ManifestContent,
    ManifestTask,
    Part,
    ReviewRules,
    read_manifest,
)
from ..contents.rows import (
    Row,
    declared_column,
    difficulty_columns,
    instruction_columns,
    manifest_sample,
    rendering_columns,
    row_of,
)
from .gates import BOTH_PARTS, Entry, Gated, require_entries
from .licensing import conflict, fitting
from .splitting import Copies, assign_parts

_LISTED = 20
_TEXT_COLUMNS = (
    "instructions",
    "explicit_instructions",
    "rationale",
    "checklist",
    "attribution",
    "key",
    "declared",
    *DIFFICULTY_FIELDS,
)


@dataclass(frozen=True)
class PlannedPart:
    """The public or the private part of a release that is not written yet."""

    content: ManifestContent
    rows: list[Row]
    derived: Counter[str]  # samples, by how their source was made from their target


@dataclass(frozen=True)
class PlannedRelease:
    """All that stage 6 would write."""

    public: PlannedPart
    private: PlannedPart | None
    image_parts: dict[str, Part]
    left_out: dict[str, int]  # samples, by the gate that stopped them
    canary: str


@dataclass(frozen=True)
class EarlierRelease:
    """A release that the project has made."""

    version: Version
    manifest: Manifest


def plan_release(project: OpenProject, gated: Gated, copies: Copies, *, preview: bool) -> PlannedRelease:
    require_entries(gated)
    entries = gated.entries
    left_out = dict(gated.left_out)
    editors = _pilot_editors(project, gated)
    _check_licences(project, entries)
    parts = _sample_parts(project, entries, copies)
    torn = [id for id, part in parts.items() if part is None]
    if torn:
        left_out[BOTH_PARTS] = len(torn)
    canary = _canary(project, entries)

    public_entries = [entry for entry in entries if parts[entry.id] == "public"]
    private_entries = [entry for entry in entries if parts[entry.id] == "private"]
    if not public_entries:
        raise EditwrightError("Every sample is held out, since they share images. Add samples, or lower `held_out`.")
    private = held_out = None
    if private_entries:
        private = _plan_part(project, "private", private_entries, canary, None, editors, preview=preview)
        held_out = HeldOut(samples=len(private.rows), fingerprint=private.content.fingerprint)
    public = _plan_part(project, "public", public_entries, canary, held_out, editors, preview=preview)
    _check_secrets(project, public.rows + (private.rows if private else []))

    image_parts: dict[str, Part] = {}
    for entry in entries:
        part = parts[entry.id]
        if part:
            image_parts.update(dict.fromkeys(entry.images, part))
    return PlannedRelease(public, private, image_parts, left_out, canary)


def latest_release(folder: Path, *, preview: bool) -> EarlierRelease | None:
    """The latest preview in a folder of releases, or the latest full one."""
    versions = [version for version in released_versions(folder) if version.preview == preview]
    if not versions:
        return None
    return EarlierRelease(versions[-1], read_manifest(folder / str(versions[-1])))


def judge_prompts(project: OpenProject) -> Prompts:
    """An upgrade alone makes no new version: after a full release, the built-in prompts stay those that it froze."""
    earlier = latest_release(project.releases, preview=False)
    frozen = [rules.prompts for rules in earlier.manifest.protocols.values()] if earlier else []
    return Prompts.of(project.root).continuing(frozen)


def _pilot_editors(project: OpenProject, gated: Gated) -> tuple[str, ...]:
    """The editors on whose account a released task lacks a sample."""
    drops = pilot_drops(project.db)
    tasks = {entry.task.id for entry in gated.entries}
    editors = set()
    for status in gated.statuses:
        if status.sample.id in drops and status.steered_away and status.sample.task in tasks:
            editors.update(drops[status.sample.id].editors)
    return tuple(sorted(editors))


def _sample_parts(project: OpenProject, entries: Sequence[Entry], copies: Copies) -> Mapping[str, Part | None]:
    settings = project.settings
    placed = dict(project.db.rows("SELECT image, part FROM parts"))
    if not settings.release.held_out and "private" not in placed.values():
        return {entry.id: "public" for entry in entries}
    samples = {entry.id: (entry.task.id, entry.images) for entry in entries}
    images = {image for entry in entries for image in entry.images}
    pairs = copies(sorted(images | placed.keys()))
    guessable = [entry for entry in entries if entry.rendering and not entry.rendering.secret]
    for image in (image for entry in guessable for image in entry.images):
        placed.setdefault(image, "public")
    return assign_parts(samples, placed, pairs, settings.release.held_out, settings.seed)


def _canary(project: OpenProject, entries: Sequence[Entry]) -> str:
    """A string that is the same in every version, and unlike any other project's."""
    stored = project.db.fact("canary")
    if stored:
        return stored
    seed = digest(project.settings.name, sorted(entry.id for entry in entries))
    return f"editwright canary {uuid.UUID(seed[:32], version=4)}"


def _plan_part(
    project: OpenProject,
    part: Part,
    entries: Sequence[Entry],
    canary: str,
    held_out: HeldOut | None,
    piloted_with: tuple[str, ...],
    *,
    preview: bool,
) -> PlannedPart:
    settings = project.settings
    rows = [row_of(entry, project.protocols[entry.protocol], settings.languages[0], canary) for entry in entries]
    if settings.release.imported_keys:
        keys = project.ledger.imported_keys()
        rows = [row | {"key": keys.get(row["id"])} for row in rows]
    has_rendered = any(entry.rendering for entry in entries)
    if has_rendered:
        rows = [row | rendering_columns(entry.rendering) for row, entry in zip(rows, entries, strict=True)]
    if any(entry.revision.content.challenge for entry in entries):
        rows = [row | difficulty_columns(entry.revision.content) for row, entry in zip(rows, entries, strict=True)]
    if any(entry.declared for entry in entries):
        rows = [row | declared_column(entry) for row, entry in zip(rows, entries, strict=True)]
    prompts = judge_prompts(project)
    protocols = {
        name: project.protocols[name].with_prompts(prompts.text)
        for name in sorted({entry.protocol for entry in entries})
    }
    url = f"https://huggingface.co/datasets/{settings.release.repo}" if settings.release.repo else ""
    judging = JudgingRules.of(settings)
    has_further_settings = any(judge.has_further_settings for judge in judging.judges)
    is_extended = settings.release.imported_keys or settings.evaluate.rank_by != "score" or has_further_settings
    content = ManifestContent(
        format=EXTENDED_FORMAT if is_extended or has_rendered else FORMAT,
        name=settings.name,
        description=settings.release.description,
        preview=preview,
        part=part,
        held_out=held_out,
        canary=canary,
        citation=Citation(authors=settings.release.authors, year=settings.release.year, url=url),
        license=settings.release.license,
        languages=settings.languages,
        review=ReviewRules(solo=settings.review.solo, rounds=tuple(settings.review.active_rounds)),
        judging=judging,
        protocols={name: protocol.freeze() for name, protocol in protocols.items()},
        tasks=_manifest_tasks(entries),
        imported_keys=settings.release.imported_keys,
        rank_by=settings.evaluate.rank_by,
        piloted_with=piloted_with,
        fingerprint="",
        samples=tuple(manifest_sample(row) for row in rows),
    )
    by_language = content.language_columns
    rows = [row | instruction_columns(row, by_language) for row in rows]
    derived = Counter(entry.derived for entry in entries if entry.derived)
    return PlannedPart(content.model_copy(update={"fingerprint": _fingerprint(content, protocols)}), rows, derived)


def _manifest_tasks(entries: Sequence[Entry]) -> tuple[ManifestTask, ...]:
    """A task's `images` is the most that one of its samples has, since its families may differ in that."""
    images: dict[str, int] = {}
    for entry in entries:
        images[entry.task.id] = max(images.get(entry.task.id, 0), len(entry.sources))
    tasks = {entry.task.id: entry.task for entry in entries}
    return tuple(
        ManifestTask.model_validate(task.model_copy(update={"images": images[id]}), from_attributes=True)
        for id, task in tasks.items()
    )


def _fingerprint(content: ManifestContent, protocols: Mapping[str, Protocol]) -> str:
    """Hash what a release means, in the terms of format 1, so that a newer format alone makes no new version."""
    described = content.model_dump(exclude={"fingerprint", "samples"})
    described["format"] = 1
    described["protocols"] = {name: protocol.identity() for name, protocol in protocols.items()}
    if content.imported_keys:
        described["imported_keys"] = [sample.key for sample in content.samples]
    if content.has_rated:
        described["difficulty"] = [sample.model_dump(include={*DIFFICULTY_FIELDS}) for sample in content.samples]
    if content.has_declared:
        described["declared"] = [sample.model_dump(include={"declared"}) for sample in content.samples]
    return digest(described, [(sample.id, sample.content_hash, sample.metadata_hash) for sample in content.samples])


def _check_licences(project: OpenProject, entries: Sequence[Entry]) -> None:
    settings = project.settings.release
    files = {file.image: file for entry in entries for file in entry.credits}.values()
    licences = {file.license for file in files}
    conflicts = {licence: conflict(licence, settings.license, settings.also_allow) for licence in licences}
    blocked = sorted((file for file in files if conflicts[file.license]), key=lambda file: file.path)
    if not blocked:
        return
    lines = [f"These images cannot be in a release under {settings.license or 'no licence'}:"]
    lines += [f"  {file.path}: {file.license} {conflicts[file.license]}" for file in blocked[:_LISTED]]
    if len(blocked) > _LISTED:
        lines.append(f"  and {len(blocked) - _LISTED:,} more")
    fits_all = [
        option
        for option in sorted({fitting(licence) for licence in licences})
        if not any(conflict(licence, option, settings.also_allow) for licence in licences)
    ]
    fix = f'Set `license = "{fits_all[0]}"` under [release], or remove' if fits_all else "Remove"
    lines.append(
        f"{fix} them with `editwright withdraw FILE`. If you may include a licence's images, list it in `also_allow`."
    )
    raise EditwrightError("\n".join(lines))


def _check_secrets(project: OpenProject, rows: Sequence[Row]) -> None:
    """Refuse a key or a path that was pasted into a text by accident."""
    names = (
        project.settings.vlm.api_key_env,
        "HF_TOKEN",
        "LABEL_STUDIO_API_KEY",
        "LABEL_STUDIO_PASSWORD",
        "HELD_OUT_SEED",
    )
    secrets = {value: name for name in names if len(value := project.secret(name)) >= 10}
    secrets[f"{project.root}/"] = "the project's path"
    pattern = re.compile("|".join(map(re.escape, secrets)))
    for row in rows:
        leak = pattern.search(repr([row.get(column) for column in _TEXT_COLUMNS]))
        if leak:
            raise EditwrightError(f"Sample {row['id']} contains {secrets[leak[0]]}. Correct its text or its metadata.")
