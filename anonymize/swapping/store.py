"""The faces and swaps that the workspace remembers."""

import json
from collections.abc import Sequence
from pathlib import Path

from ...core.formats.hashing import digest, digest_file
from ...core.project import OpenProject
from ...core.project.privacy import marks_digest, marks_on, policy_of, with_declarations
from ...core.project.status import SampleStatus
from ...core.samples.records import Mark, Sample
from .outcomes import Outcome, Version

_MOST_DONORS = 200


def donor_files(folder: Path | None) -> dict[str, Path]:
    """The files in a donor folder, keyed and ordered by their hashes."""
    if not folder:
        return {}
    files = sorted(path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
    return dict(sorted((digest_file(path), path) for path in files[:_MOST_DONORS]))


def treatment_key(project: OpenProject, sample: Sample, marks: Sequence[Mark]) -> str:
    """A hash of all that decides a sample's swaps. Samples with the same images share one treatment."""
    settings = project.settings
    pictures = [picture.asset for picture in sample.pictures], sample.target is not None
    swapping = policy_of(project), settings.anonymize.donors, settings.anonymize.fallback, settings.seed
    return digest(pictures, swapping, marks_digest(marks))


def stored_outcomes(project: OpenProject, key: str, donors: str | None = None) -> Version | None:
    """The outcomes stored under a treatment's key. With `donors`, only if they were made from those."""
    record = _stored(project, key, donors)
    return [Outcome.model_validate(item) for item in json.loads(record)] if record else None


def store_outcomes(project: OpenProject, key: str, donors: str, outcomes: Sequence[Outcome]) -> None:
    _store(project, key, donors, [outcome.model_dump() for outcome in outcomes])


def stored_versions(project: OpenProject, key: str, made_with: str | None = None) -> list[Version]:
    """What was made from a treatment's plain swaps: the finished one, or those to choose from."""
    record = _stored(project, _versions_key(project, key), made_with) or "[]"
    return [[Outcome.model_validate(item) for item in version] for version in json.loads(record)]


def store_versions(project: OpenProject, key: str, made_with: str, versions: Sequence[Version]) -> None:
    record = [[outcome.model_dump() for outcome in version] for version in versions]
    _store(project, _versions_key(project, key), made_with, record)


def versions_of(project: OpenProject, status: SampleStatus, marks: Sequence[Mark]) -> list[Version]:
    """The versions on which a sample's clearance rests. Empty if no face back end has treated it."""
    sample = status.sample
    key = with_declarations(treatment_key(project, sample, marks_on(sample, marks)), status.declarations)
    versions = stored_versions(project, key)
    if versions:
        return versions
    plain = stored_outcomes(project, key)
    return [plain] if plain else []


def _versions_key(project: OpenProject, key: str) -> str:
    return digest(key, "versions", project.settings.anonymize.finishing)


def _stored(project: OpenProject, key: str, made_with: str | None) -> str | None:
    sql = "SELECT record FROM treatments WHERE key = ? AND donors = coalesce(?, donors)"
    rows = project.db.rows(sql, key, made_with)
    return rows[0][0] if rows else None


def _store(project: OpenProject, key: str, made_with: str, record: object) -> None:
    project.db.run("INSERT OR REPLACE INTO treatments VALUES (?, ?, ?)", key, made_with, json.dumps(record))
