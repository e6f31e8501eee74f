"""Takedowns: an image and its copies leave the project, including copies that arrive later."""

from collections.abc import Sequence

from ..core.catalog import IMPORTED, SourceFile
from ..core.project import Project
from .embeddings import Embeddings
from .knowledge import Knowledge
from .likeness import copies_of, links_among


def withdraw(project: Project, images: Sequence[str], reason: str) -> None:
    text = "withdrawn" + f": {reason}" * bool(reason)
    project.db.run_many("INSERT OR REPLACE INTO withdrawn VALUES (?, ?, ?)", ((image, image, text) for image in images))
    spread_withdrawals(project)


def reinstate(project: Project, images: Sequence[str]) -> None:
    """With the copies that went on their account. Stage 2 then takes them in again."""
    project.db.run_many("DELETE FROM withdrawn WHERE original = ?", ((image,) for image in images))
    spread_withdrawals(project)  # Some may be copies of another withdrawn image too.


def spread_withdrawals(
    project: Project, knowledge: Knowledge | None = None, files: Sequence[SourceFile] | None = None
) -> None:
    """A withdrawn image's measures stay in the workspace, so this works after its file is deleted."""
    if not (originals := project.db.rows("SELECT image, reason FROM withdrawn WHERE image = original")):
        return
    files = project.catalog.files() if files is None else files
    knowledge = knowledge or knowing_picks(project)
    images = sorted({file.image for file in files if file.image and file.image in knowledge.measures})
    for original, reason in originals:
        copies = copies_of(project, knowledge, original, images)
        rows = (
            (image, original, f"{reason} (a copy of the withdrawn image: {evidence})")
            for image, evidence in copies.items()
        )
        project.db.run_many("INSERT OR IGNORE INTO withdrawn VALUES (?, ?, ?)", rows)


def copies_among_picks(project: Project, images: Sequence[str]) -> list[tuple[str, str]]:
    """Pairs of these images that are near-duplicates, as imports and targets may be."""
    knowledge = knowing_picks(project)
    known = [image for image in images if knowledge.embeddings is not None and image in knowledge.embeddings]
    return [
        (known[later], known[earlier])
        for later, near in links_among(project, knowledge, known).items()
        for earlier in near
    ]


def knowing_picks(project: Project) -> Knowledge:
    """Stage 2 embeds neither targets nor imported images."""
    embeddings = Embeddings(project)
    knowledge = Knowledge(project, embeddings)
    files = [*project.catalog.picked().values(), *(file for file in project.catalog.files() if file.source == IMPORTED)]
    knowledge.examine([file for file in files if file.image and file.image not in embeddings], None)
    return knowledge
