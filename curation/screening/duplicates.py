"""Near-duplicates among the usable images, and images that are like excluded ones."""

from collections.abc import Collection
from typing import NamedTuple

from ...core.errors import EditwrightError
from ...core.formats.hashing import digest
from ...core.project import OpenProject
from ...core.workspace.catalog import SourceFile
from .image_index import ImageIndex
from .similarity import links_among


class Match(NamedTuple):
    """The image that another one is a copy of, and how sure that is."""

    image: str
    score: float
    evidence: str


def mark_copies(
    project: OpenProject, image_index: ImageIndex, files: list[SourceFile], known: Collection[str]
) -> list[SourceFile]:
    """Mark near-duplicates, and reject what is like an excluded image.

    The best copy stays: one that a sample uses, then one with a `known` licence, then the largest.
    """
    settings = project.settings.collect
    references = image_index.references(settings.exclude_like)
    empty = sorted(set(settings.exclude_like) - {file.source for file in references})
    if empty:
        raise EditwrightError(f"`exclude_like` names {empty[0]}, which holds no image. Correct it under [collect].")
    excluded = {file.image or "": file for file in references}
    usable = {file.image: file for file in files if file.status == "ok" and file.image}
    used = {picture.image for sample in project.ledger.samples() for picture in sample.pictures}

    def merit(image: str) -> tuple[bool, int, int, str]:
        measures = image_index.measures[image]
        file = usable[image]
        return file.license not in known, -measures.width * measures.height, -measures.size, file.path

    # Picking an image does not change which copy is best, so it must not call for a new search.
    key = digest(
        sorted(usable, key=merit),
        sorted(excluded),
        settings.near_duplicates,
        settings.duplicate_cosine,
        False if image_index.embeddings is None else image_index.embeddings.pinned.revision,
    )
    stored = project.db.fact("copies")
    if not stored or stored["key"] != key:
        ranked = sorted(usable.keys() - excluded.keys(), key=lambda image: (image not in used, merit(image)))
        wanted = settings.near_duplicates or excluded
        matches = _matches(project, image_index, sorted(excluded), ranked, used) if wanted and ranked else {}
        matches |= {image: Match(image, 0.9999, "the same bytes") for image in usable.keys() & excluded.keys()}
        project.db.set_fact("copies", {"key": key, "matches": matches})
        stored = project.db.fact("copies")

    def marked(file: SourceFile) -> SourceFile:
        if file.status != "ok" or file.image not in stored["matches"]:
            return file
        match = Match(*stored["matches"][file.image])
        if match.image in excluded:
            like = excluded[match.image]
            reason = f"like an excluded image: {like.path} in {like.source} ({match.evidence})"
            return file._replace(status="rejected", reason=reason, score=match.score)
        best = usable[match.image].path
        reason = f"a near-duplicate of {best} ({match.evidence})"
        return file._replace(status="duplicate", reason=reason, duplicate_of=best, score=match.score)

    files = [marked(file) for file in files]
    # An exact copy of a dropped file goes the way of that file.
    dropped = {file.image: file for file in files if file.image in stored["matches"] and file.score != 1}
    return [_dropped_like(file, dropped[file.image]) if file.image in dropped else file for file in files]


def kept_copies(project: OpenProject) -> dict[str, str]:
    """For each image that `mark_copies` last dropped, the one that it is a copy of."""
    return {image: Match(*match).image for image, match in project.db.fact("copies")["matches"].items()}


def _dropped_like(file: SourceFile, other: SourceFile) -> SourceFile:
    return file._replace(status=other.status, reason=other.reason, duplicate_of=other.duplicate_of, score=other.score)


def _matches(
    project: OpenProject, image_index: ImageIndex, excluded: list[str], ranked: list[str], used: Collection[str]
) -> dict[str, Match]:
    """For each `ranked` image that must go, the excluded or better image that it matches."""
    images = excluded + ranked
    links = links_among(project, image_index, images)
    matches: dict[int, tuple[int, float, str]] = {}
    for row in range(len(excluded), len(images)):
        near = links.get(row, {})
        choices = [other for other in near if other < len(excluded)]
        if not choices and project.settings.collect.near_duplicates and images[row] not in used:
            # Only a match with a kept image counts, or a chain of slightly different photos would merge.
            choices = [other for other in near if other not in matches]
        if choices:
            best = max(choices, key=lambda other: near[other].score)
            matches[row] = best, near[best].score, near[best].evidence
    return {
        images[row]: Match(images[best], round(min(score, 0.9999), 4), evidence)
        for row, (best, score, evidence) in matches.items()
    }
