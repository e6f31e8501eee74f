"""From measures of one sample's candidates to pairs: z-scores, the 30% rule and Pareto filtering."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

_SHARE = 0.3


@dataclass(frozen=True)
class Metric:
    region: str
    name: str
    primary: bool
    tolerance: float  # a smaller difference is noise, such as compression makes
    sign: int = 1  # -1 for a distance

    def __str__(self) -> str:
        return f"{self.name} {self.region}" if self.region in ("inside", "outside") else f"{self.region} {self.name}"


@dataclass(frozen=True)
class Measured:
    values: Mapping[Metric, float]
    edited: bool = True  # one that made no edit is the most consistent of all, and must not win
    lost: str = ""  # why it loses whatever its measures


def preferred(candidates: Mapping[str, Measured]) -> list[tuple[str, str]]:
    """Winners with their losers."""
    able = [name for name, own in candidates.items() if own.edited and not own.lost]
    pairs = [(winner, loser) for winner in able for loser, own in candidates.items() if own.lost]
    names = [name for name, own in candidates.items() if not own.lost]
    if not able or len(names) < 2:
        return pairs
    metrics = [m for m in candidates[able[0]].values if all(m in candidates[name].values for name in names)]
    values = np.array([[m.sign * candidates[name].values[m] for m in metrics] for name in names])
    tolerance, primary = np.array([m.tolerance for m in metrics]), np.array([m.primary for m in metrics], bool)
    # Where all candidates are alike, z-scores would only magnify noise.
    z = (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-12) * (np.ptp(values, axis=0) > tolerance)
    top, bottom = (can_win := np.isin(names, able)).copy(), np.zeros(len(names), bool)
    for region in dict.fromkeys(metric.region for metric in metrics):
        own = np.array([metric.region == region for metric in metrics])
        if (score := z[:, own].mean(axis=1)).any():
            near_best = (values[can_win].max(axis=0) - values <= tolerance)[:, own].all(axis=1)
            top &= near_best | (score >= np.quantile(score[can_win], 1 - _SHARE) - 1e-9)
            bottom |= score <= np.quantile(score, _SHARE) + 1e-9
    return pairs + [
        (names[winner], names[loser])
        for winner in np.flatnonzero(top)
        for loser in np.flatnonzero(bottom)
        if _dominates(values[winner] - values[loser], tolerance, primary)
    ]


def _dominates(leads: np.ndarray, tolerance: np.ndarray, primary: np.ndarray) -> bool:
    """No worse on any primary metric and better on one, and better on most secondary ones that differ."""
    better, worse = leads > tolerance, leads < -tolerance
    most = better[~primary].sum() > worse[~primary].sum() or not worse[~primary].any()
    return bool(better[primary].any() and not worse[primary].any() and most)
