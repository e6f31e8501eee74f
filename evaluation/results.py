"""What a run found, as it is stored. The leaderboard and the report are derived from this alone."""

import io
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal

import polars as pl
from pydantic import TypeAdapter, ValidationError

from ..core.errors import EditwrightError, check_format
from ..core.formats.files import write_atomically
from ..core.formats.hashing import digest_file
from ..core.workspace.assets import Assets
from .benchmarks.generation_log import Generation
from .benchmarks.plan import Plan
from .protocols import PROTOCOLS, protocol_named
from .protocols.brought_in import BroughtIn
from .protocols.scores import Effect, Scale, Score
from .protocols.sheets import Answer
from .summary import Conditions, Summary

# Format 2 lets a plan come from a table, with its own way of averaging and of ranking.
FORMAT = 2
SUMMARY = "results.json"
PLAN = "plan.json"
SAMPLES = "samples.parquet"
VOTES = "votes.parquet"

Status = Literal["scored", "unscored", "missing"]


@dataclass(frozen=True)
class SampleResult:
    """One model on one sample. The score is on the scale of its protocol."""

    model: str
    sample: str
    task: str
    protocol: str
    status: Status
    reason: str = ""
    output: str | None = None
    change: float | None = None  # the share of the picture that differs from the first source, once registered
    score: float | None = None
    strict: float | None = None
    dimensions: dict[str, float] = field(default_factory=dict)
    answers: Sequence[Answer] = ()
    scale: Scale | None = None  # of scores that were brought in; it is stored in the plan
    drift: float | None = None  # what registering took out
    frame: Sequence[float] = ()  # the 2 x 3 map from the source to the output, in shares of the sides
    flag: str = ""  # "no-op" or "blank"
    map: str | None = None  # an asset that shows what is missing and what is damaged

    @property
    def effect(self) -> Effect | None:
        """None if there is no score, or if the protocol does not say how much of the edit was made."""
        if self.score is None:
            return None
        protocol = protocol_named(self.protocol)
        effect = protocol.effect(Score(self.score, self.dimensions, self.strict))
        # A judge can be fooled by a no-op, where a comparison with the target cannot.
        if effect and (self.status == "missing" or (self.flag and protocol.needs_judge)):
            return Effect(0.0, passed=False)
        return effect

    @property
    def percent(self) -> float:
        """The score on a scale from 0 to 100, for a row that has one."""
        assert self.score is not None
        return (self.scale or PROTOCOLS[self.protocol].scale).percent(self.score)


@dataclass(frozen=True)
class Vote:
    """One judge's choice between two models' outputs, on one dimension and in one order."""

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
        """1 for a win, 0.5 for a tie and 0 for a loss."""
        if self.winner == "tie":
            return 0.5
        winner = self.model_a if self.winner == "a" else self.model_b
        return 1.0 if winner == model else 0.0


@dataclass(frozen=True)
class Results:
    """Every answer, vote and score of a run, with the plan that it followed."""

    plan: Plan
    conditions: Conditions
    overrides: list[str]
    controls: tuple[str, ...]
    judged: list[SampleResult]
    votes: list[Vote]
    stores: tuple[Assets, ...]  # where the images are
    generated: dict[str, list[Generation]] = field(default_factory=dict)  # by model

    @cached_property
    def by_model(self) -> dict[str, dict[str, SampleResult]]:
        rows: dict[str, dict[str, SampleResult]] = {}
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
        store = self.store_of(asset)
        if not store:
            raise EditwrightError(f"{self.stores[0].folder} lacks images. Run `editwright evaluate` again.")
        return store.read(asset)


_TEXT = pl.String()
_NUMBER = pl.Float64()
_ANSWER = pl.Struct({name: _NUMBER if name in ("weight", "credit") else _TEXT for name in Answer.__annotations__})
_SAMPLE = {
    **dict.fromkeys(("model", "sample", "task", "protocol", "status", "reason", "output"), _TEXT),
    **dict.fromkeys(("change", "score", "strict"), _NUMBER),
    "dimensions": pl.List(pl.Struct({"name": _TEXT, "score": _NUMBER})),
    "answers": pl.List(_ANSWER),
    "drift": _NUMBER,
    "frame": pl.List(_NUMBER),
    "flag": _TEXT,
    "map": _TEXT,
}
_DERIVED = {"effective": _NUMBER, "passed": pl.Boolean()}
_VOTE = {name: pl.Boolean() if name == "forfeit" else _TEXT for name in Vote.__annotations__}


