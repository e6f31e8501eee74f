"""Takedowns: an image and its copies leave the project, including copies that arrive later."""

from collections.abc import Sequence

from ..core.project import OpenProject
from ..core.workspace.catalog import IMPORTED, SourceFile
from .embedding.store import Embeddings
from .screening.image_index import ImageIndex
from .screening.similarity import copies_of, links_among


def withdraw(project: OpenProject, images: Sequence[str], reason: str) -> None:
    text = "withdrawn" + f": {reason}" * bool(reason)
    project.db.run_many("INSERT OR REPLACE INTO withdrawn VALUES (?, ?, ?)", ((image, image, text) for image in images))
    spread_withdrawals(project)


def reinstate(project: OpenProject, images: Sequence[str]) -> None:
    """With the copies that went on their account. Stage 2 then takes them in again."""
    project.db.run_many("DELETE FROM withdrawn WHERE original = ?", ((image,) for image in images))
    spread_withdrawals(project)  # Some may be copies of another withdrawn image too.


def spread_withdrawals(
    project: OpenProject, image_index: ImageIndex | None = None, files: Sequence[SourceFile] | None = None
) -> None:
    """A withdrawn image's measures stay in the workspace, so this works after its file is deleted."""
    if not (originals := project.db.rows("SELECT image, reason FROM withdrawn WHERE image = original")):
        return
    files = project.catalog.files() if files is None else files
    image_index = image_index or index_of_picks(project)
    images = sorted({file.image for file in files if file.image and file.image in image_index.measures})
    for original, reason in originals:
        copies = copies_of(project, image_index, original, images)
        rows = (
            (image, original, f"{reason} (a copy of the withdrawn image: {evidence})")
            for image, evidence in copies.items()
        )
        project.db.run_many("INSERT OR IGNORE INTO withdrawn VALUES (?, ?, ?)", rows)


def copies_among_picks(project: OpenProject, images: Sequence[str]) -> list[tuple[str, str]]:
    """Pairs of these images that are near-duplicates, as imports and targets may be."""
    image_index = index_of_picks(project)
    known = [image for image in images if image_index.embeddings is not None and image in image_index.embeddings]
    return [
        (known[later], known[earlier])
        for later, near in links_among(project, image_index, known).items()
        for earlier in near
    ]


def index_of_picks(project: OpenProject) -> ImageIndex:
    """Stage 2 embeds neither targets nor imported images."""
    embeddings = Embeddings(project)
    image_index = ImageIndex(project, embeddings)
    files = [*project.catalog.picked().values(), *(file for file in project.catalog.files() if file.source == IMPORTED)]
    image_index.examine([file for file in files if file.image and file.image not in embeddings], None)
    return image_index
