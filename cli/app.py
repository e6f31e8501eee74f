"""The Typer application, its shared options, and how results and errors are printed."""

import io
import json
import os
import sys
import tempfile
import traceback
from collections.abc import Generator, Iterable, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..core.errors import EditwrightError

if TYPE_CHECKING:
    from ..core.models.spending import Usage
    from ..core.project import OpenProject

app = typer.Typer(
    help="Turn a folder of photos into a reviewed, anonymised, versioned image-editing benchmark.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"editwright {version('editwright')}")
        raise typer.Exit


@app.callback()
def _options(
    directory: Annotated[Path | None, typer.Option("-C", metavar="DIR", help="Run as if started in DIR.")] = None,
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    if directory:
        if not directory.is_dir():
            raise EditwrightError(f"{directory} does not exist. Create a project with `editwright init {directory}`.")
        os.chdir(directory)


@contextmanager
def working(root: Path = Path()) -> Generator["OpenProject"]:
    """The project, locked for writing, with its taxonomy as the file now has it."""
    from ..core.project import open_project
    from ..taxonomy.renames import adopt_tasks
    from ..taxonomy.tree import FILE_NAME, load_taxonomy

    with open_project(root) as project:
        adopt_tasks(project, load_taxonomy(project.root / FILE_NAME))
        yield project


def show(as_json: bool, values: Mapping[str, object], lines: Iterable[str]) -> None:
    print(json.dumps(values, default=str) if as_json else "\n".join(line for line in lines if line), flush=True)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def usage_words(usage: "Usage") -> str:
    tokens = f" with {usage.input_tokens:,} tokens in and {usage.output_tokens:,} out" * bool(usage.input_tokens)
    cost = f", costing {usage.cost:,.{2 if usage.cost >= 1 else 4}f}" if usage.cost else ""
    return count(usage.calls, "model call") + tokens + cost


def shares(low: float | None, high: float | None) -> str:
    """An interval, to follow a share."""
    return "" if low is None else f" ({low:.0%} to {high:.0%})"


def recorded_line(verdicts: Mapping[Any, int]) -> str:
    return "Recorded: " + ", ".join(f"{n:,} {verdict}" for verdict, n in verdicts.items()) + "."


def short_line(places: Mapping[str, int]) -> str:
    return "Short of quota: " + ", ".join(f"{task} by {n}" for task, n in places.items()) + "."


def table(rows: Iterable[Iterable[object]], text_columns: int = 1) -> list[str]:
    """Aligned lines: text columns to the left, the others to the right."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(c.ljust(widths[i]) if i < text_columns else c.rjust(widths[i]) for i, c in enumerate(row)).rstrip()
        for row in cells
    ]


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A terminal may lack a file name's letters.
    try:
        app(prog_name="editwright")
    except Exception as error:
        if os.environ.get("EDITWRIGHT_DEBUG"):
            raise
        message = _message(error)
        print(message, file=sys.stderr)
        if "--json" in sys.argv:
            print(json.dumps({"error": message}))
        sys.exit(1)


def _message(error: Exception) -> str:
    if isinstance(error, EditwrightError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        where = f"{error.filename}: " if error.filename else ""
        return f"{where}{error.strerror}. Check the path, its permissions and the free space, then run this again."
    if type(error).__name__ in ("OutOfMemoryError", "MemoryError"):
        return "There is not enough memory. Free some, or use a smaller model; finished work is kept."
    if "disk is full" in str(error):
        return "The disk is full. Free some space and run this again; finished work is kept."
    with tempfile.NamedTemporaryFile("w", prefix="editwright-", suffix=".log", delete=False) as log:
        traceback.print_exception(error, file=log)
    cause = " ".join(str(error).split())[:200]
    return f"Unexpected {type(error).__name__}: {cause}. This is a fault in Editwright; report it with {log.name}."
