"""The commands for stage 1: taxonomy, and taxonomy mine."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

import typer

from .app import AsJson, app, count, show, table, working

taxonomy = typer.Typer(rich_markup_mode=None, invoke_without_command=True)
app.add_typer(taxonomy, name="taxonomy")

_COUNTS = ("quota", "picked", "drafted", "approved")


@taxonomy.callback()
def check(context: typer.Context, as_json: AsJson = False) -> None:
    """Stage 1: check taxonomy.yaml, and show its tree with quotas and progress."""
    if context.invoked_subcommand:
        return
    from ..core.project.status import State, sample_statuses

    with working() as project:
        tasks, live = project.tasks().values(), [status for status in sample_statuses(project) if status.live]
    rows = []
    for task in tasks:
        own = [status for status in live if status.sample.task == task.id]
        progress = len(own), sum(bool(s.sample.revision) for s in own), sum(s.state == State.APPROVED for s in own)
        described = task.model_dump(include={"name", "subset", "category", "id", "protocol", "images", "quota"})
        rows.append(described | dict(zip(_COUNTS[1:], progress, strict=True)))
    total = f"{count(len(rows), 'task')}, {count(sum(task.quota for task in tasks), 'sample')} wanted."
    show(as_json, {"tasks": rows}, [*table([["", "protocol", "images", *_COUNTS], *_tree(rows)], 2), total])


@taxonomy.command()
def mine(
    requests: Annotated[Path, typer.Argument(help="A table of real requests, or a .txt file with one on each line.")],
    column: Annotated[str, typer.Option(metavar="NAME", help="The column that holds them.")] = "request",
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where the proposals go.")] = Path("proposals.yaml"),
    min_size: Annotated[int | None, typer.Option(min=2, help="Requests that make a theme. Default: 1%, or 5.")] = None,
    match: Annotated[float, typer.Option(min=0, max=1, help="The cosine at which a task covers a request.")] = 0.45,
    open_set: Annotated[bool, typer.Option("--open-set", help="Make a task of the requests that fit nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Match real requests to the tasks, and propose tasks for the themes that none covers."""
    from ..taxonomy.mining import mine
    from .quotas import vlm_of

    with working() as project:
        result = mine(project, vlm_of(project), requests, column, out, min_size, match, open_set=open_set)
    idle = [id for id, number in result.by_task.items() if not number]
    lines = [
        f"The tasks cover {result.covered:,} of {result.requests:,} requests ({result.covered / result.requests:.0%}).",
        *table([[f"  {id}", number] for id, number in result.by_task.items() if number]),
        f"No request for: {', '.join(idle)}." * bool(idle),
        *(f'New theme {theme.id} ({len(theme.requests):,}), such as "{theme.requests[0]}"' for theme in result.themes),
        f"{len(result.unmatched):,} fit nothing. Each request's match is in {result.report}.",
        f"To accept the proposals, edit {result.proposals} and list it under `extends` in taxonomy.yaml."
        * bool(result.proposals),
    ]
    show(as_json, asdict(result), lines)


def _tree(rows: Sequence[dict[str, Any]]) -> Iterator[list[object]]:
    def total(label: str, own: Sequence[dict[str, Any]]) -> list[object]:
        return [label, "", "", *(sum(row[key] for row in own) for key in _COUNTS)]

    for subset, in_subset in groupby(rows, lambda row: row["subset"]):
        yield total(subset, in_subset := list(in_subset))
        for category, tasks in groupby(in_subset, lambda row: row["category"]):
            yield total(f"  {category}", tasks := list(tasks))
            yield from (
                [f"    {row['id']}", row["protocol"], row["images"], *(row[key] for key in _COUNTS)] for row in tasks
            )
