"""The `editwright` command. Each command parses, calls one workflow and prints.

A workflow is imported inside its command, so that `--help` and light commands start quickly.
"""

from . import (  # noqa: F401  (importing registers the commands)
    collecting,
    drafting,
    evaluating,
    faces,
    generating,
    improving,
    inspection,
    picking,
    projects,
    releasing,
    rendering,
    review,
    taxonomy,
    training,
    validating,
)
from .app import main

__all__ = ["main"]
