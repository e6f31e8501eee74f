"""Searching for the synthetic identity in which a person is hardest to recognise."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..backends.interface import FEATURES, Backend, Canvas, Identity
from ..detection.faces import Patch, Vector, ramp
from .donors import BLENDED, Donors

_EXPLORED = 5  # tries at random, before the regression guides them
_FAR_ENOUGH = 0.22  # beyond the gate
_PER_DEGREE = 0.02  # merit lost as the head seems to turn
_CHOICE = 7  # donors to choose from
_WIDER = 3  # how many more on each further attempt


@dataclass(frozen=True, eq=False)
class _Trial:
    """An identity that was tried, and how well it did."""

    identity: Identity
    choices: Vector  # which donors and features it has, as a row for the regression
    merit: float


@dataclass(frozen=True, eq=False)
class Probe:
    """One photo of the person, on which candidates are tried."""

    patch: Patch
    canvas: Canvas
    original: Vector
    others: Vector  # embeddings of the person's other photos

    def merit(self, backend: Backend, identity: Identity) -> float:
        """Score an identity. Passing the gate comes first; beyond that, distance is traded against keeping the pose."""
        pixels, _ = self.canvas.wear(identity)
        embedding = backend.embed(Patch(pixels, self.patch.face, self.patch.matrix))
        past = headroom(backend, embedding, self.original, self.others)
        return past - _PER_DEGREE * self.canvas.drift(pixels) * float(ramp(past, 0, 0.1))


def headroom(backend: Backend, embedding: Vector, original: Vector, others: Vector) -> float:
    """How far a new face is past the gate. Below 0 it fails."""
    from_others = np.linalg.norm(others - embedding, axis=1).min(initial=np.inf) - backend.match
    return float(min(np.linalg.norm(original - embedding) - backend.margin, from_others))


def search_identity(
    backend: Backend, donors: Donors, probes: Sequence[Probe], random: np.random.Generator, attempt: int
) -> Identity:
    """Try identities until one is far enough from the person, and return the best.

    Merit is roughly linear in the choices, so a regression on earlier tries guides each next one.
    """
    traits = np.mean([probe.canvas.traits for probe in probes], axis=0)
    choice = donors.near(traits, _CHOICE + _WIDER * attempt, random)
    tries = backend.candidates
    tried: list[_Trial] = []
    while len(tried) < tries and max((trial.merit for trial in tried), default=0) < _FAR_ENOUGH:
        promise = random.normal(size=len(choice) + FEATURES)
        if len(tried) >= _EXPLORED:
            slope = _ridge_slope(tried)
            promise = slope / max(slope.std(), 1e-9) + promise * 0.9 * (1 - len(tried) / tries)
        chosen = np.argsort(-promise[: len(choice)])[:BLENDED]
        weights = random.uniform(0.85, 1.15, BLENDED)  # No donor gives more than two fifths.
        features = np.tanh(1.5 * promise[len(choice) :])
        identity = Identity([choice[index] for index in chosen], weights / weights.sum(), features)
        row = np.concatenate([2.0 * np.isin(np.arange(len(choice)), chosen), features])
        tried.append(_Trial(identity, row, min(probe.merit(backend, identity) for probe in probes)))
    return max(tried, key=lambda trial: trial.merit).identity


def _ridge_slope(tried: Sequence[_Trial]) -> Vector:
    """How much each choice has added to merit so far."""
    merits = np.array([trial.merit for trial in tried])
    rows = np.array([trial.choices for trial in tried])
    rows = rows - rows.mean(axis=0)
    return np.linalg.solve(rows.T @ rows + np.eye(rows.shape[1]), rows.T @ (merits - merits.mean()))
