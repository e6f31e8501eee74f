"""The round mechanism: who may vote on a subject, and when their votes decide it."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from ..samples.records import Decision, Verdict

Choice = TypeVar("Choice")


@dataclass(frozen=True)
class Panel:
    """Who decides a subject in one round."""

    quorum: int
    members: Collection[str] | None = None  # None lets anyone vote
    barred: frozenset[str] = frozenset()

    def admits(self, reviewer: str) -> bool:
        return reviewer not in self.barred and (self.members is None or reviewer in self.members)


@dataclass(frozen=True)
class Tally(Generic[Choice]):
    """What the votes so far come to. There is no winner while more are needed."""

    winner: Choice | None
    needed: int  # further votes before it can be decided
    disputed: bool = False


def counted_votes(decisions: Iterable[Decision], panel: Panel) -> dict[str, Decision]:
    """Each admitted reviewer's latest word, if that is a vote."""
    latest = {
        decision.reviewer: decision
        for decision in decisions
        if decision.verdict != Verdict.IGNORED and panel.admits(decision.reviewer)
    }
    return {
        name: replace(decision, verdict=Verdict.ACCEPT) if decision.verdict == Verdict.OVERRULE else decision
        for name, decision in latest.items()
        if decision.verdict in (Verdict.ACCEPT, Verdict.OVERRULE, Verdict.REJECT)
    }


def settle(votes: Sequence[Choice], quorum: int) -> Tally[Choice]:
    """A unanimous quorum decides. After a disagreement it takes one more vote, and a clear lead."""
    ranked = Counter(votes).most_common()
    disputed = len(ranked) > 1
    wanted = quorum + 1 if disputed else quorum
    needed = wanted - len(votes)
    tied = disputed and ranked[0][1] == ranked[1][1]
    if needed > 0 or tied:
        return Tally(None, max(needed, 1), disputed)
    return Tally(ranked[0][0], 0, disputed)
