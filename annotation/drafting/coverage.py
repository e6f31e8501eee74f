"""What a task's samples cover so far, and which difficulty it lacks most."""

import random
from collections import Counter
from collections.abc import Sequence

from ...core.samples.records import DIFFICULTIES, Difficulty, Proposal, Record
from ...core.samples.tasks import Task

_USUAL_MIX: dict[Difficulty, float] = {"easy": 1, "medium": 2, "hard": 2}
_TEXTS_SHOWN = 12
_LONGEST_SHOWN = 300  # characters


class Coverage(Record):
    """What the drafter is told of a task's other samples."""

    count: int
    texts: tuple[str, ...]
    skills: dict[str, int]
    wanted: Difficulty


def coverage_of(task: Task, kept: Sequence[Proposal], sample: str) -> Coverage:
    """Each sample is shown other texts, so that they do not all rush for one gap."""
    shown = random.Random(sample).sample(kept, min(len(kept), _TEXTS_SHOWN))
    skills = Counter(skill for proposal in kept if proposal.challenge for skill in proposal.challenge.skills)
    lacking = shortfalls(task, kept)
    return Coverage(
        count=len(kept),
        texts=tuple(" ".join(proposal.instruction.split())[:_LONGEST_SHOWN] for proposal in shown),
        skills=dict(skills.most_common()),
        wanted=max(reversed(DIFFICULTIES), key=lacking.__getitem__),
    )


def shortfalls(task: Task, kept: Sequence[Proposal]) -> dict[Difficulty, float]:
    """By how many samples each difficulty would fall short of its share, with one more sample to come."""
    mix = task.difficulty or _USUAL_MIX
    counts = Counter(proposal.challenge.difficulty for proposal in kept if proposal.challenge)
    per_weight = (counts.total() + 1) / sum(mix.values())
    return {level: round(mix.get(level, 0) * per_weight - counts[level], 6) for level in DIFFICULTIES}
