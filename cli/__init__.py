"""The `editwright` command. Stage code is imported inside each command, so that start-up stays quick."""

from . import collecting, drafting, faces, inspection, projects, releasing, review, taxonomy  # noqa: F401  (importing registers the commands)
from .app import main

__all__ = ["main"]
