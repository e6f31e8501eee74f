"""Stage 5 from end to end."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..core.formats.hashing import digest
from ..core.models import Vlm
from ..core.models.face_weights import lacking
from ..core.progress import notice
from ..core.project import OpenProject
from ..core.project.privacy import policy_of
from ..core.project.status import SampleStatus, State, sample_statuses
from .backends.loading import load_backend
from .exclude import exclude_people
from .hiding import face_hider
from .swapping.store import donor_files


@dataclass(frozen=True)
class Anonymized:
    policy: str
    passed: int
    held_back: int
    failed: int
    model_calls: int
    swapped: int
    blurred: int
    unchecked: int


def anonymize(project: OpenProject) -> Anonymized:
    vlm, policy = Vlm(project.drafter, face_hider(project)), policy_of(project)
    live = [status for status in sample_statuses(project) if status.live and status.sample.revision]
    if policy == "exclude":
        if (wanted := project.settings.anonymize.policy) != "exclude":
            steps = lacking("portable" if wanted == "auto" else wanted)
            notice(f"No face weights are installed, so images of people are held back. To swap faces, {steps}.")
        exclude_people(project, vlm, [status.sample for status in live if status.clearance is None])
    else:
        _swap(project, policy, vlm, live)
    found = [status for status in sample_statuses(project) if status.sample.revision]
    cleared = [status.clearance for status in found if status.live and status.clearance]
    return Anonymized(
        policy=policy,
        passed=len(cleared),
        held_back=sum(s.state == State.HELD_BACK for s in found),
        failed=sum(s.live and s.clearance is None for s in found),
        model_calls=vlm.calls,
        swapped=sum(clearance.swapped for clearance in cleared),
        blurred=sum(clearance.blurred for clearance in cleared),
        unchecked=sum(s.waits_for_face_check for s in found),
    )


def _swap(project: OpenProject, policy: str, vlm: Vlm, live: Sequence[SampleStatus]) -> None:
    """With nothing new, no model is loaded."""
    picks = {picture.asset for sample in project.ledger.samples() for picture in sample.pictures}
    needed = {picture.asset for status in live for picture in status.sample.pictures}
    assets = sorted(asset for asset in picks if asset in needed or project.assets.path(asset).exists())
    folder = project.settings.anonymize.donors
    inputs = digest(assets, list(donor_files(project.resolve(folder) if folder else None)))
    checked = digest(inputs, [status.sample.id for status in live])
    outputs = [asset for s in live if s.clearance for asset in s.clearance.outputs or ()]
    whole = all(s.clearance for s in live) and all(project.assets.path(asset).exists() for asset in outputs)
    if not live or (whole and project.db.fact("faces-checked") == checked):
        return
    backend = load_backend(policy)

    from .swapping.samples import swap_faces

    swap_faces(project, backend, vlm, live, assets)
    project.db.set_fact(
        "faces-checked", digest(inputs, [s.sample.id for s in sample_statuses(project) if s.live and s.sample.revision])
    )
