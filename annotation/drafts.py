"""What a drafter returns, and the checks that any instruction and checklist must pass."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..core.instructions import highest_image_number
from ..core.records import Content, Drafting


@dataclass(frozen=True)
class Dropped:
    drafting: Drafting
    reason: str


def fault_in(content: Content, languages: Sequence[str]) -> str | None:
    if missing := [language for language in languages if language not in content.instructions]:
        return f"the instruction in {missing[0]} is missing"
    questions = [item.question for item in content.checklist]
    named = max(map(highest_image_number, [*content.instructions.values(), *questions]))
    if named > len(content.sources):
        return f"it mentions image {named}, but the sample has only {len(content.sources)}"
    if len({question.casefold() for question in questions}) < len(questions):
        return "the checklist asks the same question twice"
    if not any(item.dimension in ("IF", "R") for item in content.checklist):
        return "the checklist has no IF question, so nothing checks that the edit was made"
    return None
