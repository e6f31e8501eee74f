"""Which samples tell a pilot's editors apart, and how well a set of them does."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import pvariance
from typing import Literal

from ..results import Results, SampleResult
from ..statistics.aggregation import Aggregator, Estimate
from ..statistics.intervals import Gap

PilotMark = Literal["all-pass", "alike", "all-fail", "unmarked", "incomplete"]

_ALIKE_WITHIN = 1  # of 100 points
_FAILS_BELOW = 50


@dataclass(frozen=True)
class Separation:
    """How far some samples set the editors apart. Scores are from 0 to 100."""

    samples: int
    scores: dict[str, Estimate]
    """Each editor's `score`, with its 95% interval from `low` to `high`."""
    variance: float | None
    """Of those scores. None with fewer than two."""
    gaps: list[Gap]
    """For each pair: `better`, `worse`, their `difference` from `low` to `high`, and whether it is `real`."""


def points(row: SampleResult) -> float | None:
    """From 0 to 100: the effective score, where the protocol has one. None if the editor or the judge failed."""
    if row.status != "scored":
        return None
    return row.effect.effective if row.effect else row.percent


def mark_of(rows: Sequence[SampleResult]) -> PilotMark:
    """Mark a sample by each editor's result on it.

    One that all fail is not `alike`, whatever its scores: it may be the hard sample that a benchmark wants.
    """
    scores = [score for score in map(points, rows) if score is not None]
    if not scores or len(scores) < len(rows):
        return "incomplete"
    passes = [row.effect.passed for row in rows if row.effect]
    if passes and all(passes):
        return "all-pass"
    if not any(passes) and max(scores) < _FAILS_BELOW:
        return "all-fail"
    if len(scores) > 1 and max(scores) - min(scores) <= _ALIKE_WITHIN:
        return "alike"
    return "unmarked"


def separation(results: Results, ids: Collection[str]) -> Separation:
    """`ids` are samples on which every editor has a score."""
    cases = [case for case in results.plan.cases if case.id in ids]
    if not cases:
        return Separation(0, {}, None, [])
    has_effects = all(rows[case.id].effect for rows in results.by_model.values() for case in cases)
    measure = "effective" if has_effects else "score"
    aggregator = Aggregator(results.plan, cases, results.by_model, as_percent=True, measure=measure)
    estimates = {editor: aggregator.estimate(editor) for editor in results.editors}
    scores = [estimate.score for estimate in estimates.values() if estimate.score is not None]
    return Separation(len(cases), estimates, pvariance(scores) if len(scores) > 1 else None, aggregator.gaps())
