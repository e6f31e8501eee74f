"""The commands that show and steer stage 2's picks: picks, and its pin, veto, redo and board."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from .app import HERE, app
from .options import AsJson
from .printing import show, table

if TYPE_CHECKING:
    from ..curation.selection.overview import Pick, Supply
    from ..curation.selection.steering import Steered

picks = typer.Typer(rich_markup_mode=None, invoke_without_command=True)
app.add_typer(picks, name="picks")

TaskId = Annotated[str, typer.Argument(metavar="TASK", help="A task's id.")]
Files = Annotated[list[str], typer.Argument(metavar="FILE...", help="Names or paths of files in the sources.")]
Undo = Annotated[bool, typer.Option("--undo", help="Take the decision back.")]


@picks.callback()
def listing(
    context: typer.Context,
    task: Annotated[str | None, typer.Option(metavar="ID", help="Show only this task.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show the images that each task has picked, with their fit."""
    if context.invoked_subcommand:
        if task or as_json:
            raise typer.BadParameter(f"Put --task and --json after `{context.invoked_subcommand}`.")
        return
    from ..workflows.picks.steering import list_picks

    result = list_picks(HERE, task)
    rows = [[pick.task, pick.id, _figure(pick.fit), _files_with_marks(pick)] for pick in result.picks]
    lines = [*table([["task", "sample", "fit", "files"], *rows], 4), ""] if rows else []
    show(as_json, result, [*lines, *supply_lines(result.tasks)])


@picks.command()
def pin(
    task: TaskId,
    files: Files,
    role: Annotated[
        str | None, typer.Option(metavar="NAME", help="Their role. Default: the one that fits best.")
    ] = None,
    undo: Undo = False,
    as_json: AsJson = False,
) -> None:
    """Make a task take these files. For a task with several images, name a whole bundle in order, or one member."""
    from ..workflows.picks.steering import pin

    result = pin(HERE, task, files, role=role, undo=undo)
    show(as_json, result, _steered_lines(result, "Unpinned." if undo else "Pinned."))


@picks.command()
def veto(
    files: Files,
    task: Annotated[str | None, typer.Option(metavar="ID", help="Only for this task. Default: for all.")] = None,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Kept with the veto, and shown by `why`.")] = "",
    undo: Undo = False,
    as_json: AsJson = False,
) -> None:
    """Keep these files from being picked, and replace the samples that use them."""
    from ..workflows.picks.steering import veto

    result = veto(HERE, files, task=task, reason=reason, undo=undo)
    show(as_json, result, _steered_lines(result, "The veto is undone." if undo else "Vetoed."))


@picks.command()
def redo(task: TaskId, as_json: AsJson = False) -> None:
    """Pick again for a task, by its present pool. Pins and samples that a person has worked on stay."""
    from ..workflows.picks.steering import redo

    result = redo(HERE, task)
    lines = list(_steered_lines(result, "Picked again."))
    if not (result.added or result.removed):
        lines.append("Pinned and reviewed samples stay until they are vetoed. Others change with the task's `pool`.")
    show(as_json, result, lines)


@picks.command()
def board(
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="On 127.0.0.1. 0 takes any free port.")
    ] = 8340,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Look at the picks, search the images, and pin, veto and pick again, in a browser."""
    from ..workflows.picks.server import open_board

    with suppress(KeyboardInterrupt), open_board(HERE, port) as server:
        print(f"The board is at {server.url}\nCtrl-C stops it.", flush=True)
        if browser:
            server.show_in_browser()
        server.run()
    print("The board is stopped. Its pins and vetoes are saved.")


def supply_lines(tasks: Sequence["Supply"]) -> Iterator[str]:
    """A row for each task, with its advice beneath."""
    if not tasks:
        return
    rows = [[task.id, f"{task.picked:,} of {task.quota:,}", _figure(task.fit), f"{task.spare:,}"] for task in tasks]
    header, *lines = table([["task", "picked", "fit", "spare"], *rows])
    yield header
    for task, line in zip(tasks, lines, strict=True):
        yield f"{line}  {task.unlicensed:,} with no licence" if task.unlicensed else line
        yield from (f"  {advice}" for advice in task.advice)


def _steered_lines(result: "Steered", done: str) -> Iterator[str]:
    yield done if result.added or result.removed else f"{done} The picks are the same as before."
    changes = [("out", pick) for pick in result.removed] + [("in", pick) for pick in result.added]
    yield from table(([f"  {way}", pick.task, _figure(pick.fit), _files_with_marks(pick)] for way, pick in changes), 4)
    yield from supply_lines(result.tasks)


def _files_with_marks(pick: "Pick") -> str:
    marks = {"pinned": pick.pinned, "reviewed": pick.reviewed, "no licence": not pick.licensed}
    shown = ", ".join(mark for mark, applies in marks.items() if applies)
    files = " + ".join(pick.files)
    return f"{files} ({shown})" if shown else files


def _figure(fit: float | None) -> str:
    return "–" if fit is None else f"{fit:.2f}"
