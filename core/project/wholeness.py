"""Which samples have texts that disagree, with nobody having overruled that."""

import json
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from ..formats.versions import released_versions
from ..reviews.approval import MISMATCHES
from ..samples.mismatches import between_languages, mismatches_in
from ..samples.records import Content, Verdict
from .opening import OpenProject

# Instructions, explicit versions, and questions with their expected answers.
_Texts = tuple[Mapping[str, str], Mapping[str, str], list[tuple[str, str]]]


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
        """Overruling approves, so a text's author may do it only once others have passed the text."""
        authors = {} if self._project.settings.review.solo else self._project.ledger.human_authors()
        latest = {
            (decision.subject, decision.round, decision.reviewer): decision.verdict
            for decision in self._project.ledger.decisions()
            if decision.verdict not in (Verdict.IGNORED, Verdict.RETURNED)
            and (decision.round == MISMATCHES.name or authors.get(decision.subject) != decision.reviewer)
        }
        return {subject for (subject, _, _), verdict in latest.items() if verdict == Verdict.OVERRULE}

    @cached_property
    def _released(self) -> dict[str, list[_Texts]]:
        """The texts with which each sample has been in a full release, public or held out."""
        released: dict[str, list[_Texts]] = {}
        for folder in (self._project.releases, self._project.held_out):
            for version in released_versions(folder):
                if not version.preview:
                    for id, texts in _texts_in(folder / str(version)).items():
                        released.setdefault(id, []).append(texts)
        return released


def _texts_in(release: Path) -> dict[str, _Texts]:
    try:
        return {
            sample["id"]: (
                sample["instructions"],
                sample["explicit_instructions"],
                [(item["question"], item["expected"]) for item in sample["checklist"]],
            )
            for sample in json.loads((release / "manifest.json").read_bytes())["samples"]
        }
    except (OSError, ValueError, KeyError, TypeError):  # `verify` and `release` name a damaged manifest.
        return {}


def _texts(content: Content) -> _Texts:
    return content.instructions, content.explicit, [(item.question, item.expected) for item in content.checklist]
