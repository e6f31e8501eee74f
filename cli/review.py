"""The commands for stage 4: review, studio and quality."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .app import HERE, app
from .drafting import drafted_lines
from .options import AsJson, Budget, Every, Wait
from .printing import (
    as_notice,
    fields_of,
    open_point_lines,
    recorded_line,
    round_lines,
    show,
    table,
    with_what_was_recorded,
)

if TYPE_CHECKING:
    from ..core.project.quality import Quality
    from ..workflows.curating.reviewing import Reviewed

_SHEET = Path("review.csv")

studio = typer.Typer(help="Run this project's own Label Studio.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(studio, name="studio")


@app.command()
def review(
    wait: Wait = False,
    every: Every = 20,
    export_to: Annotated[
        Path | None,
        typer.Option("--export", metavar="FILE", help="Write a sheet to fill in: CSV, or xlsx with the images."),
    ] = None,
    import_from: Annotated[
        Path | None, typer.Option("--import", metavar="FILE", help="Record a sheet's verdicts.")
    ] = None,
    reviewer: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Whose sheet it is, where a row names nobody. Default: your login."),
    ] = None,
    decided: Annotated[bool, typer.Option("--all", help="Also export samples that are decided.")] = False,
    budget: Budget = None,
    as_json: AsJson = False,
) -> None:
    """Stage 4: take in decisions, replace rejected samples, and hand out what is due.

    This uses Label Studio if .env names one, and review.csv otherwise.
    """
    from ..workflows.curating.reviewing import review

    with with_what_was_recorded(_reviewed_lines):
        result = review(
            HERE,
            import_from=import_from,
            export_to=export_to,
            reviewer=reviewer,
            include_decided=decided,
            budget=budget,
            pause=every if wait else None,
            on_change=as_notice(_reviewed_lines),
        )
    values = fields_of(result, without=("replacements", "not_replaced", "imported", "sheet", "page"))
    show(as_json, values, _reviewed_lines(result))


@studio.command()
def start(
    host: Annotated[str | None, typer.Option(help="The address to listen on. At first 127.0.0.1.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="At first 8080, or any if that is taken.")] = None,
    as_json: AsJson = False,
) -> None:
    """Install Label Studio if need be, start it, and print the invite link."""
    from ..workflows.studio import start_studio

    result = start_studio(HERE, host, port)
    lines = [
        f"Label Studio is running at {result.url}. The curator's login is in .env.",
        f"Reviewers sign up at {result.invite}",
        "Run `make stage-4` to send them work.",
    ]
    show(as_json, result, lines)


@studio.command()
def stop(as_json: AsJson = False) -> None:
    """Stop it. Accounts and answers are kept."""
    from ..workflows.studio import stop_studio

    stopped = stop_studio(HERE)
    show(as_json, {"stopped": stopped}, ["Stopped Label Studio." if stopped else "Label Studio was not running."])


@app.command()
def quality(as_json: AsJson = False) -> None:
    """Show agreement in each round and task, and how each reviewer works."""
    from ..workflows.curating.reviewing import review_quality

    result = review_quality(HERE)
    show(as_json, result, _quality_lines(result))


def _reviewed_lines(result: "Reviewed") -> Iterator[str]:
    if result.recorded:
        yield recorded_line(result.recorded)
    if result.replacements:
        yield from drafted_lines(result.replacements)
    if result.not_replaced:
        yield result.not_replaced
    totals = f"{result.approved:,} approved, {result.rejected:,} rejected, {result.in_review:,} in review"
    yield f"{totals}, {result.unwritten:,} unwritten." if result.unwritten else f"{totals}."
    yield from open_point_lines(result.open_points)
    yield from round_lines(result.rounds)
    if result.sheet and result.page:
        yield _sheet_line(result.sheet, result.page)
        if not result.imported:
            yield "For a team, `make studio` starts Label Studio."


def _sheet_line(sheet: Path, page: Path) -> str:
    name = shlex.quote(str(sheet))
    again = "`make stage-4` again" if sheet == _SHEET else f"`editwright review --import {name} --export {name}`"
    start = "Fill" if sheet.suffix.lower() == ".xlsx" else f"Look at {page.resolve()}, fill"  # A workbook has images.
    return f"{start} in `verdict` in {sheet.resolve()}, and run {again}."


def _quality_lines(result: "Quality") -> Iterator[str]:
    if not result.reviewers:
        yield "Nobody has reviewed anything yet. Run `make stage-4`."
        return
    rounds = [[row.round, row.task or "(all)", row.overlapping, _figure(row.alpha, "z.2f")] for row in result.rounds]
    yield from table([["round", "task", "judged twice", "alpha"], *rounds], 2)
    yield ""
    people = [
        [
            row.reviewer,
            row.decisions,
            _figure(row.acceptance_rate, ".0%"),
            _figure(row.median_seconds, ".1f"),
            f"{_figure(row.expert_agreement, '.0%')} of {row.compared_with_experts}",
            f"{row.known_bad_accepted} of {row.known_bad_seen}",
        ]
        for row in result.reviewers
    ]
    yield from table(
        [["reviewer", "decisions", "accepts", "median s", "as experts did", "known-bad accepted"], *people]
    )


def _figure(value: float | None, style: str) -> str:
    return "-" if value is None else format(value, style)