def samples_table(rows: Sequence[SampleResult]) -> pl.DataFrame:
    return pl.DataFrame([_to_parquet(row) for row in rows], _SAMPLE | _DERIVED)


def votes_table(votes: Sequence[Vote]) -> pl.DataFrame:
    return pl.DataFrame({name: [getattr(vote, name) for vote in votes] for name in _VOTE}, _VOTE)


def write_parquet(path: Path, table: pl.DataFrame) -> None:
    stream = io.BytesIO()
    table.write_parquet(stream)
    write_atomically(path, stream.getvalue())


def write_results(folder: Path, results: Results, summary: Summary) -> None:
    """The summary comes last, and holds a hash of the rest, so a write that was cut short is noticed."""
    write_parquet(folder / SAMPLES, samples_table(results.judged))
    write_parquet(folder / VOTES, votes_table(results.votes))
    write_atomically(folder / PLAN, results.plan.model_dump_json())
    stored = {"format": FORMAT, **asdict(summary), "files": _checksums(folder)}
    write_atomically(folder / SUMMARY, json.dumps(stored, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


def read_summary(folder: Path) -> Summary:
    return _read_summary_and_checksums(folder)[0]


def read_results(folder: Path) -> Results:
    summary, checksums = _read_summary_and_checksums(folder)
    damaged = EditwrightError(
        f"The results in {folder} were changed or are incomplete. Run `editwright evaluate` again."
    )
    try:
        if checksums != _checksums(folder):
            raise damaged
        plan = Plan.model_validate_json((folder / PLAN).read_bytes())
    except (OSError, ValidationError) as error:
        raise damaged from error
    brought_in = plan.protocols.get(BroughtIn.name)
    scale = brought_in.scale if brought_in else None
    samples = pl.read_parquet((folder / SAMPLES).read_bytes())
    judged = [_from_parquet(row, scale) for row in samples.iter_rows(named=True)]
    votes = [Vote(*row) for row in pl.read_parquet((folder / VOTES).read_bytes()).iter_rows()]
    controls = tuple(entry.model for entry in summary.models if entry.control)
    # Results that were moved aside lie two folders below the workspace.
    stores = tuple(Assets(top / "work" / "images") for top in (folder, folder.resolve().parent.parent))
    return Results(plan, summary.conditions, summary.overrides, controls, judged, votes, stores, summary.generated)


def intact_results(folder: Path) -> Results | None:
    """The results in a folder, or None if it has none or they are incomplete."""
    try:
        return read_results(folder)
    except EditwrightError:
        return None


@cache
def _summary_reader() -> TypeAdapter[Summary]:
    return TypeAdapter(Summary)


def _read_summary_and_checksums(folder: Path) -> tuple[Summary, dict[str, str]]:
    path = folder / SUMMARY
    try:
        stored = json.loads(path.read_bytes())
        check_format(str(path), stored["format"], FORMAT)
        return _summary_reader().validate_python(stored), stored["files"]
    except OSError as error:
        raise EditwrightError(f"{folder} has no {SUMMARY}. Name the --out folder of `editwright evaluate`.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise EditwrightError(f"{path} is not a file of results. Move it away, or choose another folder.") from error


def _to_parquet(row: SampleResult) -> dict[str, Any]:
    effect = row.effect
    return {name: getattr(row, name) for name in _SAMPLE} | {
        "effective": effect.effective if effect else None,
        "passed": effect.passed if effect else None,
        "frame": list(row.frame),
        "dimensions": [{"name": name, "score": float(score)} for name, score in row.dimensions.items()],
        "answers": [vars(answer) for answer in row.answers],
    }


def _from_parquet(row: dict[str, Any], scale: Scale | None) -> SampleResult:
    row["dimensions"] = {entry["name"]: entry["score"] for entry in row["dimensions"]}
    row["answers"] = [Answer(**answer) for answer in row["answers"]]
    row["frame"] = tuple(row.get("frame", ()))
    return SampleResult(**{name: value for name, value in row.items() if name not in _DERIVED}, scale=scale)


def _checksums(folder: Path) -> dict[str, str]:
    return {name: digest_file(folder / name) for name in (PLAN, SAMPLES, VOTES)}
