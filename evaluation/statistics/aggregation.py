"""A model's mean score over many samples, with its interval and its gaps to other models."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Literal

import numpy as np

from ..benchmarks.cases import Case
from ..benchmarks.plan import Plan
from ..protocols.scores import PERCENT
from ..results import SampleResult
from .intervals import FEW_CLUSTERS, ROUNDS, Array, Gap, Lead, gaps, interval, resamples, share_interval

Measure = Literal["score", "accuracy", "effective", "success"]


@dataclass(frozen=True)
class Estimate:
    """A score with its 95% interval."""

    score: float | None = None
    low: float | None = None
    high: float | None = None


class Aggregator:
    """Averages over some samples as their protocol prescribes.

    If their protocols differ, or with `as_percent`, each sample counts alike, on a scale from 0 to 100.
    """

    def __init__(
        self,
        plan: Plan,
        cases: Sequence[Case],
        judged: Mapping[str, Mapping[str, SampleResult]],
        *,
        as_percent: bool = False,
        measure: Measure = "score",
    ) -> None:
        """`judged` is by model and sample. Any `measure` but the score is from 0 to 100."""
        is_mixed = as_percent or len({case.protocol for case in cases}) > 1
        self._measure = measure
        self._averaging = plan.averaging
        # Where tasks count alike, each is weighed by itself.
        self._strata = np.array([case.task if plan.averaging == "tasks" else "" for case in cases])
        self._protocol = None if is_mixed or measure != "score" else plan.protocol_of(cases[0])
        self._dimensions = self._protocol.averaged_dimensions() if self._protocol else []
        self.scale = self._protocol.scale if self._protocol else PERCENT

        names, self._cluster_of_sample = np.unique([case.cluster for case in cases], return_inverse=True)
        self._clusters = len(names)
        self._rows = {model: [by_sample[case.id] for case in cases] for model, by_sample in judged.items()}
        self._values = {model: np.array([*map(self._read, rows)], float) for model, rows in self._rows.items()}
        self._scored_anywhere = {
            model for model, by_sample in judged.items() if any(row.status == "scored" for row in by_sample.values())
        }
        self._status = {model: np.array([row.status for row in rows]) for model, rows in self._rows.items()}

    def score(self, model: str) -> float | None:
        value = self._statistic(model, self._weights(model), np.ones((1, self._clusters)))[0]
        return None if np.isnan(value) else round(float(value), 10)

    def estimate(self, model: str) -> Estimate:
        score = self.score(model)
        if score is None:
            return Estimate()
        weights = self._weights(model)
        clusters = self._clusters_in(weights)
        low, high = interval(self._statistic(model, weights, self._draws), clusters)
        if clusters > 1 and (low is None or clusters < FEW_CLUSTERS):
            low, high = self._widest_interval(score, clusters)
        return Estimate(score, low, high)

    def mean(self, model: str, read: Callable[[SampleResult], float | None]) -> float | None:
        """Average anything that rows have, such as one dimension."""
        values = np.array([*map(read, self._rows[model])], float)
        weights = np.where(np.isfinite(values), self._sample_weights(model), 0)
        return float(np.nan_to_num(values) @ weights / weights.sum()) if weights.any() else None

    def gaps(self, controls: Collection[str] = ()) -> list[Gap]:
        """Compare each pair of models on the samples that count for both."""
        counts = np.vstack([np.ones(self._clusters), self._draws])  # the samples as they are, then each resample
        leads = []
        for first, second in combinations(sorted(self._rows), 2):
            ours, theirs = self._weights(first), self._weights(second)
            weights = np.where((ours > 0) & (theirs > 0), np.maximum(ours, theirs), 0)
            if weights.any():
                by = self._statistic(first, weights, counts) - self._statistic(second, weights, counts)
                leads.append(Lead(first, second, float(by[0]), by[1:], self._clusters_in(weights)))
        return gaps(leads, controls)

    @cached_property
    def _draws(self) -> Array:
        return np.vstack(list(resamples(self._clusters, ROUNDS)))

    def _read(self, row: SampleResult) -> list[float | None]:
        """The values of a row that are averaged, each by itself."""
        if self._measure == "accuracy":
            return [None if row.strict is None else 100 * row.strict]
        if self._measure != "score":
            effect = row.effect
            if effect is None:
                return [None]
            return [effect.effective if self._measure == "effective" else 100 * effect.passed]
        if self._dimensions:
            return [row.dimensions.get(name) for name in self._dimensions]
        if self._protocol or row.score is None:
            return [row.score]
        return [row.percent]

    def _widest_interval(self, score: float, clusters: int) -> tuple[float, float]:
        """The most doubt that the scale allows, for when photos are few or all score the same."""
        start = min(self.scale.low, score)
        span = self.scale.high - start
        low, high = share_interval([(score - start) / span] * clusters, [*map(str, range(clusters))])
        return start + span * (low or 0), start + span * (high or 0)

    def _clusters_in(self, weights: Array) -> int:
        return len(np.unique(self._cluster_of_sample[weights > 0]))

    def _weights(self, model: str) -> Array:
        """Each sample's weight in the score."""
        weights = self._sample_weights(model)
        if self._averaging == "marks":
            return weights * [len(row.dimensions) for row in self._rows[model]]
        return weights

    def _sample_weights(self, model: str) -> Array:
        """Scored samples stand in for the unscored, or missing ones would weigh too much."""
        weights = np.zeros(len(self._strata))
        has_value = np.isfinite(self._values[model]).any(axis=1)
        for stratum in np.unique(self._strata):
            inside = self._strata == stratum
            scored = inside & (self._status[model] == "scored")
            missing = inside & (self._status[model] == "missing")
            if scored.any():
                weights[scored] = (inside & ~missing).sum() / scored.sum()
            # Missing outputs alone give a score too, unless that is all there is of the model.
            if scored.any() or (model in self._scored_anywhere and (missing == inside).all()):
                weights[missing & has_value] = 1
            if self._averaging == "tasks" and weights[inside].any():
                weights[inside] /= weights[inside].sum()
        return weights

    def _statistic(self, model: str, weights: Array, counts: Array) -> Array:
        """The model's score for each row of `counts`, which says how often each cluster is drawn."""
        values = self._values[model]
        present = np.where(np.isfinite(values), weights[:, None], 0)
        totals = np.zeros((self._clusters, 2, values.shape[1]))
        np.add.at(totals, self._cluster_of_sample, np.stack([np.nan_to_num(values) * present, present], axis=1))
        sums = counts @ totals[:, 0]
        sizes = counts @ totals[:, 1]
        shares = self._shares(np.asarray(present.any(axis=0)))
        with np.errstate(invalid="ignore"):
            return (np.nan_to_num(sums / sizes) * shares).sum(axis=1) / np.where(sizes > 0, shares, 0).sum(axis=1)

    def _shares(self, is_present: Array) -> Array:
        """How much each of the averaged values weighs in the score."""
        if not (self._protocol and self._dimensions and is_present.any()):
            return np.ones(1)
        shares = np.zeros(len(self._dimensions))
        shares[is_present] = self._protocol.weights_of(np.array(self._dimensions)[is_present].tolist())
        return shares
