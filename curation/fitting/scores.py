"""The arithmetic of fit. Scores are log-odds that an image suits; a fit is the same as a share from 0 to 1.

No score by text depends on the other images, so it holds whether few of a folder fit, or all, or none.
The weights were fitted for SigLIP 2; `benchmarks/bench_picks.py` measures them on other images.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..embedding.networks import Vectors

Scores = NDArray[np.float32]

_RIVAL = 3  # A picture shows several things, so a phrase need not beat the very best of the others.
_STANDING_WEIGHT = 1.2
_LEAD_WEIGHT = 1.2
_OFFSET = -5.3
_AVOIDED_FROM = 3.35  # deviations
_AVOID_WEIGHT = 8.0
ALIKE = 0.3  # Images this close are of one kind.
_EXAMPLE_WEIGHT = 15.0
_FEEDBACK_WEIGHT = 10.0
_MOST_FEEDBACK = 1.5


class Profile(NamedTuple):
    """How images answer to the common phrases."""

    mean: Scores  # of each image's cosines
    deviation: Scores
    standings: NDArray[np.float16]  # for each image and phrase, the deviations above the image's mean

    @classmethod
    def of(cls, cosines: Scores) -> "Profile":
        mean = cosines.mean(axis=1, keepdims=True)
        deviation = np.maximum(cosines.std(axis=1, keepdims=True), 1e-6)
        return cls(mean, deviation, ((cosines - mean) / deviation).astype(np.float16))

    def standing(self, cosines: Scores) -> Scores:
        """For each image, how far the best of some phrases stands above the common ones."""
        return ((cosines - self.mean) / self.deviation).max(axis=1)


def score_by_text(standing: Scores, rivals: NDArray[np.float16]) -> Scores:
    """From how far the wanted phrases stand out, and how far they lead the phrases that are not wanted."""
    if rivals.shape[1] < _RIVAL:
        rival = np.zeros_like(standing)
    else:
        rival = np.partition(rivals.astype(np.float32), -_RIVAL, axis=1)[:, -_RIVAL]
    return (_STANDING_WEIGHT * standing + _LEAD_WEIGHT * (standing - rival) + _OFFSET).astype(np.float32)


def ceiling_by_avoided(standing: Scores) -> Scores:
    """The most that an image may score, given how far the avoided phrases stand out for it."""
    return (_AVOID_WEIGHT * (_AVOIDED_FROM - standing)).astype(np.float32)


def closeness(vectors: Vectors, others: Vectors, usual: float) -> Scores:
    """To the nearest of `others`: 1 for the same picture, and 0 at the `usual` cosine of unrelated ones."""
    if not len(others):
        return np.zeros(len(vectors), np.float32)
    return np.maximum(((vectors @ others.T).max(axis=1) - usual) / max(1 - usual, 1e-6), 0).astype(np.float32)


def score_by_examples(close: Scores) -> Scores:
    return (_EXAMPLE_WEIGHT * (close - ALIKE)).astype(np.float32)


def feedback(to_pinned: Scores, to_refused: Scores, to_kept: Scores) -> Scores:
    """What is added to scores, from each image's closeness to pins, to refused picks and to the picks that stand.

    A refusal counts only against images that are more like it than like any pick that stands.
    """
    lift = np.maximum(to_pinned - np.maximum(to_refused, ALIKE), 0)
    drop = np.maximum(to_refused - np.maximum(np.maximum(to_pinned, to_kept), ALIKE), 0)
    return np.clip(_FEEDBACK_WEIGHT * (lift - drop), -_MOST_FEEDBACK, _MOST_FEEDBACK).astype(np.float32)


def fit_of(score: float) -> float:
    return round(float(1 / (1 + np.exp(-np.clip(score, -30, 30)))), 3)


def score_at(fit: float) -> float:
    return float(np.log(fit / (1 - fit))) if fit else -np.inf
