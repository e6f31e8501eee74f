"""What changed between two releases, and how far that moves the version."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from pydantic import ValidationError

from ...core.samples.protocols import FrozenRules, Protocol, Protocols
from ..contents.manifest import DIFFICULTY_FIELDS, ChangeSummary, JudgingRules, ManifestContent, ManifestSample

Bump = Literal["none", "patch", "minor", "major"]
BUMPS: tuple[Bump, ...] = ("none", "patch", "minor", "major")

_FIELD_WORDS = {
    "source_sha256": "source images",
    "target_sha256": "target image",
    "explicit_instructions": "explicit instructions",
}
_TASK_SCORING = ("subset", "protocol", "rubric", "rubric_weights")
_TASK_METADATA = ("name", "category", "edit")
_RELEASE_METADATA = ("name", "description", "license", "languages", "citation", "review")
_NOT_SCORED = ("content_hash", "metadata_hash", "key", "declared", *DIFFICULTY_FIELDS)


@dataclass(frozen=True)
class Changes:
    """How a release differs from an earlier one. Samples go by their ids."""

    added: list[str]
    removed: list[str]
    changed: dict[str, list[str]]  # each sample's fields that bear on its score
    scoring: list[str]
    annotated: list[str]  # samples whose credits, tags or review level alone changed
    metadata: list[str]

    @property
    def bump(self) -> Bump:
        """Major if old scores no longer compare, minor if the old set can still be scored, and otherwise patch."""
        if self.removed or self.changed or self.scoring:
            return "major"
        if self.added:
            return "minor"
        return "patch" if self.annotated or self.metadata else "none"

    def summary(self, since: str) -> ChangeSummary:
        return ChangeSummary(
            since=since,
            added=len(self.added),
            removed=len(self.removed),
            changed=len(self.changed),
            annotated=len(self.annotated),
            scoring=self.scoring,
            metadata=self.metadata,
        )


def compare(old: ManifestContent, new: ManifestContent, protocols: Protocols) -> Changes:
    before = {sample.id: sample for sample in old.samples}
    after = {sample.id: sample for sample in new.samples}
    kept = [id for id in after if id in before]
    differing = {id: _changed_fields(before[id], after[id]) for id in kept if _differ(before[id], after[id])}
    metadata = [key for key in _RELEASE_METADATA if old.model_dump(include={key}) != new.model_dump(include={key})]
    if old.imported_keys != new.imported_keys or any(before[id].key != after[id].key for id in kept):
        metadata.append("imported keys")
    if old.piloted_with != new.piloted_with:
        metadata.append("the editors of the pilot")
    return Changes(
        added=[id for id in after if id not in before],
        removed=[id for id in before if id not in after],
        changed={id: fields for id, fields in differing.items() if fields},
        scoring=_scoring_changes(old, new, protocols),
        annotated=[id for id, fields in differing.items() if not fields],
        metadata=metadata + _task_changes(old, new, _TASK_METADATA),
    )


def _differ(old: ManifestSample, new: ManifestSample) -> bool:
    """In more than their imported keys, which count as the release's metadata."""
    return old.model_copy(update={"key": new.key}) != new


def _changed_fields(old: ManifestSample, new: ManifestSample) -> list[str]:
    fields = [key for key in ManifestSample.model_fields if key not in _NOT_SCORED]
    return [_FIELD_WORDS.get(key, key) for key in fields if getattr(old, key) != getattr(new, key)]


def _scoring_changes(old: ManifestContent, new: ManifestContent, protocols: Protocols) -> list[str]:
    changes = [
        f"the {name} protocol"
        for name, rules in new.protocols.items()
        if name in old.protocols and not _mean_the_same(old.protocols[name], rules, protocols.get(name))
    ]
    changes += _task_changes(old, new, _TASK_SCORING)
    for key in JudgingRules.model_fields:
        if getattr(old.judging, key) != getattr(new.judging, key):
            changes.append(f"the {key} for judging")
    if old.rank_by != new.rank_by:
        changes.append("what models are ranked by")
    if old.languages[0] != new.languages[0]:
        changes.append("the language of `instruction`")
    return changes


def _mean_the_same(old: FrozenRules, new: FrozenRules, protocol: type[Protocol] | None) -> bool:
    """Only the protocol knows what a key that one side lacks stands for. Rules that it cannot read must be equal."""
    if protocol:
        with suppress(ValidationError):
            return protocol.thaw(old).identity() == protocol.thaw(new).identity()
    return old == new


def _task_changes(old: ManifestContent, new: ManifestContent, keys: tuple[str, ...]) -> list[str]:
    before = {task.id: task for task in old.tasks}
    changes = []
    for task in new.tasks:
        if task.id in before:
            differing = [key for key in keys if getattr(before[task.id], key) != getattr(task, key)]
            changes += [f"the {key.replace('_', ' ')} of {task.id}" for key in differing]
    return changes
