"""How far a judge agrees with people, on their ratings and on their preferences."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from ...core.reviews.agreement import alpha
from ..results import Results, Vote
from ..statistics.intervals import share_interval
from .numbers import pearson, spearman
from .ratings import Rated


@dataclass(frozen=True)
class RatingAgreement:
    """How the judge's scores agree with people's ratings of the same outputs."""

    outputs: int
    error: float  # mean and absolute, on the ratings' scale
    pearson: float | None
    spearman: float | None
    people_alpha: float | None


@dataclass(frozen=True)
class PreferenceAgreement:
    """How often the judge prefers the output that people prefer."""

    pairs: int  # on which people preferred one
    accuracy: float  # a tie from the judge counts as wrong
    low: float | None
    high: float | None
    judge_ties: int
    people_alpha: float | None


@dataclass(frozen=True)
class Preference:
    """What people said of two models' outputs for one sample."""

    sample: str
    dimension: str | None
    model_a: str
    model_b: str
    choices: Sequence[str]  # each person's: A, B or tie
    settled: str | None  # what those come to


def rating_agreement(rated: Sequence[Rated]) -> RatingAgreement | None:
    """None if there is no output to compare on."""
    if not rated:
        return None
    judge = np.array([output.score for output in rated])
    people = np.array([fmean(output.ratings) for output in rated])
    return RatingAgreement(
        len(rated),
        float(abs(judge - people).mean()),
        pearson(judge, people),
        spearman(judge, people),
        alpha([output.ratings for output in rated], "interval"),
    )


def preference_agreement(results: Results, preferences: Sequence[Preference]) -> PreferenceAgreement | None:
    """Compare on the pairs in which people preferred one. None if the judge has seen no such pair."""
    votes: dict[str, list[Vote]] = defaultdict(list)
    for vote in results.votes:
        if vote.winner:
            votes[vote.sample].append(vote)
    hits = []
    clusters = []
    ties = 0
    for preference in preferences:
        lead = _lead_of_a(results, preference, votes[preference.sample])
        if preference.settled not in ("A", "B") or lead is None:
            continue
        agrees = lead > 0 if preference.settled == "A" else lead < 0
        hits.append(float(agrees))
        clusters.append(results.plan.by_id[preference.sample].cluster)
        if lead == 0:
            ties += 1
    if not hits:
        return None
    people = alpha([list(preference.choices) for preference in preferences])
    return PreferenceAgreement(len(hits), fmean(hits), *share_interval(hits, clusters), ties, people)


def _lead_of_a(results: Results, preference: Preference, votes: Sequence[Vote]) -> float | None:
    """How far the judge puts model A ahead of model B. `votes` are those on the sample."""
    models = preference.model_a, preference.model_b
    dimension = preference.dimension
    if results.plan.protocol_of(results.plan.by_id[preference.sample]).compares_pairs:
        between = [vote for vote in votes if {vote.model_a, vote.model_b} == set(models)]
        leads = [vote.points_of(preference.model_a) - 0.5 for vote in between if dimension in (None, vote.dimension)]
        return sum(leads) if leads else None
    rows = [results.by_model[model][preference.sample] for model in models]
    first, second = (row.dimensions.get(dimension) if dimension else row.score for row in rows)
    return None if first is None or second is None else round(first - second, 9)
