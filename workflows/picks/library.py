"""What the board keeps in memory about a project's files, because it is slow to work out and seldom changes."""

import unicodedata
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ...core.errors import EditwrightError
from ...core.project import OpenProject, open_project
from ...core.settings import Collect
from ...core.workspace.catalog import IMPORTED, RENDERED, SourceFile
from ...curation.embedding.networks import Vectors
from ...curation.embedding.store import Embeddings
from ...curation.selection.stock import Stock
from ...curation.sources.listing import addresser
from ...curation.sources.targets import is_target
from ...evaluation.protocols import PROTOCOLS


@dataclass(frozen=True)
class Basis:
    """All that a library depends on. It is quick to read."""

    edition: int
    withdrawn: dict[str, str]
    collect: Collect

    @classmethod
    def of(cls, project: OpenProject) -> "Basis":
        return cls(project.catalog.edition(), project.catalog.withdrawn(), project.settings.collect)


class Library:
    """The files, the stock and the embeddings.

    It has its own copy of the workspace, so it can embed a task's new queries without the workspace's lock.
    """

    def __init__(self, root: Path) -> None:
        with ExitStack() as stack:
            project = stack.enter_context(open_project(root, "dry-run", protocols=PROTOCOLS))
            self.basis = Basis.of(project)
            self.files = project.catalog.files()
            _check_collected(project, self.files, self.basis)
            self.stock = Stock.of(project)
            self.close = stack.pop_all().close
        self.embeddings = self.stock.scorer.embeddings
        self.address_of = addresser(project)
        self._unsafe = {file.image for file in self.files if file.reason.startswith("unsafe")}
        by_merit = sorted(self.files, key=lambda file: (file.status == "ok", file.source != IMPORTED))
        self.by_image = {file.image: file for file in by_merit if file.image}

    @cached_property
    def vectors(self) -> Vectors:
        """A row for each image of the stock."""
        return self.embeddings.of_images(self.stock.images)

    @cached_property
    def by_path(self) -> dict[tuple[str, str], SourceFile]:
        return {(file.source, file.path): file for file in self.files}

    @cached_property
    def folded_paths(self) -> list[str]:
        """Each file's path as names are compared."""
        return [folded(file.path) for file in self.files]

    def why_hidden(self, file: SourceFile) -> str:
        """Why a file's picture is not shown. Empty if it is."""
        if file.image in self.basis.withdrawn or file.reason.startswith("withdrawn"):
            return "Withdrawn, so not shown"
        if file.image in self._unsafe:
            return "Unsafe, so not shown"
        if file.source != RENDERED and (not file.image or file.image not in self.stock.measures):
            return "No picture"
        if file.status == "rejected" and self.basis.collect.unsafe_model:  # Screening comes before the classifier.
            return "Not cleared as safe, so not shown"
        return ""


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _check_collected(project: OpenProject, files: list[SourceFile], basis: Basis) -> None:
    """Embedding a whole folder is for stage 2, which keeps the result."""
    usable = [
        file.image
        for file in files
        if file.status == "ok" and file.is_collected and not is_target(file) and file.image not in basis.withdrawn
    ]
    if not usable:
        raise EditwrightError("There are no images to pick from yet. Run `make stage-2` first.")
    embeddings = Embeddings(project)
    if not all(image and image in embeddings for image in usable):
        raise EditwrightError(f"The images are not embedded by {embeddings.pinned.name} yet. Run `make stage-2`.")
