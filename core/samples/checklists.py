"""Comparing a checklist's questions."""

import re

_FILLER = re.compile(
    r"\b(an?|the|is|are|was|were|do|does|ha[sv]e?|been|be|of|in|on|to|its?|image|edited|still|now|there)\b"
)


def telling_words(question: str) -> set[str]:
    """The words by which to compare two questions, leaving out those that most questions have."""
    return set(re.findall(r"\w+", _FILLER.sub("", question.casefold())))
