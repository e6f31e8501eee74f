"""Writing results for people and programs: one HTML page, and tables in Parquet, CSV and Markdown."""

import itertools
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import median

import polars as pl

from ...core.formats.files import write_atomically
from ...core.formats.hashing import digest
from ...core.formats.tables import csv_text
from ...core.formats.templates import as_markdown_text, render
from ...core.formats.words import count
from ...core.progress import notice
from ..results import (
    PLAN,
    SAMPLES,
    SUMMARY,
    VOTES,
    Results,
    Vote,
    intact_results,
    read_summary,
    write_parquet,
    write_results,
)
from ..summary import CitedRelease, Conditions, Leaderboard, LeaderboardRow, ModelSummary, Summary
from .breakdowns import breakdowns, plain_subsets
from .cautions import cautions, typical_change
from .figures import column_meanings, figure, score_cells
from .leaderboard import coverage, leaderboards
from .opening import opening
from .sample_browser import DETAILS_FOLDER, browser_index, sample_details

PAGE = "report.html"
_HERE = Path(__file__).parent
_TABLES = ("leaderboard.csv", "leaderboard.md", "leaderboard.parquet")
_FILES = (SUMMARY, PLAN, SAMPLES, VOTES, PAGE, DETAILS_FOLDER, *_TABLES)
_COLUMN_TYPES = {
    **dict.fromkeys(("protocol", "scale", "language", "measure", "ranked_by", "model"), pl.String()),
    **dict.fromkeys(("place", "scored", "unscored", "missing"), pl.Int64()),
    "control": pl.Boolean(),
}


def write_report(folder: Path, results: Results) -> Summary:
    """Write all files of a run. Earlier results that say anything which these do not are moved to `earlier/`."""
    if (folder / SUMMARY).exists():
        earlier = read_summary(folder)
        if earlier.conditions != results.conditions:
            _move_aside(folder, earlier.conditions, "had other samples, another judge or another protocol")
        elif not _are_all_in(intact_results(folder), results):
            _note_models_gone(earlier, results)
            _move_aside(folder, earlier.conditions, "hold judgements that the new ones lack")
    summary = _summarise(results)
    _write_tables(folder, summary.leaderboards)
    boards = summary.leaderboards
    shown = {
        "summary": summary,
        "boards": boards,
        "plan": results.plan,
        "figure": figure,
        "count": count,
        "cells": score_cells,
        "breakdowns": breakdowns,
        "plain_subsets": plain_subsets,
        "column_meanings": column_meanings(boards),
        "dimension_names": {name for board in boards for name in board.models[0].dimensions},
    }
    markdown = render(_HERE / "templates/leaderboard.md", **shown, text=as_markdown_text)
    write_atomically(folder / "leaderboard.md", markdown)
    page = render(
        _HERE / "pages" / PAGE,
        **shown,
        title=f"{summary.release.name} {summary.release.version}".strip() + ": results",
        data=browser_index(results, boards, folder),
        details=sample_details(results, boards, folder),
    )
    write_atomically(folder / PAGE, page)
    write_results(folder, results, summary)
    return summary


def _are_all_in(earlier: Results | None, results: Results) -> bool:
    """Whether every model's output that was scored still is, and every judged vote among models still counts.

    Controls are left out, since they come and go with an option and show in no published score.
    """

    def scored(run: Results) -> set[tuple[str, str, str | None]]:
        rows = [row for row in run.judged if row.model not in run.controls]
        return {(row.model, row.sample, row.output) for row in rows if row.status == "scored"}

    def counted(run: Results) -> set[Vote]:
        among_models = [vote for vote in run.votes if {vote.model_a, vote.model_b}.isdisjoint(run.controls)]
        return {vote for vote in among_models if vote.winner and not vote.forfeit}

    return earlier is not None and scored(earlier) <= scored(results) and counted(earlier) <= counted(results)


