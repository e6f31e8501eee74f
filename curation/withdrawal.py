"""Takedowns: an image and its copies leave the project, including copies that arrive later."""

from collections.abc import Sequence

from ..core.project import OpenProject
from ..core.workspace.catalog import IMPORTED, RENDERED, SourceFile
from .embedding.store import Embeddings
from .screening.image_index import ImageIndex
from .screening.similarity import copies_of, links_among


def withdraw(project: OpenProject, images: Sequence[str], reason: str) -> None:
    """Take these images down, with their near-duplicates."""
    with project.db.transaction():
        for image in images:
            project.catalog.withdraw(image, f"withdrawn: {reason}" if reason else "withdrawn")
    spread_withdrawals(project)


def reinstate(project: OpenProject, images: Sequence[str]) -> None:
    """Undo a takedown, also for the copies that went on its account. Stage 2 then takes them in again."""
    image_index = index_of_picks(project)
    # In one step, since some may be copies of another withdrawn image too, and must not be free in between.
    with project.db.transaction():
        for image in images:
            project.catalog.reinstate(image)
        spread_withdrawals(project, image_index)


def spread_withdrawals(
    project: OpenProject, image_index: ImageIndex | None = None, files: Sequence[SourceFile] | None = None
) -> None:
    """Withdraw the copies of withdrawn images. Their measures stay stored, so this works after a file is deleted."""
    originals = project.catalog.withdrawn_originals()
    if originals:
        rendered = project.catalog.rendered()
        originals = {image: reason for image, reason in originals.items() if image not in rendered}
    if not originals:
        return
    files = project.catalog.files() if files is None else files
    image_index = image_index or index_of_picks(project)
    images = sorted({file.image for file in files if file.image and file.image in image_index.measures})
    for original, reason in originals.items():
        copies = copies_of(project, image_index, original, images)
        with project.db.transaction():
            for image, evidence in copies.items():
                project.catalog.withdraw_copy(image, original, f"{reason} (a copy of the withdrawn image: {evidence})")


def copies_among_picks(project: OpenProject, images: Sequence[str]) -> list[tuple[str, str]]:
    """Pairs of these images that are near-duplicates, as imports and targets may be.

    A family's figures look alike and have different answers, so none counts as a copy.
    """
    rendered = project.catalog.rendered()
    images = [image for image in images if image not in rendered]
    if not images:
        return []
    image_index = index_of_picks(project)
    known = [image for image in images if image_index.embeddings is not None and image in image_index.embeddings]
    return [
        (known[later], known[earlier])
        for later, near in links_among(project, image_index, known).items()
        for earlier in near
    ]


def index_of_picks(project: OpenProject) -> ImageIndex:
    """The image index with every sample's images embedded, also targets and imports, which stage 2 leaves out."""
    embeddings = Embeddings(project)
    image_index = ImageIndex(project, embeddings)
    files = [*project.catalog.picked().values(), *(file for file in project.catalog.files() if file.source == IMPORTED)]
    files = [file for file in files if file.source != RENDERED]
    image_index.examine([file for file in files if file.image and file.image not in embeddings], None)
    return image_index
