"""What changed between two releases, and how far that moves the version."""

from dataclasses import dataclass
from typing import Any, Literal

from ..contents.manifest import Manifest

Bump = Literal["none", "patch", "minor", "major"]
BUMPS: tuple[Bump, ...] = ("none", "patch", "minor", "major")

_FIELDS = {
    "source_sha256": "source images",
    "target_sha256": "target image",
    "explicit_instructions": "explicit instructions",
}
_SCORING = ("subset", "protocol", "rubric", "rubric_weights")
_DESCRIBING = ("name", "description", "license", "languages", "citation", "review")


@dataclass(frozen=True)
class Changes:
    added: list[str]
    removed: list[str]
    changed: dict[str, list[str]]  # each sample's fields that bear on its score
    scoring: list[str]
    annotated: list[str]  # samples whose credits or review level alone changed
    metadata: list[str]

    @property
    def bump(self) -> Bump:
        """Major if old scores no longer compare, minor if the old set can still be scored, and otherwise patch."""
        if self.removed or self.changed or self.scoring:
            return "major"
        return "minor" if self.added else "patch" if self.annotated or self.metadata else "none"

    def summary(self) -> dict[str, Any]:
        counts = {key: len(getattr(self, key)) for key in ("added", "removed", "changed", "annotated")}
        return counts | {"scoring": self.scoring, "metadata": self.metadata}


def compare(old: Manifest, new: Manifest) -> Changes:
    before, after = ({sample["id"]: sample for sample in manifest["samples"]} for manifest in (old, new))
    changed, annotated = {}, []
    for id in (id for id in after if id in before and before[id] != after[id]):
        keys = [key for key in after[id] if not key.endswith("_hash") and after[id][key] != before[id].get(key)]
        if keys:
            changed[id] = [_FIELDS.get(key, key) for key in keys]
        else:
            annotated.append(id)
    old_tasks = {task["id"]: task for task in old["tasks"]}
    tasks = [(old_tasks[task["id"]], task) for task in new["tasks"] if task["id"] in old_tasks]
    scoring = [
        f"the {name} protocol" for name, rules in new["protocols"].items() if old["protocols"].get(name, rules) != rules
    ]
    scoring += [
        f"the {key.replace('_', ' ')} of {now['id']}" for was, now in tasks for key in _SCORING if was[key] != now[key]
    ]
    scoring += [f"the {key} for judging" for key, rules in new["judging"].items() if old["judging"].get(key) != rules]
    scoring += ["the language of `instruction`"] * (old["languages"][0] != new["languages"][0])
    metadata = [key for key in _DESCRIBING if old.get(key) != new.get(key)]
    metadata += [
        f"the {key} of {now['id']}"
        for was, now in tasks
        for key in ("name", "category", "edit")
        if was[key] != now[key]
    ]
    return Changes(
        [id for id in after if id not in before],
        [id for id in before if id not in after],
        changed,
        scoring,
        annotated,
        metadata,
    )
