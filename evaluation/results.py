"""What a run found, as it is stored. The leaderboard and the report are derived from this alone."""

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import polars as pl
from pydantic import ValidationError

from ..core.errors import EditwrightError, check_format
from ..core.formats.files import write_atomically
from ..core.formats.hashing import digest, digest_file
from ..core.workspace.assets import Assets
from .benchmarks.plan import Plan
from .judging.answers import Answer

FORMAT = 1
SUMMARY, PLAN, SAMPLES, VOTES = "results.json", "plan.json", "samples.parquet", "votes.parquet"

Status = Literal["scored", "unscored", "missing"]


@dataclass(frozen=True)
class Judged:
    """One model on one sample. Under `pairwise` the score is the percentage of points that it took."""

    model: str
    sample: str
    task: str
    protocol: str
    status: Status
    reason: str = ""
    output: str | None = None
    change: float | None = None  # the share of the picture that differs from the first source
    score: float | None = None
    strict: float | None = None
    dimensions: dict[str, float] = field(default_factory=dict)
    answers: Sequence[Answer] = ()


@dataclass(frozen=True)
class Vote:
    sample: str
    cluster: str
    dimension: str
    model_a: str
    model_b: str
    winner: str | None  # a, b or tie; None if it does not count
    judge: str
    evidence: str  # or why it does not count
    forfeit: bool = False

    def points_of(self, model: str) -> float:
        return 0.5 if self.winner == "tie" else float((self.winner == "a") == (self.model_a == model))


@dataclass(frozen=True)
class Results:
    plan: Plan
    conditions: dict[str, Any]  # results with the same ones can be compared
    overrides: list[str]
    controls: tuple[str, ...]
    judged: list[Judged]
    votes: list[Vote]
    stores: tuple[Assets, ...]  # where the images are

    @cached_property
    def by_model(self) -> dict[str, dict[str, Judged]]:
        rows: dict[str, dict[str, Judged]] = {}
        for row in self.judged:
            rows.setdefault(row.model, {})[row.sample] = row
        return rows

    @property
    def editors(self) -> list[str]:
        """The models that are no controls."""
        return [model for model in self.by_model if model not in self.controls]

    def store_of(self, asset: str) -> Assets | None:
        return next((store for store in self.stores if store.path(asset).exists()), None)

    def image(self, asset: str) -> bytes:
        if not (store := self.store_of(asset)):
            raise EditwrightError(f"{self.stores[0].folder} lacks images. Run `editwright evaluate` again.")
        return store.read(asset)


_TEXT, _NUMBER = pl.String(), pl.Float64()
_ANSWER = pl.Struct({name: _NUMBER if name in ("weight", "credit") else _TEXT for name in Answer.__annotations__})
_JUDGED = {
    **dict.fromkeys(("model", "sample", "task", "protocol", "status", "reason", "output"), _TEXT),
    **dict.fromkeys(("change", "score", "strict"), _NUMBER),
    "dimensions": pl.List(pl.Struct({"name": _TEXT, "score": _NUMBER})),
    "answers": pl.List(_ANSWER),
}
_VOTE = {name: pl.Boolean() if name == "forfeit" else _TEXT for name in Vote.__annotations__}


def votes_table(votes: Sequence[Vote]) -> pl.DataFrame:
    return pl.DataFrame({name: [getattr(vote, name) for vote in votes] for name in _VOTE}, _VOTE)


def write_parquet(path: Path, table: pl.DataFrame) -> None:
    table.write_parquet(stream := io.BytesIO())
    write_atomically(path, stream.getvalue())


