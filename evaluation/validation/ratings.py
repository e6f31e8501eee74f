"""People's ratings of outputs: read from a table, and set beside the judge's scores."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import EditwrightError
from ...core.formats.names import KnownNames, folded, usual_spellings
from ...core.formats.tables import Row, column_name, read_table
from ...core.formats.words import count
from ...core.progress import notice
from ..benchmarks.naming import OutputNames
from ..protocols.brought_in import BroughtIn
from ..protocols.scores import Scale
from ..results import Results, SampleResult
from .numbers import NO_VALUE, number_in

USUAL_SCALE = Scale(1, 5)

_ALIASES = {"id": "sample", "sample_id": "sample"}
_RATER_COLUMNS = ("rater", "rater_id", "annotator", "annotator_id", "reviewer")  # The first that is filled is taken.
_OVERALL = "overall"
# Numbers that are no rating, such as the index that pandas writes.
_NO_DIMENSION = re.compile(r"model|sample|dimension|task|index|idx|seed|unnamed.*|_*index_level.*|")


@dataclass(frozen=True)
class Rating:
    """What one person gave one output."""

    model: str
    sample: str
    value: float
    rater: str = ""  # if the table names them
    dimension: str | None = None  # None is overall


@dataclass(frozen=True)
class Rated:
    """One output, with the judge's score and people's ratings on one scale."""

    model: str
    cluster: str
    score: float
    ratings: Sequence[float]
    raters: Sequence[str]  # of each rating; empty text where that is not known


def read_ratings(
    path: Path, results: Results, scale: Scale | None = None, keys: OutputNames | None = None
) -> list[Rating]:
    """Names are spelled as in `results`. With no `scale`, it is 1 to 5. `keys` knows samples by their imported keys."""
    rows = read_table(path, ["model", "sample"], _ALIASES)
    models = KnownNames("model", results.by_model)
    samples = KnownNames("sample", results.plan.by_id)
    dimensions = {column_name(name): name for row in results.judged for name in row.dimensions}
    columns = _rating_columns(path, rows, dimensions)
    rater_column = next((name for name in _RATER_COLUMNS if any(row[name] for row in rows)), "rater")
    raters = usual_spellings(row[rater_column] for row in rows)
    ratings = []
    for row in rows:
        where = f"{path}:{row.line}"
        for column, dimension in _rated_in(row, columns, dimensions):
            value = _on_scale(path, row, column, scale)
            if not (row["model"] and row["sample"]):
                raise EditwrightError(f"{where}: this rating names no model or no sample. Fill in both in every row.")
            model = models.find(row["model"], where) or folded(row["model"])
            sample = samples.find(row["sample"], where)
            if keys and not sample:
                keys.check_unambiguous(row["sample"], where)
                sample = keys.sample_named(row["sample"])
            ratings.append(Rating(model, sample or folded(row["sample"]), value, raters[row[rater_column]], dimension))
    _warn_of_repeats(path, ratings)
    if ratings:
        _doubt_the_scale(path, [rating.value for rating in ratings], scale)
    return ratings


def beside_the_judge(
    results: Results, ratings: Sequence[Rating], scale: Scale, dimension: str | None = None
) -> list[Rated]:
    """The outputs with both ratings and a score that depends on no rival. The score is stretched to `scale`."""
    by_output = defaultdict(list)
    for rating in ratings:
        if rating.dimension == dimension:
            by_output[rating.model, rating.sample].append(rating)
    rated = []
    for (model, sample), own in by_output.items():
        row = results.by_model.get(model, {}).get(sample)
        share = share_of_scale(results, row, dimension) if row else None
        if share is not None:
            values, raters = [rating.value for rating in own], [rating.rater for rating in own]
            rated.append(Rated(model, results.plan.by_id[sample].cluster, scale.at(share), values, raters))
    return rated


def share_of_scale(results: Results, row: SampleResult, dimension: str | None = None) -> float | None:
    """How far up its scale a score lies, from 0 to 1. None if the output has no such score of its own."""
    protocol = results.plan.protocols[row.protocol]
    if row.status != "scored" or protocol.compares_pairs:
        return None
    if dimension is None:
        return row.percent / 100
    return protocol.scale.percent(row.dimensions[dimension]) / 100 if dimension in row.dimensions else None


def scaled_dimensions(results: Results) -> list[str]:
    """The dimensions that are on their protocol's scale. A measure, or a column that was brought in, may not be."""
    fits: dict[str, bool] = {}
    for row in results.judged:
        protocol = results.plan.protocols[row.protocol]
        is_judged = protocol.needs_judge or isinstance(protocol, BroughtIn)
        for name, value in row.dimensions.items():
            is_inside = protocol.scale.low <= round(value, 9) <= protocol.scale.high
            fits[name] = fits.get(name, True) and is_judged and is_inside
    return [name for name, fit in fits.items() if fit]


