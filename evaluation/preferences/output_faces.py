"""Stage 5 for what an editor made. It can draw a face that nobody cleared, even in a cleared photo."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...anonymize.backends.loading import load_backend
from ...core.models import CallFailed, Vlm
from ...core.models.people import sign_of_face, sign_of_person
from ...core.project import OpenProject
from ...core.project.declarations import ever_left
from ...core.project.privacy import marks_on
from ...core.project.status import sample_statuses
from ...core.workspace.folder import Workspace

if TYPE_CHECKING:
    from ...anonymize.detection.photos import Detection


@dataclass(frozen=True)
class FaceFinding:
    """What the face check says of one output."""

    held_back: str = ""  # why
    unchecked: bool = False  # a cleared face now looks like someone else, and no person has seen it


def taken_back(project: OpenProject, released: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Find the released samples that the project would no longer release, each with the reason.

    `released` gives the hashes of each sample's sources in the release.
    """
    withdrawn = project.catalog.withdrawn()
    marks = project.ledger.marks()
    once_declared = ever_left(project)
    reasons = {}
    for status in sample_statuses(project):
        sample = status.sample
        if sample.id not in released:
            continue
        if status.clearance:
            cleared = {asset.partition(".")[0] for asset in status.clearance.outputs or ()}
            outdated = not cleared.issuperset(released[sample.id])
        else:
            outdated = any(mark.kind == "missed" for mark in marks_on(sample, marks))
            declared = {asset.partition(".")[0] for asset in status.declared_assets}
            outdated = outdated or bool(once_declared.intersection(released[sample.id]) - declared)
        if any(picture.image in withdrawn for picture in sample.pictures):
            reasons[sample.id] = "the sample was withdrawn"
        elif outdated or status.faces.rejection or (status.doubtful and status.faces.due):
            reasons[sample.id] = "stage 5 no longer passes the sample's released images"
    return reasons


class OutputFaceCheck:
    """Looks in edited images for faces that their sources do not have."""

    def __init__(self, workspace: Workspace, vlm: Vlm, policy: str) -> None:
        """`policy` is `exclude` or a face back end. Images are the workspace's assets."""
        self._workspace = workspace
        self._vlm = vlm
        self._backend = None if policy == "exclude" else load_backend(policy)

    def clear(self, sources: Sequence[str], output: str, *, has_faces: bool) -> FaceFinding:
        """Check one output, failing closed. `has_faces` says that stage 5 swapped or blurred some in the sources."""
        try:
            if self._backend is None:
                return FaceFinding(sign_of_person(self._vlm, output) or "")
            faces = self._faces(output)
            if not faces:
                sign = None if has_faces else sign_of_face(self._vlm, output)
                return FaceFinding(f"{sign}, but the detector finds none" if sign else "")
        except CallFailed as failure:
            return FaceFinding(f"it could not be checked for faces ({failure})")
        known = [face for source in sources for face in self._faces(source)]
        match = self._backend.match
        new = [face for face in faces if all(np.linalg.norm(face.embedding - k.embedding) >= match for k in known)]
        if new and len(faces) > len(known):
            return FaceFinding("it shows a face that its sources do not have")
        return FaceFinding(unchecked=bool(new))

    def _faces(self, asset: str) -> "list[Detection]":
        from ...anonymize.detection.detections import detections_in

        assert self._backend
        return detections_in(self._workspace, self._backend, asset)
