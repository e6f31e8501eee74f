"""The Typer application, the options before any command, and how an error ends it."""

import io
import json
import os
import signal
import sys
import tempfile
import threading
import traceback
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import EditwrightError, plain_errors
from ..core.progress import on_standard_error
from .overview import CommandsByJob

# Commands run in the current folder, which -C changes.
HERE = Path()

app = typer.Typer(
    cls=CommandsByJob,
    help="Build an image-editing benchmark from a folder of photos, and score models on it.",
    epilog="New here? Run `editwright demo DIR`. `editwright COMMAND --help` explains one command.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from .. import __version__

        print(f"editwright {__version__}")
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


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A terminal may lack a file name's letters.
    try:
        with _ending_as_on_ctrl_c(), on_standard_error(), plain_errors():
            app(prog_name="editwright")
    except Exception as error:
        if os.environ.get("EDITWRIGHT_DEBUG"):
            raise
        message = str(error) if isinstance(error, EditwrightError) else _log_fault(error)
        print(message, file=sys.stderr)
        if "--json" in sys.argv:
            print(json.dumps({"error": message}))
        sys.exit(1)


@contextmanager
def _ending_as_on_ctrl_c() -> Generator[None]:
    """On SIGTERM or SIGHUP, wait for the replies in flight and store them. A signal that is ignored stays so."""
    received: list[int] = []

    def interrupt(number: int, frame: object) -> None:
        received.append(number)
        if len(received) == 1:  # `make` and shells pass a signal on, so it often comes twice.
            raise KeyboardInterrupt

    numbers = []
    if threading.current_thread() is threading.main_thread():
        known = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
        numbers = [number for number in known if signal.getsignal(number) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
        if received:
            sys.exit(128 + received[0])


def _log_fault(error: Exception) -> str:
    """Write the traceback to a file, and return a message that names the file."""
    with tempfile.NamedTemporaryFile("w", prefix="editwright-", suffix=".log", delete=False) as log:
        traceback.print_exception(error, file=log)
    cause = " ".join(str(error).split())[:200]
    return f"Unexpected {type(error).__name__}: {cause}. This is a fault in Editwright; report it with {log.name}."
