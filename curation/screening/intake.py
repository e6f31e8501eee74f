"""Giving every file in the sources a status."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from ...core.errors import EditwrightError
from ...core.formats.licenses import spdx_id
from ...core.project import OpenProject
from ...core.project.declarations import record_listing
from ...core.settings import Collect, Source
from ...core.workspace.catalog import SourceFile
from ..sources.listing import list_source
from ..sources.targets import split_targets, targets_by_image
from ..withdrawal import spread_withdrawals
from .duplicates import kept_copies, mark_copies
from .image_index import ImageIndex
from .measures import all_limits, passes_any, why_rejected


def take_in(project: OpenProject, image_index: ImageIndex) -> list[SourceFile]:
    """List, examine and screen the files in all sources, and store them as the catalogue."""
    settings = project.settings
    if not settings.sources:
        raise EditwrightError('There are no sources. Add [[sources]] with `path = "FOLDER"` to editwright.toml.')
    by_source = [(source, list_source(project, source)) for source in settings.sources]
    listed = {(file.source, file.location): file for _, its_files in by_source for file in its_files}
    limits = all_limits(project.tasks().values(), settings.collect)
    files, targets = split_targets(list(listed.values()))
    files = image_index.examine(files, limits)
    targets = _examine_targets(project, image_index, targets)
    spread_withdrawals(project, image_index, files + targets)
    known = {license for license in {file.license for file in files} if spdx_id(license)}
    files = _screened(files, image_index, limits, known, project.catalog.withdrawn())
    files = mark_copies(project, image_index, files, known) + targets
    targets_by_image(files, warn=True)
    with project.db.transaction():
        project.catalog.replace(files)
        record_listing(project, _images_by_source(project, by_source, files))
    return files


def _images_by_source(
    project: OpenProject, by_source: Sequence[tuple[Source, Sequence[SourceFile]]], examined: Sequence[SourceFile]
) -> Iterator[tuple[Source, str]]:
    """Each source with each image of which it has a copy, exact or near."""
    images = {(file.source, file.location): file.image for file in examined}
    kept = kept_copies(project)
    for source, files in by_source:
        for file in files:
            image = images[file.source, file.location]
            if image:
                yield source, image
                # A copy can take a declaration away from the image that stands for it, and cannot give it one.
                if image in kept and not source.people:
                    yield source, kept[image]


def _examine_targets(project: OpenProject, image_index: ImageIndex, targets: Sequence[SourceFile]) -> list[SourceFile]:
    """Targets only have to be readable. They are embedded only if they could be copies of a withdrawn image."""
    if not targets:
        return []
    examined = []
    for file in image_index.examine(targets, None if project.catalog.withdrawn() else []):
        error = image_index.errors.get(file.image or "")
        examined.append(file._replace(status="rejected", reason=error) if error else file)
    return examined


def _screened(
    files: Sequence[SourceFile],
    image_index: ImageIndex,
    limits: Sequence[Collect],
    known: Collection[str],
    withdrawn: Mapping[str, str],
) -> list[SourceFile]:
    """Mark exact copies, and reject what is withdrawn or fails the limits."""
    files = list(files)
    kept: dict[str, str] = {}
    # Of identical files, keep one whose licence is known.
    for index in sorted(range(len(files)), key=lambda index: files[index].license not in known):
        file = files[index]
        image = file.image
        if not image:
            continue
        first = kept.get(image)
        if first:
            reason = f"the same bytes as {first}"
            files[index] = file._replace(status="duplicate", reason=reason, duplicate_of=first, score=1.0)
        elif reason := withdrawn.get(image) or _why_not(image, image_index, limits):
            files[index] = file._replace(status="rejected", reason=reason)
        else:
            kept[image] = file.path
    return files


def _why_not(image: str, image_index: ImageIndex, limits: Sequence[Collect]) -> str | None:
    if image in image_index.errors:
        return image_index.errors[image]
    measures = image_index.measures[image]
    if not passes_any(measures, limits):
        return why_rejected(measures, limits[0])
    if limits[0].unsafe_model and image_index.unsafe[image] >= limits[0].max_unsafe:
        score = image_index.unsafe[image]
        return f"unsafe: the classifier gives {score:.2f}, and max_unsafe is {limits[0].max_unsafe:g}"
    return None
