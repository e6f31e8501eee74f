"""Write commands.md from the command line's own help. `make docs` runs this, and a test keeps the page current."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from editwright.cli.app import app
from editwright.cli.overview import JOBS

PAGE = Path(__file__).with_name("commands.md")
_OPENING = """\
<!-- `make docs` writes this page. Change the commands' help texts instead. -->

# Commands

```sh
editwright -C my-bench status --json
```

`-C DIR` runs a command as if it were started in `DIR`, so other relative paths are relative to that too. With `--json`,
standard output is one JSON object, and progress goes to standard error. The exit status is 0 when a command is done or
waits for people, 1 on a failure and 2 on wrong usage. Set `EDITWRIGHT_DEBUG=1` for tracebacks.
"""


def page() -> str:
    commands: Any = typer.main.get_command(app)
    parts = [_OPENING]
    for job, names in JOBS.items():
        parts.append(f"## {job}\n")
        for name in names:
            parts += _sections(commands.commands[name], name)
    return "\n".join(parts)


def _sections(command: Any, name: str) -> Iterator[str]:
    context = command.context_class(command, info_name=f"editwright {name}", terminal_width=100)
    yield f"### {name}\n\n```text\n{command.get_help(context)}\n```\n"
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from _sections(subcommand, f"{name} {word}")


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
