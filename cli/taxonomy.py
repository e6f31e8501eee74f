"""The commands for stage 1: presets, taxonomy, and taxonomy mine."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from textwrap import wrap
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.formats.words import count
from .app import HERE, app
from .options import AsJson
from .printing import fields_of, show, table

if TYPE_CHECKING:
    from ..core.samples.tasks import Role, Task
    from ..taxonomy.mining import RequestCoverage
    from ..workflows.curating.taxonomy import Preset, TaskProgress

taxonomy = typer.Typer(rich_markup_mode=None, invoke_without_command=True)
app.add_typer(taxonomy, name="taxonomy")

_COUNTS = ("quota", "picked", "drafted", "approved")
_WIDTH = 100
_PROMPTS_SHOWN = 2


@app.command()
def presets(
    name: Annotated[str | None, typer.Argument(help="A preset whose tasks to show.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the presets, or one preset's tasks with the images that each needs."""
    from ..workflows.curating.taxonomy import read_preset, read_presets

    if name is None:
        listed = read_presets()
        summaries = [{**fields_of(preset), "tasks": [task.id for task in preset.tasks]} for preset in listed]
        show(as_json, {"presets": summaries}, _preset_list_lines(listed))
    else:
        preset = read_preset(name)
        show(as_json, preset, _preset_lines(preset))


@taxonomy.callback()
def check(context: typer.Context, as_json: AsJson = False) -> None:
    """Stage 1: check taxonomy.yaml, and show its tree with quotas and progress."""
    if context.invoked_subcommand:
        return
    from ..workflows.curating.taxonomy import check_taxonomy

    result = check_taxonomy(HERE)
    tasks = result.rows
    resolved = [{**fields_of(task), **result.resolved[task.id].model_dump(mode="json")} for task in tasks]
    total = f"{count(len(tasks), 'task')}, {count(sum(task.quota for task in tasks), 'sample')} wanted."
    lines = [*table([["", "protocol", "images", *_COUNTS], *_tree(tasks)], 2), total]
    warnings = [f"Warning: {warning}" for warning in result.warnings]
    show(as_json, {"tasks": resolved, "warnings": result.warnings}, lines + warnings)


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


def _preset_list_lines(listed: Sequence["Preset"]) -> Iterator[str]:
    rows: list[list[object]] = [["preset", "subsets", "protocol", "drafted by", "tasks", "samples"]]
    for preset in listed:
        drafter = "an endpoint" if preset.needs_endpoint else "any model"
        if not preset.takes_photos:
            drafter = "families"
        subsets = ", ".join(preset.subsets)
        rows.append(
            [preset.name, subsets, ", ".join(preset.protocols), drafter, len(preset.tasks), f"{preset.samples:,}"]
        )
    yield from table(rows, 4)
    yield "`editwright presets NAME` shows a preset's tasks, and the images that each needs."


def _preset_lines(preset: "Preset") -> Iterator[str]:
    rows = [["task", "quota", "images"], *([f"  {task.id}", task.quota, task.images] for task in preset.tasks)]
    header, *starts = table(rows)
    yield f"{header}  needs"
    group = None
    for task, start in zip(preset.tasks, starts, strict=True):
        if (task.subset, task.category) != group:
            group = (task.subset, task.category)
            yield f"{task.subset} / {task.category}"
        yield from _needs_lines(task, f"{start}  ")
    yield f"{count(len(preset.tasks), 'task')}, {count(preset.samples, 'sample')}."
    yield f"Start from it with `editwright init DIR --preset {preset.name}`, or list it under `extends`."


def _needs_lines(task: "Task", start: str) -> Iterator[str]:
    """The images that a task needs, wrapped in a column to the right of `start`."""
    margin = " " * len(start)
    needs = f"No images. It draws {', '.join(task.families)}." if task.families else task.suitable
    yield from wrap(needs, _WIDTH, break_on_hyphens=not task.families, initial_indent=start, subsequent_indent=margin)
    for number, role in enumerate(task.roles, 1):
        yield from wrap(
            f"{number}. {_role_words(role)}", _WIDTH, initial_indent=margin, subsequent_indent=f"{margin}   "
        )


def _role_words(role: "Role") -> str:
    needs = [role.suitable] if role.suitable else list(role.prompts[:_PROMPTS_SHOWN])
    words = f"{role.name}: {'; '.join(needs)}" if needs else role.name
    if role.same:
        words += f" (with the same {' and '.join(role.same)} as image 1)"
    return words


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
