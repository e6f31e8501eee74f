"""Giving every file in the sources a status."""

from collections.abc import Sequence

from ..core.catalog import SourceFile
from ..core.errors import EditwrightError
from ..core.licenses import spdx_id
from ..core.project import Project
from ..core.settings import Collect
from .duplicates import mark_copies
from .knowledge import Knowledge
from .screening import all_limits, passes_any, why_rejected
from .sources.listing import list_source
from .targets import split_targets, targets_by_image
from .withdrawal import spread_withdrawals


def take_in(project: Project, knowledge: Knowledge) -> list[SourceFile]:
    settings = project.settings
    if not settings.sources:
        raise EditwrightError('There are no sources. Add [[sources]] with `path = "FOLDER"` to editwright.toml.')
    listed = {
        (file.source, file.location): file for source in settings.sources for file in list_source(project, source)
    }
    limits = all_limits(project.tasks().values(), settings.collect)
    files, targets = split_targets(list(listed.values()))
    files = knowledge.examine(files, limits)
    targets = knowledge.examine(targets, None if project.catalog.withdrawn() else []) if targets else []
    targets = [
        f._replace(status="rejected", reason=error) if (error := knowledge.errors.get(f.image or "")) else f
        for f in targets
    ]
    spread_withdrawals(project, knowledge, files + targets)
    withdrawn = project.catalog.withdrawn()
    known = {license for license in {file.license for file in files} if spdx_id(license)}
    kept: dict[str, str] = {}
    # Of identical files, keep one whose licence is known.
    for index in sorted(range(len(files)), key=lambda index: files[index].license not in known):
        if not (image := (file := files[index]).image):
            continue
        if first := kept.get(image):
            reason = f"the same bytes as {first}"
            files[index] = file._replace(status="duplicate", reason=reason, duplicate_of=first, score=1.0)
        elif reason := withdrawn.get(image) or _why_not(image, knowledge, limits):
            files[index] = file._replace(status="rejected", reason=reason)
        else:
            kept[image] = file.path
    files = mark_copies(project, knowledge, files, known) + targets
    targets_by_image(files, warn=True)
    project.catalog.replace(files)
    return files


def _why_not(image: str, knowledge: Knowledge, limits: Sequence[Collect]) -> str | None:
    if error := knowledge.errors.get(image):
        return error
    if not passes_any(measures := knowledge.measures[image], limits):
        return why_rejected(measures, limits[0])
    if limits[0].unsafe_model and (score := knowledge.unsafe[image]) >= limits[0].max_unsafe:
        return f"unsafe: the classifier gives {score:.2f}, and max_unsafe is {limits[0].max_unsafe:g}"
    return None
