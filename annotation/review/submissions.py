"""Turning what a reviewer sent, from any front end, into a decision and perhaps a new revision."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from ...core.errors import Malformed
from ...core.formats.names import folded
from ...core.formats.text import as_seen, before_autocorrect, trimmed, well_formed
from ...core.project import OpenProject
from ...core.samples.checklist_lines import from_lines
from ...core.samples.content_checks import check_length, fault_in
from ...core.samples.protocols import Protocols
from ...core.samples.records import Content, Decision, Drafting, Origin, Question, Revision, Verdict, is_known_bad
from ...core.samples.tasks import Task
from .subjects import NOT_SHOWN, Shown


@dataclass(frozen=True)
class Submission:
    """What a reviewer sent, as typed."""

    verdict: str
    reason: str
    texts: Mapping[str, str]  # named as in `Shown.texts`
    checklist: Sequence[str]


def interpret(
    sent: Submission, shown: Shown, task: Task | None, languages: Sequence[str], protocols: Protocols
) -> tuple[Verdict, Content | None]:
    """The verdict, and the new content if it is a fix. Raises `Malformed`.

    Edited text is a fix even if it is marked accepted, because nobody else has seen it. Text that looks as it was
    shown is not edited.
    """
    verdict = folded(sent.verdict)
    if verdict in ("reject", "rejected"):
        if not trimmed(sent.reason):
            raise Malformed("a rejection needs a reason")
        return Verdict.REJECT, None
    if verdict not in ("accept", "accepted", "fix", "fixed", "written"):
        raise Malformed(f'the verdict must be accept, fix or reject, not "{sent.verdict[:50]}"')
    # A change of quotes or dashes alone is an edit only where the reviewer says so, since autocorrect makes them too.
    look = as_seen if verdict.startswith("fix") else before_autocorrect
    before = {name: _tidy(text) for name, text in shown.texts.items()}
    texts = before | {name: _edited(before.get(name, ""), text, look) for name, text in sent.texts.items()}
    for code in languages:
        if not texts.get(f"instruction_{code}"):
            raise Malformed(f"the instruction in {code} is empty")
    texts = {name: text for name, text in texts.items() if text}
    scored_as = shown.rendering or task
    protocol = protocols[scored_as.protocol] if scored_as else None
    needs_no_checklist = not shown.checklist and shown.instructions and protocol and not protocol.scores_checklist
    left_empty = not trimmed("".join(sent.checklist))
    checklist = () if needs_no_checklist and left_empty else _edited_checklist(shown.checklist, sent.checklist, look)
    if (checklist, texts) == (shown.checklist, before):
        if verdict.startswith("fix"):
            raise Malformed("it is marked as fixed, but nothing was changed")
        return Verdict.ACCEPT, None

    def by_language(kind: str) -> dict[str, str]:
        return {name.removeprefix(kind): text for name, text in texts.items() if name.startswith(kind)}

    edited = Content(
        sources=shown.sources,
        target=shown.target,
        instructions=by_language("instruction_"),
        checklist=checklist,
        explicit=by_language("explicit_"),
        rationale=texts.get("rationale", ""),
        consistency=shown.consistency,
        rendering=shown.rendering,
    )
    fault = fault_in(edited, languages)
    if protocol and not fault:
        fault = protocol.scoring_fault(checklist)
    if fault:
        raise Malformed(fault)
    return Verdict.FIX, edited


def record(project: OpenProject, decision: Decision, fix: Content | None) -> bool:
    """Store a decision, with its revision if it is a fix. False if it was stored before."""
    ledger = project.ledger
    with project.db.transaction():
        if not ledger.add_decision(decision):
            return False
        if fix and not is_known_bad(decision.sample):
            _revise(project, decision, fix)
    return True


def _revise(project: OpenProject, decision: Decision, content: Content) -> None:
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


def _edited(shown: str, sent: str, look: Callable[[str], str]) -> str:
    """The text that was sent, or exactly the one that was shown if they look alike."""
    if look(sent) in (look(shown), NOT_SHOWN):
        return shown
    return _tidy(well_formed(sent)) if trimmed(sent) else ""


def _edited_checklist(
    shown: tuple[Question, ...], lines: Sequence[str], look: Callable[[str], str]
) -> tuple[Question, ...]:
    """The checklist that was sent, with the exact wording of each question that looks like one that was shown."""
    if as_seen("\n".join(lines)) == NOT_SHOWN:
        check_length(len(shown))
        return shown
    sent = from_lines(map(well_formed, lines))
    exact = {item.question for item in shown}
    wordings = {look(question): question for question in sorted(exact)}
    checklist = []
    for item in sent:
        if item.question not in exact:
            item = item.model_copy(update={"question": wordings.get(look(item.question), item.question)})
        checklist.append(item)
    return tuple(checklist)


def _tidy(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.strip().splitlines())
