"""Blurring faces in the images that are sent to an endpoint."""

import threading
from collections.abc import Callable, Sequence

from ..core.errors import EditwrightError
from ..core.models.face_weights import best_installed, lacking
from ..core.project import OpenProject
from ..core.project.privacy import marks_digest, policy_of
from ..core.samples.records import Mark
from .backends.loading import load_backend


def face_hider(project: OpenProject) -> Callable[[str], str]:
    """A function from an asset to the one that may be sent, which is the same if no face is found in it."""
    marks = project.ledger.marks()
    lock = threading.Lock()  # The models are not safe to share between threads.

    def hide(asset: str) -> str:
        """A detector misses faces in a derived source, so that is made anew from its photo with the faces blurred."""
        derivation = project.ledger.derivation_of(asset)
        photo = hide_in_photo(derivation.photo if derivation else asset)
        if derivation is None:
            return photo
        if photo == derivation.photo:
            return asset
        from ..core.samples.deriving import derived

        return project.assets.add(derived(project.assets.open(photo), derivation))

    def hide_in_photo(asset: str) -> str:
        with lock:
            missed = [mark for mark in marks if mark.asset == asset and mark.kind == "missed"]
            key = f"hidden:{asset}:{policy_of(project)}:{marks_digest(missed)}"
            stored = project.db.fact(key)
            if not (stored and project.assets.path(stored).exists()):
                stored = _blurred(project, asset, missed)
                project.db.set_fact(key, stored)
            return stored

    return hide


def _blurred(project: OpenProject, asset: str, missed: Sequence[Mark]) -> str:
    policy = policy_of(project)
    name = best_installed() if policy == "exclude" else policy
    if not name:
        raise EditwrightError(f"`hide_faces` needs a face back end, so nothing was sent: {lacking('portable')}.")
    backend = load_backend(name)

    import numpy as np
    from PIL import Image

    from ..core.images import encode
    from .detection.detections import photo_of
    from .swapping.blur import blur_face

    faces = photo_of(project, backend, asset, missed, None).faces
    if not faces:
        return asset
    image = np.array(project.assets.open(asset))
    for detection in faces:
        blur_face(image, detection.face)
    return project.assets.add(encode(Image.fromarray(image), lossless=False))
