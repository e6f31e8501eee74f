"""Commands that only read: status, why and verify."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.formats.words import count
from .app import HERE, app
from .options import AsJson
from .printing import fields_of, open_point_lines, show, table

if TYPE_CHECKING:
    from ..workflows.curating.status import Status


@app.command()
def status(as_json: AsJson = False) -> None:
    """Show each task's funnel and the next step."""
    from ..workflows.curating.status import project_status

    result = project_status(HERE)
    show(as_json, fields_of(result, without=["funnels"]) | {"tasks": result.funnels}, _status_lines(result))


@app.command()
def why(
    subject: Annotated[str, typer.Argument(metavar="ID_OR_FILE", help="A sample's id, or a source file.")],
    as_json: AsJson = False,
) -> None:
    """Show one file's or sample's whole history."""
    from ..workflows.curating.history import history_of

    history = history_of(HERE, subject)
    show(as_json, history, [str(history)])


@app.command()
def verify(
    release: Annotated[str, typer.Argument(help="A release's folder or version.")], as_json: AsJson = False
) -> None:
    """Check a release's checksums, schema and manifest."""
    from ..workflows.curating.releasing import verify

    result = verify(HERE, release)
    show(as_json, result, [f"{result.version} is intact: {count(result.samples, 'sample')}."])


def _status_lines(result: "Status") -> Iterator[str]:
    from ..workflows.curating.status import FUNNEL_STEPS

    files = result.files
    yield (
        f"{result.name}: {files['ok']:,} usable images, {files['duplicate']:,} duplicates, "
        f"{files['rejected']:,} rejected, {files['skipped']:,} skipped"
    )
    header = ["task", *(step.replace("_", " ") for step in FUNNEL_STEPS)]
    rows = [[funnel.id, *(getattr(funnel, step) for step in FUNNEL_STEPS)] for funnel in result.funnels]
    totals = ["total", *(sum(getattr(funnel, step) for funnel in result.funnels) for step in FUNNEL_STEPS)]
    yield from table([header, *rows, totals])
    rendered = [funnel for funnel in result.funnels if funnel.rendered]
    if rendered:
        yield f"Rendered: {', '.join(f'{funnel.rendered:,} in {funnel.id}' for funnel in rendered)}"
    declared = [f"{funnel.declared:,} in {funnel.id}" for funnel in result.funnels if funnel.declared]
    if declared:
        yield f"With people declared synthetic or consented, whose faces stay: {', '.join(declared)}"
    yield from open_point_lines(result.open_points)
    stored = f"Stored: {count(int(result.usage['calls'] or 0), 'model call')}"
    yield f"{stored}, costing {result.usage['cost']:,.2f}" if result.usage["cost"] else stored
    yield f"Latest release: {result.latest_release or 'none'}"
    yield f"Next: {result.next}"
