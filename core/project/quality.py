"""How well the reviewers agree, and how each of them works."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median

from ..reviews.agreement import alpha
from ..reviews.rounds import settle
from ..samples.records import Decision, Verdict, is_known_bad
from .opening import OpenProject

_COUNTS_AS = {Verdict.OVERRULE: Verdict.ACCEPT, Verdict.CHOOSE: Verdict.FIX, Verdict.REDRAFT: Verdict.FIX}


@dataclass(frozen=True)
class Agreement:
    """How well reviewers agree in one round, as Krippendorff's alpha."""

    round: str
    task: str | None  # None for the whole round
    overlapping: int  # revisions that two or more people judged
    alpha: float | None


@dataclass(frozen=True)
class Reviewer:
    """One reviewer's figures: pace, leniency, and how they fare against experts and known-bad samples."""

    reviewer: str
    decisions: int
    acceptance_rate: float | None
    median_seconds: float | None
    compared_with_experts: int
    expert_agreement: float | None
    known_bad_seen: int
    known_bad_accepted: int


@dataclass(frozen=True)
class Quality:
    """The figures on review quality, by round and by reviewer."""

    rounds: list[Agreement]
    reviewers: list[Reviewer]


def quality(project: OpenProject) -> Quality:
    votes = _votes(project)
    real = [vote for vote in votes if not is_known_bad(vote.sample)]
    expert_rounds = {round.name for round in project.settings.review.rounds if round.by == "experts"}
    by_experts: dict[str, list[Decision]] = defaultdict(list)
    for vote in real:
        if vote.round in expert_rounds:
            by_experts[vote.subject].append(vote)
    names = sorted({vote.reviewer for vote in votes})
    reviewers = [_reviewer(name, [vote for vote in votes if vote.reviewer == name], by_experts) for name in names]
    return Quality(list(_agreements(project, real)), reviewers)


def _votes(project: OpenProject) -> list[Decision]:
    """Each person's latest verdict on each revision, leaving out authors and outsiders."""
    review = project.settings.review
    authors = project.ledger.human_authors()
    rounds = {round.name: round for round in review.rounds}
    latest = {}
    for decision in project.ledger.decisions():
        if decision.round not in rounds or decision.verdict == Verdict.IGNORED:
            continue
        admitted = rounds[decision.round].by == "annotators" or decision.reviewer in review.experts
        is_author = authors.get(decision.subject) == decision.reviewer
        if admitted and (review.solo or not is_author):
            latest[decision.round, decision.subject, decision.reviewer] = decision
    return [_as_vote(decision) for decision in latest.values() if decision.verdict != Verdict.RETURNED]


def _as_vote(decision: Decision) -> Decision:
    """With its verdict as accept, fix or reject."""
    if decision.verdict == Verdict.CHOOSE and is_known_bad(decision.sample):
        return replace(decision, verdict=Verdict.ACCEPT)  # Its other candidates were written for other images too.
    return replace(decision, verdict=_COUNTS_AS.get(decision.verdict, decision.verdict))


def _agreements(project: OpenProject, votes: Sequence[Decision]) -> Iterator[Agreement]:
    task_of = {sample.id: sample.task for sample in project.ledger.samples()}
    groups: dict[tuple[str, str | None], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for vote in votes:
        for task in (None, task_of[vote.sample]):
            groups[vote.round, task][vote.subject].append(vote.verdict.value)
    for round in project.settings.review.rounds:
        for task in (None, *project.tasks()):
            units = groups.get((round.name, task))
            if units:
                overlapping = sum(len(unit) > 1 for unit in units.values())
                yield Agreement(round.name, task, overlapping, alpha(units.values()))


def _reviewer(name: str, votes: Sequence[Decision], by_experts: Mapping[str, Sequence[Decision]]) -> Reviewer:
    real = [vote for vote in votes if not is_known_bad(vote.sample)]
    traps = [vote.verdict == Verdict.ACCEPT for vote in votes if is_known_bad(vote.sample)]
    agreed = []
    for vote in real:
        others = [
            other.verdict == Verdict.ACCEPT for other in by_experts.get(vote.subject, []) if other.reviewer != name
        ]
        experts_accept = settle(others, 1).winner
        if experts_accept is not None:
            agreed.append(experts_accept == (vote.verdict == Verdict.ACCEPT))
    times = [vote.seconds for vote in votes if vote.seconds]
    return Reviewer(
        reviewer=name,
        decisions=len(real),
        acceptance_rate=_share([vote.verdict == Verdict.ACCEPT for vote in real]),
        median_seconds=median(times) if times else None,
        compared_with_experts=len(agreed),
        expert_agreement=_share(agreed),
        known_bad_seen=len(traps),
        known_bad_accepted=sum(traps),
    )


def _share(flags: Sequence[bool]) -> float | None:
    return sum(flags) / len(flags) if flags else None
