"""From measures of one sample's candidates to pairs: z-scores, the 30% rule and Pareto filtering."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

_SHARE = 0.3  # of the candidates, at the top and at the bottom


@dataclass(frozen=True)
class Metric:
    """One measure of how well an output keeps a region of its source."""

    region: str
    name: str
    primary: bool
    tolerance: float  # a smaller difference is noise, such as compression makes
    sign: int = 1  # -1 for a distance

    def __str__(self) -> str:
        return f"{self.name} {self.region}" if self.region in ("inside", "outside") else f"{self.region} {self.name}"


@dataclass(frozen=True)
class Measured:
    """The measures of one output."""

    values: Mapping[Metric, float]
    edited: bool = True  # one that made no edit is the most consistent of all, and must not win
    lost: str = ""  # why it loses whatever its measures

    @property
    def can_win(self) -> bool:
        return self.edited and not self.lost


def preferred(candidates: Mapping[str, Measured]) -> list[tuple[str, str]]:
    """Pair each candidate that is clearly better than another with it, the winner first."""
    able = [name for name, measures in candidates.items() if measures.can_win]
    lost = [name for name, measures in candidates.items() if measures.lost]
    pairs = list(product(able, lost))
    names = [name for name in candidates if name not in lost]
    if not able or len(names) < 2:
        return pairs
    metrics = [
        metric for metric in candidates[able[0]].values if all(metric in candidates[name].values for name in names)
    ]
    # A row for each candidate and a column for each metric. Higher is better.
    values = np.array([[metric.sign * candidates[name].values[metric] for metric in metrics] for name in names])
    tolerance = np.array([metric.tolerance for metric in metrics])
    primary = np.array([metric.primary for metric in metrics], bool)
    top, bottom = _top_and_bottom(values, metrics, tolerance, can_win=np.isin(names, able))
    for winner, loser in product(np.flatnonzero(top), np.flatnonzero(bottom)):
        if _dominates(values[winner] - values[loser], tolerance, primary):
            pairs.append((names[winner], names[loser]))
    return pairs


def _top_and_bottom(
    values: np.ndarray, metrics: Sequence[Metric], tolerance: np.ndarray, can_win: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Mark the candidates that are among the best in every region, and those among the worst in any."""
    z_scores = (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-12)
    # Where all candidates are alike, z-scores would only magnify noise.
    z_scores[:, np.ptp(values, axis=0) <= tolerance] = 0
    top = can_win.copy()
    bottom = np.zeros(len(values), bool)
    for region in dict.fromkeys(metric.region for metric in metrics):
        columns = np.array([metric.region == region for metric in metrics])
        score = z_scores[:, columns].mean(axis=1)
        if score.any():
            near_best = (values[can_win].max(axis=0) - values <= tolerance)[:, columns].all(axis=1)
            top &= near_best | (score >= np.quantile(score[can_win], 1 - _SHARE) - 1e-9)
            bottom |= score <= np.quantile(score, _SHARE) + 1e-9
    return top, bottom


def _dominates(leads: np.ndarray, tolerance: np.ndarray, primary: np.ndarray) -> bool:
    """Whether it is no worse on any primary metric, better on one, and better on most secondary ones that differ."""
    better = leads > tolerance
    worse = leads < -tolerance
    secondary_agree = better[~primary].sum() > worse[~primary].sum() or not worse[~primary].any()
    return bool(better[primary].any() and not worse[primary].any() and secondary_agree)
