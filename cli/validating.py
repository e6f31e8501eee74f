"""The commands that test the benchmark itself: audit, validate and study."""

from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..core.formats.words import count
from .app import HERE, app
from .judge_findings import calibration_lines, comparison_lines, correlation
from .options import (
    RESULTS,
    AsJson,
    Budget,
    Every,
    OutputsLicense,
    ResultsFolder,
    SetLicense,
    Wait,
)
from .printing import as_notice, fields_of, preference_set_lines, round_lines, shares, show

if TYPE_CHECKING:
    from ..evaluation.validation.study_results import AgreementWithPeople
    from ..workflows.scoring.validating import Audited, Studied, Validated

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
    from ..workflows.scoring.validating import audit_results

    kinds = only or list(_KINDS)
    result = audit_results(HERE, results, kinds=kinds, budget=budget, send_back=send_back)
    show(as_json, fields_of(result, without=("samples", "table")), _audited_lines(result, kinds, send_back))


@app.command()
def validate(
    results: ResultsFolder = RESULTS,
    reference: Annotated[Path | None, typer.Option(metavar="TABLE", help="A leaderboard: model, and a score.")] = None,
    column: Annotated[str | None, typer.Option(metavar="NAME", help="The reference's column to use.")] = None,
    ratings: Annotated[Path | None, typer.Option(metavar="TABLE", help="People's: model, sample, rating.")] = None,
    scale: Annotated[str | None, typer.Option(metavar="LOW:HIGH", help="Of those ratings. Default: 1:5.")] = None,
    against: Annotated[Path | None, typer.Option(metavar="DIR", help="A second judge's results.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure how well the benchmark separates models, and its judge against a reference, people or another judge."""
    from ..workflows.scoring.validating import validate

    result = validate(HERE, results, reference=reference, column=column, ratings=ratings, scale=scale, against=against)
    lines = list(_validated_lines(result))
    if result.second_judge:
        lines += comparison_lines(result.second_judge, str(results), str(against))
    show(as_json, fields_of(result, without=("protocol", "scored_models")), lines)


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
    from ..workflows.scoring.validating import study, write_study

    if release:
        written = write_study(HERE, results, release, outputs_license, license)
        show(as_json, written, preference_set_lines(written))
        return
    result = study(
        HERE,
        results,
        kind,
        size=size,
        dimension=dimension,
        quorum=quorum,
        pause=every if wait else None,
        on_change=as_notice(lambda synced: _studied_lines(synced, size)),
    )
    show(as_json, result, _studied_lines(result, size))


def _audited_lines(result: "Audited", kinds: Collection[str], send_back: bool) -> Iterator[str]:
    flagged = {flag.sample for flag in result.flags}
    yield f"Flagged {len(flagged):,} of {count(result.samples, 'sample')}. {result.table} lists them."
    numbers = Counter(flag.kind for flag in result.flags)
    checked = [kind for kind in _KINDS if kind in kinds and (result.has_questions or kind == "separates-none")]
    yield from (f"  {numbers[kind]:,} {_KINDS[kind]}" for kind in checked)
    if not result.has_questions:
        yield "No questions were checked, since the samples have no checklists."
    if result.unchecked:
        yield f"The controls are unscored on {count(result.unchecked, 'sample')}. Run this again to retry."
    if send_back:
        yield f"Sent {len(result.sent_back):,} back to review: run `make stage-4`."
    if result.changed:
        yield f"{len(result.changed):,} have changed since that release, and were left as they are."


def _validated_lines(result: "Validated") -> Iterator[str]:
    if result.variance is None:
        yield "Fewer than two models have a score, so there is no variance."
    else:
        yield (
            f"Variance of {result.scored_models:,} models' {result.protocol} scores ({result.scale}): "
            f"{result.variance:,.4f}. Real gaps: {result.real_gaps:,} of {result.gaps:,}."
        )
    reference = result.reference
    if reference:
        unmatched = f" Not in it: {', '.join(reference.unmatched)}." if reference.unmatched else ""
        yield (
            f"Against the reference, on {reference.models} models: Spearman {correlation(reference.spearman, 3)}, "
            f"mean rank error {reference.rank_error:.2f}.{unmatched}"
        )
    yield from _people_lines(result, result.rating_scale)
    for calibration in result.calibration:
        yield from calibration_lines(calibration, result.rating_scale)


def _studied_lines(result: "Studied", size: int | None) -> Iterator[str]:
    if size and result.size < size:
        yield (
            f"The study has {result.size:,} trials, not {size:,}: the results allow no more. Missing outputs, "
            "outputs that are the same image and withdrawn samples give none. Evaluate more models or samples."
        )
    elif size and result.size > size:
        yield f"The study has {result.size:,} trials, not {size:,}, since those that were handed out stay."
    yield f"Recorded {count(result.recorded, 'answer')}."
    yield from round_lines(result.rounds)
    yield from _people_lines(result)


def _people_lines(agreement: "AgreementWithPeople", scale: str = "1 to 5") -> Iterator[str]:
    pairs = agreement.preferences
    if pairs:
        yield (
            f"The judge agrees with people on {pairs.accuracy:.1%}{shares(pairs.low, pairs.high)} of "
            f"{count(pairs.pairs, 'pair')}, and saw a tie in {pairs.judge_ties:,}.{_among_people(pairs.people_alpha)}"
        )
    ratings = agreement.ratings
    if ratings:
        yield (
            f"Against people's ratings of {count(ratings.outputs, 'output')}: "
            f"mean error {ratings.error:.2f} on {scale}, "
            f"Pearson {correlation(ratings.pearson, 3)}, Spearman {correlation(ratings.spearman, 3)}."
            f"{_among_people(ratings.people_alpha)}"
        )


def _among_people(alpha: float | None) -> str:
    return "" if alpha is None else f" Among people, alpha is {alpha:z.2f}."