def _move_aside(folder: Path, conditions: Conditions, why: str) -> None:
    stem = digest(asdict(conditions))[:12]
    names = (stem if number == 1 else f"{stem}-{number}" for number in itertools.count(1))
    aside = next(folder / "earlier" / name for name in names if not (folder / "earlier" / name / SUMMARY).exists())
    aside.mkdir(parents=True, exist_ok=True)
    for name in reversed(_FILES):  # The summary goes last, so that a move which is cut short is taken up again.
        if (folder / name).exists():
            shutil.rmtree(aside / name, ignore_errors=True)
            (folder / name).replace(aside / name)
    notice(f"The results in {folder} {why}. They are now in {aside}.")
    if (aside / PAGE).exists():
        # Its images stay behind. A page names its way to them once, or for each image if it is of an older kind.
        page = (aside / PAGE).read_bytes().replace(b'data-root=""', b'data-root="../../"', 1)
        write_atomically(aside / PAGE, page.replace(b':"work/images/', b':"../../work/images/'))


def _note_models_gone(earlier: Summary, results: Results) -> None:
    gone = [entry.model for entry in earlier.models if not entry.control and entry.model not in results.by_model]
    if gone:
        notice(f"Not among these outputs, and so no longer on the leaderboard: {', '.join(gone)}. Replies are kept.")


def _summarise(results: Results) -> Summary:
    release = results.plan.release
    boards = leaderboards(results)
    return Summary(
        release=CitedRelease(release.name, release.version, release.hash, release.preview),
        conditions=results.conditions,
        overrides=results.overrides,
        warnings=list(cautions(results, boards)),
        models=[_model_summary(results, row) for row in boards[0].models],
        leaderboards=boards,
        generated=results.generated,
        opening=opening(results, boards),
    )


def _model_summary(results: Results, headline: LeaderboardRow) -> ModelSummary:
    counts = coverage(results, headline.model, results.plan.cases)
    rows = results.by_model[headline.model].values()
    drifts = [row.drift for row in rows if row.drift is not None]
    flags = Counter(row.flag for row in rows)
    return ModelSummary(
        model=headline.model,
        score=headline.score,
        low=headline.low,
        high=headline.high,
        scored=counts["scored"],
        unscored=counts["unscored"],
        missing=counts["missing"],
        control=headline.control,
        change=typical_change(results, headline.model),
        effective=headline.effective,
        success=headline.success,
        drift=median(drifts) if drifts else None,
        no_ops=flags["no-op"],
        blanks=flags["blank"],
    )


def leaderboard_table(boards: Sequence[Leaderboard]) -> pl.DataFrame:
    rows = [_table_row(board, row) for board in boards for row in board.models]
    columns = {name: _COLUMN_TYPES.get(name, pl.Float64()) for row in rows for name in row}
    return pl.DataFrame(rows, columns)


def _write_tables(folder: Path, boards: Sequence[Leaderboard]) -> None:
    table = leaderboard_table(boards)
    write_parquet(folder / "leaderboard.parquet", table)
    cells = ({name: _cell(value) for name, value in row.items()} for row in table.iter_rows(named=True))
    write_atomically(folder / "leaderboard.csv", csv_text(table.columns, cells))


def _table_row(board: Leaderboard, row: LeaderboardRow) -> dict[str, object]:
    values: dict[str, object] = {"protocol": board.protocol, "scale": board.scale, "place": board.place(row)}
    values |= {name: getattr(board, name) for name in ("language", "measure") if getattr(board, name)}
    for name in ("model", "score", "low", "high", "scored", "unscored", "missing", "control"):
        values[name] = getattr(row, name)
    values |= {name: getattr(row, name) for name in ("effective", "effective_low", "effective_high", "success")}
    values["ranked_by"] = board.ranked_by
    for kind, scores in (("dimension", row.dimensions), ("subset", row.subsets), ("task", row.tasks)):
        values |= {f"{kind}: {name}": score for name, score in scores.items()}
    return values


def _cell(value: object) -> str:
    if value is None:
        return ""
    return str(round(value, 4) if isinstance(value, float) else value)
