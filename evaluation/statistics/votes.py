"""Reading a table of votes from anywhere."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import polars as pl

from ...core.errors import EditwrightError
from ...core.formats.names import folded, usual_spellings
from ...core.formats.tables import Row, read_table
from ...core.formats.text import as_seen
from ...core.progress import notice
from .intervals import MAX_MODELS

_COLUMNS = {"left": "model_a", "right": "model_b"}
_WINNERS = {  # by their folded spellings
    **dict.fromkeys(("a", "left", "model_a", "modela"), "a"),
    **dict.fromkeys(("b", "right", "model_b", "modelb"), "b"),
    **dict.fromkeys(("tie", "draw", "tie(bothbad)", "both_bad"), "tie"),
}
_FORFEITS = {**dict.fromkeys(("true", "yes", "y", "1"), True), **dict.fromkeys(("false", "no", "n", "0", ""), False)}
_CLUSTERS = ("cluster", "sample", "sample_id", "prompt")


def read_votes(path: Path, data: bytes | None = None) -> tuple[pl.DataFrame, int]:
    """The votes, and the number of rows that hold none: with no winner, or with one model on both sides."""
    rows = read_table(path, ["model_a", "model_b", "winner"], _COLUMNS, data=data)
    cluster = next((name for name in _CLUSTERS if any(row[name] for row in rows)), "")
    models = _models_in(path, rows)
    clusters = usual_spellings(row[cluster] for row in rows)
    dimensions = usual_spellings(row["dimension"] for row in rows)
    fold = cache(folded)
    votes = []
    for row in rows:
        first, second = models[row["model_a"]], models[row["model_b"]]
        said = row["winner"]
        if not said or first == second:
            continue
        winner = _WINNERS.get(fold(said)) or {fold(first): "a", fold(second): "b"}.get(fold(said))
        if not winner:
            raise EditwrightError(f'{path}:{row.line}: the winner is "{said[:50]}". Write a, b or tie.')
        if cluster and not row[cluster]:
            raise EditwrightError(f"{path}:{row.line}: `{cluster}` is empty. Give it in every row or in none.")
        forfeit = _FORFEITS.get(fold(row["forfeit"]))
        if forfeit is None:
            raise EditwrightError(f'{path}:{row.line}: `forfeit` is "{row["forfeit"][:50]}". Write true or false.')
        votes.append((first, second, winner, clusters[row[cluster]], dimensions[row["dimension"]], forfeit))
    if not votes:
        raise EditwrightError(f"{path} holds no votes. Each row needs two models and a winner: a, b or tie.")
    table = pl.DataFrame(votes, ["model_a", "model_b", "winner", "cluster", "dimension", "forfeit"], orient="row")
    if not cluster:
        table = table.drop("cluster")
    return table, len(rows) - len(votes)


def _models_in(path: Path, rows: Sequence[Row]) -> dict[str, str]:
    """Map each spelling of a model's name to the one under which it is rated."""
    usual = usual_spellings(row[side] for row in rows for side in ("model_a", "model_b"))
    met: set[str] = set()
    for row in rows:
        first, second = row["model_a"], row["model_b"]
        met.update((usual[first], usual[second]))
        if len(met) > MAX_MODELS:
            raise EditwrightError(
                f"{path}:{row.line}: this row brings the models past the limit of {MAX_MODELS}. Check that `model_a` "
                "and `model_b` hold models and not files or samples, or rank fewer at a time."
            )
        if not (first and second):
            raise EditwrightError(f"{path}:{row.line}: a model's name is empty. Fill in `model_a` and `model_b`.")
        if usual[first] == usual[second] and as_seen(first) != as_seen(second):
            raise EditwrightError(
                f'{path}:{row.line}: "{first}" meets "{second}", but names that differ only in case or spacing are one '
                "model. Rename one if they are two, or remove the row."
            )
    for spelling, name in usual.items():
        if as_seen(spelling) != as_seen(name):
            notice(f'{path}: "{spelling}" is read as the model "{name}".')
    return {spelling: as_seen(name) for spelling, name in usual.items()}
