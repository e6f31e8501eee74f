"""The demo's first run, beside a second run and `status`."""

import subprocess
import sys
import tempfile

from measuring import report, seconds


def run(*arguments: str) -> None:
    subprocess.run([sys.executable, "-P", "-m", "editwright", *arguments], check=True, capture_output=True)


with tempfile.TemporaryDirectory() as project:
    first = seconds(lambda: run("demo", project))
    report("Second run of the demo", seconds(lambda: run("demo", project)), "first run", first)
    bare = seconds(lambda: subprocess.run([sys.executable, "-c", "import typer, pydantic, rich.console"], check=True))
    for command in ("status", "--help"):
        report(command, seconds(lambda c=command: run("-C", project, c)), "importing its libraries", bare)
