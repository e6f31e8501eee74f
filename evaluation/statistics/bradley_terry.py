"""Bradley-Terry and Davidson fits on counts, for many resamples at once.

With d = strength(A) - strength(B) + bias, the odds of A : B : tie are e^(d/2) : e^(-d/2) : nu. Bradley-Terry is the
case nu = 0, with a tie counted as half a win for each.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from .intervals import Array

_FLOOR = 1e-9  # of the prior, which keeps every system solvable
_RIGID = 1e15  # a curvature along which no step moves
_MOST_STEPS = 200


@dataclass(frozen=True)
class Design:
    """A cell is an ordered pair of models on one dimension. Parameters are strengths, the bias, and each log nu."""

    models: int
    first: Array
    second: Array
    dimension: Array
    slotted: Array  # 1 where the position bias applies
    tied: Array  # for each dimension, whether ties are modelled

    @property
    def size(self) -> int:
        return self.models + 1 + len(self.tied)

    @cached_property
    def lead(self) -> sparse.csr_array:
        """From parameters to each cell's d."""
        cells = np.arange(len(self.first))
        values = np.concatenate([np.ones(len(cells)), -np.ones(len(cells)), self.slotted])
        columns = np.concatenate([self.first, self.second, np.full(len(cells), self.models)])
        return sparse.csr_array((values, (np.tile(cells, 3), columns)), shape=(len(cells), self.size))

    @cached_property
    def tie(self) -> sparse.csr_array:
        """From parameters to each cell's log nu."""
        cells = np.arange(len(self.first))
        places = cells, self.models + 1 + self.dimension
        return sparse.csr_array((np.ones(len(cells)), places), shape=(len(cells), self.size))

    @cached_property
    def curvature(self) -> sparse.csr_array:
        """From the cells' three second derivatives to the flattened Hessian."""
        lead, tie = self.lead, self.tie
        ones = np.ones((1, self.size))

        def outer(left: sparse.csr_array, right: sparse.csr_array) -> sparse.csr_array:
            return sparse.csr_array(sparse.kron(left, ones)) * sparse.csr_array(sparse.kron(ones, right))

        return sparse.csr_array(
            sparse.vstack([outer(lead, lead), outer(lead, tie) + outer(tie, lead), outer(tie, tie)])
        )


def fit(
    design: Design, counts: Array, prior: float, start: Array | None = None, *, hold_bias: bool = False
) -> tuple[Array, Array]:
    """Parameters and their information matrices, for `counts` of shape (fits, cells, 3): A wins, B wins, ties.

    The prior is a normal one around 0 with that precision, on every strength alike and on the bias. With
    `hold_bias`, the bias stays as it is in `start`.
    """
    fits, size, models = len(counts), design.size, design.models
    penalty = np.diag(np.concatenate([np.full(models + 1, max(prior, _FLOOR)), np.full(len(design.tied), 1e-6)]))
    penalty[:models, :models] += 1  # Only differences are determined, so this makes the strengths add up to 0.
    parameters = np.zeros((fits, size)) if start is None else np.tile(start, (fits, 1))
    information, active = np.zeros((fits, size, size)), np.arange(fits)
    for _ in range(_MOST_STEPS):
        now, own = parameters[active], counts[active]
        half = (design.lead @ now.T).T / 2
        odds = np.stack([np.exp(half), np.exp(-half), np.exp((design.tie @ now.T).T) * design.tied[design.dimension]])
        (a, b, tie), votes = odds / odds.sum(axis=0), own.sum(axis=2)
        along = (own[..., 0] - own[..., 1] - votes * (a - b)) / 2
        gradient = along @ design.lead + (own[..., 2] - votes * tie) @ design.tie - now @ penalty
        bends = np.hstack([votes * (a + b - (a - b) ** 2) / 4, -votes * (a - b) * tie / 2, votes * tie * (1 - tie)])
        information[active] = (bends @ design.curvature).reshape(-1, size, size) + penalty
        information[active, models, models] += _RIGID * hold_bias
        step = np.linalg.solve(information[active], gradient[..., None])[..., 0]
        longest = abs(step).max(axis=1)
        parameters[active] += step / np.maximum(longest, 1)[:, None]  # A long Newton step can overshoot.
        if not len(active := active[longest > 1e-6]):
            break
    return parameters, information


def jeffreys_counts(design: Design, counts: Array, cells: Array, sizes: Sequence[int], seed: int) -> Iterator[Array]:
    """Blocks of counts that could as well have been seen. For two models their fits give Jeffreys' interval.

    Each model gets half a win and half a loss more, and each count is drawn from a gamma distribution. So an outcome
    that never occurred stays possible. `cells` are drawn in the order given, so that names do not steer the draws.
    """
    shape = counts + design.models / 4 * counts.sum(axis=1, keepdims=True) / counts.sum() * np.array([1, 1, 0])
    random = np.random.default_rng(seed)
    for size in sizes:
        block = np.empty((size, *counts.shape))
        block[:, cells] = random.standard_gamma(shape[cells], block.shape)
        yield block
