"""The command for stage 4."""

import getpass
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import EditwrightError
from .app import AsJson, app, count, show, working

if TYPE_CHECKING:
    from ..annotation.sheet import Imported

_SHEET = Path("review.csv")


@app.command()
def review(
    export_to: Annotated[
        Path | None, typer.Option("--export", metavar="FILE", help="Write a sheet to fill in.")
    ] = None,
    import_from: Annotated[
        Path | None, typer.Option("--import", metavar="FILE", help="Record a sheet's verdicts.")
    ] = None,
    reviewer: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Whose verdicts they are, where a row names nobody. Default: your login."),
    ] = None,
    decided: Annotated[bool, typer.Option("--all", help="Also export samples that are decided.")] = False,
    as_json: AsJson = False,
) -> None:
    """Stage 4: record the verdicts in review.csv, and write it again with what is left to review."""
    from ..annotation.sheet import Imported, export_sheet, import_sheet, page_of
    from ..core.standing import State, standings

    if export_to and export_to.suffix.lower() != ".csv":
        raise EditwrightError(f"Sheets are written as CSV. Name the file {export_to.with_suffix('.csv')}.")
    if export_to and export_to.exists() and export_to != import_from:
        raise EditwrightError(
            f"{export_to} exists and may hold verdicts. "
            f"Choose another name, or add `--import {export_to}` to record them first."
        )
    if not (export_to or import_from):
        export_to, import_from = _SHEET, _SHEET if _SHEET.exists() else None
    with working() as project:
        if not any(sample.revision for sample in project.ledger.samples()):
            raise EditwrightError("There is nothing to review. Run `make stage-3` first.")
        imported = import_sheet(project, import_from, reviewer or getpass.getuser()) if import_from else Imported()
        rows = export_sheet(project, export_to, decided=decided, earlier=imported) if export_to else 0
        states = [standing.state for standing in standings(project)]
    totals = {state.value: states.count(state) for state in (State.APPROVED, State.REJECTED, State.IN_REVIEW)}
    lines = [
        *_imported_lines(imported),
        "{approved:,} approved, {rejected:,} rejected, {in_review:,} in review.".format(**totals),
    ]
    if export_to and rows:
        again = "run `make stage-4` again" if export_to == _SHEET else f"run `editwright review --import {export_to}`"
        lines.append(
            f"Look at {page_of(export_to).resolve()}, fill in `verdict` in {export_to.resolve()}, and {again}."
        )
    if imported.problems:
        problems = [f"{import_from}:{row.line}: {row['id']}: {problem}." for row, problem in imported.problems]
        fix = f"{count(len(problems), 'row')} not recorded. Correct and run this again."
        raise EditwrightError("\n".join([*lines, *problems, fix]))
    show(as_json, {"recorded": imported.verdicts, **totals}, lines)


def _imported_lines(imported: "Imported") -> Iterator[str]:
    if imported.verdicts:
        yield ("Recorded: " + ", ".join(f"{number:,} {verdict}" for verdict, number in imported.verdicts.items()) + ".")
