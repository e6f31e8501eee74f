"""Loading a face back end, or saying what it lacks."""

import os
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.errors import EditwrightError
from ...core.models.face_weights import folder_of, lacking
from .fetching import check_weights

if TYPE_CHECKING:
    from .interface import Backend


def load_backend(name: str) -> "Backend":
    """Load a back end, once in a process. Call this before importing a module that needs OpenCV."""
    steps = lacking(name)
    folder = folder_of(name)
    if steps or not folder:
        raise EditwrightError(f"The face back end {name} is not installed: {steps}.")
    return _loaded(name, folder)


@cache
def _loaded(name: str, folder: Path) -> "Backend":
    check_weights(name, folder)
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        import cv2  # noqa: F401
    except ImportError as error:
        raise EditwrightError(
            f"OpenCV does not load ({error}). insightface installs a build that needs a desktop; replace it with "
            "`pip install --force-reinstall --no-deps opencv-python-headless`."
        ) from error
    if name == "insightface":
        from .insightface import Insight

        return Insight(folder)
    from .portable.backend import Portable

    return Portable(folder)
