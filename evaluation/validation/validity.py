"""Whether a benchmark and its judge can be trusted: how far they agree with an outside ranking, and with people."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy import stats

from ...core.errors import EditwrightError
from ...core.formats.names import KnownNames, folded
from ...core.formats.tables import Row, column_name, read_table
from ...core.reviews.agreement import alpha
from ..benchmarks.naming import OutputNames
from ..results import Results, Vote
from ..statistics.intervals import share_interval

_NO_VALUE = ("", "n/a", "na", "#n/a")
_SCORES = ("score", "elo", "rating", "arena_elo", "overall", "rank", "place")


@dataclass(frozen=True)
class RankAgreement:
    """How the order of the models agrees with an outside leaderboard."""

    models: int
    spearman: float | None
    rank_error: float  # mean and absolute
    unmatched: list[str]


@dataclass(frozen=True)
class RatingAgreement:
    """How the judge's scores agree with people's ratings of the same outputs."""

    outputs: int
    error: float  # mean and absolute, on the scale from 1 to 5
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


def read_reference(path: Path, column: str | None) -> dict[str, float]:
    """Read a score for each model that has one. Higher is better, so a column of ranks or places is negated."""
    rows = read_table(path, ["model", column_name(column)] if column else ["model"])
    name = column_name(column) if column else next((n for n in _SCORES if any(row[n] for row in rows)), None)
    if not name:
        raise EditwrightError(f"{path} has no column named {', '.join(_SCORES)}. Name the one to use with --column.")
    rows = [row for row in rows if folded(row[name]).strip("-–—") not in _NO_VALUE]
    twice = [model for model, number in Counter(row["model"] for row in rows).items() if number > 1]
    if twice:
        raise EditwrightError(f'{path} lists "{twice[0]}" more than once. Keep one row for each model.')
    thousands = _thousands_mark(path, rows, name)
    sign = -1 if name.endswith(("rank", "ranking", "place", "position")) else 1
    return {row["model"]: sign * _number(path, row, name, thousands) for row in rows}


def rank_agreement(ours: Mapping[str, float], reference: Mapping[str, float]) -> RankAgreement:
    values = {name: reference[entry] for name, entry in _entries_for(ours, reference).items()}
    if len(values) < 3:
        raise EditwrightError(
            f"Only {len(values)} scored models are in the reference, and a correlation needs 3. "
            f"Name them there as they are here: {', '.join(ours)}."
        )
    first, second = stats.rankdata([ours[name] for name in values]), stats.rankdata(list(values.values()))
    unmatched = [name for name in ours if name not in values]
    return RankAgreement(len(values), _correlation(first, second), float(abs(first - second).mean()), unmatched)


def _entries_for(ours: Collection[str], reference: Collection[str]) -> dict[str, str]:
    """Find each of our models in a reference. Leaderboards punctuate names as they like, so that may differ too."""
    entries = {}
    for key in (str, folded, _letters_and_digits):
        for name in ours:
            if name in entries:
                continue
            fits = [entry for entry in reference if key(entry) == key(name) and entry not in entries.values()]
            rivals = [other for other in ours if key(other) == key(name) and other not in entries]
            if len(fits) > 1:
                raise _listed_twice(name, *fits[:2])
            if fits and len(rivals) > 1:
                raise EditwrightError(
                    f'"{fits[0]}" in the reference could be "{rivals[0]}" or "{rivals[1]}". '
                    "Spell it exactly as one of them."
                )
            if fits:
                entries[name] = fits[0]
    unused = {folded(entry): entry for entry in reference if entry not in entries.values()}
    for name, entry in entries.items():
        if folded(entry) in unused:
            raise _listed_twice(name, entry, unused[folded(entry)])
    return {name: entries[name] for name in ours if name in entries}


def _letters_and_digits(name: str) -> str:
    return "".join(filter(str.isalnum, folded(name))) or name


def _listed_twice(model: str, first: str, second: str) -> EditwrightError:
    return EditwrightError(f'The reference has both "{first}" and "{second}" for the model "{model}". Keep one row.')


def read_ratings(path: Path, results: Results, names: OutputNames | None = None) -> dict[tuple[str, str], list[float]]:
    """People's ratings from 1 to 5, by model and sample as `results` spell them. `names` knows imported keys."""
    models = KnownNames("model", results.by_model)
    samples = KnownNames("sample", results.plan.by_id)
    ratings = defaultdict(list)
    for row in read_table(path, ["model", "sample", "rating"], {"id": "sample", "sample_id": "sample"}):
        if folded(row["rating"]) in _NO_VALUE:
            continue
        rating = _number(path, row, "rating")
        if not 1 <= rating <= 5:
            raise EditwrightError(f"{path}:{row.line}: the rating is {rating:g}. Rescale the ratings to 1 to 5.")
        where = f"{path}:{row.line}"
        if not (row["model"] and row["sample"]):
            raise EditwrightError(f"{where}: this rating names no model or no sample. Fill in both in every row.")
        model = models.find(row["model"], where) or folded(row["model"])
        sample = samples.find(row["sample"], where)
        if names and not sample:
            names.check_unambiguous(row["sample"], where)
            sample = names.sample_named(row["sample"])
        ratings[model, sample or folded(row["sample"])].append(rating)
    return ratings


