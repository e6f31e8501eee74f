"""Comparing a checklist's questions, and adding up their weights."""

import re
from collections.abc import Sequence

from .records import Question

_FILLER = re.compile(
    r"\b(an?|the|is|are|was|were|do|does|ha[sv]e?|been|be|of|in|on|to|its?|image|edited|still|now|there)\b"
)


def telling_words(question: str) -> set[str]:
    """The words by which to compare two questions, leaving out those that most questions have."""
    return set(re.findall(r"\w+", _FILLER.sub("", question.casefold())))


def scoring_fault(checklist: Sequence[Question], protocol: str) -> str | None:
    """`Protocol.scoring_fault` for the importer, which has only the protocol's name."""
    total = sum(item.weight for item in checklist if item.dimension == "R")
    if protocol == "reasoning" and checklist and abs(total - 1) > 0.011:
        return f"the weights of the R questions add up to {total:g}, and must add up to 1"
    return None
