"""A model's score over many samples, with its draws, under any protocol but `pairwise`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from ..benchmarks.plan import Case, Plan
from ..protocols.scores import SCALES, weights_for
from ..results import Judged
from .intervals import FEW_CLUSTERS, ROUNDS, Array, Gap, gaps, interval, resamples, share_interval


@dataclass(frozen=True)
class Estimate:
    score: float | None = None
    low: float | None = None
    high: float | None = None


class Aggregator:
    """Over `cases`. If their protocols differ, each sample counts alike, on a scale from 0 to 100."""

    def __init__(
        self, plan: Plan, cases: Sequence[Case], judged: Mapping[str, Mapping[str, Judged]], *, as_percent: bool = False
    ) -> None:
        """`judged` is by model and sample."""
        self._rows = {model: [own[case.id] for case in cases] for model, own in judged.items()}
        names, self._cluster = np.unique([case.cluster for case in cases], return_inverse=True)
        self._clusters, protocols = len(names), {case.protocol for case in cases}
        self._rules, self._scale = None, (0, 100) if as_percent or len(protocols) > 1 else SCALES[cases[0].protocol]
        self._read: Callable[[Judged], Sequence[float | None]]
        if as_percent or len(protocols) > 1:
            self._read = lambda row: [None if row.score is None else percent(row.score, row.protocol)]
        elif (protocol := protocols.pop()) in ("checklist", "reasoning"):
            # These average each dimension over the samples that have it, and weigh the averages.
            self._rules = plan.protocols[protocol]
            dimensions = list(self._rules["dimension_weights"])
            self._read = lambda row: [row.dimensions.get(name) for name in dimensions]
        else:
            self._read = lambda row: [row.score]
        self._values = {model: np.array([*map(self._read, rows)], float) for model, rows in self._rows.items()}
        self._status = {model: np.array([row.status for row in rows]) for model, rows in self._rows.items()}

    def score(self, model: str) -> float | None:
        value = self._statistic(model, self._counted(model), np.ones((1, self._clusters)))[0]
        return None if np.isnan(value) else round(float(value), 10)

    def estimate(self, model: str) -> Estimate:
        if (score := self.score(model)) is None:
            return Estimate()
        counted = self._counted(model)
        low, high = interval(self._statistic(model, counted, self._draws), size := self._size(counted))
        if size > 1 and (low is None or size < FEW_CLUSTERS):
            # Photos are few, or all score the same. This is the most doubt that the scale allows.
            start, end = min(self._scale[0], score), self._scale[1]
            shares = share_interval([(score - start) / (end - start)] * size, [*map(str, range(size))])
            low, high = (start + (end - start) * (share or 0) for share in shares)
        return Estimate(score, low, high)

    def mean(self, model: str, read: Callable[[Judged], float | None]) -> float | None:
        """Of anything that rows have, such as one dimension."""
        values, weights = np.array([*map(read, self._rows[model])], float), self._counted(model)
        weights = weights * np.isfinite(values)
        return float(np.nan_to_num(values) @ weights / weights.sum()) if weights.any() else None

    def gaps(self) -> list[Gap]:
        """Each pair on the samples that count for both."""
        differences, counts = [], np.vstack([np.ones(self._clusters), self._draws])
        for first, second in combinations(sorted(self._rows), 2):
            ours, theirs = self._counted(first), self._counted(second)
            if (both := np.maximum(ours, theirs) * (ours > 0) * (theirs > 0)).any():
                leads = self._statistic(first, both, counts) - self._statistic(second, both, counts)
                differences.append((first, second, float(leads[0]), leads[1:], self._size(both)))
        return gaps(differences)

    @cached_property
    def _draws(self) -> Array:
        return np.vstack(list(resamples(self._clusters, ROUNDS)))

    def _size(self, weights: Array) -> int:
        return len(np.unique(self._cluster[weights > 0]))

    def _counted(self, model: str) -> Array:
        """Each sample's weight. Scored ones stand in for the unscored, or missing ones would weigh too much."""
        status = self._status[model]
        if not (scored := status == "scored").any():
            return np.zeros(len(status))
        lowest = (status == "missing") & np.isfinite(self._values[model]).any(axis=1)
        return scored * (status != "missing").sum() / scored.sum() + lowest

    def _statistic(self, model: str, weights: Array, counts: Array) -> Array:
        values = self._values[model]
        present = np.isfinite(values) * weights[:, None]
        totals = np.zeros((self._clusters, 2, values.shape[1]))
        np.add.at(totals, self._cluster, np.stack([np.nan_to_num(values) * present, present], axis=1))
        sums, sizes = (counts @ totals[:, part] for part in (0, 1))
        shares = np.ones(1)
        if self._rules and present.any():
            names = np.array(list(self._rules["dimension_weights"]))
            shares = np.zeros(len(names))
            shares[present.any(axis=0)] = weights_for(self._rules, names[present.any(axis=0)].tolist())
        with np.errstate(invalid="ignore"):
            return (np.nan_to_num(sums / sizes) * shares).sum(axis=1) / ((sizes > 0) * shares).sum(axis=1)


def percent(score: float, protocol: str) -> float:
    low, high = SCALES.get(protocol, (0, 100))
    return 100 * max(score - low, 0) / (high - low)
