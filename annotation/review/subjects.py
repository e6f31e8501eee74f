"""What a reviewer is shown: a revision, a known-bad sample, or images that still need an instruction."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ...core.formats.limits import MAX_QUESTIONS
from ...core.project import OpenProject
from ...core.project.wholeness import Wholeness
from ...core.samples.checklist_lines import to_line
from ...core.samples.mismatches import unchanged_by_fix
from ...core.samples.records import Challenge, Consistency, Proposal, Question, Rendering, Revision, is_known_bad
from .known_bad import host_of

# Stands in a cell or text box for what does not fit there. Sent back, it means "unchanged".
NOT_SHOWN = "(too long to show here)"


@dataclass(frozen=True)
class Shown:
    """The images and texts that a reviewer decides on."""

    sample: str
    sources: tuple[str, ...]
    target: str | None
    instructions: Mapping[str, str] = field(default_factory=dict)
    checklist: tuple[Question, ...] = ()
    explicit: Mapping[str, str] = field(default_factory=dict)
    rationale: str = ""
    consistency: Consistency | None = None
    rendering: Rendering | None = None
    challenge: Challenge | None = None
    flag: str = ""
    alternatives: tuple[Proposal, ...] = ()
    mismatches: tuple[str, ...] = ()  # they keep it out of a full release, unless a person overrules them
    left_behind: tuple[str, ...] = ()  # what the latest fix did not change, for the approver to compare
    can_redraft: bool = False

    @property
    def texts(self) -> dict[str, str]:
        """Every text, under the name of its column or text box."""
        texts = {f"instruction_{code}": text for code, text in self.instructions.items()}
        texts.update({f"explicit_{code}": text for code, text in self.explicit.items()})
        if self.rationale:
            texts["rationale"] = self.rationale
        return texts

    @property
    def checklist_lines(self) -> list[str]:
        """The checklist as a reviewer edits it."""
        if len(self.checklist) > MAX_QUESTIONS:
            return [NOT_SHOWN]
        return [to_line(item) for item in self.checklist]

    @property
    def candidates(self) -> dict[str, Proposal]:
        """The other candidates, under the verdicts that choose them. The text that is shown is the first."""
        return {f"candidate {number}": proposal for number, proposal in enumerate(self.alternatives, 2)}


def shown_as(project: OpenProject, subject: str, wholeness: Wholeness | None = None) -> Shown | None:
    """Look up what a revision's id, or a sample's, stands for. None if the project has neither.

    Share one `wholeness` among many calls, unless decisions are recorded between them.
    """
    revision = project.ledger.revision(subject)
    if revision:
        return _revision_shown(project, subject, revision, wholeness or Wholeness(project))
    if not project.ledger.has_sample(subject):
        return None
    # A sample's id stands for its images, so it is the subject until there is a text.
    sample = project.ledger.sample(subject)
    return Shown(
        sample.id, tuple(picture.asset for picture in sample.sources), sample.target.asset if sample.target else None
    )


def _revision_shown(project: OpenProject, id: str, revision: Revision, wholeness: Wholeness) -> Shown:
    ledger = project.ledger
    # A known-bad sample must offer what the one whose images it has does, and draw no attention to its text.
    is_real = not is_known_bad(revision.sample)
    sample = ledger.sample(revision.sample if is_real else host_of(revision.sample))
    can_write = not project.settings.uses_templates
    return Shown(
        revision.sample,
        **dict(revision.content),
        flag=revision.flag,
        alternatives=revision.alternatives if can_write else (),
        mismatches=wholeness.of(id) if is_real else (),
        left_behind=tuple(unchanged_by_fix(ledger.since_draft(id))) if revision.person else (),
        can_redraft=can_write and not sample.imported,
    )


def text_fields(project: OpenProject) -> list[str]:
    """The texts that reviewers edit. They see all that an approval covers, even in a language that was imported."""
    names = [f"instruction_{code}" for code in project.settings.languages]
    if any(task.implicit for task in project.tasks().values()):
        names += [*(f"explicit_{code}" for code in project.settings.languages), "rationale"]
    return list(dict.fromkeys([*names, *(project.db.fact("imported-fields") or [])]))
