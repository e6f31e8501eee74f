"""The JSON from which the report's page lists samples and shows each one. `pages/report.js` reads it."""

import os
import shutil
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from ...core.formats.files import write_atomically
from ...core.formats.templates import for_script
from ..benchmarks.cases import Case
from ..protocols.interface import ScoringProtocol
from ..results import Results, SampleResult, Vote

DETAILS_FOLDER = "report-samples"
_EMBEDDED_UP_TO = 600  # images; a page with more links to them
_INLINE_UP_TO = 100_000  # answers and votes; with more, each sample's are in a file beside the page
_THUMBNAIL = 448


def browser_index(results: Results, folder: Path) -> str:
    """What the page needs to list, search and sort the samples, and where its images are."""
    plan = results.plan
    samples = [
        [case.id, case.task, case.protocol, case.instruction, [row.score for row in _rows_on(results, case)]]
        for case in plan.cases
    ]
    return for_script(
        {
            "models": list(results.by_model),
            "tasks": {id: task.name for id, task in plan.tasks.items()},
            "protocols": {name: _how_to_show(protocol) for name, protocol in plan.protocols.items()},
            "samples": samples,
            "images": _image_addresses(results, folder),
        }
    )


def sample_details(results: Results, folder: Path) -> list[str]:
    """Each sample's answers and votes, to be parsed only when it is opened, which keeps a large page quick.

    If they are too many for one page, they are written to files in `folder` instead, and none is returned.
    """
    votes: dict[str, list[Vote]] = defaultdict(list)
    for vote in results.votes:
        votes[vote.sample].append(vote)
    details = (_detail(case, _rows_on(results, case), votes[case.id]) for case in results.plan.cases)
    shutil.rmtree(folder / DETAILS_FOLDER, ignore_errors=True)
    if len(results.votes) + sum(len(row.answers) for row in results.judged) <= _INLINE_UP_TO:
        return list(details)
    for number, detail in enumerate(details):
        write_atomically(folder / DETAILS_FOLDER / f"{number}.js", f"show({number},{detail})")
    return []


def _rows_on(results: Results, case: Case) -> list[SampleResult]:
    return [by_sample[case.id] for by_sample in results.by_model.values()]


def _how_to_show(protocol: ScoringProtocol) -> dict[str, object]:
    scale = protocol.scale
    return {
        "low": scale.low,
        "high": scale.high,
        "digits": _digits(scale.high - scale.low),
        "unit": "%" if protocol.compares_pairs else "",
        "note": protocol.answers_note,
    }


def _digits(span: float) -> int:
    if span <= 1:
        return 3
    return 2 if span <= 10 else 0


def _image_addresses(results: Results, folder: Path) -> dict[str, str]:
    assets = {row.output for row in results.judged}
    assets |= {asset for case in results.plan.cases for asset in (*case.sources, case.target)}
    addresses = {}
    for asset in sorted(filter(None, assets)):
        store = results.store_of(asset)
        if store and len(assets) <= _EMBEDDED_UP_TO:
            addresses[_short(asset)] = store.data_url(asset, _THUMBNAIL)
        elif store:
            addresses[_short(asset)] = quote(Path(os.path.relpath(store.path(asset), folder)).as_posix())
    return addresses


def _detail(case: Case, rows: Sequence[SampleResult], votes: Sequence[Vote]) -> str:
    questions = {a.id: [a.dimension, a.question, a.expected, a.weight] for row in rows for a in row.answers}
    outputs = []
    for row in rows:
        answers = [[a.id, a.judge, a.answer, a.credit, a.evidence] for a in row.answers]
        outputs.append([_short(row.output), row.status, row.reason, row.change, answers])
    cast = [[vote.dimension, vote.model_a, vote.model_b, vote.winner, vote.evidence] for vote in votes]
    return for_script([[_short(asset) for asset in case.sources], _short(case.target), questions, outputs, cast])


def _short(asset: str | None) -> str | None:
    """The name by which the page knows an image."""
    return asset[:16] if asset else None
