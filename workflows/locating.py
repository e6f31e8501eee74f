"""Finding what a user names, or leaves to its default: a release, or a folder of outputs."""

import os
from pathlib import Path

from ..core.project import settings_in
from ..core.workspace.folder import secret_in
from ..release import reading
from .arguments import AnyPath, as_path


def find_release(root: Path, name: AnyPath | None) -> Path:
    """A folder, one of the project's versions, or ORG/NAME@VERSION on the Hub. None is the project's latest."""
    token = secret_in(root, "HF_TOKEN") or None
    return reading.find_release(None if name is None else os.path.expanduser(name), token, root=root)


def outputs_folder(root: Path, given: AnyPath | None) -> Path:
    if given is not None:
        return as_path(given)
    settings = settings_in(root)
    return root / as_path(settings.evaluate.outputs if settings else "outputs")
