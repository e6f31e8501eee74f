"""Stage 2 from end to end."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from ..core.errors import EditwrightError
from ..core.formats.licenses import spdx_id
from ..core.models import Vlm
from ..core.models.spending import Usage
from ..core.project import OpenProject
from ..core.workspace.catalog import IMPORTED
from .embedding.store import Embeddings
from .rendering.filling import render_due, restore_figures
from .screening.executors import EXECUTORS
from .screening.image_index import ImageIndex
from .screening.intake import take_in
from .selection.copies import restore_copies
from .selection.overview import Overview, Supply, overview
from .selection.picks import select
from .selection.pools import Pools
from .selection.report import rejection_kind, write_report
from .selection.stock import Stock


@dataclass(frozen=True)
class Collected:
    """What a run of stage 2 came to."""

    files: dict[str, int]
    """The number of files with each status: `ok`, `duplicate`, `rejected` and `skipped`."""
    rejections: dict[str, int]
    """The number of rejected files for each kind of reason."""
    unlicensed: int
    """Usable images whose licence is unknown."""
    embedded: int
    """Images that this run embedded."""
    added: int
    """New samples."""
    short: dict[str, int]
    """How many samples each task still lacks."""
    report: Path | None
    """The page that shows the picks and the rejects."""
    tasks: list[Supply] = field(default_factory=list)
    """Each task's `picked`, `quota`, mean `fit`, `spare` images, `unlicensed` picks and `advice`."""
    usage: Usage = field(default_factory=Usage)
    """What the VLM was asked, for `needs` and `check`."""


def collect(project: OpenProject, vlm: Vlm, executor: str = "local") -> Collected:
    restore_figures(project)
    rendered = render_due(project)
    if not project.takes_photos():
        state = overview(project, None, list(project.tasks().values()))
        return Collected(project.catalog.counts(), {}, 0, 0, rendered, _short(state), None, state.tasks)
    embeddings = Embeddings(project)
    before = len(embeddings)
    image_index = ImageIndex(project, embeddings, EXECUTORS[executor])
    files = take_in(project, image_index)
    embedded = len(embeddings) - before
    licenses = Counter(file.license for file in files if file.status == "ok")
    rejections = Counter(rejection_kind(file.reason) for file in files if file.status == "rejected")
    if not licenses and not rejections and any(file.source == IMPORTED for file in project.catalog.picked().values()):
        restore_copies(project)
        return Collected(project.catalog.counts(), {}, 0, 0, rendered, {}, None)
    if not licenses and not rejections:
        raise EditwrightError("The sources hold no images. Add photos, or correct [[sources]] in editwright.toml.")
    if not licenses:
        causes = ", ".join(f"{count} {reason}" for reason, count in rejections.most_common())
        raise EditwrightError(f"No image passed screening ({causes}). Add photos, or relax the limits under [collect].")
    restore_copies(project)
    pools = Pools(project, Stock(project, image_index, files), embeddings)
    added = rendered + select(project, vlm, pools)
    state = overview(project, pools, list(project.tasks().values()))
    unlicensed = sum(count for license, count in licenses.items() if not spdx_id(license))
    report = write_report(project, pools, files, state)
    return Collected(
        project.catalog.counts(),
        dict(rejections.most_common()),
        unlicensed,
        embedded,
        added,
        _short(state),
        report,
        state.tasks,
        vlm.usage,
    )


def _short(state: Overview) -> dict[str, int]:
    return {task.id: task.quota - task.picked for task in state.tasks if task.picked < task.quota}
