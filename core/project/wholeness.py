"""Which samples have texts that disagree, with nobody having overruled that."""

import json
from collections.abc import Iterable, Mapping
from functools import cached_property

from ..formats.versions import released_versions
from ..samples.mismatches import between_languages, mismatches_in
from ..samples.records import Content, Verdict
from .opening import OpenProject

_Texts = tuple[Mapping[str, str], Mapping[str, str], list[str]]  # instructions, explicit versions, questions


class Wholeness:
    """Finds a revision's open mismatches. Decisions and releases are read only once there is one."""

    def __init__(self, project: OpenProject) -> None:
        self._project = project

    def of_current(self) -> dict[str, tuple[str, ...]]:
        """For each sample's current revision, by its id. Most have never been fixed, and those are not read whole."""
        suspects = [
            id
            for id, is_fixed, instructions, explicit in self._project.ledger.texts_to_compare()
            if is_fixed or between_languages(instructions, explicit)
        ]
        return {id: self.of(id) for id in suspects}

    def of(self, revision: str) -> tuple[str, ...]:
        history = self._project.ledger.since_draft(revision)
        content = history[-1].content
        is_as_rendered = content.rendering and len(history) == 1
        found = [] if is_as_rendered else mismatches_in(history)
        if not found or revision in self._overruled or _texts(content) in self._released.get(history[-1].sample, ()):
            return ()
        return tuple(found)

    @cached_property
    def _overruled(self) -> set[str]:
        latest = {
            (decision.subject, decision.reviewer): decision.verdict
            for decision in self._project.ledger.decisions()
            if decision.verdict not in (Verdict.IGNORED, Verdict.RETURNED)
        }
        return {subject for (subject, _), verdict in latest.items() if verdict == Verdict.OVERRULE}

    @cached_property
    def _released(self) -> dict[str, list[_Texts]]:
        """The texts with which each sample has been in a full release. It stays in later ones as it is."""
        released: dict[str, list[_Texts]] = {}
        for sample in self._released_samples():
            questions = [item["question"] for item in sample["checklist"]]
            released.setdefault(sample["id"], []).append(
                (sample["instructions"], sample["explicit_instructions"], questions)
            )
        return released

    def _released_samples(self) -> Iterable[dict]:
        for folder in (self._project.releases, self._project.held_out):
            for version in released_versions(folder):
                if version.preview:
                    continue
                try:
                    yield from json.loads((folder / str(version) / "manifest.json").read_bytes())["samples"]
                except (OSError, ValueError, KeyError):  # `verify` and `release` name a damaged manifest.
                    continue


def _texts(content: Content) -> _Texts:
    return content.instructions, content.explicit, [item.question for item in content.checklist]
