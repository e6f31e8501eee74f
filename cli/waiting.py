"""Syncing with Label Studio once, or until nothing waits for a person."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .app import show, working

if TYPE_CHECKING:
    from ..core.project import OpenProject

Wait = Annotated[bool, typer.Option("--wait", help="Keep syncing until nothing waits for a person.")]
Every = Annotated[float, typer.Option(metavar="SECONDS", min=0.1, help="The pause between syncs.")]
Report = tuple[dict[str, Any], list[str]]


def keep_syncing(sync_once: Callable[["OpenProject"], Report], pause: float | None, as_json: bool) -> None:
    from ..annotation.studio.api import Unreachable
    from ..core.progress import notice
    from ..core.workspace.folder import Busy

    said: list[str] = []
    while True:
        try:
            with working() as project:  # Between syncs the project is free for other commands.
                values, lines = sync_once(project)
            if pause is None or not any(round["waiting"] for round in values["rounds"]):
                return show(as_json, values, lines)
        except (Unreachable, Busy) as error:
            if pause is None or not said:
                raise
            lines = [f"{error} Still waiting."]
        if lines != said:
            notice("\n".join(filter(None, said := lines)))
        time.sleep(pause)
