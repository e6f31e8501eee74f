"""The cluster bootstrap: intervals, and which gaps are real."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

Array = NDArray[Any]

ROUNDS = 1000
MAX_MODELS = 300  # Every pair is tested, and a fit of ratings grows with the cube of their number.
LEVEL = 0.95
FEW_CLUSTERS = 6  # with fewer, no resample can reach as far as a 95% interval must


@dataclass(frozen=True)
class Gap:
    """How far one model is ahead of another, and whether that is more than chance."""

    better: str
    worse: str
    difference: float
    low: float | None
    high: float | None
    p: float | None  # adjusted for the number of comparisons
    real: bool


@dataclass(frozen=True)
class Lead:
    """The first model's score less the second's, as measured and in each resample."""

    first: str
    second: str
    by: float
    draws: Array
    clusters: int
    wider: Array | None = None  # where `draws` show too little doubt: others, for its interval and its least p


def block_sizes(rounds: int, width: int) -> list[int]:
    """Split rounds into blocks that stay small in memory, with `width` numbers for a round."""
    step = max(1, 8_000_000 // width)
    return [min(step, rounds - start) for start in range(0, rounds, step)]


def resamples(clusters: int, rounds: int, seed: int = 0, width: int = 1) -> Iterator[Array]:
    """How often each cluster is drawn in each round, in blocks."""
    random = np.random.default_rng(seed)
    for size in block_sizes(rounds, max(clusters, width)):
        yield random.multinomial(clusters, np.full(clusters, 1 / clusters), size).astype(float)


def interval(draws: Array, clusters: int) -> tuple[float | None, float | None]:
    """Hesterberg's expanded percentiles, since the plain ones are too narrow for few clusters."""
    draws = draws[np.isfinite(draws)]
    if clusters < 2 or len(draws) < 2 or np.ptp(draws) < 1e-9:
        return None, None
    tail = special.ndtr(np.sqrt(clusters / (clusters - 1)) * special.stdtrit(clusters - 1, (1 - LEVEL) / 2))
    low, high = np.quantile(draws, [tail, 1 - tail])
    return float(low), float(high)


def plain_interval(draws: Array, estimate: float) -> tuple[float, float]:
    """The percentile interval, for draws that already allow for few clusters. It always holds the estimate."""
    low, high = np.nanquantile(draws, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    return min(float(low), estimate), max(float(high), estimate)


def share_interval(hits: Sequence[float], clusters: Sequence[str]) -> tuple[float | None, float | None]:
    """Wilson's interval for a mean of values from 0 to 1, with as many trials as its clusters are worth."""
    names, index = np.unique(np.array(clusters), return_inverse=True)
    groups = len(names)
    if groups < 2:
        return None, None
    values = np.array(hits, float)
    share = values.mean()
    spread = np.bincount(index, values - share)
    variance = groups / (groups - 1) * (spread**2).sum() / len(values) ** 2
    trials = np.clip(share * (1 - share) / variance, groups, len(values)) if variance > 1e-12 else groups
    z = special.ndtri((1 + LEVEL) / 2)
    centre = share + z**2 / (2 * trials)
    half = z * np.sqrt(share * (1 - share) / trials + z**2 / (4 * trials**2))
    low, high = np.clip(np.array([centre - half, centre + half]) / (1 + z**2 / trials), 0, 1)
    return float(min(low, share)), float(max(high, share))


def gaps(leads: Sequence[Lead], controls: Collection[str] = ()) -> list[Gap]:
    """Test each lead. Holm's method guards the set against false alarms.

    The leads over each control are a set of their own, so that adding controls changes no verdict among the models.
    """
    families: dict[frozenset[str], dict[int, float]] = defaultdict(dict)
    for index, lead in enumerate(leads):
        p = _p_value(lead)
        if p is not None:
            families[frozenset((lead.first, lead.second)).intersection(controls)][index] = p
    adjusted = {index: p for family in families.values() for index, p in _holm(family).items()}
    return [_gap(lead, adjusted.get(index)) for index, lead in enumerate(leads)]


def _gap(lead: Lead, p: float | None) -> Gap:
    better, worse = (lead.first, lead.second) if lead.by >= 0 else (lead.second, lead.first)
    sign = 1 if lead.by >= 0 else -1
    if lead.wider is not None and lead.clusters > 1:
        low, high = plain_interval(sign * lead.wider, abs(lead.by))
    else:
        low, high = interval(sign * lead.draws, lead.clusters)
    return Gap(better, worse, abs(lead.by), low, high, p, real=p is not None and p < 1 - LEVEL)


def _holm(p_values: dict[int, float]) -> dict[int, float]:
    adjusted = {}
    floor = 0.0
    for smaller, key in enumerate(sorted(p_values, key=lambda key: p_values[key])):
        floor = min(1.0, max(floor, (len(p_values) - smaller) * p_values[key]))
        adjusted[key] = floor
    return adjusted


def _p_value(lead: Lead) -> float | None:
    """From the bootstrap's standard error, since a count of draws cannot give the small values that Holm needs."""
    clusters = lead.clusters
    draws = lead.draws[np.isfinite(lead.draws)]
    if clusters < 2 or len(draws) < 2:
        return None
    error = draws.std(ddof=1) * np.sqrt(clusters / (clusters - 1))
    p = 2 * special.stdtr(clusters - 1, -abs(lead.by) / max(error, 1e-9))
    # However alike the clusters are, a few of them can all fall on one side by chance.
    p = max(p, 0.5 ** (clusters - 1))
    if lead.wider is not None:
        p = max(p, 2 * np.mean(lead.wider * lead.by <= 0))
    return float(p)
