"""The checks that any instruction and checklist must pass, whoever wrote them."""

from collections.abc import Sequence

from ..errors import Malformed
from ..formats.limits import MAX_CELL, MAX_QUESTIONS
from ..formats.text import as_seen
from .image_numbers import highest_image_number
from .records import Content


def check_length(questions: int) -> None:
    """Raise `Malformed` for a checklist that is too long, before any time is spent on its questions."""
    if questions > MAX_QUESTIONS:
        raise Malformed(_too_many(questions))


def _too_many(questions: int) -> str:
    return f"the checklist has {questions:,} questions, and the limit is {MAX_QUESTIONS}"


def fault_in(content: Content, languages: Sequence[str]) -> str | None:
    """Say what is wrong with a sample's text, if anything is."""
    missing = [language for language in languages if language not in content.instructions]
    if missing:
        return f"the instruction in {missing[0]} is missing"
    if len(content.checklist) > MAX_QUESTIONS:
        return _too_many(len(content.checklist))
    questions = [item.question for item in content.checklist]
    texts = [*content.instructions.values(), *content.explicit.values(), *questions]
    longest = max(map(len, [*texts, content.rationale]))
    if longest > MAX_CELL:
        return f"one of its texts has {longest:,} characters, and the limit is {MAX_CELL:,}"
    named = max(highest_image_number(text) for text in texts)
    if named > len(content.sources):
        return f"it mentions image {named}, but the sample has only {len(content.sources)}"
    if len({as_seen(question).casefold() for question in questions}) < len(questions):
        return "the checklist asks the same question twice"
    if questions and not any(item.checks_edit for item in content.checklist):
        return "the checklist has no IF question, so nothing checks that the edit was made"
    return None
