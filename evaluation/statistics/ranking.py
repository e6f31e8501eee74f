"""From votes to Elo ratings with intervals. Nothing here depends on the models' names or the votes' order."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ...core.errors import EditwrightError
from .bradley_terry import Design, fit, jeffreys_counts
from .intervals import FEW_CLUSTERS, ROUNDS, Array, Gap, Lead, block_sizes, gaps, interval, plain_interval, resamples

Ties = Literal["half", "davidson"]

ELO_PER_LOGIT = 400 / np.log(10)
PRIOR = 0.1
_OUTCOMES = ("a", "b", "tie")
_TIE_AS_HALF_WINS = np.array([[1, 0, 0], [0, 1, 0], [0.5, 0.5, 0]])
_RUNAWAY = 12  # in log-odds
_LISTED = 6


class Unrankable(EditwrightError):
    """The votes determine no ratings."""


@dataclass(frozen=True)
class Ranking:
    """Models' Elo ratings, with the resamples that give their intervals."""

    models: list[str]  # the best first
    elo: Array
    draws: Array  # rounds × models
    clusters: Array  # in how many each model has votes
    position_bias: float | None
    tie_odds: dict[str, float]  # Davidson's nu for each dimension
    wider: Array | None = None  # draws for the intervals, where resampling shows too little doubt

    @property
    def ratings(self) -> dict[str, float]:
        return dict(zip(self.models, self.elo.tolist(), strict=True))

    def interval(self, model: str) -> tuple[float | None, float | None]:
        index = self.models.index(model)
        if self.wider is None or self.clusters[index] < 2:
            return interval(self.draws[:, index], int(self.clusters[index]))
        return plain_interval(self.wider[:, index], float(self.elo[index]))

    def gaps(self, controls: Collection[str] = ()) -> list[Gap]:
        return gaps([self._lead(i, j) for i, j in combinations(range(len(self.models)), 2)], controls)

    def _lead(self, i: int, j: int) -> Lead:
        return Lead(
            first=self.models[i],
            second=self.models[j],
            by=float(self.elo[i] - self.elo[j]),
            draws=self.draws[:, i] - self.draws[:, j],
            clusters=int(min(self.clusters[[i, j]])),
            wider=None if self.wider is None else self.wider[:, i] - self.wider[:, j],
        )


