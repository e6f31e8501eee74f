"""Reading a table of votes from anywhere."""

from pathlib import Path

import polars as pl

from ...core.errors import EditwrightError
from ...core.formats.tables import read_table

_COLUMNS = {"left": "model_a", "right": "model_b"}
_WINNERS = {
    **dict.fromkeys(("a", "left", "model_a", "model a"), "a"),
    **dict.fromkeys(("b", "right", "model_b", "model b"), "b"),
    **dict.fromkeys(("tie", "draw", "tie (bothbad)", "both_bad"), "tie"),
}
_CLUSTERS = ("cluster", "sample", "sample_id", "prompt")


def read_votes(path: Path, data: bytes | None = None) -> tuple[pl.DataFrame, int]:
    """The votes, and the number of rows that hold none: with no winner, or with one model on both sides."""
    rows = read_table(path, ["model_a", "model_b", "winner"], _COLUMNS, data=data)
    cluster = next((name for name in _CLUSTERS if any(row[name] for row in rows)), None)
    votes = []
    for row in rows:
        first, second = row["model_a"], row["model_b"]
        said = row["winner"]
        if not (first and second):
            raise EditwrightError(f"{path}:{row.line}: a model's name is empty. Fill in `model_a` and `model_b`.")
        if not said or first == second:
            continue
        winner = _WINNERS.get(said.casefold()) or {first: "a", second: "b"}.get(said)
        if not winner:
            raise EditwrightError(f'{path}:{row.line}: the winner is "{said}". Write a, b or tie.')
        if cluster and not row[cluster]:
            raise EditwrightError(f"{path}:{row.line}: `{cluster}` is empty. Give it in every row or in none.")
        votes.append((first, second, winner, row[cluster or ""], row["dimension"], row["forfeit"].lower() == "true"))
    if not votes:
        raise EditwrightError(f"{path} holds no votes. Each row needs two models and a winner: a, b or tie.")
    table = pl.DataFrame(votes, ["model_a", "model_b", "winner", "cluster", "dimension", "forfeit"], orient="row")
    if not cluster:
        table = table.drop("cluster")
    return table, len(rows) - len(votes)
