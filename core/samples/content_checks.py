"""The checks that any instruction and checklist must pass, whoever wrote them."""

from collections.abc import Sequence

from .image_numbers import highest_image_number
from .records import Content


def fault_in(content: Content, languages: Sequence[str]) -> str | None:
    """Say what is wrong with a sample's text, if anything is."""
    missing = [language for language in languages if language not in content.instructions]
    if missing:
        return f"the instruction in {missing[0]} is missing"
    questions = [item.question for item in content.checklist]
    texts = [*content.instructions.values(), *content.explicit.values(), *questions]
    named = max(highest_image_number(text) for text in texts)
    if named > len(content.sources):
        return f"it mentions image {named}, but the sample has only {len(content.sources)}"
    if len({question.casefold() for question in questions}) < len(questions):
        return "the checklist asks the same question twice"
    if questions and not any(item.dimension in ("IF", "R") for item in content.checklist):
        return "the checklist has no IF question, so nothing checks that the edit was made"
    return None
