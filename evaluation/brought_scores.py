"""Another judge's scores, read from a table, in place of our own judging."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..core.errors import EditwrightError
from ..core.formats.hashing import digest_file
from ..core.formats.names import KnownNames, folded
from ..core.formats.tables import Row, read_table
from ..core.formats.words import count
from ..core.progress import notice
from .benchmarks.naming import OutputNames
from .benchmarks.outputs import Outputs
from .benchmarks.plan import Plan
from .protocols.brought_in import BroughtIn
from .protocols.scores import Scale, Score
from .results import SampleResult
from .statistics.intervals import MAX_MODELS

_SAMPLE_COLUMNS = ("sample", "sample_id", "id", "key", "uid")  # The first that the table has is taken.
# Numbers that are no dimension, such as the index that pandas writes.
_NO_DIMENSION = re.compile(r"model|score|task|index|idx|seed|unnamed.*|_*index_level.*|")
_NO_VALUE = ("", "n/a", "na", "#n/a", "nan", "null", "none")
_SCALE = re.compile(r"\s*(-?\d*\.?\d+)\s*(?::|-|\.\.|to)\s*(-?\d*\.?\d+)\s*")


@dataclass(frozen=True)
class BroughtScores:
    """The rows of a table of scores."""

    path: Path
    scale: Scale
    scores: dict[str, dict[str, Score | None]]  # by model and sample; None for an empty cell

    @property
    def override(self) -> str:
        return f"the scores were brought in from {self.path.name}, and Editwright judged nothing"

    def applied_to(self, plan: Plan) -> Plan:
        """Tasks count alike if the benchmark says so. Its other arithmetic needs its own judge's marks."""
        rules = BroughtIn(prompts={}, low=self.scale.low, high=self.scale.high, sha256=digest_file(self.path))
        failures = plan.judging.failures.model_copy(update={"missing": "unscored"})
        return Plan(
            release=plan.release,
            judging=plan.judging.model_copy(update={"judges": (), "failures": failures}),
            protocols={rules.name: rules},
            tasks=plan.tasks,
            cases=tuple(case.model_copy(update={"protocol": rules.name}) for case in plan.cases),
            outside=plan.outside,
            averaging="tasks" if plan.averaging == "tasks" else "samples",
        )

    def rows(self, plan: Plan, outputs: Outputs, unscored: Sequence[SampleResult]) -> list[SampleResult]:
        """A row for each model of the table or of the outputs. `unscored` are those of the outputs."""
        known = {(row.model, row.sample): row for row in unscored}
        rows = []
        for model in sorted(self.scores.keys() | outputs.assets.keys()):
            for case in plan.cases:
                row = known.get((model, case.id)) or SampleResult(model, case.id, case.task, case.protocol, "unscored")
                score = self.scores.get(model, {}).get(case.id)
                if score:
                    row = replace(row, status="scored", reason="", score=score.value, dimensions=score.dimensions)
                elif row.status != "missing":
                    row = replace(row, reason=f"{self.path.name} has no score for it")
                rows.append(replace(row, scale=self.scale))
        return rows


def parse_scale(text: str | None) -> Scale:
    if text is None:
        raise EditwrightError("Say what the scores range over, for example with --scale 0:10.")
    ends = _SCALE.fullmatch(text)
    if not ends or float(ends[1]) >= float(ends[2]):
        raise EditwrightError(f'--scale is "{text}". Give the lowest score and then the highest, such as 0:10.')
    return Scale(float(ends[1]), float(ends[2]))


def read_scores(path: Path, scale: Scale, names: OutputNames, models: Collection[str]) -> BroughtScores:
    """A sample goes by its id, its key or its output's name. `models` have outputs, and keep their spelling."""
    rows = read_table(path, ["model", "score"])
    column = next((name for name in _SAMPLE_COLUMNS if any(row[name] for row in rows)), None)
    if not column:
        raise EditwrightError(f"{path} names no samples. Give it a row for each output, with `sample` or `id`.")
    dimensions = list(_dimensions(rows))
    with_outputs = KnownNames("model", models)
    spellings: dict[str, str] = {}
    scores: dict[str, dict[str, Score | None]] = {}
    stray = []
    for row in rows:
        where = f"{path}:{row.line}"
        if not (row["model"] and row[column]):
            raise EditwrightError(f"{where}: this row names no model or no sample. Fill in both in every row.")
        sample = names.sample_named(row[column]) or names.sample_of(row[column])
        if not sample:
            names.check_unambiguous(row[column], where)
            stray.append(row[column])
            continue
        model = with_outputs.find(row["model"], where) or spellings.setdefault(folded(row["model"]), row["model"])
        if sample in scores.setdefault(model, {}):
            raise EditwrightError(f"{where}: {model} has a second row for {sample}. Keep one, or their mean.")
        scores[model][sample] = _score(row, dimensions, scale, where)
    if not scores:
        raise EditwrightError(
            f'No row of {path} is about a sample. Expected, for example: "{names.listings[0].id}". Found: "{stray[0]}".'
        )
    if len(scores) > MAX_MODELS:
        raise EditwrightError(f"{path} has {len(scores):,} models, and the limit is {MAX_MODELS}.")
    if stray:
        notice(f'Left out: {count(len(stray), "row")} of {path.name} about no sample here, such as "{stray[0]}".')
    return BroughtScores(path, scale, scores)


def _dimensions(rows: Sequence[Row]) -> Iterator[str]:
    """The further columns that hold numbers and nothing else."""
    for column in dict.fromkeys(column for row in rows for column in row.cells):
        if column in _SAMPLE_COLUMNS or _NO_DIMENSION.fullmatch(column):
            continue
        cells = [row[column] for row in rows if folded(row[column]) not in _NO_VALUE]
        if cells and all(_number(cell) is not None for cell in cells):
            yield column


def _score(row: Row, dimensions: Sequence[str], scale: Scale, where: str) -> Score | None:
    if folded(row["score"]) in _NO_VALUE:
        return None
    value = _number(row["score"])
    if value is None:
        raise EditwrightError(f'{where}: `score` is "{row["score"][:40]}". Write one number, or leave it empty.')
    if not scale.low <= value <= scale.high:
        raise EditwrightError(f"{where}: the score is {value:g}, and the scale is {scale}. Correct it, or --scale.")
    return Score(value, {name: number for name in dimensions if (number := _number(row[name])) is not None})


def _number(cell: str) -> float | None:
    try:
        number = float(cell.replace("−", "-").replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
