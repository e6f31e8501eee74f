"""Finding what a user names, or leaves to its default: a release, or a folder of outputs."""

import os
from pathlib import Path

from ..core.errors import EditwrightError
from ..core.project import is_project, settings_in
from ..core.workspace.folder import secret_in
from ..release import reading
from .arguments import AnyPath, as_path


def find_release(root: Path, name: AnyPath | None) -> Path:
    """A folder, one of the project's versions, or ORG/NAME@VERSION on the Hub. None is the project's latest."""
    if name is not None and is_project(as_path(name)):
        raise EditwrightError(
            f"{os.fspath(name)} is a project, not a release. Name one of its releases, or run this in the project: "
            "with -C DIR, or `project=` in Python."
        )
    token = secret_in(root, "HF_TOKEN") or None
    return reading.find_release(None if name is None else os.path.expanduser(name), token, root=root)


def outputs_folder(root: Path, given: AnyPath | None) -> Path:
    if given is not None:
        return as_path(given)
    settings = settings_in(root)
    return root / as_path(settings.evaluate.outputs if settings else "outputs")
