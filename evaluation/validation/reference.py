"""How far the order of the models agrees with an outside leaderboard."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from scipy import stats

from ...core.errors import EditwrightError
from ...core.formats.names import folded
from ...core.formats.tables import Row, column_name, read_table
from .numbers import NO_VALUE, number_in, pearson

_SCORES = ("score", "elo", "rating", "arena_elo", "overall", "rank", "place")


@dataclass(frozen=True)
class RankAgreement:
    """How the order of the models agrees with an outside leaderboard."""

    models: int
    spearman: float | None
    rank_error: float  # mean and absolute
    unmatched: list[str]


def read_reference(path: Path, column: str | None) -> dict[str, float]:
    """Read a score for each model that has one. Higher is better, so a column of ranks or places is negated."""
    rows = read_table(path, ["model", column_name(column)] if column else ["model"])
    name = column_name(column) if column else next((n for n in _SCORES if any(row[n] for row in rows)), None)
    if not name:
        raise EditwrightError(f"{path} has no column named {', '.join(_SCORES)}. Name the one to use with --column.")
    rows = [row for row in rows if folded(row[name]).strip("-–—") not in NO_VALUE]
    twice = [model for model, number in Counter(row["model"] for row in rows).items() if number > 1]
    if twice:
        raise EditwrightError(f'{path} lists "{twice[0]}" more than once. Keep one row for each model.')
    thousands = _thousands_mark(path, rows, name)
    sign = -1 if name.endswith(("rank", "ranking", "place", "position")) else 1
    return {row["model"]: sign * number_in(path, row, name, thousands) for row in rows}


def rank_agreement(ours: Mapping[str, float], reference: Mapping[str, float]) -> RankAgreement:
    values = {name: reference[entry] for name, entry in _entries_for(ours, reference).items()}
    if len(values) < 3:
        raise EditwrightError(
            f"Only {len(values)} scored models are in the reference, and a correlation needs 3. "
            f"Name them there as they are here: {', '.join(ours)}."
        )
    first, second = stats.rankdata([ours[name] for name in values]), stats.rankdata(list(values.values()))
    unmatched = [name for name in ours if name not in values]
    return RankAgreement(len(values), pearson(first, second), float(abs(first - second).mean()), unmatched)


def _entries_for(ours: Collection[str], reference: Collection[str]) -> dict[str, str]:
    """Find each of our models in a reference. Leaderboards punctuate names as they like, so that may differ too."""
    entries = {}
    for key in (str, folded, _letters_and_digits):
        for name in ours:
            if name in entries:
                continue
            fits = [entry for entry in reference if key(entry) == key(name) and entry not in entries.values()]
            rivals = [other for other in ours if key(other) == key(name) and other not in entries]
            if len(fits) > 1:
                raise _listed_twice(name, *fits[:2])
            if fits and len(rivals) > 1:
                raise EditwrightError(
                    f'"{fits[0]}" in the reference could be "{rivals[0]}" or "{rivals[1]}". '
                    "Spell it exactly as one of them."
                )
            if fits:
                entries[name] = fits[0]
    unused = {folded(entry): entry for entry in reference if entry not in entries.values()}
    for name, entry in entries.items():
        if folded(entry) in unused:
            raise _listed_twice(name, entry, unused[folded(entry)])
    return {name: entries[name] for name in ours if name in entries}


def _letters_and_digits(name: str) -> str:
    return "".join(filter(str.isalnum, folded(name))) or name


def _listed_twice(model: str, first: str, second: str) -> EditwrightError:
    return EditwrightError(f'The reference has both "{first}" and "{second}" for the model "{model}". Keep one row.')


def _thousands_mark(path: Path, rows: Sequence[Row], column: str) -> str:
    """The mark that separates thousands in a column of numbers, if one does."""
    cells = [folded(row[column]) for row in rows]
    for mark, point in (",.", ".,"):
        grouped = re.compile(rf"-?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{point}]\d+)?")
        marked = [cell for cell in cells if mark in cell]
        if not marked or not all(map(grouped.fullmatch, marked)):
            continue
        if any(point in cell for cell in marked):
            return mark
        others = [number_in(path, row, column) for row in rows if mark not in folded(row[column])]
        if any(abs(number) < 100 for number in others):
            continue
        if mark == ",":
            return mark
        if others and any(cell.index(".") < 3 for cell in marked):  # such as 1.010 beside 987
            row = next(row for row in rows if mark in folded(row[column]))
            raise EditwrightError(
                f'{path}:{row.line}: `{column}` is "{row[column]}", where the point may separate thousands or '
                "decimals. Write the numbers with no mark for thousands."
            )
    return ""
