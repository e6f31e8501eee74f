"""An image with the faces that were seen in it, and which of those are one person."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...core.boxes import Box, overlap
from ..backends.interface import Backend
from .faces import Face, Patch, Pixels, Vector
from .search import find_faces

# A face's place among some photos: the photo's index, and the face's within it.
Place = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Seen:
    face: Face
    embedding: Vector


@dataclass(frozen=True, eq=False)
class Photo:
    key: str  # a hash of its content
    load: Callable[[], Pixels]
    lossless: bool
    size: tuple[int, int]
    faces: Sequence[Seen]
    spared: Sequence[Box] = ()  # what a person said is no face
    edit_of: int | None = None  # the photo of which this is the target


def small_patch(image: Pixels, face: Face) -> Patch:
    return Patch.around(image, face, 256, 256)


def see(backend: Backend, image: Pixels, faces: Sequence[Face] | None = None) -> list[Seen]:
    found = find_faces(backend, image) if faces is None else faces
    return [Seen(face, backend.embed(small_patch(image, face))) for face in found]


def persons(photos: Sequence[Photo], match: float) -> list[list[Place]]:
    """Join the most alike faces first. Two in one photo are taken for one person only if they are very alike."""
    places = [(p, f) for p, photo in enumerate(photos) for f in range(len(photo.faces))]
    if not places:
        return []
    embeddings = np.array([photos[p].faces[f].embedding for p, f in places])
    number = {place: index for index, place in enumerate(places)}
    links = [(-1.0, number[first], number[second]) for first, second in _in_the_same_spot(photos)]
    for index, embedding in enumerate(embeddings):
        distances = np.linalg.norm(embeddings[:index] - embedding, axis=1)
        links += [(float(distances[other]), index, int(other)) for other in np.flatnonzero(distances < match)]
    group_of = {index: [index] for index in range(len(places))}
    for distance, first, second in sorted(links):
        ours, theirs = group_of[first], group_of[second]
        if ours is theirs:
            continue
        together = not {places[i][0] for i in ours}.isdisjoint(places[i][0] for i in theirs)
        # The mean over all pairs keeps a chain of lookalikes from becoming one person.
        apart = np.linalg.norm(embeddings[ours[:20], None] - embeddings[theirs[:20]], axis=2).mean()
        if distance < 0 or (distance < match / 2 if together else apart < 1.1 * match):
            ours += theirs
            group_of.update(dict.fromkeys(theirs, ours))
    return sorted(sorted(places[i] for i in group) for index, group in group_of.items() if index == group[0])


def _in_the_same_spot(photos: Sequence[Photo]) -> list[tuple[Place, Place]]:
    """An edit may age or restyle a face past recognition, but leaves it where it was."""

    def boxes(photo: Photo) -> list[Box]:
        return [tuple(np.divide(seen.face.box, photo.size * 2)) for seen in photo.faces]

    return [
        ((photo.edit_of, before), (index, after))
        for index, photo in enumerate(photos)
        if photo.edit_of is not None
        for before, old in enumerate(boxes(photos[photo.edit_of]))
        for after, new in enumerate(boxes(photo))
        if overlap(old, new) > 0.5
    ]
