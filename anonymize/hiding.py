"""Blurring faces in the images that are sent to an endpoint."""

import threading
from collections.abc import Callable

from ..core.errors import EditwrightError
from ..core.face_weights import best_installed, lacking
from ..core.privacy import policy_of
from ..core.project import Project
from .loading import load_backend


def face_hider(project: Project) -> Callable[[str], str]:
    """A function from an asset to the one that may be sent, which is the same if no face is found in it."""
    lock = threading.Lock()  # The models are not safe to share between threads.

    def hide(asset: str) -> str:
        with lock:
            stored = project.db.fact(f"hidden:{asset}")
            if not (stored and project.assets.path(stored).exists()):
                project.db.set_fact(f"hidden:{asset}", stored := _veiled(project, asset))
            return stored

    return hide


def _veiled(project: Project, asset: str) -> str:
    if not (name := best_installed() if policy_of(project) == "exclude" else policy_of(project)):
        raise EditwrightError(f"`hide_faces` needs a face back end, so nothing was sent: {lacking('portable')}.")
    backend = load_backend(name)

    import numpy as np
    from PIL import Image

    from ..core.images import encode
    from .sightings import seen_in
    from .veil import veil

    if not (faces := seen_in(project, backend, asset)):
        return asset
    image = np.array(project.assets.open(asset))
    for seen in faces:
        veil(image, seen.face)
    return project.assets.add(encode(Image.fromarray(image), lossless=False))
