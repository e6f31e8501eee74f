"""Which pairs of models to compare next, when not all can be."""

import numpy as np

from .bradley_terry import Design, fit
from .intervals import Array

_PRIOR = 1.0  # firmer than for ratings, so that one lucky vote does not end a pair's comparisons
_STEPS = 400


def allot(pairs: Array, wins: Array, left: Array, votes_each: float, count: int) -> Array:
    """How many more matches each pair gets, `count` in all.

    `pairs` holds two model numbers in each row, `wins` the points that each has taken from the other, and `left` the
    matches that are not yet played. Each step takes the pair that most reduces the variance of the gaps between
    models, with a gap weighted by how likely its sign is to be wrong.
    """
    models = int(pairs.max()) + 1
    zeros = np.zeros(len(pairs), int)  # one dimension, no position bias and no ties
    design = Design(models, pairs[:, 0], pairs[:, 1], zeros, zeros, np.zeros(1, bool))
    (best,), (information,) = fit(design, np.column_stack([wins, zeros])[None], _PRIOR)
    sides = design.lead[:, :models].toarray()
    covariance = np.linalg.inv(information[:models, :models])
    gap = sides @ best[:models]
    worth = votes_each / (2 + 2 * np.cosh(gap))  # the information in one match
    variance = ((sides @ covariance) * sides).sum(axis=1)
    # The floor keeps even a settled model's rating from resting on too few votes.
    doubt = sides.T @ (sides * (0.02 + np.exp(-(gap**2) / (2 * variance)))[:, None])
    given = np.zeros(len(pairs), int)
    step = max(1, count // _STEPS)
    while (due := min(step, count - given.sum())) > 0 and (given < left).any():
        moves = sides @ covariance
        added = worth * due
        shrink = added / (1 + added * (moves * sides).sum(axis=1))
        gains = np.where(given < left, shrink * ((moves @ doubt) * moves).sum(axis=1), -1)
        pair = int(np.isclose(gains, gains.max(), 1e-7, 0).argmax())  # Of equals the first, on any processor.
        given[pair] += min(due, left[pair] - given[pair])
        covariance = covariance - shrink[pair] * np.outer(moves[pair], moves[pair])
    return given
