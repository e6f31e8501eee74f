"""Naming a release's samples by the keys of the rows that they were imported from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ...core.formats.words import count
from ...core.progress import notice
from ...core.project import OpenProject
from .naming import Listing, OutputNames
from .plan import Plan


@dataclass(frozen=True)
class ProjectKeys:
    """The imported keys that a project has recorded, whether or not its releases hold them."""

    canary: str  # which all of its releases carry
    samples: Mapping[str, Listing]  # those that have a key, by id

    @classmethod
    def of(cls, project: OpenProject) -> "ProjectKeys":
        keys = project.ledger.imported_keys()
        samples = {
            sample.id: Listing(sample.id, sample.task, "", "", None, key=keys[sample.id])
            for sample in project.ledger.samples()
            if sample.id in keys
        }
        return cls(project.db.fact("canary") or "", samples)


def names_with_keys(listings: Sequence[Listing], canary: str, keys: ProjectKeys | None) -> OutputNames:
    """Give the project's keys to the samples of a release with this canary, if it is the project's own.

    A key that the release holds goes first, so that a name means the same in the project and outside it.
    """
    imported = keys.samples if keys and keys.canary == canary else {}
    keyed = [replace(one, key=one.key or imported[one.id].key) if one.id in imported else one for one in listings]
    ids = {listing.id for listing in listings}
    names = OutputNames(keyed, unreleased=[sample for sample in imported.values() if sample.id not in ids])
    taken = names.keys_taken_by_ids()
    if taken:
        notice(
            f"Warning: {count(len(taken), 'imported key')} cannot be used, since an id goes before a key: "
            f'"{taken[0].key}" is the key of {taken[0].id}, and the id of another sample. Name such samples by their '
            "ids. Or give their rows other keys, and run `editwright import` again."
        )
    return names


def names_in_results(plan: Plan, keys: ProjectKeys | None) -> OutputNames:
    """For a table about the samples that a run has scored."""
    listings = [Listing(case.id, case.task, "", case.asked, None, key=case.key) for case in plan.cases]
    return names_with_keys(listings, plan.release.canary, keys)
