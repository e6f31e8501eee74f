"""The versions of a sample that stage 5 makes: one, or up to three for a checker to choose from."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from ...core.formats.hashing import digest
from ...core.project import OpenProject
from ...core.project.privacy import with_declarations
from ...core.project.status import SampleStatus
from ...core.reviews.faces import IDENTITIES
from ...core.samples.deriving import derived
from ...core.samples.records import Derivation, Mark
from ..detection.detections import photo_of
from ..detection.photos import Photo
from ..finishing.finisher import Finisher
from .gate import Gate
from .outcomes import STILL_MATCHED, Outcome, Version, outputs_of
from .store import store_outcomes, store_versions, stored_outcomes, stored_versions, treatment_key
from .treatment import Swapper

_DRAWS = 5  # treatments that are tried to get three to choose from


class SampleVersions:
    """Makes one sample's versions, or finds them stored."""

    def __init__(
        self,
        project: OpenProject,
        swapper: Swapper,
        finisher: Finisher | None,
        gate: Gate,
        status: SampleStatus,
        marks: Sequence[Mark],
        derivation: Derivation | None,
    ) -> None:
        self._project = project
        self._swapper = swapper
        self._finisher = finisher
        self._gate = gate
        self._status = status
        self._marks = marks
        self._derivation = derivation
        self._key = with_declarations(treatment_key(project, status.sample, marks), status.declarations)

    def current(self, choice: Callable[[Sequence[Version]], int | None], *, finish_again: bool) -> list[Version]:
        """`choice` gives the index of the version that a checker has chosen. After that, only it must still pass."""
        is_offer = any(mark.kind == "offer" for mark in self._marks)
        if not (is_offer or self._finisher):
            return [self._plain()]
        made_with = digest(self._swapper.donors.digest, self._finisher.editor.identity if self._finisher else "")
        stored = stored_versions(self._project, self._key, made_with)
        if stored and not finish_again:
            chosen = choice(stored)
            if all(map(self._still_good, stored if chosen is None else [stored[chosen]])):
                return stored
        versions = [self._finished(version) for version in (self._options() if is_offer else [self._plain()])]
        store_versions(self._project, self._key, made_with, versions)
        return versions

    def _options(self) -> list[Version]:
        """Different treatments that pass. One that has to blur a face is not offered beside one that swaps it."""
        drawn: list[Version] = []
        best: list[Version] = []
        for draw in range(_DRAWS):
            version = self._plain(draw, unlike=[*self._refused, *drawn])
            if outputs_of(version) and outputs_of(version) in map(outputs_of, drawn):
                faces = [face for earlier in drawn for outcome in earlier for face in outcome.faces]
                if any(face.action == "swapped" or face.reason == STILL_MATCHED for face in faces):
                    continue
                break  # No face can be swapped, so every draw is the same.
            drawn.append(version)
            passed = [version for version in drawn if outputs_of(version)]
            fewest = min(map(_blurred, passed), default=0)
            best = [version for version in passed if _blurred(version) == fewest]
            if len(best) == len(IDENTITIES):
                break
        return best or drawn[:1]

    def _plain(self, *draw: int, unlike: Sequence[Version] = ()) -> Version:
        """The swap with no finish. Each `draw` has other identities."""
        project = self._project
        key = digest(self._key, draw) if draw else self._key
        donors = self._swapper.donors.digest
        stored = stored_outcomes(project, key, donors)
        if stored and self._still_good(stored):
            return stored
        photos = self._photos
        due = _to_treat(photos, self._status.declared_assets, self._swapper.backend.match)
        seed = project.settings.seed, len(self._marks), *draw
        shown = [np.array(face.embeddings[0]) for version in unlike for outcome in version for face in outcome.swapped]
        treated = self._swapper.treat(
            [photos[index] for index in due], self._gate.after(shown), seed, project.assets.add
        )
        # An image with no face goes out as the reviewers saw it, with no second compression.
        outcomes = [Outcome(output=photo.key) for photo in photos]
        for index, new in zip(due, treated, strict=True):
            if new.faces:
                outcomes[index] = new
        version = self._with_derived_source(outcomes)
        store_outcomes(project, key, donors, version)
        return version

    @cached_property
    def _refused(self) -> list[Version]:
        """The plain swaps that the checker saw before the latest answer."""
        status = self._status
        key = with_declarations(treatment_key(self._project, status.sample, self._marks[:-1]), status.declarations)
        keys = [key, *(digest(key, (draw,)) for draw in range(_DRAWS))]
        return [version for key in keys if (version := stored_outcomes(self._project, key))]

    def _finished(self, plain: Version) -> Version:
        if not (self._finisher and outputs_of(plain) and any(outcome.swapped for outcome in plain)):
            return plain
        outcomes = plain[1:] if self._derivation else plain
        return self._with_derived_source(
            self._finisher.finish(self._photos, outcomes, self._gate, self._project.assets)
        )

    @cached_property
    def _photos(self) -> list[Photo]:
        """A detector misses faces in a degraded picture. So only the photo is treated, and its source is made anew."""
        sample = self._status.sample
        pictures = sample.pictures[1:] if self._derivation else sample.pictures
        backend = self._swapper.backend
        return [
            photo_of(self._project, backend, picture.asset, self._marks, 0 if index == len(sample.sources) else None)
            for index, picture in enumerate(pictures)
        ]

    def _with_derived_source(self, outcomes: list[Outcome]) -> Version:
        if not self._derivation:
            return outcomes
        photo = outcomes[0]
        assets = self._project.assets
        if photo.output is None:
            source = Outcome(output=None, reason=photo.reason)
        elif photo.faces:
            source = Outcome(output=assets.add(derived(assets.open(photo.output), self._derivation)))
        else:
            source = Outcome(output=self._status.sample.sources[0].asset)
        return [source, *outcomes]

    def _still_good(self, version: Version) -> bool:
        for outcome in version:
            if outcome.output is None:
                continue
            faces = [face for face in outcome.faces if face.action == "swapped" or face.detected]
            faces = [face for face in faces if not face.blank]
            passed = all(self._gate.passes(np.array(face.embeddings), np.array(face.original)) for face in faces)
            if not (passed and self._project.assets.path(outcome.output).exists()):
                return False
        return True


def _blurred(version: Version) -> int:
    return sum(face.action == "blurred" for outcome in version for face in outcome.faces)


def _to_treat(photos: Sequence[Photo], declared: Sequence[str], match: float) -> list[int]:
    """The indices of the undeclared photos, or of all if someone is in both kinds and so must change in both."""
    left = [face.embedding for photo in photos if photo.key in declared for face in photo.faces]
    others = [face.embedding for photo in photos if photo.key not in declared for face in photo.faces]
    is_in_both = any(np.linalg.norm(one - other) < match for one in left for other in others)
    return [index for index, photo in enumerate(photos) if is_in_both or photo.key not in declared]
