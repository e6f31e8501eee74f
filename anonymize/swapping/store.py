"""The faces and swaps that the workspace remembers."""

import json
from collections.abc import Sequence
from pathlib import Path

from ...core.formats.hashing import digest, digest_file
from ...core.project import OpenProject
from ...core.project.privacy import marks_digest, policy_of
from ...core.samples.records import Mark, Sample
from .outcomes import Outcome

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


def stored_outcomes(project: OpenProject, key: str, donors: str | None = None) -> list[Outcome] | None:
    """The outcomes stored under a treatment's key. With `donors`, only if they were made from those."""
    rows = project.db.rows("SELECT record FROM treatments WHERE key = ? AND donors = coalesce(?, donors)", key, donors)
    return [Outcome.model_validate(item) for item in json.loads(rows[0][0])] if rows else None


def store_outcomes(project: OpenProject, key: str, donors: str, outcomes: Sequence[Outcome]) -> None:
    record = json.dumps([outcome.model_dump() for outcome in outcomes])
    project.db.run("INSERT OR REPLACE INTO treatments VALUES (?, ?, ?)", key, donors, record)
