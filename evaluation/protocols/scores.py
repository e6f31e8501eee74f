"""Scores and scales, and the arithmetic that protocols share."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean


@dataclass(frozen=True)
class Scale:
    """The range of a protocol's scores."""

    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}"

    def at(self, share: float) -> float:
        """The score that lies this share of the way up the scale."""
        return self.low + (self.high - self.low) * share

    def percent(self, score: float) -> float:
        """The same score on a scale from 0 to 100."""
        return 100 * max(score - self.low, 0) / (self.high - self.low)


PERCENT = Scale(0, 100)


@dataclass(frozen=True)
class Mark:
    """The credit, from 0 to 1, that one judge gave on an item that applies."""

    dimension: str
    credit: float
    weight: float = 1


@dataclass(frozen=True)
class Score:
    """What one output earned, overall and on each dimension, on its protocol's scale."""

    value: float
    dimensions: dict[str, float]
    strict: float | None = None  # where the protocol has a pass or fail: the share of judges by whom it passes


@dataclass(frozen=True)
class Effect:
    """What an output is worth if an edit that was not made earns nothing."""

    effective: float  # from 0 to 100
    passed: bool


def credit_by_dimension(marks: Sequence[Mark]) -> dict[str, float]:
    """The weighted mean credit of each dimension that has a mark."""
    groups: dict[str, list[Mark]] = {}
    for mark in marks:
        groups.setdefault(mark.dimension, []).append(mark)
    return {
        dimension: fmean([mark.credit for mark in group], [mark.weight for mark in group])
        for dimension, group in groups.items()
    }


def mean_over_judges(scores: Sequence[Score]) -> Score:
    names = dict.fromkeys(name for score in scores for name in score.dimensions)
    passes = [score.strict for score in scores if score.strict is not None]
    return Score(
        round(fmean(score.value for score in scores), 10),
        {name: fmean(score.dimensions[name] for score in scores if name in score.dimensions) for name in names},
        fmean(passes) if passes else None,
    )


STRICT_PASS = "strict pass"  # the column of a protocol that has a pass or fail


def strict_percent(score: Score) -> float | None:
    return None if score.strict is None else 100 * score.strict