def rating_agreement(results: Results, ratings: Mapping[tuple[str, str], Sequence[float]]) -> RatingAgreement | None:
    """Compare on the outputs whose score depends on no rival. None if people rated no such output."""
    both = []
    for (model, sample), people in ratings.items():
        row = results.by_model.get(model, {}).get(sample)
        if row and people and row.status == "scored" and not results.plan.protocols[row.protocol].compares_pairs:
            both.append((1 + row.percent / 25, people))
    return agreement_of(both) if both else None


def agreement_of(both: Sequence[tuple[float, Sequence[float]]]) -> RatingAgreement:
    """From the judge's rating and the people's for each output."""
    judge = np.array([score for score, _ in both])
    people = np.array([fmean(ratings) for _, ratings in both])
    return RatingAgreement(
        len(both),
        float(abs(judge - people).mean()),
        _correlation(judge, people),
        _correlation(stats.rankdata(judge), stats.rankdata(people)),
        alpha([list(ratings) for _, ratings in both], "interval"),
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


def _correlation(first: np.ndarray, second: np.ndarray) -> float | None:
    """None where it is undefined."""
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) > 1e-12 and np.ptp(second) > 1e-12 else None


def _thousands_mark(path: Path, rows: Sequence[Row], column: str) -> str:
    """The mark that separates thousands in a column of numbers, if one does."""
    cells = [folded(row[column]) for row in rows]
    for mark, point in (",.", ".,"):
        grouped = re.compile(rf"-?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{point}]\d+)?")
        marked = [cell for cell in cells if mark in cell]
        if not marked or not all(map(grouped.fullmatch, marked)):
            continue
        if any(point in cell for cell in marked):
            return mark
        others = [_number(path, row, column) for row in rows if mark not in folded(row[column])]
        if any(abs(number) < 100 for number in others):
            continue
        if mark == ",":
            return mark
        if others and any(cell.index(".") < 3 for cell in marked):  # such as 1.010 beside 987
            row = next(row for row in rows if mark in folded(row[column]))
            raise EditwrightError(
                f'{path}:{row.line}: `{column}` is "{row[column]}", where the point may separate thousands or '
                "decimals. Write the numbers with no mark for thousands."
            )
    return ""


def _number(path: Path, row: Row, column: str, thousands: str = "") -> float:
    text = re.sub(r"(?<=\d)[ '’](?=\d{3}\b)", "", folded(row[column]).replace("−", "-"))
    text = text.replace(thousands, "").replace(",", ".")
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise EditwrightError(f'{path}:{row.line}: `{column}` is "{row[column]}". Write a number.')
    return number
