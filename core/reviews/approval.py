"""How far a revision has come through the review rounds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from ..formats.hashing import draw
from ..samples.records import Decision, Verdict
from ..settings import Round, Settings
from .rounds import Panel, counted_votes, settle

Level = Literal["none", "spot-checked", "reviewed", "expert"]

AUTHORING = Round(name="authoring")
# Where a sample waits that passed its rounds while its texts disagree.
MISMATCHES = Round(name="mismatches")


@dataclass(frozen=True)
class Due:
    """A round that still waits for votes on a subject."""

    round: Round
    panel: Panel
    voted: frozenset[str]
    needed: int
    disputed: bool = False
    objections: tuple[str, ...] = ()  # the reason of each vote to reject

    def admits(self, reviewer: str) -> bool:
        return self.panel.admits(reviewer) and reviewer not in self.voted


@dataclass(frozen=True)
class ReviewProgress:
    """How far a review has come: the level reached, and the round that is due or the reason for rejection."""

    level: Level = "none"
    due: Due | None = None
    rejection: str | None = None


def review_progress(
    sample: str, author: str | None, decisions: Sequence[Decision], settings: Settings
) -> ReviewProgress:
    """Take the `decisions` on one revision through the rounds. `author` is the person who wrote it, if one did."""
    level: Level = "none"
    barred = {author} if author and not settings.review.solo else set()
    for round in settings.review.active_rounds:
        if round.share < 1 and draw(settings.seed, "share", round.name, sample) >= round.share:
            continue
        experts = settings.review.experts if round.by == "experts" else None
        panel = Panel(round.quorum, experts, frozenset(barred))
        votes = counted_votes((decision for decision in decisions if decision.round == round.name), panel)
        tally = settle([vote.verdict for vote in votes.values()], round.quorum)
        if tally.winner is None:
            due = Due(round, panel, frozenset(votes), tally.needed, tally.disputed, objections_in(votes.values()))
            return ReviewProgress(level, due=due)
        if tally.winner == Verdict.REJECT:
            return ReviewProgress(rejection=f"rejected in round {round.name}: {reasons_for_rejection(votes.values())}")
        level = "expert" if experts or level == "expert" else "reviewed"
        barred |= votes.keys()  # One person is one opinion, in however many rounds they sit.
    return ReviewProgress(level)


def objections_in(votes: Iterable[Decision]) -> tuple[str, ...]:
    return tuple(vote.reason for vote in votes if vote.verdict == Verdict.REJECT)


def reasons_for_rejection(votes: Iterable[Decision]) -> str:
    """The reasons that the rejecting votes give, each once."""
    return "; ".join(dict.fromkeys(objections_in(votes)))


def all_rounds(settings: Settings) -> list[Round]:
    """The rounds of stage 4. One of the curator's that is named `mismatches` serves for that one too."""
    rounds = [AUTHORING, *settings.review.rounds]
    if all(round.name != MISMATCHES.name for round in rounds):
        rounds.append(MISMATCHES)
    return rounds


def authoring_progress(decisions: Sequence[Decision]) -> ReviewProgress:
    """The progress of images with no text yet. Writing one ends this round; so does turning the images down."""
    panel = Panel(AUTHORING.quorum)
    for vote in counted_votes(decisions, panel).values():
        if vote.verdict == Verdict.REJECT:
            return ReviewProgress(rejection=f"turned down for authoring: {vote.reason}")
    return ReviewProgress(due=Due(AUTHORING, panel, frozenset(), 1))


def mismatch_progress(passed: ReviewProgress, decisions: Sequence[Decision]) -> ReviewProgress:
    """Of a revision that passed its rounds with an open mismatch. Anyone may fix, overrule or reject it."""
    panel = Panel(MISMATCHES.quorum)
    votes = counted_votes((decision for decision in decisions if decision.round == MISMATCHES.name), panel)
    if any(vote.verdict == Verdict.REJECT for vote in votes.values()):
        return ReviewProgress(rejection=f"rejected in round {MISMATCHES.name}: {reasons_for_rejection(votes.values())}")
    return ReviewProgress(passed.level, due=Due(MISMATCHES, panel, frozenset(), 1))
