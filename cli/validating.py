"""The commands that test the benchmark itself: audit, validate and study."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from ..core.errors import EditwrightError
from ..core.formats.words import count
from ..workflows.opening import working
from .app import HERE, app
from .evaluating import RESULTS, Budget, ResultsFolder, own_settings
from .options import AsJson, Every, Wait
from .printing import round_lines, shares, show

if TYPE_CHECKING:
    from ..core.project import OpenProject
    from ..evaluation.preferences.dataset import Written
    from ..evaluation.results import Results

OutputsLicense = Annotated[str | None, typer.Option(metavar="ID", help="The terms of the models' outputs.")]
SetLicense = Annotated[str | None, typer.Option(metavar="ID", help="The set's licence. Default: the release's.")]
_KINDS = {
    "already-true": "instruction questions that the untouched source passes",
    "passes-unrelated": "consistency questions that an unrelated image passes",
    "separates-none": "samples on which all models score the same",
}


@app.command()
def audit(
    results: ResultsFolder = RESULTS,
    send_back: Annotated[bool, typer.Option("--send-back", help="Return flagged samples to review.")] = False,
    only: Annotated[list[str] | None, typer.Option(metavar="KIND", help=f"Of: {', '.join(_KINDS)}.")] = None,
    budget: Budget = None,
    as_json: AsJson = False,
) -> None:
    """Flag questions that a control passes, and samples that separate no models."""
    from ..core.formats.tables import write_csv
    from ..evaluation.results import read_results
    from ..evaluation.validation import audit

    if unknown := set(only or ()) - _KINDS.keys():
        raise EditwrightError(f'There is no kind "{min(unknown)}". Choose from: {", ".join(_KINDS)}.')
    found = read_results(results)
    controls = audit.controls_judged(results, found, budget)
    flags = [flag for flag in audit.flags_in(found, controls) if flag.kind in (only or _KINDS)]
    unchecked = len({id for own in controls.values() for id, row in own.items() if row.status == "unscored"})
    rows = [{key: value or "" for key, value in asdict(flag).items()} for flag in flags]
    write_csv(results / "audit.csv", list(audit.Flag.__annotations__), rows)
    sent, changed = [], []
    if send_back:
        with working(HERE) as project:
            outcome = audit.send_back(project, found, flags)
        sent, changed = outcome.sent, outcome.changed
    kinds, samples = Counter(flag.kind for flag in flags), len({flag.sample for flag in flags})
    lines = [
        f"Flagged {samples:,} of {count(len(found.plan.cases), 'sample')}. {results / 'audit.csv'} lists them.",
        *(f"  {kinds[kind]:,} {words}" for kind, words in _KINDS.items() if kind in (only or _KINDS)),
        f"The controls are unscored on {count(unchecked, 'sample')}. Run this again to retry." * bool(unchecked),
        f"Sent {len(sent):,} back to review: run `make stage-4`." * send_back,
        f"{len(changed):,} have changed since that release, and were left as they are." * bool(changed),
    ]
    show(
        as_json, {"flags": [*map(asdict, flags)], "unchecked": unchecked, "sent_back": sent, "changed": changed}, lines
    )


@app.command()
def validate(
    results: ResultsFolder = RESULTS,
    reference: Annotated[Path | None, typer.Option(metavar="TABLE", help="A leaderboard: model, and a score.")] = None,
    column: Annotated[str | None, typer.Option(metavar="NAME", help="The reference's column to use.")] = None,
    ratings: Annotated[Path | None, typer.Option(metavar="TABLE", help="People's: model, sample, rating.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure how well the benchmark separates models, and how its judge agrees with a reference and with people."""
    from statistics import pvariance

    from ..core.progress import notice
    from ..core.project import open_project
    from ..evaluation.protocols import PROTOCOLS
    from ..evaluation.reporting.leaderboard import leaderboards
    from ..evaluation.results import read_results
    from ..evaluation.validation import validity

    found = read_results(results)
    board = leaderboards(found)[0]
    scores = {line.model: line.score for line in board.models if line.score is not None and not line.control}
    gaps = [gap for gap in board.comparisons if {gap.better, gap.worse} <= scores.keys()]
    values: dict[str, Any] = {
        "scale": board.scale,
        "variance": pvariance(scores.values()) if len(scores) > 1 else None,
        "gaps": len(gaps),
        "real_gaps": sum(gap.real for gap in gaps),
        "reference": reference and asdict(validity.rank_agreement(scores, validity.read_reference(reference, column))),
        "preferences": None,
        "ratings": None,
    }
    if own_settings():
        with open_project(Path(), "read", protocols=PROTOCOLS) as project:
            values |= _against_people(project, found)
    if ratings:
        if not (agreement := validity.rating_agreement(found, rated := validity.read_ratings(ratings))):
            raise EditwrightError(
                f"{ratings} rates no output that has a score of its own, which pairwise ones do not. "
                "Check its `model` and `sample` columns."
            )
        values["ratings"] = asdict(agreement)
        if unused := len(rated) - agreement.outputs:
            notice(f"Left out {count(unused, 'rated output')} that the results do not score.")
    lines = [
        f"Variance of {count(len(scores), 'model')}' {board.protocol} scores ({board.scale}): "
        f"{values['variance']:,.4f}. "
        f"{values['real_gaps']:,} of {count(len(gaps), 'gap')} are real."
        if len(scores) > 1
        else "Fewer than two models have a score, so there is no variance.",
        *_agreement_lines(values),
    ]
    show(as_json, values, lines)


