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
    """Which parameters bear on each cell of counts. A cell is an ordered pair of models on one dimension.

    The parameters are the models' strengths, then the bias, then each dimension's log nu.
    """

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
        positions = cells, self.models + 1 + self.dimension
        return sparse.csr_array((np.ones(len(cells)), positions), shape=(len(cells), self.size))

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
    """Fit by Newton's method. Returns the parameters and their information matrices.

    `counts` has the shape (fits, cells, 3): A wins, B wins, ties.
    The prior is a normal one around 0 with that precision, on every strength alike and on the bias. With
    `hold_bias`, the bias stays as it is in `start`.
    """
    fits = len(counts)
    size = design.size
    models = design.models
    penalty = np.diag(np.concatenate([np.full(models + 1, max(prior, _FLOOR)), np.full(len(design.tied), 1e-6)]))
    penalty[:models, :models] += 1  # Only differences are determined, so this makes the strengths add up to 0.
    parameters = np.zeros((fits, size)) if start is None else np.tile(start, (fits, 1))
    information = np.zeros((fits, size, size))
    active = np.arange(fits)  # the fits that have not converged
    for _ in range(_MOST_STEPS):
        gradient, curvature = _derivatives(design, counts[active], parameters[active])
        gradient -= parameters[active] @ penalty
        information[active] = curvature + penalty
        if hold_bias:
            information[active, models, models] += _RIGID
        step = np.linalg.solve(information[active], gradient[..., None])[..., 0]
        longest = abs(step).max(axis=1)
        parameters[active] += step / np.maximum(longest, 1)[:, None]  # A long Newton step can overshoot.
        active = active[longest > 1e-6]
        if len(active) == 0:
            break
    return parameters, information


def _derivatives(design: Design, counts: Array, parameters: Array) -> tuple[Array, Array]:
    """The log-likelihood's gradient and its negated Hessian, for each fit."""
    half_lead = (design.lead @ parameters.T).T / 2
    tie_odds = np.where(design.tied[design.dimension], np.exp((design.tie @ parameters.T).T), 0)
    odds = np.stack([np.exp(half_lead), np.exp(-half_lead), tie_odds])
    a, b, tie = odds / odds.sum(axis=0)  # the three outcomes' probabilities
    votes = counts.sum(axis=2)
    along_lead = (counts[..., 0] - counts[..., 1] - votes * (a - b)) / 2
    along_tie = counts[..., 2] - votes * tie
    second = np.hstack([votes * (a + b - (a - b) ** 2) / 4, -votes * (a - b) * tie / 2, votes * tie * (1 - tie)])
    gradient = along_lead @ design.lead + along_tie @ design.tie
    return gradient, (second @ design.curvature).reshape(-1, design.size, design.size)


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
