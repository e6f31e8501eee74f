"""An image with the faces that were detected in it, and which of those are one person."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...core.boxes import Box, overlap
from ..backends.interface import Backend
from .faces import Face, Patch, Pixels, Vector
from .search import find_faces

# Which face among some photos: the photo's index, and the face's within it.
FaceIndex = tuple[int, int]

_CERTAIN = -1.0  # in place of a distance, for two faces that are known to be one person


@dataclass(frozen=True, eq=False)
class Detection:
    """A face in an image, with the recogniser's embedding of it."""

    face: Face
    embedding: Vector


@dataclass(frozen=True, eq=False)
class Photo:
    """An image whose faces are known. Its pixels are loaded only when needed."""

    key: str  # a hash of its content
    load: Callable[[], Pixels]
    lossless: bool
    size: tuple[int, int]
    faces: Sequence[Detection]
    spared: Sequence[Box] = ()  # what a person said is no face
    edit_of: int | None = None  # the photo of which this is the target


def small_patch(image: Pixels, face: Face) -> Patch:
    return Patch.around(image, face, 256, 256)


def detect(backend: Backend, image: Pixels) -> list[Detection]:
    """Find and embed every face in an image."""
    return embed_faces(backend, image, find_faces(backend, image))


def embed_faces(backend: Backend, image: Pixels, faces: Sequence[Face]) -> list[Detection]:
    return [Detection(face, backend.embed(small_patch(image, face))) for face in faces]


def persons(photos: Sequence[Photo], same: float) -> list[list[FaceIndex]]:
    """Group the faces by person, joining the most alike first."""
    faces = [(index, number) for index, photo in enumerate(photos) for number in range(len(photo.faces))]
    if not faces:
        return []
    embeddings = np.array([photos[index].faces[number].embedding for index, number in faces])
    row_of = {face: row for row, face in enumerate(faces)}
    links = [(_CERTAIN, row_of[first], row_of[second]) for first, second in _in_the_same_spot(photos)]
    for row, embedding in enumerate(embeddings):
        distances = np.linalg.norm(embeddings[:row] - embedding, axis=1)
        links += [(float(distances[other]), row, int(other)) for other in np.flatnonzero(distances < same)]

    def are_one_person(ours: list[int], theirs: list[int], distance: float) -> bool:
        if distance == _CERTAIN:
            return True
        shared_photos = {faces[row][0] for row in ours} & {faces[row][0] for row in theirs}
        if shared_photos:  # Two faces in one photo are seldom one person.
            return distance < 0.6 * same
        # The mean over all pairs keeps a chain of lookalikes from becoming one person.
        apart = np.linalg.norm(embeddings[ours[:20], None] - embeddings[theirs[:20]], axis=2).mean()
        return apart < 1.1 * same

    group_of = {row: [row] for row in range(len(faces))}
    for distance, first, second in sorted(links):
        ours, theirs = group_of[first], group_of[second]
        if ours is not theirs and are_one_person(ours, theirs, distance):
            ours += theirs
            group_of.update(dict.fromkeys(theirs, ours))
    groups = [group for row, group in group_of.items() if row == group[0]]
    return sorted(sorted(faces[row] for row in group) for group in groups)


def _in_the_same_spot(photos: Sequence[Photo]) -> list[tuple[FaceIndex, FaceIndex]]:
    """Pair a source's faces with its target's. An edit may restyle a face past recognition, but leaves it in place."""

    def boxes(photo: Photo) -> list[Box]:
        return [tuple(np.divide(detection.face.box, photo.size * 2)) for detection in photo.faces]

    pairs = []
    for index, photo in enumerate(photos):
        if photo.edit_of is None:
            continue
        for before, old in enumerate(boxes(photos[photo.edit_of])):
            for after, new in enumerate(boxes(photo)):
                if overlap(old, new) > 0.5:
                    pairs.append(((photo.edit_of, before), (index, after)))
    return pairs
