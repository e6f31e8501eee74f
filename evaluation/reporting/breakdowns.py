"""A leaderboard's scores by difficulty and by skill, as tables."""

from collections import Counter
from dataclasses import dataclass

from ...core.samples.records import DIFFICULTIES
from ..benchmarks.cases import DIFFICULTY, SKILL
from ..benchmarks.plan import Plan
from ..summary import Leaderboard
from .leaderboard import OVERALL

_MOST_SKILLS = 20


@dataclass(frozen=True)
class Part:
    """Some of a leaderboard's samples, with each model's score on them in the leaderboard's order."""

    name: str
    samples: int
    scores: list[float | None]


@dataclass(frozen=True)
class Breakdown:
    """One table of parts."""

    by: str
    parts: list[Part]
    note: str = ""


def plain_subsets(board: Leaderboard) -> list[str]:
    """The subsets that no breakdown shows."""
    return [name for name in board.models[0].subsets if not name.startswith((DIFFICULTY, SKILL))]


def breakdowns(plan: Plan, board: Leaderboard) -> list[Breakdown]:
    """By difficulty and by skill, where the samples state them. Scores are those by which models are ranked."""
    cases = [case for case in plan.cases if board.language in ("", case.language or "no language given")]
    if board.protocol == OVERALL:
        cases = [case for case in cases if not plan.protocol_of(case).compares_pairs]
    else:
        cases = [case for case in cases if case.protocol == board.protocol]
    sizes = Counter(group for case in cases for group in case.groups)
    ranked = [board.as_ranked(row) for row in board.models]

    def parts(prefix: str) -> list[Part]:
        """The largest first."""
        groups = [group for group, _ in sizes.most_common() if group.startswith(prefix)]
        return [
            Part(name.removeprefix(prefix), sizes[name], [row.subsets.get(name) for row in ranked]) for name in groups
        ]

    tables = []
    order: dict[str, int] = {level: place for place, level in enumerate(DIFFICULTIES)}
    levels = sorted(parts(DIFFICULTY), key=lambda part: order.get(part.name, len(order)))
    if levels:
        note = "A model judged the difficulty of drafted samples. A rendered sample has its family's."
        tables.append(Breakdown("difficulty", levels, note))
    skills = parts(SKILL)
    if skills:
        note = "A model named the skills, and a sample may have several."
        if len(skills) > _MOST_SKILLS:
            note += f" These are the {_MOST_SKILLS} most common of {len(skills):,}; leaderboard.csv has all."
        tables.append(Breakdown("skill", skills[:_MOST_SKILLS], note))
    return tables
