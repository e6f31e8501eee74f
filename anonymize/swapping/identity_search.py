"""Searching for an identity in which a person is not recognised, and still looks the same kind of person."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..backends.interface import FEATURES, Backend, Canvas, Identity
from ..detection.faces import Patch, Vector
from .donors import BLENDED, Donors

_EXPLORED = 5  # tries at random, before the regression guides them
_SPARE = 0.025  # beyond the gate, since the whole image's bytes measure a little differently
_AMPLE = 0.14  # More headroom than this earns nothing, since it is won by caricature.
_PER_DRIFT = 0.5
_PER_NOVELTY = 0.8
_NOVEL = 0.6  # as a share of the distance at which two faces are other people


@dataclass(frozen=True)
class _Round:
    """One try at finding an identity. Each next one gives up more of the face's looks."""

    width: int  # how far from the person's kind the donors may be
    blended: int  # Fewer donors make a more distinctive face.
    strengths: tuple[float, ...]


_ROUNDS = (_Round(0, 6, (0.95, 1.15)), _Round(1, 5, (1.0, 1.2)), _Round(2, BLENDED, (1.05, 1.3, 1.5)))


@dataclass(frozen=True, eq=False)
class Probe:
    """One photo of the person, on which candidates are tried."""

    patch: Patch
    canvas: Canvas
    original: Vector
    others: Vector  # embeddings of the person's other photos
    shown: Sequence[Vector] = ()  # and of new faces that a checker has seen

    def wearing(self, backend: Backend, identity: Identity) -> Vector:
        pixels, _ = self.canvas.wear(identity)
        return backend.embed(Patch(pixels, self.patch.face, self.patch.matrix))


@dataclass(frozen=True, eq=False)
class _Trial:
    """An identity that was tried, and how it did in the worst of the photos."""

    identity: Identity
    headroom: float
    drift: float  # towards another age, sex or descent
    novelty: float  # from the faces that were shown, up to where they are other people


def headroom(backend: Backend, embedding: Vector, original: Vector, others: Vector) -> float:
    """How far a new face is past the gate. Below 0 it fails."""
    from_others = np.linalg.norm(others - embedding, axis=1).min(initial=np.inf) - backend.match
    return float(min(np.linalg.norm(original - embedding) - backend.margin, from_others))


def search_identity(
    backend: Backend, donors: Donors, probes: Sequence[Probe], random: np.random.Generator, attempt: int
) -> Identity:
    """The first identity that passes the gate, or else the one that comes nearest to it."""
    search = _Search(backend, donors, probes, random)
    wanted = _SPARE * (1 + attempt)
    failed = []
    for turn in _ROUNDS[min(attempt, len(_ROUNDS) - 1) :]:
        trial = search.best_blend(turn)
        if trial.novelty < _NOVEL * backend.same and turn is not _ROUNDS[-1]:
            failed.append(trial)
            continue
        for strength in turn.strengths[1:]:
            if trial.headroom < wanted:
                failed.append(trial)
                trial = search.tried(replace(trial.identity, strength=strength))
        if trial.headroom >= wanted:
            return trial.identity
        failed.append(trial)
    return max(failed, key=lambda trial: trial.headroom).identity


@dataclass(frozen=True, eq=False)
class _Search:
    """Tries identities on one person's photos."""

    backend: Backend
    donors: Donors
    probes: Sequence[Probe]
    random: np.random.Generator

    def tried(self, identity: Identity) -> _Trial:
        headrooms, drifts, novelty = [], [], [self.backend.same]
        for probe in self.probes:
            embedding = probe.wearing(self.backend, identity)
            headrooms.append(headroom(self.backend, embedding, probe.original, probe.others))
            drifts.append(self.donors.difference_in_kind(embedding, probe.original))
            novelty += [float(np.linalg.norm(embedding - shown)) for shown in probe.shown]
        return _Trial(identity, min(headrooms), max(drifts), min(novelty))

    def best_blend(self, turn: _Round) -> _Trial:
        """Merit is roughly linear in the choices, so a regression on earlier tries guides each next one."""
        traits = np.mean([probe.canvas.traits for probe in self.probes], axis=0)
        embedding = np.mean([probe.original for probe in self.probes], axis=0)
        choice = self.donors.near(traits, embedding, turn.width, self.random)
        tries = self.backend.candidates * (2 if self.probes[0].shown else 1)
        trials, rows, merits = [], [], []
        for number in range(tries):
            promise = self.random.normal(size=len(choice) + FEATURES)
            if number >= _EXPLORED:
                slope = _ridge_slope(np.array(rows), np.array(merits))
                promise = slope / max(slope.std(), 1e-9) + promise * (1 - number / tries)
            chosen = np.argsort(-promise[: len(choice)])[: max(BLENDED, min(turn.blended, len(choice) // 2))]
            weights = self.random.uniform(0.85, 1.15, len(chosen))  # No donor weighs more than two fifths.
            features = np.tanh(1.5 * promise[len(choice) :])
            donors = [choice[index] for index in chosen]
            trial = self.tried(Identity(donors, weights / weights.sum(), turn.strengths[0], features))
            trials.append(trial)
            rows.append(np.concatenate([2.0 * np.isin(np.arange(len(choice)), chosen), features]))
            looks = _PER_NOVELTY * trial.novelty - _PER_DRIFT * trial.drift / (1 + turn.width) ** 2
            merits.append(min(trial.headroom, _AMPLE) + looks)
        return trials[int(np.argmax(merits))]


def _ridge_slope(rows: Vector, merits: Vector) -> Vector:
    """How much each choice has added to merit so far."""
    rows = rows - rows.mean(axis=0)
    return np.linalg.solve(rows.T @ rows + np.eye(rows.shape[1]), rows.T @ (merits - merits.mean()))
