"""The commands for stage 4: review, studio and quality."""

import getpass
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import EditwrightError
from .app import AsJson, app, show, table, working
from .waiting import Every, Wait, keep_syncing

_SHEET = Path("review.csv")

studio = typer.Typer(help="Run this project's own Label Studio.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(studio, name="studio")


@app.command()
def review(
    wait: Wait = False,
    every: Every = 20,
    export_to: Annotated[
        Path | None, typer.Option("--export", metavar="FILE", help="Write a sheet to fill in.")
    ] = None,
    import_from: Annotated[
        Path | None, typer.Option("--import", metavar="FILE", help="Record a sheet's verdicts.")
    ] = None,
    reviewer: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Whose sheet it is, where a row names nobody. Default: your login."),
    ] = None,
    decided: Annotated[bool, typer.Option("--all", help="Also export samples that are decided.")] = False,
    budget: Annotated[
        float | None, typer.Option(min=0, metavar="AMOUNT", help="The most that this run spends on drafting.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Stage 4: take in decisions, replace rejected samples, and hand out what is due.

    This uses Label Studio if .env names one, and review.csv otherwise.
    """
    from ..annotation.studio.server import URL
    from ..core.models.spending import Budget
    from .review_by_sheet import review_by_sheet

    limit = Budget(budget)  # One for all syncs of --wait.
    with working() as project:
        if not any(sample.revision or sample.by_hand for sample in project.ledger.samples()):
            raise EditwrightError("There is nothing to review. Run `make stage-3` first.")
        named = bool(export_to or import_from)
        if named or not project.secret(URL):
            if wait:
                raise EditwrightError("--wait works with Label Studio only. Start one with `make studio`.")
            if not named:
                export_to, import_from = _SHEET, _SHEET if _SHEET.exists() else None
            who = reviewer or getpass.getuser()
            return show(as_json, *review_by_sheet(project, import_from, export_to, who, limit, decided=decided))
    if reviewer or decided:
        raise EditwrightError("--reviewer and --all are for sheets. Add --import FILE or --export FILE.")
    from .review_in_studio import sync_once

    keep_syncing(lambda project: sync_once(project, limit), every if wait else None, as_json)


@studio.command()
def start(
    host: Annotated[str | None, typer.Option(help="The address to listen on. At first 127.0.0.1.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="At first 8080, or any if that is taken.")] = None,
    as_json: AsJson = False,
) -> None:
    """Install Label Studio if need be, start it, and print the invite link."""
    from ..annotation.studio import server
    from ..annotation.studio.api import Studio
    from ..core.project import open_project

    with open_project(Path(), "read") as project:
        url = server.start(project, host, port).url
        invite = Studio(project).invite_link()
    lines = [
        f"Label Studio is running at {url}. The curator's login is in .env.",
        f"Reviewers sign up at {invite}",
        "Run `make stage-4` to send them work.",
    ]
    show(as_json, {"url": url, "invite": invite}, lines)


@studio.command()
def stop(as_json: AsJson = False) -> None:
    """Stop it. Accounts and answers are kept."""
    from ..annotation.studio import server
    from ..core.project import open_project

    with open_project(Path(), "read") as project:
        stopped = server.stop(project)
    show(as_json, {"stopped": stopped}, ["Stopped Label Studio." if stopped else "Label Studio was not running."])


@app.command()
def quality(as_json: AsJson = False) -> None:
    """Show agreement in each round and task, and how each reviewer works."""
    from ..core.project import open_project
    from ..core.project.quality import quality

    def figure(value: float | None, style: str) -> str:
        return "-" if value is None else format(value, style)

    with open_project(Path(), "read") as project:
        result = quality(project)
    rounds = [[row.round, row.task or "(all)", row.overlapping, figure(row.alpha, ".2f")] for row in result.rounds]
    people = [
        [
            row.reviewer,
            row.decisions,
            figure(row.acceptance_rate, ".0%"),
            figure(row.median_seconds, ".1f"),
            f"{figure(row.expert_agreement, '.0%')} of {row.compared_with_experts}",
            f"{row.known_bad_accepted} of {row.known_bad_seen}",
        ]
        for row in result.reviewers
    ]
    lines = [
        *table([["round", "task", "judged twice", "alpha"], *rounds], 2),
        " ",
        *table([["reviewer", "decisions", "accepts", "median s", "as experts did", "known-bad accepted"], *people]),
    ]
    show(as_json, asdict(result), lines if people else ["Nobody has reviewed anything yet. Run `make stage-4`."])
