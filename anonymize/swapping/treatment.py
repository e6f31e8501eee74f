"""Swapping the faces in a set of photos until each passes the gate, is blurred, or holds its photo back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image

from ...core.formats.hashing import digest
from ...core.images import encode
from ..backends.interface import Backend, Canvas, Identity
from ..detection.faces import Patch, Pixels
from ..detection.photos import Photo, Place, persons, see, small_patch
from .blur import blur_face
from .donors import Donors
from .gate import Finding, Gate
from .identity_search import Probe, search_identity
from .outcomes import FaceResult, Outcome

Fallback = Literal["blur", "hold"]

_SMALLEST_SWAP = 20  # pixels
_SEARCHES = 3
_PROBES = 3
_PASSES = 8


@dataclass
class _Person:
    places: list[Place]
    identity: Identity | None = None
    searches: int = 0
    hard: list[Place] = field(default_factory=list)  # where an earlier identity failed


class Swapper:
    def __init__(self, backend: Backend, donors: Path | None, fallback: Fallback) -> None:
        self.backend, self.fallback, self._folder = backend, fallback, donors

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
        """A person who is in several of the photos gets one new identity in them all."""
        return _Treatment(self, list(photos), gate, seed, store).run(advance)


class _Treatment:
    def __init__(
        self, swapper: Swapper, photos: list[Photo], gate: Gate, seed: object, store: Callable[[bytes], str]
    ) -> None:
        self._swapper, self._backend = swapper, swapper.backend
        self._photos, self._gate, self._seed, self._store = photos, gate, seed, store
        self._people = [_Person(places) for places in persons(photos, self._backend.match)]
        self._person_at = {place: n for n, person in enumerate(self._people) for place in person.places}
        self._blurred: dict[Place, str] = {}
        self._flat: set[Place] = set()

    def run(self, advance: Callable[[int], None]) -> list[Outcome]:
        outcomes: dict[int, Outcome] = {}
        due = set(range(len(self._photos)))
        for attempt in range(_PASSES):
            failed: list[Place] = []
            grown = set()
            for index in sorted(due):
                known = len(self._photos[index].faces)
                outcomes[index], findings = self._render(index)
                failed += [(index, f) for f, finding in enumerate(findings) if self._fails((index, f), finding)]
                grown |= {index} if len(self._photos[index].faces) > known else set()
                advance(attempt == 0)
            if not (due := grown | self._escalate(failed)):
                break
        return [self._final(outcomes[index], settled=index not in due) for index in range(len(self._photos))]

    def _render(self, index: int) -> tuple[Outcome, list[Finding]]:
        photo = self._photos[index]
        original = photo.load()
        data = encode(Image.fromarray(self._composed(index, original)), lossless=photo.lossless)
        findings, new = self._gate.inspect(photo, data) if photo.faces else ([], [])
        faces = []
        for f, (seen, finding) in enumerate(zip(photo.faces, findings, strict=True)):
            reason = self._blurred.get((index, f), "")
            faces.append(
                FaceResult(
                    box=np.clip(seen.face.box, 0, photo.size * 2).round().astype(int).tolist(),
                    action="blurred" if reason else "swapped",
                    reason=reason,
                    person=self._person_at[index, f],
                    distance=round(finding.distance, 3),
                    detected=finding.detected,
                    original=seen.embedding.tolist(),
                    embeddings=finding.embeddings.tolist(),
                )
            )
        self._photos[index] = replace(photo, faces=[*photo.faces, *see(self._backend, original, new)])
        for f in range(len(photo.faces), len(self._photos[index].faces)):
            self._person_at[index, f] = len(self._people)
            self._people.append(_Person([(index, f)]))
        return Outcome(output=self._store(data), faces=tuple(faces)), findings

    def _composed(self, index: int, original: Pixels) -> Pixels:
        """Each patch is cut from the image as it is by then, so that no swap brings back a neighbour's old face."""
        image = original.copy()
        faces = {(index, f): seen.face for f, seen in enumerate(self._photos[index].faces)}
        for place, face in faces.items():
            person = self._people[self._person_at[place]]
            if person.identity is None:
                self._cast(person)
            if place not in self._blurred and person.identity:
                patch = Patch.around(image, face, 256, 1536)
                if canvas := self._canvas(place, patch):
                    patch.paste(image, *canvas.wear(person.identity))
        for place, face in faces.items():
            if place in self._blurred:
                blur_face(image, face, flat=place in self._flat)
        return image

    def _canvas(self, place: Place, patch: Patch) -> Canvas | None:
        """Marks the face for blurring if there is none."""
        if patch.face.score == 0:
            self._blurred[place] = "a person boxed it, and the detector finds nothing new there"
        elif self._photos[place[0]].faces[place[1]].face.size < _SMALLEST_SWAP:
            self._blurred[place] = "it is too small to swap"
        elif canvas := self._backend.canvas(patch):
            return canvas
        else:
            self._blurred[place] = "it is turned away, covered or unclear"
        return None

    def _cast(self, person: _Person) -> None:
        probes = []
        for index, f in dict.fromkeys([*person.hard, *person.places]):
            if (index, f) in self._blurred or len(probes) == _PROBES:
                continue
            seen = self._photos[index].faces[f]
            patch = small_patch(self._photos[index].load(), seen.face)
            if canvas := self._canvas((index, f), patch):
                probes.append(Probe(patch, canvas, seen.embedding, self._gate.others(seen.embedding)))
        if probes:
            index, f = person.places[0]
            random = np.random.default_rng(int(digest(self._seed, self._photos[index].key, f, person.searches), 16))
            person.identity = search_identity(self._backend, self._swapper.donors, probes, random, person.searches)
            person.searches += 1

    def _fails(self, place: Place, finding: Finding) -> bool:
        # One flat colour holds nothing of a face, though its embedding may be near a tiny, featureless one's.
        return not finding.passed and (place not in self._flat or finding.detected)

    def _escalate(self, failed: Sequence[Place]) -> set[int]:
        """Another identity, then a blur, then one flat colour. Returns the photos to make again."""
        due = {index for index, _ in failed}
        for place in failed:
            person = self._people[self._person_at[place]]
            if place in self._blurred:
                self._flat.add(place)
            elif person.searches >= _SEARCHES:
                self._blurred[place] = "every identity that was tried still matched"
            else:
                person.identity = None
                person.hard.insert(0, place)
                due |= {index for index, _ in person.places}
        return due

    def _final(self, outcome: Outcome, *, settled: bool) -> Outcome:
        if not settled:
            return Outcome(output=None, faces=outcome.faces, reason="a face still matched after blurring")
        if self._swapper.fallback == "hold" and (reasons := [face.reason for face in outcome.faces if face.reason]):
            return Outcome(output=None, faces=outcome.faces, reason=f"a face could not be swapped: {reasons[0]}")
        return outcome