def _rating_columns(path: Path, rows: Sequence[Row], dimensions: dict[str, str]) -> list[str]:
    """`rating`, or `overall` in its place, and each column that is named for one of the judge's dimensions."""
    present = list(dict.fromkeys(column for row in rows for column in row.cells))
    columns = [name for name in ("rating", _OVERALL) if name in present][:1]
    columns += [name for name in present if name in dimensions and name not in columns]
    known = f" The judge's dimensions are: {', '.join(dimensions.values())}." if dimensions else ""
    if rows and not columns:
        raise EditwrightError(f"{path} has no column `rating`, and none that is named for a dimension.{known}")
    for name in present:
        if name not in (*columns, *_RATER_COLUMNS) and not _NO_DIMENSION.fullmatch(name) and _is_numeric(rows, name):
            notice(f"Left out the column `{name}` of {path.name}, which is named for no dimension.{known}")
    return columns


def _is_numeric(rows: Sequence[Row], column: str) -> bool:
    cells = [row[column] for row in rows if folded(row[column]) not in NO_VALUE]
    return bool(cells) and all(re.fullmatch(r"-?[\d.,]+", cell) for cell in cells)


def _rated_in(row: Row, columns: Sequence[str], dimensions: dict[str, str]) -> Iterator[tuple[str, str | None]]:
    """Each column in which a row has a rating, with its dimension."""
    for column in columns:
        if folded(row[column]) in NO_VALUE:
            continue
        name = column_name(row["dimension"]) if column == "rating" else column
        yield column, None if name in ("", _OVERALL) else dimensions.get(name, name)


def _on_scale(path: Path, row: Row, column: str, scale: Scale | None) -> float:
    value = number_in(path, row, column)
    ends = scale or USUAL_SCALE
    if ends.low <= value <= ends.high:
        return value
    if scale:
        raise EditwrightError(
            f"{path}:{row.line}: the rating is {value:g}, and the scale is {scale}. Correct it, or --scale."
        )
    raise EditwrightError(
        f"{path}:{row.line}: the rating is {value:g}, which is not from {USUAL_SCALE}. "
        "Say what the ratings range over, for example with --scale 0:10."
    )


def _warn_of_repeats(path: Path, ratings: Sequence[Rating]) -> None:
    given = Counter((rating.rater, rating.model, rating.sample, rating.dimension) for rating in ratings if rating.rater)
    repeats = [key for key, times in given.items() if times > 1]
    if repeats:
        rater, model, sample, _ = repeats[0]
        notice(
            f"{path.name} repeats {count(len(repeats), 'rating')} by the same person, such as {rater}'s of {model} on "
            f"{sample}. Each counts, which makes people seem to agree more than they do. Keep one of each."
        )


def _doubt_the_scale(path: Path, values: Sequence[float], scale: Scale | None) -> None:
    """Ratings from 1 to 3 fit a scale from 1 to 5 too, and would then make any judge look lenient."""
    used = Scale(min(values), max(values))
    if scale is None and used != USUAL_SCALE:
        notice(
            f"The ratings in {path.name} run from {used}, and are taken to be on a scale from {USUAL_SCALE}. "
            "If they are not, give --scale LOW:HIGH."
        )
    elif scale and used.high - used.low <= (scale.high - scale.low) / 2:
        notice(f"The ratings in {path.name} run only from {used}, on a scale from {scale}. Check --scale.")
