"""Which policy stage 5 follows, and what voids a clearance that it gave."""

from collections.abc import Sequence

from ..formats.hashing import digest
from ..models.face_weights import best_installed, lacking
from ..models.prompting import Prompts
from ..samples.records import Declaration, Mark, Sample
from .opening import OpenProject

_PIN = "face-backend"


def policy_of(project: OpenProject) -> str:
    """`exclude` or a back end's name. A back end that the project has used stays, even if its weights go."""
    wanted = project.settings.anonymize.policy
    used = project.db.fact(_PIN)
    if wanted == "auto":
        return used or best_installed() or "exclude"
    if wanted == "exclude" or not lacking(wanted):
        return wanted
    return wanted if used else "exclude"


def pin_backend(project: OpenProject, backend: str) -> None:
    project.db.set_fact(_PIN, backend)


def privacy_recipe(project: OpenProject) -> str:
    """A hash of the settings that stage 5 depends on. A clearance holds while it stays the same."""
    policy = policy_of(project)
    settings = project.settings
    swapping = []
    if policy != "exclude":
        anonymize = settings.anonymize
        swapping = [anonymize.donors, anonymize.fallback, settings.seed, *anonymize.finishing]
    return digest(policy, settings.vlm.model, swapping, Prompts.of(project.root).changed("person", "face"))


def with_declarations(key: str, declarations: Sequence[Declaration | None]) -> str:
    """A hash that also depends on what is declared of each picture of a sample. With nothing declared it is `key`."""
    if not any(declarations):
        return key
    return digest(key, [declaration and [declaration.people, declaration.evidence] for declaration in declarations])


def marks_on(sample: Sample, marks: Sequence[Mark]) -> list[Mark]:
    """The marks that concern a sample. A box counts in every sample that uses its image."""
    assets = {picture.asset for picture in sample.pictures}
    return [mark for mark in marks if (mark.asset in assets if mark.asset else mark.sample == sample.id)]


def marks_digest(marks: Sequence[Mark]) -> str:
    """A hash that changes when a mark is added. Empty for no marks."""
    return digest([mark.decision for mark in marks]) if marks else ""


def marks_and_declarations(sample: Sample, marks: Sequence[Mark], declarations: Sequence[Declaration | None]) -> str:
    """A hash of what people have said about a sample's faces. A clearance and its face check hold while it stays."""
    return with_declarations(marks_digest(marks_on(sample, marks)), declarations)
