"""Printing a result as JSON or as lines, and the phrases that several commands use."""

import dataclasses
import json
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ..core.errors import EditwrightError, RowsNotRecorded
from ..core.formats.words import count, verdict_word
from ..core.progress import notice

if TYPE_CHECKING:
    from ..core.models.spending import Usage
    from ..evaluation.preferences.dataset import Written
    from ..workflows.curating.open_points import OpenPoint
    from ..workflows.studio import OpenRound

_POINTS_SHOWN = 5  # of each kind
_POINTS = {
    "dispute": "In dispute, for another reviewer to settle",
    "mismatch": "With texts that disagree, and kept from a full release until a person fixes or overrules that",
    "left_behind": "Fixed in part",
    "wish": "Waiting for the model, which `make stage-4` asks",
}


def show(as_json: bool, values: object, lines: Iterable[str]) -> None:
    """Print `values`, a dataclass or a mapping, if JSON was asked for, and otherwise `lines`."""
    print(json.dumps(values, default=_as_json) if as_json else "\n".join(lines), flush=True)


def fields_of(result: Any, without: Collection[str] = ()) -> dict[str, object]:
    """A dataclass's public fields, for a command whose JSON has more or fewer keys than its result."""
    names = [field.name for field in dataclasses.fields(result) if not field.name.startswith("_")]
    return {name: getattr(result, name) for name in names if name not in without}


def _as_json(value: Any) -> object:
    if dataclasses.is_dataclass(value):
        return fields_of(value)
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    return str(value)


def as_notice(describe: Callable[[Any], Iterable[str]]) -> Callable[[Any], None]:
    """A callback that shows a result on standard error, for workflows that report on their way."""
    return lambda result: notice("\n".join(describe(result)))


@contextmanager
def with_what_was_recorded(describe: Callable[[Any], Iterable[str]]) -> Generator[None]:
    """If a sheet has faulty rows, open the error with what its other rows did."""
    try:
        yield
    except RowsNotRecorded as error:
        raise EditwrightError("\n".join([*describe(error.result), str(error)])) from error


def table(rows: Iterable[Iterable[object]], text_columns: int = 1) -> Iterator[str]:
    """Aligned lines: the first `text_columns` to the left, the others to the right."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = [
            cell.ljust(widths[column]) if column < text_columns else cell.rjust(widths[column])
            for column, cell in enumerate(row)
        ]
        yield "  ".join(padded).rstrip()


def usage_words(usage: "Usage") -> str:
    words = count(usage.calls, "model call")
    if usage.input_tokens:
        words += f" with {usage.input_tokens:,} tokens in and {usage.output_tokens:,} out"
    if usage.cost:
        digits = 2 if usage.cost >= 1 else 4
        words += f", costing {usage.cost:,.{digits}f}"
    return words


def shares(low: float | None, high: float | None) -> str:
    """An interval in brackets, to follow a share."""
    return "" if low is None else f" ({low:.0%} to {high:.0%})"


def span(low: float | None, high: float | None, scale: str = "0 to 100") -> str:
    """An interval, as a cell of a table."""
    from ..evaluation.reporting import figures

    return figures.span(low, high, scale)


def preference_set_lines(written: "Written") -> Iterator[str]:
    splits = " and ".join(f"{number:,} {split}" for split, number in written.splits.items())
    labels = ", ".join(f"{number:,} by {who}" for who, number in written.labelled_by.items())
    yield f"{'Wrote' if written.written else 'Up to date:'} {written.path}: {splits} pairs, labelled {labels}."
    yield from (f"  Left out {number:,}: {reason}." for reason, number in written.left_out.items())


def recorded_line(verdicts: Mapping[str, int]) -> str:
    counts = [f"{number:,} {verdict_word(verdict)}" for verdict, number in verdicts.items()]
    return f"Recorded: {', '.join(counts)}."


def short_line(places: Mapping[str, int]) -> str:
    return "Short of quota: " + ", ".join(f"{task} by {number}" for task, number in places.items()) + "."


def open_point_lines(points: Sequence["OpenPoint"]) -> Iterator[str]:
    for kind, heading in _POINTS.items():
        of_kind = [point for point in points if point.kind == kind]
        if of_kind:
            yield f"{heading}: {count(len(of_kind), 'sample')}."
            yield from (f"  {point.sample}: {point.detail}" for point in of_kind[:_POINTS_SHOWN])
        if len(of_kind) > _POINTS_SHOWN:
            yield f"  `editwright status --json` lists the other {len(of_kind) - _POINTS_SHOWN:,}."


def round_lines(rounds: Iterable["OpenRound"]) -> Iterator[str]:
    """What each round waits for in Label Studio."""
    for round in rounds:
        if not round.waiting:
            continue
        counts = [count(round.waiting, "sample")]
        if round.disputed:
            counts.append(f"{round.disputed:,} disputed")
        if round.returned:
            counts.append(f"{round.returned:,} returned")
        yield f"Round {round.round}: {', '.join(counts)}. {round.url}"
        people = [
            f"{name} ({number:,}, no account yet)" if name in round.no_account else f"{name} ({number:,})"
            for name, number in round.waiting_for.items()
        ]
        if people:
            yield f"  Waiting for {', '.join(people)}."
        if round.too_few_people:
            needs, them = ("needs", "it") if round.too_few_people == 1 else ("need", "them")
            yield (
                f"  {round.too_few_people:,} {needs} someone who has not written, judged or skipped {them}. Invite a "
                "reviewer, name another expert, or see `solo` and `quorum` under [review]."
            )
