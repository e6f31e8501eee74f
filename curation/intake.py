"""Giving every file in the sources a status, reading only those that are new or changed."""

import json
import os
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from ..core.catalog import SourceFile
from ..core.errors import EditwrightError
from ..core.folders import walk
from ..core.hashing import digest_file
from ..core.images import UnreadableImage
from ..core.licenses import spdx_id
from ..core.progress import in_parallel, progress
from ..core.project import Project
from .credits import Credit, read_credits
from .screening import Measures, measure, why_rejected


def take_in(project: Project) -> list[SourceFile]:
    if not project.settings.sources:
        raise EditwrightError('There are no sources. Add [[sources]] with `path = "FOLDER"` to editwright.toml.')
    files = _identified(project, list(_listed(project)))
    outcomes = {id: (measures, error) for id, measures, error in project.db.rows("SELECT * FROM images")}
    kept: dict[str, SourceFile] = {}
    judged = []
    # Of identical files, keep one whose licence is known.
    for file in sorted(files, key=lambda file: not spdx_id(file.license)):
        if file.image in kept:
            first = kept[file.image].path
            file = file._replace(status="duplicate", reason=f"the same bytes as {first}", duplicate_of=first)
        elif file.image:
            measures, error = outcomes[file.image]
            if reason := error or why_rejected(Measures(**json.loads(measures)), project.settings.collect):
                file = file._replace(status="rejected", reason=reason)
            if not error:
                kept[file.image or ""] = file
        judged.append(file)
    project.catalog.replace(judged)
    return judged


def original_of(project: Project, file: SourceFile) -> Path:
    return project.resolve(file.source) / os.fsdecode(file.location)


def _listed(project: Project) -> Iterator[SourceFile]:
    for source in {source.path: source for source in project.settings.sources}.values():
        folder = project.resolve(source.path)
        entries = list(walk(folder, (project.work, project.releases, project.reports)))
        credits = read_credits([entry.path for entry in entries])
        for entry in entries:
            location = os.fsencode(entry.path.relative_to(folder).as_posix())
            credit = credits.get(entry.path, Credit())
            yield SourceFile(
                source.path,
                location.decode(errors="backslashreplace"),
                location,
                entry.stamp,
                image=None,
                status="skipped" if entry.skip else "ok",
                reason=entry.skip,
                license="" if entry.skip else credit.license or source.license,
                author="" if entry.skip else credit.author or source.author,
                url=credit.url,
            )


def _identified(project: Project, files: list[SourceFile]) -> list[SourceFile]:
    """The files with their hashes, each measured. A hash is stored at once, so a killed run goes on."""
    known = {(source, at, stamp): image for source, at, stamp, image in project.db.rows("SELECT * FROM hashes")}
    measured = {id for (id,) in project.db.rows("SELECT id FROM images")}

    def read(file: SourceFile) -> SourceFile:
        path = original_of(project, file)
        try:
            image = digest_file(path)
        except OSError as error:
            return file._replace(status="rejected", reason=f"cannot be read ({error.strerror})")
        measures = problem = None
        if image not in measured:
            try:
                measures = json.dumps(asdict(measure(path)))
            except UnreadableImage as error:
                problem = error.reason
        with project.db.transaction():
            project.db.run("INSERT OR IGNORE INTO images VALUES (?, ?, ?)", image, measures, problem)
            project.db.run(
                "INSERT OR REPLACE INTO hashes VALUES (?, ?, ?, ?)",
                file.source,
                file.location,
                file.stamp,
                image,
            )
        return file._replace(image=image)

    files = [file._replace(image=known.get((file.source, file.location, file.stamp))) for file in files]
    new = [index for index, file in enumerate(files) if file.status == "ok" and file.image is None]
    with progress("Reading images", len(new)) as advance:
        for index, file in in_parallel(lambda index: read(files[index]), new, min(8, os.cpu_count() or 1)):
            files[index] = file
            advance(1)
    return files
