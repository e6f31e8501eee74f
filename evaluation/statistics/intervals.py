"""The cluster bootstrap: intervals, and which gaps are real."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

Array = NDArray[Any]

ROUNDS = 1000
LEVEL = 0.95
FEW_CLUSTERS = 6  # with fewer, no resample can reach as far as a 95% interval must


@dataclass(frozen=True)
class Gap:
    better: str
    worse: str
    difference: float
    low: float | None
    high: float | None
    p: float | None  # adjusted for the number of comparisons
    real: bool


def block_sizes(rounds: int, width: int) -> list[int]:
    """Rounds in blocks that stay small in memory, with `width` numbers for a round."""
    step = max(1, 8_000_000 // width)
    return [min(step, rounds - start) for start in range(0, rounds, step)]


def resamples(clusters: int, rounds: int, seed: int = 0, width: int = 1) -> Iterator[Array]:
    """How often each cluster is drawn in each round, in blocks."""
    random = np.random.default_rng(seed)
    for size in block_sizes(rounds, max(clusters, width)):
        yield random.multinomial(clusters, np.full(clusters, 1 / clusters), size).astype(float)


def interval(draws: Array, clusters: int) -> tuple[float | None, float | None]:
    """Hesterberg's expanded percentiles, since the plain ones are too narrow for few clusters."""
    if clusters < 2 or len(draws := draws[np.isfinite(draws)]) < 2 or np.ptp(draws) < 1e-9:
        return None, None
    tail = special.ndtr(np.sqrt(clusters / (clusters - 1)) * special.stdtrit(clusters - 1, (1 - LEVEL) / 2))
    low, high = np.quantile(draws, [tail, 1 - tail])
    return float(low), float(high)


def plain_interval(draws: Array, estimate: float) -> tuple[float, float]:
    """For draws that already allow for few clusters. It is stretched, if need be, to hold the estimate."""
    low, high = np.nanquantile(draws, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    return min(float(low), estimate), max(float(high), estimate)


def share_interval(hits: Sequence[float], clusters: Sequence[str]) -> tuple[float | None, float | None]:
    """Wilson's interval for a mean of values from 0 to 1, with as many trials as its clusters are worth."""
    names, index = np.unique(np.array(clusters), return_inverse=True)
    if (groups := len(names)) < 2:
        return None, None
    values = np.array(hits, float)
    share, spread = values.mean(), np.bincount(index, values - values.mean())
    variance = groups / (groups - 1) * (spread**2).sum() / len(values) ** 2
    trials = np.clip(share * (1 - share) / variance, groups, len(values)) if variance > 1e-12 else groups
    z = special.ndtri((1 + LEVEL) / 2)
    centre, half = share + z**2 / (2 * trials), z * np.sqrt(share * (1 - share) / trials + z**2 / (4 * trials**2))
    low, high = np.clip(np.array([centre - half, centre + half]) / (1 + z**2 / trials), 0, 1)
    return float(min(low, share)), float(max(high, share))


def gaps(differences: Sequence[tuple[str, str, float, Array, int]], wider: Sequence[Array] = ()) -> list[Gap]:
    """From two names, the first's lead, its draws and the number of clusters. Holm's method guards the whole set.

    Where those draws show too little doubt, `wider` has others for each lead. They give its interval, and its least p.
    """
    tested = {n: p for n, (*_, lead, draws, size) in enumerate(differences) if (p := _p(lead, draws, size)) is not None}
    for n in tested if wider else ():
        tested[n] = max(tested[n], 2 * float(np.mean(wider[n] * differences[n][2] <= 0)))
    adjusted, floor = {}, 0.0
    for place, n in enumerate(sorted(tested, key=tested.__getitem__)):
        adjusted[n] = floor = min(1.0, max(floor, (len(tested) - place) * tested[n]))
    found = []
    for n, (first, second, lead, draws, size) in enumerate(differences):
        names, sign = ((first, second), 1) if lead >= 0 else ((second, first), -1)
        ends = plain_interval(sign * wider[n], abs(lead)) if wider and size > 1 else interval(sign * draws, size)
        p = adjusted.get(n)
        found.append(Gap(*names, abs(lead), *ends, p, p is not None and p < 1 - LEVEL))
    return found


def _p(lead: float, draws: Array, clusters: int) -> float | None:
    """By the bootstrap's standard error, since a count of draws cannot give the small values that Holm needs."""
    if clusters < 2 or len(draws := draws[np.isfinite(draws)]) < 2:
        return None
    error = draws.std(ddof=1) * np.sqrt(clusters / (clusters - 1))
    p = 2 * special.stdtr(clusters - 1, -abs(lead) / max(error, 1e-9))
    # However alike the clusters are, a few of them can all fall on one side by chance.
    return float(max(p, 0.5 ** (clusters - 1)))
