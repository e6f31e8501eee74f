"""Swapping the faces in a set of photos until each passes the gate, is blurred, or holds its photo back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image

from ...core.boxes import overlap
from ...core.formats.hashing import digest
from ...core.images import encode
from ..backends.interface import Backend, Canvas, Identity
from ..detection.faces import Patch, Pixels
from ..detection.photos import FaceIndex, Photo, embed_faces, persons, small_patch
from .blur import blur_face
from .donors import Donors
from .gate import Finding, Gate
from .identity_search import Probe, search_identity
from .outcomes import STILL_MATCHED, FaceResult, Outcome

Fallback = Literal["blur", "hold"]

_SMALLEST_SWAP = 20  # pixels
_SEARCHES = 3
_PROBES = 3
_PASSES = 8
_MOST_OVERLAP = 0.2
_EYE_FROM_FRAME = 0.12  # face sizes


@dataclass
class _Person:
    """The faces that are one person, and the identity that replaces them all."""

    faces: list[FaceIndex]
    identity: Identity | None = None
    searches: int = 0
    hard: list[FaceIndex] = field(default_factory=list)  # where an earlier identity failed


class Swapper:
    """Gives the faces in photos synthetic identities, with one back end and one set of donors."""

    def __init__(self, backend: Backend, donors: Path | None, fallback: Fallback) -> None:
        self.backend = backend
        self.fallback = fallback
        self._folder = donors

    @cached_property
    def donors(self) -> Donors:
        return Donors(self.backend, self._folder)

    def treat(
        self,
        photos: Sequence[Photo],
        gate: Gate,
        seed: object,
        store: Callable[[bytes], str],
        advance: Callable[[int], None] = lambda count: None,
    ) -> list[Outcome]:
        """Treat the photos and `store` the results. A person who is in several gets one new identity in them all."""
        return _Treatment(self, list(photos), gate, seed, store).run(advance)


class _Treatment:
    """One run over some photos. It renders them again and again, trying harder on each face that fails the gate."""

    def __init__(
        self, swapper: Swapper, photos: list[Photo], gate: Gate, seed: object, store: Callable[[bytes], str]
    ) -> None:
        self._swapper = swapper
        self._backend = swapper.backend
        self._photos = photos
        self._gate = gate
        self._seed = seed
        self._store = store
        # A search reads the same few photos again and again, and a whole folder would not fit in memory.
        self._original = lru_cache(_PROBES + 1)(lambda index: photos[index].load())
        self._people = [_Person(faces) for faces in persons(photos, self._backend.same)]
        self._person_of = {face: number for number, person in enumerate(self._people) for face in person.faces}
        self._blurred: dict[FaceIndex, str] = {}  # each with the reason
        self._flat: set[FaceIndex] = set()  # those for which a blur was not enough

    def run(self, advance: Callable[[int], None]) -> list[Outcome]:
        outcomes: dict[int, Outcome] = {}
        due = set(range(len(self._photos)))
        for attempt in range(_PASSES):
            failed: list[FaceIndex] = []
            grown = set()  # photos in which the gate found a further face
            for index in sorted(due):
                known = len(self._photos[index].faces)
                outcomes[index], findings = self._render(index)
                failed += [
                    (index, number) for number, finding in enumerate(findings) if self._fails((index, number), finding)
                ]
                if len(self._photos[index].faces) > known:
                    grown.add(index)
                if attempt == 0:
                    advance(1)
            due = grown | self._escalate(failed)
            if not due:
                break
        return [self._final(outcomes[index], settled=index not in due) for index in range(len(self._photos))]

    def _render(self, index: int) -> tuple[Outcome, list[Finding]]:
        """Make and inspect one photo. A face that shows only now is added to it, for the next pass."""
        photo = self._photos[index]
        original = self._original(index)
        data = encode(Image.fromarray(self._composed(index, original)), lossless=photo.lossless)
        findings, new = self._gate.inspect(photo, data) if photo.faces else ([], [])
        faces = []
        for number, (detection, finding) in enumerate(zip(photo.faces, findings, strict=True)):
            reason = self._blurred.get((index, number), "")
            faces.append(
                FaceResult(
                    box=np.clip(detection.face.box, 0, photo.size * 2).round().astype(int).tolist(),
                    action="blurred" if reason else "swapped",
                    reason=reason,
                    person=self._person_of[index, number],
                    distance=round(finding.distance, 3),
                    detected=finding.detected,
                    blank=self._is_blank((index, number), finding),
                    original=detection.embedding.tolist(),
                    embeddings=finding.embeddings.tolist(),
                )
            )
        self._photos[index] = replace(photo, faces=[*photo.faces, *embed_faces(self._backend, original, new)])
        for number in range(len(photo.faces), len(self._photos[index].faces)):
            self._person_of[index, number] = len(self._people)
            self._people.append(_Person([(index, number)]))
        return Outcome(output=self._store(data), faces=tuple(faces)), findings

    def _composed(self, index: int, original: Pixels) -> Pixels:
        """Swap and blur a photo's faces. Patches are cut from the image as it is by then, so no old face comes back."""
        image = original.copy()
        faces = {(index, number): detection.face for number, detection in enumerate(self._photos[index].faces)}
        for face_index, face in faces.items():
            person = self._people[self._person_of[face_index]]
            if person.identity is None:
                self._find_identity(person)
            if face_index not in self._blurred and person.identity:
                patch = Patch.around(image, face, 256, 1536)
                canvas = self._canvas(face_index, patch)
                if canvas:
                    patch.paste(image, *canvas.wear(person.identity))
        for face_index, face in faces.items():
            if face_index in self._blurred:
                blur_face(image, face, flat=face_index in self._flat)
        return image

    def _canvas(self, face_index: FaceIndex, patch: Patch) -> Canvas | None:
        """Prepare a face for swapping, or else mark it for blurring."""
        index, number = face_index
        if patch.face.score == 0:
            self._blurred[face_index] = "a person boxed it, and the detector finds nothing new there"
        elif self._photos[index].faces[number].face.size < _SMALLEST_SWAP:
            self._blurred[face_index] = "it is too small to swap"
        elif _is_partly_hidden(self._photos[index], number):
            self._blurred[face_index] = "another face or the frame hides part of it"
        elif canvas := self._backend.canvas(patch):
            return canvas
        else:
            self._blurred[face_index] = "it is turned away, covered or unclear"
        return None

    def _find_identity(self, person: _Person) -> None:
        probes = []
        for index, number in dict.fromkeys([*person.hard, *person.faces]):
            if (index, number) in self._blurred or len(probes) == _PROBES:
                continue
            detection = self._photos[index].faces[number]
            patch = small_patch(self._original(index), detection.face)
            canvas = self._canvas((index, number), patch)
            if canvas:
                others = self._gate.others(detection.embedding)
                probes.append(Probe(patch, canvas, detection.embedding, others, self._gate.shown))
        if probes:
            index, number = person.faces[0]
            random = np.random.default_rng(
                int(digest(self._seed, self._photos[index].key, number, person.searches), 16)
            )
            person.identity = search_identity(self._backend, self._swapper.donors, probes, random, person.searches)
            person.searches += 1

    def _fails(self, face_index: FaceIndex, finding: Finding) -> bool:
        if face_index not in self._blurred:
            return not finding.passed
        # A blur needs no margin, which allows for what other recognisers see in a swapped face.
        return finding.matches and not self._is_blank(face_index, finding)

    def _is_blank(self, face_index: FaceIndex, finding: Finding) -> bool:
        """One flat colour holds nothing of a face, though its embedding may be near a tiny, featureless one's."""
        return face_index in self._blurred and (finding.blank or (face_index in self._flat and finding.within_blur))

    def _escalate(self, failed: Sequence[FaceIndex]) -> set[int]:
        """Try harder on faces that failed: another identity, a blur, then one colour. Returns the photos to redo."""
        due = {index for index, _ in failed}
        for face_index in failed:
            person = self._people[self._person_of[face_index]]
            if face_index in self._blurred:
                self._flat.add(face_index)
            elif person.searches >= _SEARCHES:
                self._blurred[face_index] = STILL_MATCHED
            else:
                person.identity = None
                person.hard.insert(0, face_index)
                due |= {index for index, _ in person.faces}
        return due

    def _final(self, outcome: Outcome, *, settled: bool) -> Outcome:
        if not settled:
            return Outcome(output=None, faces=outcome.faces, reason="a face still matched after blurring")
        reasons = [face.reason for face in outcome.faces if face.reason]
        if reasons and self._swapper.fallback == "hold":
            return Outcome(output=None, faces=outcome.faces, reason=f"a face could not be swapped: {reasons[0]}")
        return outcome


def _is_partly_hidden(photo: Photo, number: int) -> bool:
    """Landmarks are guessed where they cannot be seen, and a swap on them melts the face or its neighbour."""
    face = photo.faces[number].face
    eyes = face.points[:2]
    if np.minimum(eyes, photo.size - eyes).min() < _EYE_FROM_FRAME * face.size:
        return True
    clearer = [other.face for other in photo.faces if other.face.score > face.score]
    return any(overlap(face.box, other.box, of_smaller=True) > _MOST_OVERLAP for other in clearer)
