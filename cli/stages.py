"""The commands for stages 1, 3 and 6."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import EditwrightError
from .app import AsJson, app, count, show, table, working

if TYPE_CHECKING:
    from ..release.build import Released
    from .quotas import Drafted


@app.command()
def taxonomy(as_json: AsJson = False) -> None:
    """Stage 1: check taxonomy.yaml and list its tasks."""
    with working() as project:
        tasks = list(project.tasks().values())
    columns = ("subset", "category", "id", "protocol", "images", "quota")
    rows = [{column: getattr(task, column) for column in ("name", *columns)} for task in tasks]
    total = f"{count(len(tasks), 'task')}, {count(sum(task.quota for task in tasks), 'sample')} wanted."
    show(as_json, {"tasks": rows}, [*table([columns, *([row[c] for c in columns] for row in rows)], 4), total])


@app.command()
def draft(
    skip_failed: Annotated[
        bool,
        typer.Option("--skip-failed", help="Replace samples for which no reply came, instead of retrying."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Stage 3: write an instruction and a checklist for each sample, replacing those that drop out."""
    from ..annotation import drafting
    from .quotas import fill_quotas

    with working() as project:
        if not project.ledger.samples():
            raise EditwrightError("There are no samples to draft. Run `make stage-2` first.")
        if skip_failed:
            drafting.skip_failed(project)
        result = fill_quotas(project)
    show(as_json, asdict(result), drafted_lines(result))


@app.command()
def release(
    preview: Annotated[bool, typer.Option("--preview", help="Include unreviewed samples, and say so.")] = False,
    when_reviewed: Annotated[
        bool, typer.Option("--when-reviewed", help="Do nothing while any sample still waits for a person.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Stage 6: write the samples that pass the gates as a new version of the data set."""
    from ..core.standing import standings
    from ..release.build import release

    with working() as project:
        if when_reviewed and (waiting := sum(s.waits_for_people or s.waits_for_face_check for s in standings(project))):
            line = f"No release yet: {count(waiting, 'sample')} in review. `make stage-6` releases the rest now."
            return show(as_json, {"path": None, "written": False}, [line])
        result = release(project, preview=preview)
    values = asdict(result) | {"path": result.path.relative_to(project.root).as_posix()}
    show(as_json, values, released_lines(result))


def drafted_lines(result: "Drafted") -> Iterator[str]:
    calls = count(result.model_calls, "model call")
    yield f"Drafted {count(result.drafted, 'sample')} and skipped {result.skipped:,}, in {calls}."
    if result.by_hand:
        yield f"Left {count(result.by_hand, 'sample')} for people to write."
    if result.failed:
        yield (
            f"No reply came for {', '.join(result.failed[:5])}{' and others' * (len(result.failed) > 5)}. "
            "`editwright why ID` gives the cause. Run this again to retry, or add --skip-failed."
        )
    if result.short:
        yield ("Short of quota: " + ", ".join(f"{task} by {places}" for task, places in result.short.items()) + ".")
        yield "To fill them, add photos, or raise `max_uses` or `max_picks_factor` under [collect]."


def released_lines(result: "Released") -> Iterator[str]:
    from ..release.gates import FIXES

    size = f"{count(result.samples, 'sample')} in {count(result.tasks, 'task')}"
    yield (f"Released {result.path.name}: {size}." if result.written else f"{result.path.name} is up to date: {size}.")
    yield from (f"  Left out {number:,} {gate}: {FIXES[gate]}." for gate, number in result.left_out.items())
    yield "Load it with:"
    yield f'  datasets.load_dataset({json.dumps(str(result.path), ensure_ascii=False)}, split="test")'