def write_results(folder: Path, results: Results, summary: dict[str, Any]) -> None:
    """The summary comes last, and holds a hash of the rest, so a write that was cut short is noticed."""
    rows = [
        vars(row)
        | {"dimensions": [{"name": name, "score": float(score)} for name, score in row.dimensions.items()]}
        | {"answers": [vars(answer) for answer in row.answers]}
        for row in results.judged
    ]
    write_parquet(folder / SAMPLES, pl.DataFrame(rows, _JUDGED))
    write_parquet(folder / VOTES, votes_table(results.votes))
    write_atomically(folder / PLAN, results.plan.model_dump_json())
    whole = {"format": FORMAT, **summary, "files": _checksums(folder)}
    write_atomically(folder / SUMMARY, json.dumps(whole, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


def read_summary(folder: Path) -> dict[str, Any]:
    path = folder / SUMMARY
    try:
        summary = json.loads(path.read_bytes())
        check_format(str(path), summary["format"], FORMAT)
        return summary | {key: summary[key] for key in ("conditions", "overrides", "models", "files")}
    except OSError as error:
        raise EditwrightError(f"{folder} has no {SUMMARY}. Name the --out folder of `editwright evaluate`.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise EditwrightError(f"{path} is not a file of results. Move it away, or choose another folder.") from error


def read_results(folder: Path) -> Results:
    summary = read_summary(folder)
    damaged = EditwrightError(
        f"The results in {folder} were changed or are incomplete. Run `editwright evaluate` again."
    )
    try:
        if summary["files"] != _checksums(folder):
            raise damaged
        plan = Plan.model_validate_json((folder / PLAN).read_bytes())
    except (OSError, ValidationError) as error:
        raise damaged from error
    judged = [*map(_judged, pl.read_parquet((folder / SAMPLES).read_bytes()).iter_rows(named=True))]
    votes = [Vote(*row) for row in pl.read_parquet((folder / VOTES).read_bytes()).iter_rows()]
    controls = tuple(model["model"] for model in summary["models"] if model["control"])
    # Results that were moved aside lie two folders below the workspace.
    stores = tuple(Assets(place / "work" / "images") for place in (folder, folder.resolve().parent.parent))
    return Results(plan, summary["conditions"], summary["overrides"], controls, judged, votes, stores)


def merged(folders: Sequence[Path]) -> Results:
    """Only results of one release, judge and protocol. Each model may be in several only if it is the same there."""
    first, *rest = every = [read_results(folder) for folder in folders]
    rows = dict(first.by_model)
    votes = {_place(vote): vote for vote in first.votes}
    for folder, other in zip(folders[1:], rest, strict=True):
        if differing := [key for key, value in first.conditions.items() if other.conditions.get(key) != value]:
            raise EditwrightError(
                f"{folders[0]} and {folder} differ in their {' and '.join(differing)}, so their scores do not compare. "
                "Evaluate all models in one run."
            )
        for model, own in other.by_model.items():
            if _outputs(rows.setdefault(model, own)) != _outputs(own):
                raise EditwrightError(f'{folder} has other outputs under the name "{model}". Rename one of the two.')
            rows[model] = {id: row if row.status == "scored" else own[id] for id, row in rows[model].items()}
        votes |= {_place(vote): vote for vote in other.votes if vote.winner or _place(vote) not in votes}
    return Results(
        first.plan,
        first.conditions,
        list(dict.fromkeys(override for results in every for override in results.overrides)),
        tuple(dict.fromkeys(model for results in every for model in results.controls)),
        [row for own in rows.values() for row in own.values()],
        list(votes.values()),
        tuple(store for results in every for store in results.stores),
    )


def _judged(row: dict[str, Any]) -> Judged:
    row["dimensions"] = {entry["name"]: entry["score"] for entry in row["dimensions"]}
    row["answers"] = [Answer(**answer) for answer in row["answers"]]
    return Judged(**row)


def _place(vote: Vote) -> tuple[str, ...]:
    return vote.sample, vote.dimension, vote.model_a, vote.model_b, vote.judge


def _outputs(rows: dict[str, Judged]) -> str:
    return digest({id: row.output for id, row in rows.items()})


def _checksums(folder: Path) -> dict[str, str]:
    return {name: digest_file(folder / name) for name in (PLAN, SAMPLES, VOTES)}
