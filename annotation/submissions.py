"""Turning what a reviewer sent, from any front end, into a decision and perhaps a new revision."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ..core.boards import Malformed
from ..core.project import Project
from ..core.records import Content, Decision, Drafting, Origin, Revision, Verdict
from .checklist_text import from_lines
from .drafts import fault_in
from .known_bad import is_known_bad
from .subjects import Shown


@dataclass(frozen=True)
class Submission:
    verdict: str
    reason: str
    instructions: Mapping[str, str]
    checklist: Sequence[str]


def interpret(sent: Submission, shown: Shown) -> tuple[Verdict, Content | None]:
    """The verdict, and the new content if it is a fix. Raises `Malformed`.

    Edited text is a fix even if it is marked accepted, because nobody else has seen it.
    """
    verdict = sent.verdict.strip().lower()
    if verdict in ("reject", "rejected"):
        if not sent.reason.strip():
            raise Malformed("a rejection needs a reason")
        return Verdict.REJECT, None
    if verdict not in ("accept", "accepted", "fix", "fixed", "written"):
        raise Malformed(f'the verdict must be accept, fix or reject, not "{sent.verdict}"')
    instructions = {language: _tidy(text) for language, text in sent.instructions.items()}
    if empty := [language for language, text in instructions.items() if not text]:
        raise Malformed(f"the instruction in {empty[0]} is empty")
    checklist = from_lines(sent.checklist)
    if checklist == shown.checklist and all(_tidy(shown.instructions.get(k, "")) == v for k, v in instructions.items()):
        if verdict.startswith("fix"):
            raise Malformed("it is marked as fixed, but nothing was changed")
        return Verdict.ACCEPT, None
    if not (texts := {**shown.instructions, **instructions}):
        raise Malformed("the instruction is missing")
    edited = Content(sources=shown.sources, target=shown.target, instructions=texts, checklist=checklist)
    if fault := fault_in(edited, list(instructions)):
        raise Malformed(fault)
    return Verdict.FIX, edited


def record(project: Project, decision: Decision, fix: Content | None) -> bool:
    """Store a decision, with its revision if it is a fix. False if it was stored before."""
    ledger = project.ledger
    with project.db.transaction():
        if not ledger.add_decision(decision):
            return False
        if fix and not is_known_bad(decision.sample):
            _revise(project, decision, fix)
    return True


def _revise(project: Project, decision: Decision, content: Content) -> None:
    ledger = project.ledger
    sample = ledger.sample(decision.sample)
    id = ledger.add_revision(
        Revision(
            sample=sample.id,
            content=content,
            origin=Origin.PERSON,
            author=decision.reviewer,
            parent=decision.subject,
        )
    )
    current = ledger.revision(sample.revision) if sample.revision else None
    # A person's text outranks a model's redraft, and their own earlier fix of the same revision.
    if (
        current is None
        or current.origin != Origin.PERSON
        or sample.revision == decision.subject
        or (current.author, current.parent) == (decision.reviewer, decision.subject)
    ):
        ledger.save(replace(sample, revision=id, drafting=Drafting.DONE, reason=""))
        ledger.log(sample.id, "review", f"{decision.reviewer} wrote revision {id}")
    else:
        ledger.log(sample.id, "review", f"{decision.reviewer} wrote revision {id}, but another fix came first")


def _tidy(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.strip().splitlines())
