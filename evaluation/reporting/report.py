"""Writing results for people and programs: one HTML page, and tables in Parquet, CSV and Markdown."""

import os
import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any
from urllib.parse import quote

import polars as pl

from ...core.formats.files import write_atomically
from ...core.formats.hashing import digest
from ...core.formats.tables import csv_text
from ...core.formats.templates import as_markdown_text, for_script, render
from ...core.progress import notice
from ..results import PLAN, SAMPLES, SUMMARY, VOTES, Results, read_summary, write_parquet, write_results
from .cautions import cautions, typical_change
from .leaderboard import Leaderboard, coverage, leaderboards

PAGE = "report.html"
_HERE = Path(__file__).parent
_DETAILS = "report-samples"
_FILES = (SUMMARY, PLAN, SAMPLES, VOTES, PAGE, _DETAILS, "leaderboard.csv", "leaderboard.md", "leaderboard.parquet")
_EMBEDDED_UP_TO = 600  # images; a page with more links to them
_INLINE_UP_TO = 100_000  # answers and votes; with more, each sample's are in a file beside the page
_THUMBNAIL = 448
_DIGITS = {"Elo": 0, "1 to 5": 2}


def figure(value: float | None, scale: str) -> str:
    return "–" if value is None else f"{value:.{_DIGITS.get(scale, 1)}f}"


def write_report(folder: Path, results: Results) -> tuple[dict[str, Any], list[Leaderboard]]:
    """Earlier results under other conditions are moved to `earlier/`, never mixed in or overwritten."""
    if (folder / SUMMARY).exists() and (old := read_summary(folder)["conditions"]) != results.conditions:
        (aside := folder / "earlier" / digest(old)[:12]).mkdir(parents=True, exist_ok=True)
        for name in reversed(_FILES):
            if (folder / name).exists():
                shutil.rmtree(aside / name, ignore_errors=True)
                (folder / name).replace(aside / name)
        notice(f"The results in {folder} had another release, judge or protocol. They are now in {aside}.")
        if (aside / PAGE).exists():
            write_atomically(
                aside / PAGE, (aside / PAGE).read_bytes().replace(b':"work/images/', b':"../../work/images/')
            )
    earlier = read_summary(folder)["models"] if (folder / SUMMARY).exists() else []
    if gone := [own["model"] for own in earlier if not own["control"] and own["model"] not in results.by_model]:
        notice(f"Not among these outputs, and so no longer on the leaderboard: {', '.join(gone)}. Replies are kept.")
    boards = leaderboards(results)
    summary = _summary(results, boards)
    _write_tables(folder, boards)
    shown = {"summary": summary, "boards": boards, "figure": figure, "plan": results.plan}
    write_atomically(
        folder / "leaderboard.md", render(_HERE / "templates/leaderboard.md", **shown, text=as_markdown_text)
    )
    title = f"{results.plan.release.name} {results.plan.release.version}: results"
    page = render(_HERE / "pages" / PAGE, **shown, title=title, **_browser_data(results, folder))
    write_atomically(folder / PAGE, page)
    write_results(folder, results, summary)
    return summary, boards


def _summary(results: Results, boards: Sequence[Leaderboard]) -> dict[str, Any]:
    models = [
        {key: getattr(line, key) for key in ("model", "score", "low", "high")}
        | coverage(results, line.model, results.plan.cases)
        | {"control": line.control, "change": typical_change(results, line.model)}
        for line in boards[0].models
    ]
    return {
        "release": results.plan.release.model_dump(include={"name", "version", "hash", "preview"}),
        "conditions": results.conditions,
        "overrides": results.overrides,
        "warnings": list(cautions(results, boards)),
        "models": models,
        "leaderboards": [asdict(board) for board in boards],
    }


def _write_tables(folder: Path, boards: Sequence[Leaderboard]) -> None:
    texts, counts = ("protocol", "scale", "model"), ("place", "scored", "unscored", "missing")
    rows = [
        {"protocol": board.protocol, "scale": board.scale, "place": board.place(line)}
        | {key: getattr(line, key) for key in ("model", "score", "low", "high", *counts[1:], "control")}
        | {
            f"{kind[:-1]}: {name}": value
            for kind in ("dimensions", "subsets", "tasks")
            for name, value in getattr(line, kind).items()
        }
        for board in boards
        for line in board.models
    ]
    kinds = {**dict.fromkeys(texts, pl.String()), **dict.fromkeys(counts, pl.Int64()), "control": pl.Boolean()}
    columns = {name: kinds.get(name, pl.Float64()) for row in rows for name in row}
    write_parquet(folder / "leaderboard.parquet", pl.DataFrame(rows, columns))
    cells = (
        {key: "" if v is None else str(round(v, 4) if isinstance(v, float) else v) for key, v in row.items()}
        for row in rows
    )
    write_atomically(folder / "leaderboard.csv", csv_text(list(columns), cells))


def _browser_data(results: Results, folder: Path) -> dict[str, Any]:
    """Each sample's details are parsed only when it is opened, which keeps a large page quick."""
    plan, models = results.plan, list(results.by_model)
    votes = defaultdict(list)
    for vote in results.votes:
        votes[vote.sample].append([vote.dimension, vote.model_a, vote.model_b, vote.winner, vote.evidence])
    assets = {row.output for row in results.judged} | {a for case in plan.cases for a in (*case.sources, case.target)}
    images = {}
    for asset in sorted(filter(None, assets)):
        if store := results.store_of(asset):
            link = quote(Path(os.path.relpath(store.path(asset), folder)).as_posix())
            images[asset[:16]] = store.data_url(asset, _THUMBNAIL) if len(assets) <= _EMBEDDED_UP_TO else link
    index, details = [], []
    inline = len(results.votes) + sum(len(row.answers) for row in results.judged) <= _INLINE_UP_TO
    shutil.rmtree(folder / _DETAILS, ignore_errors=True)
    for number, case in enumerate(plan.cases):
        rows = [results.by_model[model][case.id] for model in models]
        index.append([case.id, case.task, case.protocol, case.instruction, [row.score for row in rows]])
        questions = {a.id: [a.dimension, a.question, a.expected, a.weight] for row in rows for a in row.answers}
        outputs = [
            [
                row.output and row.output[:16],
                row.status,
                row.reason,
                row.change,
                [[a.id, a.judge, a.answer, a.credit, a.evidence] for a in row.answers],
            ]
            for row in rows
        ]
        pictures = [asset[:16] for asset in case.sources], case.target and case.target[:16]
        detail = for_script([*pictures, questions, outputs, votes[case.id]])
        if inline:
            details.append(detail)
        else:
            write_atomically(folder / _DETAILS / f"{number}.js", f"show({number},{detail})")
    names = {id: task.name for id, task in plan.tasks.items()}
    return {
        "data": for_script({"models": models, "tasks": names, "samples": index, "images": images}),
        "details": details,
    }
