"""The JSON from which the report's page lists samples (`pages/report.js`) and shows each one (`pages/viewer.js`)."""

import os
import shutil
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from ...core.formats.files import write_atomically
from ...core.formats.templates import for_script
from ..benchmarks.cases import Case
from ..protocols.exact import Exact
from ..protocols.interface import ScoringProtocol
from ..results import Results, SampleResult, Vote
from ..summary import Leaderboard

DETAILS_FOLDER = "report-samples"
_EMBEDDED_UP_TO = 600  # images; a page with more only links to them
_INLINE_UP_TO = 100_000  # outputs, answers and votes; with more, each sample's are in a file beside the page
_THUMBNAIL = 448


def browser_index(results: Results, boards: Sequence[Leaderboard], folder: Path) -> str:
    """What the page needs to list, search and sort the samples, and where its images are."""
    plan = results.plan
    models = _in_order(boards)
    samples = [
        [case.id, case.task, case.protocol, case.instruction, [*map(_outcome, _rows_on(results, case, models))]]
        for case in plan.cases
    ]
    by_effective = {board.protocol for board in boards if board.ranked_by == "effective"}
    return for_script(
        {
            "models": models,
            "controls": results.controls,
            "tasks": {id: task.name for id, task in plan.tasks.items()},
            "protocols": {name: _how_to_show(rules, name in by_effective) for name, rules in plan.protocols.items()},
            "samples": samples,
            "folders": _image_folders(results, folder),
            "thumbnails": _thumbnails(results),
        }
    )


def sample_details(results: Results, boards: Sequence[Leaderboard], folder: Path) -> list[str]:
    """Each sample's images, answers and votes, to be parsed only when it is opened, which keeps a large page quick.

    If they are too many for one page, they are written to files in `folder` instead, and none is returned.
    """
    models = _in_order(boards)
    votes: dict[str, list[Vote]] = defaultdict(list)
    for vote in results.votes:
        votes[vote.sample].append(vote)
    details = (_detail(case, _rows_on(results, case, models), votes[case.id]) for case in results.plan.cases)
    shutil.rmtree(folder / DETAILS_FOLDER, ignore_errors=True)
    if len(results.votes) + sum(1 + len(row.answers) for row in results.judged) <= _INLINE_UP_TO:
        return list(details)
    for number, detail in enumerate(details):
        write_atomically(folder / DETAILS_FOLDER / f"{number}.js", f"show({number},{detail})")
    return []


def _in_order(boards: Sequence[Leaderboard]) -> list[str]:
    """The best model first, and the controls last."""
    return [row.model for row in sorted(boards[0].models, key=lambda row: row.control)]


def _rows_on(results: Results, case: Case, models: Sequence[str]) -> list[SampleResult]:
    return [results.by_model[model][case.id] for model in models]


def _outcome(row: SampleResult) -> list[object]:
    """The score, the effective score, whether it passed, and a word on what is amiss."""
    effect = row.effect
    effective, passed = (effect.effective, int(effect.passed)) if effect else (None, None)
    amiss = row.flag or ("" if row.status == "scored" else row.status)
    return [_rounded(row.score), _rounded(effective), passed, amiss]


def _how_to_show(protocol: ScoringProtocol, by_effective: bool) -> dict[str, object]:
    scale = protocol.scale
    return {
        "low": scale.low,
        "high": scale.high,
        "digits": _digits(scale.high - scale.low),
        "unit": "%" if protocol.compares_pairs else "",
        "note": protocol.answers_note,
        "byEffective": by_effective,
        "scoreIsEffective": isinstance(protocol, Exact),
    }


def _digits(span: float) -> int:
    if span <= 1:
        return 3
    return 2 if span <= 10 else 0


def _pictures(results: Results) -> set[str]:
    assets = {row.output for row in results.judged}
    assets |= {asset for case in results.plan.cases for asset in (*case.sources, case.target)}
    return set(filter(None, assets))


def _image_folders(results: Results, folder: Path) -> list[str]:
    """Where the page looks for an image at its full size."""
    used = set(map(results.store_of, _pictures(results)))
    paths = (Path(os.path.relpath(store.folder, folder)) for store in results.stores if store in used)
    return list(dict.fromkeys(quote(path.as_posix()) for path in paths))


def _thumbnails(results: Results) -> dict[str, str]:
    """What the page shows once it is parted from those folders."""
    pictures = _pictures(results)
    if len(pictures) > _EMBEDDED_UP_TO:
        return {}
    maps = {row.map for row in results.judged if row.map and row.model not in results.controls}
    thumbnails = {}
    for asset in sorted(pictures | maps):
        store = results.store_of(asset)
        if store:
            thumbnails[asset] = store.data_url(asset, _THUMBNAIL, quality=50 if asset in maps else 80)
    return thumbnails


def _detail(case: Case, rows: Sequence[SampleResult], votes: Sequence[Vote]) -> str:
    return for_script(
        {
            "sources": case.sources,
            "target": case.target,
            "questions": [
                *{a.id: [a.id, a.dimension, a.question, a.expected, a.weight] for r in rows for a in r.answers}.values()
            ],
            "outputs": [_output(row) for row in rows],
            "votes": [[vote.dimension, vote.model_a, vote.model_b, vote.winner, vote.evidence] for vote in votes],
        }
    )


def _output(row: SampleResult) -> dict[str, object]:
    """Keys that would say nothing are left out."""
    values = {
        "asset": row.output,
        "problem": None if row.status == "scored" else f"{row.status}: {row.reason}",
        "change": _rounded(row.change),
        "drift": _rounded(row.drift),
        "frame": None if row.drift is None else list(row.frame),  # With no drift measured, it was not registered.
        "map": row.map,
        "dimensions": [[name, _rounded(score)] for name, score in row.dimensions.items()],
        "answers": [[a.id, a.judge, a.answer, a.credit, a.evidence] for a in row.answers],
    }
    return {key: value for key, value in values.items() if value not in (None, [])}


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 4)
