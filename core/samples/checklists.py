"""What each scoring protocol asks of a checklist."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from .records import Question
from .tasks import ScoringProtocol

# The other protocols score by a rubric, and a checklist only informs their judge.
SCORED_BY_CHECKLIST = ("checklist", "reasoning", "atomic")

_PER_DIMENSION = 5
_FILLER = re.compile(
    r"\b(an?|the|is|are|was|were|do|does|ha[sv]e?|been|be|of|in|on|to|its?|image|edited|still|now|there)\b"
)


def telling_words(question: str) -> set[str]:
    """What is left to compare two questions by, without the words that most have."""
    return set(re.findall(r"\w+", _FILLER.sub("", question.casefold())))


def scoring_fault(checklist: Sequence[Question], protocol: ScoringProtocol) -> str | None:
    """What would make the protocol's arithmetic wrong. This holds whoever wrote the checklist."""
    total = sum(item.weight for item in checklist if item.dimension == "R")
    if protocol == "reasoning" and checklist and abs(total - 1) > 0.011:
        return f"the weights of the R questions add up to {total:g}, and must add up to 1"
    return None


def drafting_fault(checklist: Sequence[Question], protocol: ScoringProtocol) -> str | None:
    """What a model's checklist must meet too. A person may depart from it."""
    counts = Counter(item.dimension for item in checklist)
    if protocol == "reasoning":
        return None if counts["R"] == len(checklist) >= 2 else "it needs 2 or more questions, all of dimension R"
    if counts["R"] or len(checklist) < 3:
        return "it needs 3 or more questions, of the dimensions IF, VC and VQ"
    if any(item.weight not in (1, 2, 3) for item in checklist):
        return "each weight must be 1, 2 or 3"
    if protocol == "checklist":
        if few := [dimension for dimension in ("IF", "VC", "VQ") if counts[dimension] < _PER_DIMENSION]:
            return f"it needs {_PER_DIMENSION} or more questions for {' and '.join(few)}"
        if all(item.expected == "yes" for item in checklist):
            return 'some questions must expect "no"'
    for first, second in combinations(checklist if protocol == "atomic" else (), 2):
        ours, theirs = telling_words(first.question), telling_words(second.question)
        if (
            ours
            and theirs
            and (
                len(ours & theirs) >= 0.8 * len(ours | theirs)
                or (min(len(ours), len(theirs)) > 1 and (ours <= theirs or theirs <= ours))
            )
        ):
            return f'"{first.question}" and "{second.question}" overlap'
    return None


def weighted_for(checklist: Sequence[Question], protocol: ScoringProtocol) -> tuple[Question, ...]:
    """With the weights that the protocol fixes: R questions add up to 1, and only VC has any other than 1."""
    if protocol == "checklist":
        return tuple(item if item.dimension == "VC" else item.model_copy(update={"weight": 1.0}) for item in checklist)
    if protocol != "reasoning":
        return tuple(checklist)
    total = sum(item.weight for item in checklist)
    weights = [max(round(item.weight / total, 4), 0.0001) for item in checklist]
    weights[weights.index(max(weights))] += 1 - sum(weights)
    return tuple(item.model_copy(update={"weight": round(w, 4)}) for item, w in zip(checklist, weights, strict=True))
