"""What a reviewer is shown: a revision, a known-bad sample, or images that still need an instruction."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..core.project import Project
from ..core.records import Content, Question


@dataclass(frozen=True)
class Shown:
    sample: str
    sources: tuple[str, ...]
    target: str | None
    instructions: Mapping[str, str]
    checklist: tuple[Question, ...]

    @classmethod
    def of(cls, sample: str, content: Content) -> "Shown":
        return cls(sample, content.sources, content.target, content.instructions, content.checklist)


def shown_as(project: Project, subject: str) -> Shown | None:
    if revision := project.ledger.revision(subject):
        return Shown.of(revision.sample, revision.content)
    if not project.db.rows("SELECT 1 FROM samples WHERE id = ?", subject):
        return None
    # A sample's id stands for its images, so it is the subject until there is a text.
    sample = project.ledger.sample(subject)
    sources = tuple(picture.asset for picture in sample.sources)
    return Shown(sample.id, sources, sample.target.asset if sample.target else None, {}, ())
