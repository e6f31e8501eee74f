"""Blurring faces in the images that are sent to an endpoint."""

import threading
from collections.abc import Callable, Sequence

from ..core.errors import EditwrightError
from ..core.face_weights import best_installed, lacking
from ..core.privacy import digest_of, policy_of
from ..core.project import Project
from ..core.records import Mark
from .loading import load_backend


def face_hider(project: Project) -> Callable[[str], str]:
    """A function from an asset to the one that may be sent, which is the same if no face is found in it."""
    marks = project.ledger.marks()
    lock = threading.Lock()  # The models are not safe to share between threads.

    def hide(asset: str) -> str:
        with lock:
            missed = [mark for mark in marks if mark.asset == asset and mark.kind == "missed"]
            key = f"hidden:{asset}:{policy_of(project)}:{digest_of(missed)}"
            stored = project.db.fact(key)
            if not (stored and project.assets.path(stored).exists()):
                project.db.set_fact(key, stored := _veiled(project, asset, missed))
            return stored

    return hide


def _veiled(project: Project, asset: str, missed: Sequence[Mark]) -> str:
    if not (name := best_installed() if policy_of(project) == "exclude" else policy_of(project)):
        raise EditwrightError(f"`hide_faces` needs a face back end, so nothing was sent: {lacking('portable')}.")
    backend = load_backend(name)

    import numpy as np
    from PIL import Image

    from ..core.images import encode
    from .sightings import photo_of
    from .veil import veil

    if not (faces := photo_of(project, backend, asset, missed, None).faces):
        return asset
    image = np.array(project.assets.open(asset))
    for seen in faces:
        veil(image, seen.face)
    return project.assets.add(encode(Image.fromarray(image), lossless=False))
