"""The check on the very bytes that would be released."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from ...core.boxes import overlap
from ..backends.interface import Backend
from ..detection.faces import Face, Vector
from ..detection.photos import Photo, small_patch
from ..detection.search import find_faces


@dataclass(frozen=True, eq=False)
class Finding:
    """What the recogniser makes of one treated face."""

    detected: bool
    embeddings: Vector  # where the face was, and where it is detected now
    distance: float  # from the original
    passed: bool


class Gate:
    """Checks that a treated face no longer matches its original, nor any other photo of that person."""

    def __init__(self, backend: Backend, gallery: Sequence[Vector]) -> None:
        """`gallery` holds the embeddings of all original faces in the project."""
        self._backend = backend
        self._gallery = np.array(gallery)

    def others(self, original: Vector) -> Vector:
        """The faces that may be the same person."""
        gallery = self._gallery.reshape(-1, len(original))
        return gallery[np.linalg.norm(gallery - original, axis=1) < self._backend.match]

    def passes(self, embeddings: Vector, original: Vector) -> bool:
        """Whether a face that passed once is still unlike the person's photos. It keeps the margin that it met then."""
        known = np.vstack([original, self.others(original)])
        return bool((np.linalg.norm(known[:, None] - embeddings, axis=2) >= self._backend.match).all())

    def inspect(self, photo: Photo, data: bytes) -> tuple[list[Finding], list[Face]]:
        """A finding for each known face, and any face that shows only now. What did not change was searched before."""
        image = np.asarray(Image.open(io.BytesIO(data)))
        detected = find_faces(self._backend, image, around=[detection.face for detection in photo.faces])
        findings = []
        for detection in photo.faces:
            again = [face for face in detected if overlap(face.box, detection.face.box) > 0.35]
            embeddings = np.array([self._backend.embed(small_patch(image, face)) for face in (detection.face, *again)])
            distance = float(np.linalg.norm(embeddings - detection.embedding, axis=1).min())
            passed = distance >= self._backend.margin and self.passes(embeddings, detection.embedding)
            findings.append(Finding(bool(again), embeddings, distance, passed))
        known = [*(detection.face.box for detection in photo.faces), *photo.spared]
        new = [face for face in detected if all(overlap(face.box, box, of_smaller=True) < 0.5 for box in known)]
        return findings, new
