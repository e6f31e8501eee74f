"""Stage 2: taking in photos or finished samples, and screening a folder with no project."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from ...core.errors import EditwrightError
from ...core.formats.words import count
from ...core.models.spending import Budget
from ...core.project import OpenProject
from ...curation import collect as stage
from ...curation import scan as screening
from ...curation.embedding.store import Embeddings
from ...curation.importing import intake
from ...curation.screening.executors import EXECUTORS
from ...evaluation.benchmarks.published import LAYOUTS
from ..arguments import AnyPath, as_path, check_at_least, check_choice, public
from ..opening import working
from ..tables import frame_of
from .cautions import check_queries, warn_of_unchecked_needs
from .drafting import drafter_of

if TYPE_CHECKING:
    import polars as pl

Executor = Literal["local", "ray"]
_PROBLEMS_LISTED = 20


@dataclass(frozen=True)
class ScannedFile:
    """What screening made of one file."""

    path: str
    status: str
    reason: str | None
    duplicate_of: str | None
    score: float | None  # of its match, if it is a copy
    license: str | None
    author: str | None


@dataclass(frozen=True)
class Scanned:
    """What a folder holds."""

    counts: dict[str, int]
    """The number of files with each status: `ok`, `duplicate`, `rejected` and `skipped`."""
    _rows: list[ScannedFile] = field(repr=False)

    @property
    def files(self) -> "pl.DataFrame":
        """A row for each file: `path`, `status`, `reason`, `duplicate_of`, `score`, `license` and `author`."""
        return frame_of(self._rows, ScannedFile)

    def _repr_html_(self) -> str:
        from ..notebook.pages import table_html

        return table_html(self.files)


def collect(root: Path, executor: Executor = "local", budget: float | None = None) -> stage.Collected:
    check_choice("executor", executor, EXECUTORS)
    with working(root) as project:
        return collect_in(project, executor, budget)


def collect_in(project: OpenProject, executor: Executor = "local", budget: float | None = None) -> stage.Collected:
    if project.takes_photos():
        check_queries(project, Embeddings(project))
    warn_of_unchecked_needs(project)
    return stage.collect(project, drafter_of(project, Budget.of(budget, [project.settings.vlm])), executor)


@public
def scan(
    folder: AnyPath, *, embedder: str | None = None, min_side: int | None = None, executor: Executor = "local"
) -> Scanned:
    """Say which files are usable, copies or faulty. This needs no project, and changes nothing.

    Args:
        folder: A folder, an archive or a Parquet file.
        embedder: A model's hub id or folder. With one, cropped and mirrored copies are found too.
        min_side: The shortest side that is accepted, in pixels. The default is 256.
        executor: `ray` spreads the work over the cluster that `RAY_ADDRESS` names.
    """
    check_at_least("min_side", min_side, 1)
    check_choice("executor", executor, EXECUTORS)
    counts: dict[str, int] = dict.fromkeys(("ok", "duplicate", "rejected", "skipped"), 0)
    rows = []
    for file in screening.scan(as_path(folder), embedder, min_side, executor):
        counts[file.status] += 1
        rows.append(
            ScannedFile(
                path=file.path,
                status=file.status,
                reason=file.reason or None,
                duplicate_of=file.duplicate_of,
                score=file.score or None,
                license=file.license or None,
                author=file.author or None,
            )
        )
    return Scanned(counts, rows)


def import_samples(root: Path, request: intake.ImportOptions) -> intake.Imported:
    """A bad row costs only itself. If every row is bad, that is an error."""
    with working(root) as project:
        result = intake.import_samples(project, request, LAYOUTS)
    if result.problems and not (result.imported or result.known or result.passed_over):
        raise EditwrightError("\n".join(import_problems(result)))
    return result


def import_problems(result: intake.Imported) -> list[str]:
    """The first rows that were not imported, and what to do about them."""
    lines = result.problems[:_PROBLEMS_LISTED]
    if len(result.problems) > _PROBLEMS_LISTED:
        lines.append(f"{count(len(result.problems), 'row')} not imported; --json lists them all.")
    elif result.problems:
        lines.append(f"{count(len(result.problems), 'row')} not imported.")
    if result.new_tasks:
        lines.append(
            f"To add their tasks, list {result.new_tasks} under `extends` in taxonomy.yaml and run this again."
        )
    return lines
