"""The faces and swaps that the workspace remembers."""

import json
from collections.abc import Sequence

from ..core.hashing import digest
from ..core.privacy import digest_of, policy_of
from ..core.project import Project
from ..core.records import Mark, Sample
from .results import Outcome


def treatment_key(project: Project, sample: Sample, marks: Sequence[Mark]) -> str:
    """Samples with the same images share one treatment."""
    settings = project.settings
    pictures = [picture.asset for picture in sample.pictures], sample.target is not None
    swapping = policy_of(project), settings.anonymize.donors, settings.anonymize.fallback, settings.seed
    return digest(pictures, swapping, digest_of(marks))


def stored_outcomes(project: Project, key: str) -> list[Outcome] | None:
    found = project.db.rows("SELECT record FROM treatments WHERE key = ?", key)
    return [Outcome.model_validate(item) for item in json.loads(found[0][0])] if found else None


def store_outcomes(project: Project, key: str, outcomes: Sequence[Outcome]) -> None:
    record = json.dumps([outcome.model_dump() for outcome in outcomes])
    project.db.run("INSERT OR REPLACE INTO treatments VALUES (?, ?)", key, record)
