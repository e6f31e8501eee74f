"""Stage 5 for what an editor made. It can draw a face that nobody cleared, even in a cleared photo."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..anonymize.loading import load_backend
from ..core.people import sign_of_face, sign_of_person
from ..core.privacy import marks_on
from ..core.project import Project
from ..core.standing import standings
from ..core.vlm import CallFailed, Vlm

if TYPE_CHECKING:
    from ..anonymize.photos import Seen


@dataclass(frozen=True)
class Cleared:
    held_back: str = ""  # why
    unchecked: bool = False  # a cleared face now looks like someone else, and no person has seen it


def taken_back(project: Project, released: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Samples whose released sources, given by their hashes, the project would no longer release; and why."""
    withdrawn, marks, found = project.catalog.withdrawn(), project.ledger.marks(), {}
    for standing in (standing for standing in standings(project) if standing.sample.id in released):
        sample, clearance = standing.sample, standing.clearance
        if clearance:
            outdated = not {asset.partition(".")[0] for asset in clearance.outputs or ()} >= set(released[sample.id])
        else:
            outdated = any(mark.kind == "missed" for mark in marks_on(sample, marks))
        if any(picture.image in withdrawn for picture in sample.pictures):
            found[sample.id] = "the sample was withdrawn"
        elif outdated or standing.faces.rejection or (standing.doubtful and standing.faces.due):
            found[sample.id] = "stage 5 no longer passes the sample's released images"
    return found


class Clearing:
    def __init__(self, project: Project, vlm: Vlm, policy: str) -> None:
        """`policy` is `exclude` or a face back end. Images are the assets of `project`."""
        self._project, self._vlm = project, vlm
        self._backend = None if policy == "exclude" else load_backend(policy)

    def clear(self, sources: Sequence[str], output: str, *, has_faces: bool) -> Cleared:
        """`has_faces` says that stage 5 swapped or blurred some in the sources. Fails closed."""
        try:
            if self._backend is None:
                return Cleared(sign_of_person(self._vlm, output) or "")
            if not (faces := self._faces(output)):
                sign = None if has_faces else sign_of_face(self._vlm, output)
                return Cleared(f"{sign}, but the detector finds none" if sign else "")
        except CallFailed as failure:
            return Cleared(f"it could not be checked for faces ({failure})")
        known = [face for source in sources for face in self._faces(source)]
        match = self._backend.match
        new = [face for face in faces if all(np.linalg.norm(face.embedding - k.embedding) >= match for k in known)]
        if new and len(faces) > len(known):
            return Cleared("it shows a face that its sources do not have")
        return Cleared(unchecked=bool(new))

    def _faces(self, asset: str) -> "list[Seen]":
        from ..anonymize.sightings import seen_in

        assert self._backend
        return seen_in(self._project, self._backend, asset)
