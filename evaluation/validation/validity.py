"""Whether a benchmark and its judge can be trusted: how far they agree with an outside ranking, and with people."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy import stats

from ...core.errors import EditwrightError
from ...core.formats.tables import Row, column_name, read_table
from ...core.reviews.agreement import alpha
from ..results import Results
from ..statistics.aggregation import percent
from ..statistics.intervals import share_interval

_SCORES = ("score", "elo", "rating", "arena_elo", "overall", "rank", "place")


@dataclass(frozen=True)
class RankAgreement:
    models: int
    spearman: float | None
    rank_error: float  # mean and absolute
    unmatched: list[str]


@dataclass(frozen=True)
class RatingAgreement:
    outputs: int
    error: float  # mean and absolute, on the scale from 1 to 5
    pearson: float | None
    spearman: float | None
    people_alpha: float | None


@dataclass(frozen=True)
class PreferenceAgreement:
    pairs: int  # on which people preferred one
    accuracy: float  # a tie from the judge counts as wrong
    low: float | None
    high: float | None
    judge_ties: int
    people_alpha: float | None


def read_reference(path: Path, column: str | None) -> dict[str, float]:
    """Higher is better, so a column of ranks or places is negated. A model with an empty cell is left out."""
    rows = read_table(path, ["model", *([column_name(column)] if column else [])])
    name = column_name(column) if column else next((n for n in _SCORES if any(row[n] for row in rows)), None)
    if not name:
        raise EditwrightError(f"{path} has no column named {', '.join(_SCORES)}. Name the one to use with --column.")
    rows = [row for row in rows if row[name].strip("-–— ")]
    if twice := [model for model, number in Counter(row["model"] for row in rows).items() if number > 1]:
        raise EditwrightError(f'{path} lists "{twice[0]}" more than once. Keep one row for each model.')
    # Commas separate thousands only if they can in every cell.
    grouped = all(re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", row[name]) for row in rows if "," in row[name])
    grouped &= all(abs(_number(path, row, name)) >= 100 for row in rows if "," not in row[name])
    return {
        row["model"]: (-1 if name.endswith(("rank", "ranking", "place", "position")) else 1)
        * _number(path, row, name, grouped)
        for row in rows
    }


def rank_agreement(ours: Mapping[str, float], reference: Mapping[str, float]) -> RankAgreement:
    def plain(name: str) -> str:
        return "".join(filter(str.isalnum, name.casefold()))

    theirs = {plain(name): value for name, value in reference.items()}
    values = {name: value for name in ours if (value := reference.get(name, theirs.get(plain(name)))) is not None}
    if len(values) < 3:
        raise EditwrightError(
            f"Only {len(values)} scored models are in the reference, and a correlation needs 3. "
            f"Name them there as they are here: {', '.join(ours)}."
        )
    first, second = stats.rankdata([ours[name] for name in values]), stats.rankdata(list(values.values()))
    unmatched = [name for name in ours if name not in values]
    return RankAgreement(len(values), _correlation(first, second), float(abs(first - second).mean()), unmatched)


def read_ratings(path: Path) -> dict[tuple[str, str], list[float]]:
    """People's ratings from 1 to 5, by model and sample."""
    ratings = defaultdict(list)
    for row in read_table(path, ["model", "sample", "rating"], {"id": "sample", "sample_id": "sample"}):
        if not row["rating"]:
            continue
        if not 1 <= (rating := _number(path, row, "rating")) <= 5:
            raise EditwrightError(f"{path}:{row.line}: the rating is {rating:g}. Rescale the ratings to 1 to 5.")
        ratings[row["model"], row["sample"]].append(rating)
    return ratings


def rating_agreement(results: Results, ratings: Mapping[tuple[str, str], Sequence[float]]) -> RatingAgreement | None:
    rows = ((results.by_model.get(model, {}).get(sample), own) for (model, sample), own in ratings.items())
    both = [
        (1 + percent(row.score or 0, row.protocol) / 25, own)
        for row, own in rows
        if row and own and row.status == "scored" and row.protocol != "pairwise"
    ]
    return agreement_of(both) if both else None


def agreement_of(both: Sequence[tuple[float, Sequence[float]]]) -> RatingAgreement:
    """From the judge's rating and the people's for each output."""
    judge, people = np.array([score for score, _ in both]), np.array([fmean(own) for _, own in both])
    return RatingAgreement(
        len(both),
        float(abs(judge - people).mean()),
        _correlation(judge, people),
        _correlation(stats.rankdata(judge), stats.rankdata(people)),
        alpha([list(own) for _, own in both], "interval"),
    )


def preference_agreement(
    results: Results, answers: Sequence[tuple[str, str | None, str, str, Sequence[str], str | None]]
) -> PreferenceAgreement | None:
    """From a sample, a dimension, models A and B, what people said, and what that settled on."""
    votes = defaultdict(list)
    for vote in results.votes:
        if vote.winner:
            votes[vote.sample, frozenset((vote.model_a, vote.model_b))].append(vote)

    def lead(sample: str, dimension: str | None, first: str, second: str) -> float | None:
        rows = [results.by_model[model][sample] for model in (first, second)]
        if rows[0].protocol == "pairwise":
            own = [v for v in votes[sample, frozenset((first, second))] if dimension in (None, v.dimension)]
            return sum(vote.points_of(first) - 0.5 for vote in own) if own else None
        ours, theirs = (row.dimensions.get(dimension) if dimension else row.score for row in rows)
        return None if ours is None or theirs is None else round(ours - theirs, 9)

    hits, clusters, ties = [], [], 0
    for sample, dimension, first, second, _, settled in answers:
        if settled in ("A", "B") and (ahead := lead(sample, dimension, first, second)) is not None:
            hits.append(float(ahead > 0 if settled == "A" else ahead < 0))
            clusters.append(results.plan.by_id[sample].cluster)
            ties += ahead == 0
    if not hits:
        return None
    people = alpha([list(answer[4]) for answer in answers])
    return PreferenceAgreement(len(hits), fmean(hits), *share_interval(hits, clusters), ties, people)


def _correlation(first: np.ndarray, second: np.ndarray) -> float | None:
    """None where it is undefined."""
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) > 1e-12 and np.ptp(second) > 1e-12 else None


def _number(path: Path, row: Row, column: str, grouped: bool = False) -> float:
    text = row[column].replace(",", "" if grouped else ".")
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise EditwrightError(f'{path}:{row.line}: `{column}` is "{row[column]}". Write a number.')
