"""Whether a disk has room for what is about to be paid for."""

import os
import shutil
import tempfile
from pathlib import Path

from ..errors import EditwrightError

_LEAST_MEGABYTES = 20
_TRIAL_BYTES = 2_000_000


def require_room(folder: Path, megabytes: int = _LEAST_MEGABYTES) -> None:
    """Raise unless this much is free where `folder` is, or will be made."""
    disk = shutil.disk_usage(_nearest(folder))
    if disk.total and disk.free < megabytes * 1e6:  # Some network file systems report no size at all.
        raise EditwrightError(
            f"The disk is full: {folder} has {disk.free / 1e6:.0f} MB free, and {megabytes} MB are needed to be sure "
            "of storing what a model sends. Free some space and run this again; finished work is kept."
        )


def try_writing(folder: Path) -> None:
    """Raise the `OSError` that saving an image would meet. The free space does not show a user's quota."""
    with tempfile.TemporaryFile(dir=_nearest(folder)) as trial:
        trial.write(bytes(_TRIAL_BYTES))
        trial.flush()
        os.fsync(trial.fileno())


def _nearest(folder: Path) -> Path:
    """The folder, or its nearest parent that exists."""
    folder = folder.absolute()
    return next(path for path in (folder, *folder.parents) if path.exists())
