"""Searching for the synthetic identity in which a person is hardest to recognise."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..backends.interface import FEATURES, Backend, Canvas, Identity
from ..detection.faces import Patch, Vector, ramp
from .donors import BLENDED, Donors

_EXPLORED = 5
_FAR_ENOUGH = 0.22  # beyond the gate
_PER_DEGREE = 0.02
_CHOICE, _WIDER = 7, 3  # donors to choose from, and how many more on each further attempt


@dataclass(frozen=True, eq=False)
class Probe:
    """One photo of the person, on which candidates are tried."""

    patch: Patch
    canvas: Canvas
    original: Vector
    others: Vector  # embeddings of the person's other photos

    def merit(self, backend: Backend, identity: Identity) -> float:
        """Passing the gate comes first. Beyond that, distance is traded against keeping the pose."""
        pixels, _ = self.canvas.wear(identity)
        embedding = backend.embed(Patch(pixels, self.patch.face, self.patch.matrix))
        past = clearance(backend, embedding, self.original, self.others)
        return past - _PER_DEGREE * self.canvas.drift(pixels) * float(ramp(past, 0, 0.1))


def clearance(backend: Backend, embedding: Vector, original: Vector, others: Vector) -> float:
    """How far a new face is past the gate. Below 0 it fails."""
    from_others = np.linalg.norm(others - embedding, axis=1).min(initial=np.inf) - backend.match
    return float(min(np.linalg.norm(original - embedding) - backend.margin, from_others))


def search_identity(
    backend: Backend, donors: Donors, probes: Sequence[Probe], random: np.random.Generator, attempt: int
) -> Identity:
    """Merit is roughly linear in the choices, so a regression on earlier tries guides each next one."""
    choice = donors.near(np.mean([probe.canvas.traits for probe in probes], axis=0), _CHOICE + _WIDER * attempt, random)
    tries = backend.candidates
    tried: list[tuple[float, Vector, Identity]] = []
    while len(tried) < tries and max((score for score, _, _ in tried), default=0) < _FAR_ENOUGH:
        promise = random.normal(size=len(choice) + FEATURES)
        if len(tried) >= _EXPLORED:
            scores, rows = (np.array([entry[part] for entry in tried]) for part in (0, 1))
            rows = rows - rows.mean(axis=0)
            slope = np.linalg.solve(rows.T @ rows + np.eye(len(promise)), rows.T @ (scores - scores.mean()))
            promise = slope / max(slope.std(), 1e-9) + promise * 0.9 * (1 - len(tried) / tries)
        chosen = np.argsort(-promise[: len(choice)])[:BLENDED]
        weights = random.uniform(0.85, 1.15, BLENDED)  # No donor gives more than two fifths.
        features = np.tanh(1.5 * promise[len(choice) :])
        identity = Identity([choice[index] for index in chosen], weights / weights.sum(), features)
        row = np.concatenate([2.0 * np.isin(np.arange(len(choice)), chosen), features])
        tried.append((min(probe.merit(backend, identity) for probe in probes), row, identity))
    return max(tried, key=lambda entry: entry[0])[2]
