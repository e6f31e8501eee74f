"""Commands that only read: status, why and verify."""

from pathlib import Path
from typing import Annotated

import typer

from .app import AsJson, app, count, show, table


@app.command()
def status(as_json: AsJson = False) -> None:
    """Show each task's funnel and the next step."""
    from ..core.project import open_project
    from .funnel import COLUMNS, project_status

    with open_project(Path(), "read") as project:
        values = project_status(project)
    rows = [[task["id"], *(task[column] for column in COLUMNS)] for task in values["tasks"]]
    totals = ["total", *(sum(task[column] for task in values["tasks"]) for column in COLUMNS)]
    usage = values["usage"]
    lines = [
        f"{values['name']}: "
        + "{ok:,} usable images, {duplicate:,} duplicates, {rejected:,} rejected, {skipped:,} skipped".format(
            **values["files"]
        ),
        *table([["task", *(column.replace("_", " ") for column in COLUMNS)], *rows, totals]),
        f"Stored: {count(usage['calls'], 'model call')}" + f", costing {usage['cost'] or 0:,.2f}" * bool(usage["cost"]),
        f"Latest release: {values['latest_release'] or 'none'}",
        f"Next: {values['next']}",
    ]
    show(as_json, values, lines)


@app.command()
def why(
    subject: Annotated[str, typer.Argument(metavar="ID_OR_FILE", help="A sample's id, or a source file.")],
    as_json: AsJson = False,
) -> None:
    """Show one file's or sample's whole history."""
    from ..core.project import open_project
    from .history import history_lines, history_of

    with open_project(Path(), "read") as project:
        history = history_of(project, subject)
    show(as_json, history, history_lines(history))


@app.command()
def verify(
    release: Annotated[str, typer.Argument(help="A release's folder or version.")], as_json: AsJson = False
) -> None:
    """Check a release's checksums, schema and manifest."""
    from ..release.verify import verify
    from .releasing import find_release

    manifest = verify(find_release(release))
    samples = len(manifest["samples"])
    values = {"version": manifest["version"], "samples": samples, "hash": manifest["hash"]}
    show(as_json, values, [f"{manifest['version']} is intact: {count(samples, 'sample')}."])
