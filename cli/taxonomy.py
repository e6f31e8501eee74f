"""The commands for stage 1: taxonomy, and taxonomy mine."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.formats.words import count
from .app import HERE, app
from .options import AsJson
from .printing import show, table

if TYPE_CHECKING:
    from ..taxonomy.mining import RequestCoverage
    from ..workflows.curating.taxonomy import TaskProgress

taxonomy = typer.Typer(rich_markup_mode=None, invoke_without_command=True)
app.add_typer(taxonomy, name="taxonomy")

_COUNTS = ("quota", "picked", "drafted", "approved")


@taxonomy.callback()
def check(context: typer.Context, as_json: AsJson = False) -> None:
    """Stage 1: check taxonomy.yaml, and show its tree with quotas and progress."""
    if context.invoked_subcommand:
        return
    from ..workflows.curating.taxonomy import check_taxonomy

    tasks = check_taxonomy(HERE).rows
    total = f"{count(len(tasks), 'task')}, {count(sum(task.quota for task in tasks), 'sample')} wanted."
    show(as_json, {"tasks": tasks}, [*table([["", "protocol", "images", *_COUNTS], *_tree(tasks)], 2), total])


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
    from ..workflows.curating.taxonomy import mine_requests

    result = mine_requests(HERE, requests, column=column, out=out, min_size=min_size, match=match, open_set=open_set)
    show(as_json, result, _mined_lines(result))


def _tree(tasks: Sequence["TaskProgress"]) -> Iterator[list[object]]:
    """A row for each subset, category and task."""

    def sums(group: Sequence["TaskProgress"]) -> list[int]:
        return [sum(getattr(task, column) for task in group) for column in _COUNTS]

    for subset, grouped in groupby(tasks, lambda task: task.subset):
        in_subset = list(grouped)
        yield [subset, "", "", *sums(in_subset)]
        for category, grouped_again in groupby(in_subset, lambda task: task.category):
            in_category = list(grouped_again)
            yield [f"  {category}", "", "", *sums(in_category)]
            for task in in_category:
                yield [f"    {task.id}", task.protocol, task.images, *sums([task])]


def _mined_lines(result: "RequestCoverage") -> Iterator[str]:
    share = result.covered / result.requests
    yield f"The tasks cover {result.covered:,} of {result.requests:,} requests ({share:.0%})."
    yield from table([[f"  {id}", number] for id, number in result.by_task.items() if number])
    unwanted = [id for id, number in result.by_task.items() if not number]
    if unwanted:
        yield f"No request for: {', '.join(unwanted)}."
    for theme in result.themes:
        yield f'New theme {theme.id} ({len(theme.requests):,}), such as "{theme.requests[0]}"'
    yield f"{len(result.unmatched):,} fit nothing. Each request's match is in {result.report}."
    if result.proposals:
        yield f"To accept the proposals, edit {result.proposals} and list it under `extends` in taxonomy.yaml."
