"""Reading a donor from its file, once on each machine."""

import io
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...core.formats.files import shared_cache, write_atomically
from ...core.formats.hashing import digest
from ...core.images import UnreadableImage, decode
from ...core.models.face_weights import KITS
from ..backends.interface import Backend, Donor
from ..detection.faces import Face, Patch, Pixels, Vector
from ..detection.search import find_faces, look_again

SMALLEST_FACE = 64
_VERSION = 1  # Raise it when a back end's donors or embeddings change.


@dataclass(frozen=True, eq=False)
class Portrait:
    """A donor that came from a file, and so has a face to recognise."""

    donor: Donor
    embedding: Vector


def read_portrait(backend: Backend, path: Path, key: str) -> Portrait | None:
    """`key` is the file's hash. None if the file has no usable face."""
    weights = [weights.sha256 for weights in KITS[backend.name].weights]
    file = shared_cache() / "donors" / f"{digest(_VERSION, weights, key)}.npz"
    with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), np.load(file) as kept:
        return Portrait(Donor(kept["traits"], kept["look"], float(kept["flaw"])), kept["embedding"])
    portrait = _analysed(backend, path)
    if portrait:
        donor, data = portrait.donor, io.BytesIO()
        np.savez(data, traits=donor.traits, look=donor.look, flaw=donor.flaw, embedding=portrait.embedding)
        with suppress(OSError):  # A cache that cannot be written costs only time.
            write_atomically(file, data.getvalue())
    return portrait


def _analysed(backend: Backend, path: Path) -> Portrait | None:
    try:
        image = np.asarray(decode(path, 1024).image)
    except UnreadableImage:
        return None
    face = _main_face(backend, image)
    if not face or face.size < SMALLEST_FACE:
        return None
    patch = Patch.around(image, face, 320, 320)
    canvas = backend.canvas(patch)
    return Portrait(canvas.as_donor(), backend.embed(patch)) if canvas else None


def _main_face(backend: Backend, image: Pixels) -> Face | None:
    height, width = image.shape[:2]
    guess = Face.drawn((0.22 * width, 0.18 * height, 0.78 * width, 0.88 * height))
    face = look_again(backend, image, guess)
    if face and face.score > 0.8:
        return face
    return max(find_faces(backend, image), key=lambda face: face.size, default=None)
