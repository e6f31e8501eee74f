"""Elo ratings from any table of pairwise votes."""

import io
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from ...evaluation.statistics import ranking
from ...evaluation.statistics.intervals import Gap
from ...evaluation.statistics.votes import read_votes
from ..arguments import AnyPath, as_path, check_at_least, check_choice, public
from ..notebook.pages import table_html
from ..tables import frame_of


@dataclass(frozen=True)
class Rating:
    """One model's Elo, with its 95% interval."""

    model: str
    elo: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Ranked:
    """Ratings that were fitted to votes."""

    position_bias: float | None
    """The advantage of slot A in log-odds, if it was fitted."""
    tie_odds: dict[str, float] | None
    """Davidson's ν for each dimension, if ties were fitted so."""
    votes: int
    skipped: int
    """Rows with no winner, or with one model on both sides."""
    _ratings: list[Rating] = field(repr=False)
    _gaps: list[Gap] = field(repr=False)

    @property
    def models(self) -> pl.DataFrame:
        """A row for each model, the best first: its `elo`, and the ends `low` and `high` of its 95% interval."""
        return frame_of(self._ratings, Rating)

    @property
    def comparisons(self) -> pl.DataFrame:
        """A row for each pair: `better`, `worse`, their `difference` with its interval, and whether it is `real`."""
        return frame_of(self._gaps, Gap)

    def _repr_html_(self) -> str:
        return table_html(self.models, limit=None)


@public
def rank(
    votes: AnyPath | pl.DataFrame,
    *,
    ties: ranking.Ties = "half",
    position_bias: bool = False,
    prior: float = ranking.PRIOR,
    bootstrap: int = 1000,
    seed: int = 0,
) -> Ranked:
    """Fit Elo ratings with intervals to pairwise votes.

    Args:
        votes: A polars frame or a table's file, with `model_a`, `model_b` and `winner` (`a`, `b` or `tie`). With a
            column `sample`, intervals allow for votes on one sample going together.
        ties: `half` counts a tie as half a win for each, and `davidson` fits Davidson's model.
        position_bias: Also fit an advantage for slot A.
        prior: How strongly ratings are pulled toward 1000. At 0 the fit is plain maximum likelihood.
        bootstrap: The number of rounds for the intervals.
        seed: For the bootstrap.
    """
    check_choice("rule for ties", ties, ("half", "davidson"))
    for name, value in (("prior", prior), ("bootstrap", bootstrap), ("seed", seed)):
        check_at_least(name, value, 0)
    table, skipped = _votes_in_frame(votes) if isinstance(votes, pl.DataFrame) else read_votes(as_path(votes))
    fitted = ranking.rank(table, ties=ties, position_bias=position_bias, prior=prior, rounds=bootstrap, seed=seed)
    tie_odds = {dimension or "all": odds for dimension, odds in fitted.tie_odds.items()}
    return Ranked(
        position_bias=fitted.position_bias,
        tie_odds=tie_odds if ties == "davidson" else None,
        votes=len(table),
        skipped=skipped,
        _ratings=[
            Rating(model, elo, *fitted.interval(model))
            for model, elo in zip(fitted.models, fitted.elo.tolist(), strict=True)
        ],
        _gaps=fitted.gaps(),
    )


def _votes_in_frame(frame: pl.DataFrame) -> tuple[pl.DataFrame, int]:
    """Read it as a file would be, so that both get the same checks."""
    stream = io.BytesIO()
    frame.write_parquet(stream)
    return read_votes(Path("frame.parquet"), stream.getvalue())