class _Tally:
    """Votes counted by cell, which is an ordered pair of models on one dimension, and by outcome."""

    def __init__(self, votes: pl.DataFrame, ties: Ties, *, position_bias: bool) -> None:
        self._ties = ties
        self.votes = len(votes)
        self.models, self._sides = _coded(pl.concat([votes["model_a"], votes["model_b"]]))
        self.dimensions, dimension = _coded_if_present(votes, "dimension")
        self._is_clustered = "cluster" in votes
        cluster_names, self._cluster = _coded_if_present(votes, "cluster")
        self._cluster_count = len(cluster_names)
        outcome = votes["winner"].replace_strict(_OUTCOMES, range(3), return_dtype=pl.Int64).to_numpy()
        was_judged = ~votes["forfeit"].to_numpy() if "forfeit" in votes else np.ones(len(votes), bool)

        shape = len(self.dimensions), len(self.models), len(self.models), 2
        keys = np.ravel_multi_index((dimension, *self._sides.reshape(2, -1), was_judged & position_bias), shape)
        cell_keys, cell = np.unique(keys, return_inverse=True)
        cell_dimension, first, second, slotted = np.unravel_index(cell_keys, shape)
        has_ties = np.bincount(dimension[outcome == 2], minlength=len(self.dimensions)) > 0
        self.design = Design(len(self.models), first, second, cell_dimension, slotted, has_ties & (ties == "davidson"))

        self._column = 3 * cell + outcome  # where each vote is counted in `totals`
        self.totals = np.bincount(self._column, minlength=3 * len(cell_keys)).astype(float)
        self.width = self.design.size**2 + 4 * len(self.totals)  # how many numbers one fit keeps in memory
        reach = self._distinct_clusters(dimension, self._cluster)
        self._weights = (len(votes) * reach / reach.sum() / np.bincount(dimension))[cell_dimension, None]

    def counts(self, totals: Array) -> Array:
        """Weigh rows of totals into the counts that `fit` takes."""
        counts = totals.reshape(len(totals), -1, 3) * self._weights
        return counts if self._ties == "davidson" else counts @ _TIE_AS_HALF_WINS

    def clusters_by_model(self) -> Array:
        """In how many clusters each model has votes. With no clusters given, each vote is its own."""
        if not self._is_clustered:
            return np.bincount(self._sides)
        return self._distinct_clusters(self._sides, np.tile(self._cluster, 2))

    def resampled(self, cell_order: Array, rounds: int, seed: int) -> Iterator[Array]:
        """Blocks of counts, drawn by the bootstrap."""
        if self._is_clustered:
            shape = self._cluster_count, len(self.totals)
            by_cluster = sparse.csr_array((np.ones(self.votes), (self._cluster, self._column)), shape=shape)
            blocks = (block @ by_cluster for block in resamples(self._cluster_count, rounds, seed, self.width))
        else:
            blocks = _resampled_votes(self.totals, cell_order, rounds, seed, self.width)
        return map(self.counts, blocks)

    def has_no_upset(self) -> bool:
        """Whether the models can be put in an order that no vote goes against."""
        winners, losers = _wins(self.design, self.totals.reshape(-1, 3))
        return len(_groups(winners, losers, self.models, "strong")) == len(self.models)

    def _distinct_clusters(self, codes: Array, clusters: Array) -> Array:
        """For each code, the number of clusters in which it occurs."""
        return np.bincount(np.unique(codes * self._cluster_count + clusters) // self._cluster_count)


def rank(
    votes: pl.DataFrame,
    *,
    ties: Ties = "half",
    position_bias: bool = False,
    prior: float = PRIOR,
    rounds: int = ROUNDS,
    seed: int = 0,
) -> Ranking:
    """Fit ratings. `votes` has `model_a`, `model_b` and `winner`, and may have `cluster`, `dimension` and `forfeit`.

    Several dimensions are fitted jointly. Each weighs by the clusters that have it, whatever its number of votes.
    """
    tally = _Tally(votes, ties, position_bias=position_bias)
    design = tally.design
    models = design.models
    _check(design, tally.totals.reshape(-1, 3), tally.models, prior)
    observed = tally.counts(tally.totals[None])
    (best,), _ = fit(design, observed, prior)
    if not prior and abs(best[: models + 1]).max() > _RUNAWAY:
        raise Unrankable("These votes have no finite fit without a prior. Leave out --prior 0.")
    order = np.lexsort((tally.models, -best[:models].round(7)))
    position = order.argsort()
    cell_order = np.lexsort((position[design.second], position[design.first], design.slotted, design.dimension))
    plays = abs(design.lead[:, :models])

    def refitted(blocks: Iterable[Array], *, hold_bias: bool = False) -> Array:
        """Elo ratings for each round. A model that has no vote in a round gets NaN."""
        draws = [np.empty((0, models))]
        for block in blocks:
            strengths = fit(design, block, max(prior, 1e-4), best, hold_bias=hold_bias)[0][:, :models]
            draws.append(np.where(block.sum(axis=2) @ plays > 0, strengths, np.nan))
        return 1000 + ELO_PER_LOGIT * np.vstack(draws)[:, order]

    clusters = tally.clusters_by_model()
    draws = refitted(tally.resampled(cell_order, rounds, seed))
    wider = None
    if rounds and (clusters.max() < FEW_CLUSTERS or np.nanmax(abs(draws - draws[0])) < 0.01 or tally.has_no_upset()):
        # Clusters are few, or all say the same, or no vote goes against the order. A model's votes in one cluster
        # then count as one.
        worth = clusters.sum() / 2 / tally.votes
        blocks = jeffreys_counts(design, worth * observed[0], cell_order, block_sizes(rounds, tally.width), seed)
        # At full weight, so the prior pulls as in the estimate. A free bias would explain the made-up losses away.
        wider = refitted((block / worth for block in blocks), hold_bias=True)
    tie_odds = np.where(design.tied, np.exp(best[models + 1 :]), 0.0)
    return Ranking(
        models=[tally.models[index] for index in order],
        elo=1000 + ELO_PER_LOGIT * best[order],
        draws=draws,
        clusters=clusters[order],
        position_bias=float(best[models]) if design.slotted.any() else None,
        tie_odds=dict(zip(tally.dimensions, tie_odds.tolist(), strict=True)),
        wider=wider,
    )


def _coded_if_present(votes: pl.DataFrame, column: str) -> tuple[list[str], Array]:
    return _coded(votes[column]) if column in votes else ([""], np.zeros(len(votes), int))


def _coded(column: pl.Series) -> tuple[list[str], Array]:
    """A column's distinct values in order, and each row's index among them."""
    names = column.unique().sort().to_list()
    return names, column.cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int64)


