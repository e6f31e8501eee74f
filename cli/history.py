"""What `why` reports."""

import os
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..core.errors import EditwrightError
from ..core.formats.versions import released_versions
from ..core.project import OpenProject
from ..core.project.status import SampleStatus, sample_statuses
from ..core.samples.checklist_lines import to_line
from ..core.samples.records import Question
from ..core.workspace.catalog import SourceFile
from ..release.building.gates import closed_gates
from ..release.contents.manifest import read_manifest


def history_of(project: OpenProject, subject: str) -> dict[str, Any]:
    found = sample_statuses(project)
    chosen = [status for status in found if status.sample.id == subject]
    files = [] if chosen else files_named(project, subject)
    if not (chosen or files):
        raise EditwrightError(
            f'"{subject}" is neither a sample id nor a file that stage 2 has seen. '
            "Give the file's name or path, or run `make stage-2` if it is new."
        )
    images = {file.image for file in files}
    chosen += [s for s in found if any(picture.image in images for picture in s.sample.pictures)]
    released = {
        f"{version}{note}": {sample["id"] for sample in read_manifest(folder / str(version))["samples"]}
        for folder, note in ((project.releases, ""), (project.held_out, " (held out)"))
        for version in released_versions(folder)
    }
    shown = ("source", "path", "status", "reason", "duplicate_of", "license", "author")
    return {
        "files": [
            {key: getattr(file, key) for key in shown}
            | {"passed_over": dict(project.db.rows("SELECT task, reason FROM passed_over WHERE image = ?", file.image))}
            for file in files
        ],
        "samples": [_sample_history(project, status, released) for status in chosen],
    }


def history_lines(history: Mapping[str, Any]) -> Iterator[str]:
    for file in history["files"]:
        yield f"{file['path']} in {file['source']}: {file['status']}" + _after(": ", file["reason"])
        if file["status"] == "ok":
            yield f"  licence {file['license'] or 'unknown'}" + _after(", by ", file["author"])
            yield from (f"  passed over for {task}: {reason}" for task, reason in file["passed_over"].items())
            if not history["samples"]:
                yield "  No task has picked it."
    for sample in history["samples"]:
        yield f"{sample['id']} ({sample['task']}): {sample['state'].replace('_', ' ')}" + _after(": ", sample["reason"])
        yield from (f"  image: {image['file'] or 'gone'} (copy: {image['copy']})" for image in sample["images"])
        yield from (f"  {event['stage']}: {event['text']}" for event in sample["events"])
        for revision in sample["revisions"]:
            current = ", current" * revision["current"]
            yield f"  revision {revision['id']} ({revision['origin']}: {revision['author']}{current})"
            yield from (f"    {code}: {text}" for code, text in revision["content"]["instructions"].items())
            yield from (f"    {to_line(Question(**item))}" for item in revision["content"]["checklist"])
        for d in sample["decisions"]:
            yield f"  round {d['round']}, {d['reviewer']} on {d['subject'][:20]}: {d['verdict']}" + _after(
                ": ", d["reason"]
            )
        yield _after("  kept from a full release: ", ", ".join(sample["gates"]))
        yield _after("  released in: ", ", ".join(sample["releases"]))


def _after(prefix: str, text: str) -> str:
    return prefix + text if text else ""


def files_named(project: OpenProject, name: str) -> list[SourceFile]:
    """By full path if that matches, and otherwise by the end of the path."""

    def spelling(path: object) -> str:
        return unicodedata.normalize("NFC", str(path).replace("\\", "/"))

    folders = {
        source: project.resolve(source).resolve() for (source,) in project.db.rows("SELECT DISTINCT source FROM files")
    }
    files = [(spelling(f"{folders[file.source]}/{file.path}"), file) for file in project.catalog.files()]
    full = spelling(Path(name).parent.resolve() / Path(name).name)
    ending = "/" + spelling(name if "://" in name else os.path.normpath(name))
    return [file for path, file in files if path == full] or [file for path, file in files if path.endswith(ending)]


def _sample_history(project: OpenProject, status: SampleStatus, released: Mapping[str, set[str]]) -> dict[str, Any]:
    sample, ledger, files = status.sample, project.ledger, project.catalog.picked()
    return {
        "id": sample.id,
        "task": sample.task,
        "state": status.state,
        "reason": status.reason,
        "images": [
            {
                "file": files[picture.image].path if picture.image in files else None,
                "copy": project.assets.path(picture.asset).relative_to(project.root).as_posix(),
            }
            for picture in sample.pictures
        ],
        "events": [{"stage": stage, "text": text} for stage, text in ledger.events(sample.id)],
        "revisions": [
            {
                "id": id,
                "current": id == sample.revision,
                **revision.model_dump(mode="json", exclude={"sample"}),
            }
            for id, revision in ledger.revisions_of(sample.id).items()
        ],
        "decisions": [
            {key: getattr(decision, key) for key in ("round", "subject", "reviewer", "verdict", "reason")}
            for decision in ledger.decisions()
            if decision.sample == sample.id
        ],
        "gates": closed_gates(status, files, preview=False) if status.live else [],
        "releases": [version for version, ids in released.items() if sample.id in ids],
    }
