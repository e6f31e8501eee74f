"""The check on the very bytes that would be released."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from ...core.boxes import overlap
from ..backends.interface import Backend
from ..detection.faces import Face, Pixels, Vector
from ..detection.photos import Detection, Photo, small_patch
from ..detection.search import find_faces
from .blur import blur_face, covers


@dataclass(frozen=True, eq=False)
class Finding:
    """What the recogniser makes of one treated face."""

    detected: bool
    embeddings: Vector  # where the face was, and where it is detected now
    distance: float  # from the original
    passed: bool  # as a swap
    matches: bool  # its original, or another photo of that person
    within_blur: bool  # No eye, nose or mouth is detected outside what a blur covers.
    blank: bool  # It matches only as one flat colour in its place would, which a tiny or blurry original does.


class Gate:
    """Checks that a treated face no longer matches its original, nor any other photo of that person."""

    def __init__(self, backend: Backend, gallery: Sequence[Vector], shown: Sequence[Vector] = ()) -> None:
        """`gallery` holds the embeddings of all original faces in the project."""
        self._backend = backend
        self._gallery = np.array(gallery)
        self.shown = shown

    def after(self, shown: Sequence[Vector]) -> "Gate":
        """The same gate, for a search that should not come back to new faces that a checker has seen."""
        return Gate(self._backend, list(self._gallery), shown)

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
        findings = [self._finding(image, detection, detected) for detection in photo.faces]
        known = [*(detection.face.box for detection in photo.faces), *photo.spared]
        new = [face for face in detected if all(overlap(face.box, box, of_smaller=True) < 0.5 for box in known)]
        return findings, new

    def _finding(self, image: Pixels, detection: Detection, detected: Sequence[Face]) -> Finding:
        again = [face for face in detected if overlap(face.box, detection.face.box) > 0.35]
        embeddings = np.array([self._backend.embed(small_patch(image, face)) for face in (detection.face, *again)])
        distance = float(np.linalg.norm(embeddings - detection.embedding, axis=1).min())
        matches = not self.passes(embeddings, detection.embedding)
        within_blur = all(covers(detection.face, face.points) for face in again)
        return Finding(
            detected=bool(again),
            embeddings=embeddings,
            distance=distance,
            passed=distance >= self._backend.margin and not matches,
            matches=matches,
            within_blur=within_blur,
            blank=matches and within_blur and self._is_like_one_colour(image, detection.face, embeddings[0]),
        )

    def _is_like_one_colour(self, image: Pixels, face: Face, embedding: Vector) -> bool:
        flat = image.copy()
        blur_face(flat, face, flat=True)
        return bool(np.linalg.norm(self._backend.embed(small_patch(flat, face)) - embedding) < self._backend.match / 2)
