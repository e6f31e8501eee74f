"""The `editwright` command. Stage code is imported inside each command, so that start-up stays quick."""

from . import (  # noqa: F401  (importing registers the commands)
    collecting,
    drafting,
    evaluating,
    faces,
    improving,
    inspection,
    projects,
    releasing,
    review,
    taxonomy,
    training,
    validating,
)
from .app import main

__all__ = ["main"]
