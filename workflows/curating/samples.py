"""A project's samples as one table."""

from dataclasses import dataclass
from pathlib import Path

from ...core.project import OpenProject
from ...core.project.status import SampleStatus, sample_statuses
from ..notebook.frames import PictureFrame
from ..opening import reading
from ..tables import frame_of


@dataclass(frozen=True)
class SampleRow:
    """One sample as it now stands."""

    id: str
    task: str
    instruction: str | None  # None until it is drafted
    state: str
    reason: str | None
    source_images: list[str]
    target_image: str | None
    anonymized: bool  # whether those are the images that stage 5 passed, and not the originals
    family: str | None  # that drew it, if it is rendered
    difficulty: str | None


def sample_table(root: Path) -> PictureFrame:
    with reading(root) as project:
        rows = [_row(project, status) for status in sample_statuses(project)]
    return PictureFrame(frame_of(rows, SampleRow))


def _row(project: OpenProject, status: SampleStatus) -> SampleRow:
    sample = status.sample
    assets = [picture.asset for picture in sample.pictures]
    if status.clearance and status.clearance.outputs:
        assets = status.clearance.outputs
    paths = [str(project.assets.path(asset)) for asset in assets]
    return SampleRow(
        id=sample.id,
        task=sample.task,
        instruction=project.ledger.current(sample).content.instruction if sample.revision else None,
        state=status.state.value,
        reason=status.reason or None,
        source_images=paths[: len(sample.sources)],
        target_image=paths[-1] if sample.target else None,
        anonymized=status.cleared,
        family=status.rendering.family if status.rendering else None,
        difficulty=status.rendering.difficulty if status.rendering else None,
    )
