"""How well picks cover their pool, and a flat map of it."""

from typing import NamedTuple

import numpy as np

from ..embedding.networks import Vectors

_DRAWS = 10


class Coverage(NamedTuple):
    """Cosine distances from the pool's images to their nearest pick. Lower is better."""

    mean: float
    worst: float  # the 95th percentile, since outliers are left uncovered on purpose
    spread: float  # between a pick and the nearest other pick; higher is better


def coverage(pool: Vectors, picks: Vectors) -> Coverage:
    distances = np.maximum(1 - (pool @ picks.T).max(axis=1), 0)
    # Taking 3 from the diagonal keeps a pick from being its own nearest.
    among = (picks[:500] @ picks.T - 3 * np.eye(min(500, len(picks)), len(picks))).max(axis=1)
    spread = float(1 - among.mean()) if len(picks) > 1 else 0
    return Coverage(float(distances.mean()), float(np.quantile(distances, 0.95)), spread)


def random_coverage(pool: Vectors, candidates: Vectors, count: int, seed: int) -> Coverage:
    random = np.random.default_rng(abs(seed))
    draws = [coverage(pool, candidates[random.permutation(len(candidates))[:count]]) for _ in range(_DRAWS)]
    return Coverage(*np.mean(draws, axis=0).tolist())


def flat_map(vectors: Vectors) -> np.ndarray:
    """The first two principal components, each scaled to 0 to 1."""
    centred = vectors - vectors.mean(axis=0)
    points = centred @ np.linalg.eigh(centred.T @ centred)[1][:, [-1, -2]]
    return (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
