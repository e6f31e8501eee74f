"""Searching for the synthetic identity in which a person is hardest to recognise."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .backend import FEATURES, Backend, Canvas, Identity
from .donors import BLENDED, Donors
from .faces import Patch, Vector

_EXPLORED = 5
_FAR_ENOUGH = 0.25  # beyond the gate


@dataclass(frozen=True, eq=False)
class Probe:
    """One photo of the person, on which candidates are tried."""

    patch: Patch
    canvas: Canvas
    original: Vector
    others: Vector  # embeddings of the person's other photos

    def clearance(self, backend: Backend, identity: Identity) -> float:
        pixels, _ = self.canvas.wear(identity)
        embedding = backend.embed(Patch(pixels, self.patch.face, self.patch.matrix))
        return clearance(backend, embedding, self.original, self.others)


def clearance(backend: Backend, embedding: Vector, original: Vector, others: Vector) -> float:
    """How far a new face is past the gate. Below 0 it fails."""
    from_others = np.linalg.norm(others - embedding, axis=1).min(initial=np.inf) - backend.match
    return float(min(np.linalg.norm(original - embedding) - backend.margin, from_others))


def cast(
    backend: Backend, donors: Donors, probes: Sequence[Probe], random: np.random.Generator, tries: int
) -> Identity:
    """Clearance is roughly linear in the choices, so a regression on earlier tries guides each next one."""
    choice = donors.near(np.mean([probe.canvas.traits for probe in probes], axis=0), random)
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
        tried.append((min(probe.clearance(backend, identity) for probe in probes), row, identity))
    return max(tried, key=lambda entry: entry[0])[2]
