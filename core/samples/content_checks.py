"""The checks that any instruction and checklist must pass, whoever wrote them."""

from collections.abc import Sequence

from .image_numbers import image_numbers
from .records import Content


def fault_in(content: Content, languages: Sequence[str]) -> str | None:
    if missing := [language for language in languages if language not in content.instructions]:
        return f"the instruction in {missing[0]} is missing"
    questions = [item.question for item in content.checklist]
    texts = [*content.instructions.values(), *content.explicit.values(), *questions]
    if (named := max((number for text in texts for number in image_numbers(text)), default=0)) > len(content.sources):
        return f"it mentions image {named}, but the sample has only {len(content.sources)}"
    if len({question.casefold() for question in questions}) < len(questions):
        return "the checklist asks the same question twice"
    if questions and not any(item.dimension in ("IF", "R") for item in content.checklist):
        return "the checklist has no IF question, so nothing checks that the edit was made"
    return None