@app.command()
def study(
    results: ResultsFolder = RESULTS,
    kind: Annotated[Literal["ab", "rating"], typer.Option(help="Choose between two outputs, or rate one.")] = "ab",
    size: Annotated[int | None, typer.Option(min=1, metavar="N", help="Pairs or outputs. Default: 100.")] = None,
    dimension: Annotated[str | None, typer.Option(metavar="NAME", help="Compare on this one alone.")] = None,
    quorum: Annotated[int | None, typer.Option(min=1, metavar="N", help="People for each. Default: 1.")] = None,
    wait: Wait = False,
    every: Every = 30,
    release: Annotated[Path | None, typer.Option(metavar="DIR", help="Write the A/B answers as a data set.")] = None,
    outputs_license: OutputsLicense = None,
    license: SetLicense = None,
    as_json: AsJson = False,
) -> None:
    """Have people compare or rate outputs blindly in Label Studio, and measure the judge against them."""
    from types import SimpleNamespace

    from ..annotation.studio.server import URL
    from ..annotation.studio.sync import Sync
    from ..evaluation.results import read_results
    from ..evaluation.validation.study import Study
    from ..evaluation.validation.study_results import release_study
    from ..workflows.studio import hand_out, keep_syncing

    found = read_results(results)
    if release:
        with working(HERE) as project:
            written = release_study(project, found, release, outputs_license, license)
        return show(as_json, asdict(written), written_lines(written))

    def sync_once(project: "OpenProject") -> tuple[dict[str, Any], list[str]]:
        if not project.secret(URL):
            raise EditwrightError("A study needs Label Studio. Run `make studio` first.")
        sync, board = Sync(project), Study(project, kind)
        board.extend(found, size, dimension, quorum)
        recorded = sync.pull(board)
        waiting = hand_out(sync, board)
        values = {"recorded": recorded.total(), "rounds": [waiting], **_against_people(project, found)}
        lines = [f"Recorded {count(recorded.total(), 'answer')}.", *round_lines([waiting]), *_agreement_lines(values)]
        return SimpleNamespace(values=values, lines=lines, rounds=[waiting])

    result = keep_syncing(HERE, sync_once, every if wait else None)
    show(as_json, result.values, result.lines)


def written_lines(written: "Written") -> Iterator[str]:
    splits = " and ".join(f"{number:,} {split}" for split, number in written.splits.items())
    labels = ", ".join(f"{number:,} by {who}" for who, number in written.labelled_by.items())
    yield f"{'Wrote' if written.written else 'Up to date:'} {written.path}: {splits} pairs, labelled {labels}."
    yield from (f"  Left out {number:,}: {reason}." for reason, number in written.left_out.items())


def _against_people(project: "OpenProject", results: "Results") -> dict[str, Any]:
    from ..evaluation.validation.study_results import judge_against_people

    return asdict(judge_against_people(project, results))


def _agreement_lines(values: dict[str, Any]) -> Iterator[str]:
    def number(value: float | None) -> str:
        return "undefined" if value is None else f"{value:.3f}"

    def among(found: dict[str, Any]) -> str:
        return "" if found["people_alpha"] is None else f" Among people, alpha is {found['people_alpha']:.2f}."

    if found := values.get("reference"):
        yield (
            f"Against the reference, on {found['models']} models: Spearman {number(found['spearman'])}, "
            f"mean rank error {found['rank_error']:.2f}."
        ) + f" Not in it: {', '.join(found['unmatched'])}." * bool(found["unmatched"])
    if found := values["preferences"]:
        interval = shares(found["low"], found["high"])
        yield (
            f"The judge agrees with people on {found['accuracy']:.1%}{interval} of {count(found['pairs'], 'pair')}, "
            f"and saw a tie in {found['judge_ties']:,}.{among(found)}"
        )
    if found := values["ratings"]:
        yield (
            f"Against people's ratings of {count(found['outputs'], 'output')}: "
            f"mean error {found['error']:.2f} on 1 to 5, "
            f"Pearson {number(found['pearson'])}, Spearman {number(found['spearman'])}.{among(found)}"
        )
