"""From votes to Elo ratings with intervals. Nothing here depends on the models' names or the votes' order."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ...core.errors import EditwrightError
from .bradley_terry import Design, fit, jeffreys_counts
from .intervals import FEW_CLUSTERS, ROUNDS, Array, Gap, block_sizes, gaps, interval, plain_interval, resamples

Ties = Literal["half", "davidson"]

ELO_PER_LOGIT = 400 / np.log(10)
PRIOR = 0.1
_OUTCOMES = ("a", "b", "tie")
_RUNAWAY = 12  # in log-odds


class Unrankable(EditwrightError):
    pass


@dataclass(frozen=True)
class Ranking:
    models: list[str]  # the best first
    elo: Array
    draws: Array  # rounds × models
    clusters: Array  # in how many each model has votes
    position_bias: float | None
    tie_odds: dict[str, float]  # Davidson's nu for each dimension
    wider: Array | None = None  # draws for the intervals, where resampling shows too little doubt

    def interval(self, model: str) -> tuple[float | None, float | None]:
        place = self.models.index(model)
        if self.wider is None or self.clusters[place] < 2:
            return interval(self.draws[:, place], int(self.clusters[place]))
        return plain_interval(self.wider[:, place], float(self.elo[place]))

    def gaps(self) -> list[Gap]:
        pairs, names, draws = list(combinations(range(len(self.models)), 2)), self.models, self.draws
        differences = [
            (
                names[i],
                names[j],
                float(self.elo[i] - self.elo[j]),
                draws[:, i] - draws[:, j],
                min(self.clusters[[i, j]]),
            )
            for i, j in pairs
        ]
        return gaps(differences, [] if self.wider is None else [self.wider[:, i] - self.wider[:, j] for i, j in pairs])


def rank(
    votes: pl.DataFrame,
    *,
    ties: Ties = "half",
    position_bias: bool = False,
    prior: float = PRIOR,
    rounds: int = ROUNDS,
    seed: int = 0,
) -> Ranking:
    """`votes` has `model_a`, `model_b` and `winner`, and may have `cluster`, `dimension` and `forfeit`.

    Several dimensions are fitted jointly. Each weighs by the clusters that have it, whatever its number of votes.
    """
    names, sides = _coded(pl.concat([votes["model_a"], votes["model_b"]]))
    dimensions, dimension = _coded(votes["dimension"]) if "dimension" in votes else ([""], np.zeros(len(votes), int))
    slotted = ~votes["forfeit"].to_numpy() if "forfeit" in votes else np.ones(len(votes), bool)
    outcome = votes["winner"].replace_strict(_OUTCOMES, range(3), return_dtype=pl.Int64).to_numpy()
    shape = len(dimensions), len(names), len(names), 2
    keys = np.ravel_multi_index((dimension, *sides.reshape(2, -1), slotted & position_bias), shape)
    keys, cell = np.unique(keys, return_inverse=True)
    of_cell, first, second, biased = np.unravel_index(keys, shape)
    tied = (np.bincount(dimension[outcome == 2], minlength=len(dimensions)) > 0) & (ties == "davidson")
    design = Design(len(names), first, second, of_cell, biased, tied)
    column, totals = 3 * cell + outcome, np.bincount(3 * cell + outcome, minlength=3 * len(keys)).astype(float)
    groups, cluster = _coded(votes["cluster"]) if "cluster" in votes else ([""], np.zeros(len(votes), int))
    reach = np.bincount(np.unique(dimension * len(groups) + cluster) // len(groups))
    weights = (len(votes) * reach / reach.sum() / np.bincount(dimension))[of_cell, None]

    def counts(flat: Array) -> Array:
        own = flat.reshape(len(flat), -1, 3) * weights
        return own if ties == "davidson" else own @ np.array([[1, 0, 0], [0, 1, 0], [0.5, 0.5, 0]])

    _check(design, totals.reshape(-1, 3), names, prior)
    (best,), _ = fit(design, observed := counts(totals[None]), prior)
    if not prior and abs(best[: len(names) + 1]).max() > _RUNAWAY:
        raise Unrankable("These votes have no finite fit without a prior. Leave out --prior 0.")
    order = np.lexsort((names, -best[: len(names)].round(7)))
    place = order.argsort()
    by_rank, width = np.lexsort((place[second], place[first], biased, of_cell)), design.size**2 + 4 * len(totals)
    if "cluster" in votes:
        table = sparse.csr_array((np.ones(len(votes)), (cluster, column)), shape=(len(groups), len(totals)))
        blocks = (block @ table for block in resamples(len(groups), rounds, seed, width))
        clusters = np.bincount(np.unique(sides * len(groups) + np.tile(cluster, 2)) // len(groups))
    else:
        blocks, clusters = _resampled_votes(totals, by_rank, rounds, seed, width), np.bincount(sides)
    plays = abs(design.lead[:, : len(names)])

    def refitted(blocks: Iterable[Array], hold_bias: bool = False) -> Array:
        draws = [np.empty((0, len(names)))]
        for block in blocks:
            strengths = fit(design, block, max(prior, 1e-4), best, hold_bias=hold_bias)[0][:, : len(names)]
            draws.append(np.where(block.sum(axis=2) @ plays > 0, strengths, np.nan))
        return 1000 + ELO_PER_LOGIT * np.vstack(draws)[:, order]

    draws, wider = refitted(map(counts, blocks)), None
    if rounds and (
        clusters.max() < FEW_CLUSTERS
        or np.nanmax(abs(draws - draws[0])) < 0.01
        or len(_groups(*_wins(design, totals.reshape(-1, 3)), names, "strong")) == len(names)
    ):
        # Clusters are few, or all say the same, or no vote goes against the order. A model's votes in one cluster
        # then count as one.
        worth = clusters.sum() / 2 / len(votes)
        blocks = jeffreys_counts(design, worth * observed[0], by_rank, block_sizes(rounds, width), seed)
        # At full weight, so the prior pulls as in the estimate. A free bias would explain the made-up losses away.
        wider = refitted((block / worth for block in blocks), hold_bias=True)
    return Ranking(
        [names[index] for index in order],
        1000 + ELO_PER_LOGIT * best[order],
        draws,
        clusters[order],
        float(best[len(names)]) if biased.any() else None,
        {name: float(np.exp(best[len(names) + 1 + n]) * tied[n]) for n, name in enumerate(dimensions)},
        wider,
    )


def _coded(column: pl.Series) -> tuple[list[str], Array]:
    names = column.unique().sort().to_list()
    return names, column.cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int64)


def _resampled_votes(totals: Array, cells: Array, rounds: int, seed: int, width: int) -> Iterator[Array]:
    """Each vote is its own cluster. Cells are drawn in the order given, so that names do not steer the draws."""
    columns, random = (3 * cells[:, None] + np.arange(3)).ravel(), np.random.default_rng(seed)
    for size in block_sizes(rounds, width):
        block = np.empty((size, len(totals)))
        block[:, columns] = random.multinomial(int(totals.sum()), totals[columns] / totals.sum(), len(block))
        yield block


def _groups(sources: Array, targets: Array, names: list[str], connection: str) -> list[list[str]]:
    graph = sparse.coo_array((np.ones(len(sources)), (sources, targets)), shape=(len(names), len(names)))
    count, labels = connected_components(graph, connection=connection)
    return sorted(([names[n] for n in np.flatnonzero(labels == label)] for label in range(count)), key=len)


def _wins(design: Design, totals: Array) -> tuple[Array, Array]:
    """Who has beaten whom. A tie goes both ways."""
    won, lost, first, second = totals[:, [0, 2]].any(axis=1), totals[:, [1, 2]].any(axis=1), design.first, design.second
    return np.concatenate([first[won], second[lost]]), np.concatenate([second[won], first[lost]])


def _check(design: Design, totals: Array, names: list[str], prior: float) -> None:
    def listed(found: list[list[str]]) -> str:
        return "; ".join(", ".join(group[:6]) + " and more" * (len(group) > 6) for group in found[:6])

    if len(found := _groups(design.first, design.second, names, "weak")) > 1:
        raise Unrankable(
            f"The votes are disconnected: no comparison links these {len(found)} groups of models: {listed(found)}. "
            "Add votes between them, or rank each group by itself."
        )
    if not prior and len(found := _groups(*_wins(design, totals), names, "strong")) > 1:
        raise Unrankable(
            f"With no prior there is no finite rating for {listed(found[:-1])}: some model or group has only won or "
            "only lost. Leave out --prior 0."
        )
    lead = design.lead[:, : len(names) + 1]
    if design.slotted.any() and np.linalg.matrix_rank((lead.T @ lead).toarray()) < len(names):
        raise Unrankable(
            "A position bias cannot be told from the models' strengths in these votes. Add votes with the slots "
            "swapped, or leave out --position-bias."
        )
