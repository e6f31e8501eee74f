"""The commands for stage 6."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from .app import AsJson, app, count, show, working

if TYPE_CHECKING:
    from ..release.build import Released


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


def released_lines(result: "Released") -> Iterator[str]:
    from ..release.gates import FIXES

    size = f"{count(result.samples, 'sample')} in {count(result.tasks, 'task')}"
    yield (f"Released {result.path.name}: {size}." if result.written else f"{result.path.name} is up to date: {size}.")
    yield from (f"  Left out {number:,} {gate}: {FIXES[gate]}." for gate, number in result.left_out.items())
    yield "Load it with:"
    yield f'  datasets.load_dataset({json.dumps(str(result.path), ensure_ascii=False)}, split="test")'
