"""What a reviewer is shown: a revision, a known-bad sample, or images that still need an instruction."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ...core.formats.limits import MAX_QUESTIONS
from ...core.project import OpenProject
from ...core.project.wholeness import Wholeness
from ...core.samples.checklist_lines import to_line
from ...core.samples.mismatches import left_behind
from ...core.samples.records import Challenge, Consistency, Proposal, Question, Rendering, Revision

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
    left_behind: str = ""  # what the latest fix did not change, for the approver to compare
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
    def notice(self) -> str:
        """What a reviewer should know before deciding."""
        if len(self.checklist) > MAX_QUESTIONS:
            return (
                f"The checklist has {len(self.checklist):,} questions, and the limit is {MAX_QUESTIONS}. "
                "Write a shorter one, or reject the sample."
            )
        disagree = f"The texts disagree: {'; '.join(self.mismatches)}. Fix them, or overrule this."
        return " ".join(filter(None, (self.flag, disagree if self.mismatches else self.left_behind)))


def shown_as(project: OpenProject, subject: str) -> Shown | None:
    """Look up what a revision's id, or a sample's, stands for. None if the project has neither."""
    revision = project.ledger.revision(subject)
    if revision:
        return _revision_shown(project, subject, revision)
    if not project.ledger.has_sample(subject):
        return None
    # A sample's id stands for its images, so it is the subject until there is a text.
    sample = project.ledger.sample(subject)
    return Shown(
        sample.id, tuple(picture.asset for picture in sample.sources), sample.target.asset if sample.target else None
    )


def _revision_shown(project: OpenProject, id: str, revision: Revision) -> Shown:
    ledger = project.ledger
    behind = ", ".join(left_behind(ledger.since_draft(id))) if revision.person else ""
    is_imported = ledger.has_sample(revision.sample) and ledger.sample(revision.sample).imported
    can_write = not project.settings.uses_templates
    return Shown(
        revision.sample,
        **dict(revision.content),
        flag=revision.flag,
        alternatives=revision.alternatives if can_write else (),
        mismatches=Wholeness(project).of(id),
        left_behind=f"A fix left these as they were: {behind}. Check that they still fit." if behind else "",
        can_redraft=can_write and not is_imported,
    )


def text_fields(project: OpenProject) -> list[str]:
    """The texts that reviewers edit. They see all that an approval covers, even in a language that was imported."""
    names = [f"instruction_{code}" for code in project.settings.languages]
    if any(task.implicit for task in project.tasks().values()):
        names += [*(f"explicit_{code}" for code in project.settings.languages), "rationale"]
    return list(dict.fromkeys([*names, *(project.db.fact("imported-fields") or [])]))