def _resampled_votes(totals: Array, cells: Array, rounds: int, seed: int, width: int) -> Iterator[Array]:
    """Each vote is its own cluster. Cells are drawn in the order given, so that names do not steer the draws."""
    columns = (3 * cells[:, None] + np.arange(3)).ravel()
    random = np.random.default_rng(seed)
    for size in block_sizes(rounds, width):
        block = np.empty((size, len(totals)))
        block[:, columns] = random.multinomial(int(totals.sum()), totals[columns] / totals.sum(), len(block))
        yield block


def _groups(sources: Array, targets: Array, names: list[str], connection: str) -> list[list[str]]:
    """The connected components of a graph of models, the smallest first."""
    graph = sparse.coo_array((np.ones(len(sources)), (sources, targets)), shape=(len(names), len(names)))
    count, labels = connected_components(graph, connection=connection)
    return sorted(([names[n] for n in np.flatnonzero(labels == label)] for label in range(count)), key=len)


def _wins(design: Design, totals: Array) -> tuple[Array, Array]:
    """Who has beaten whom. A tie goes both ways."""
    first, second = design.first, design.second
    won = totals[:, [0, 2]].any(axis=1)
    lost = totals[:, [1, 2]].any(axis=1)
    return np.concatenate([first[won], second[lost]]), np.concatenate([second[won], first[lost]])


def _check(design: Design, totals: Array, names: list[str], prior: float) -> None:
    """Refuse votes that determine no ratings."""
    linked = _groups(design.first, design.second, names, "weak")
    if len(linked) > 1:
        raise Unrankable(
            f"The votes are disconnected: no comparison links these {len(linked)} groups of models: {_listed(linked)}. "
            "Add votes between them, or rank each group by itself."
        )
    tiers = _groups(*_wins(design, totals), names, "strong")
    if not prior and len(tiers) > 1:
        raise Unrankable(
            f"With no prior there is no finite rating for {_listed(tiers[:-1])}: some model or group has only won or "
            "only lost. Leave out --prior 0."
        )
    lead = design.lead[:, : len(names) + 1]
    if design.slotted.any() and np.linalg.matrix_rank((lead.T @ lead).toarray()) < len(names):
        raise Unrankable(
            "A position bias cannot be told from the models' strengths in these votes. Add votes with the slots "
            "swapped, or leave out --position-bias."
        )


def _listed(groups: list[list[str]]) -> str:
    parts = []
    for group in groups[:_LISTED]:
        names = ", ".join(group[:_LISTED])
        parts.append(f"{names} and more" if len(group) > _LISTED else names)
    return "; ".join(parts)
