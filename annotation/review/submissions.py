"""Turning what a reviewer sent, from any front end, into a decision and perhaps a new revision."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ...core.errors import Malformed
from ...core.formats.names import folded
from ...core.formats.text import as_seen, before_autocorrect, trimmed, well_formed
from ...core.project import OpenProject
from ...core.reviews.approval import MISMATCHES
from ...core.samples.checklist_lines import from_lines
from ...core.samples.content_checks import check_length, fault_in
from ...core.samples.mismatches import is_outdated
from ...core.samples.protocols import Protocols
from ...core.samples.records import Challenge, Content, Decision, Question, Verdict, is_known_bad
from ...core.samples.tasks import Task
from ...core.settings import Round
from .revising import follow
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
    """The verdict, and the new content if it is a fix or another candidate. Raises `Malformed`.

    Edited text is a fix even if it is marked accepted, because nobody else has seen it. Text that looks as it was
    shown is not edited.
    """
    verdict = folded(sent.verdict)
    if verdict in ("reject", "rejected"):
        if not trimmed(sent.reason):
            raise Malformed("a rejection needs a reason")
        return Verdict.REJECT, None
    if verdict == "redraft":
        if not shown.can_redraft:
            raise Malformed("only what a model at an endpoint drafted can be redrafted; fix it or reject it")
        if not trimmed(sent.reason):
            raise Malformed("a redraft needs a reason, which tells the model what to do differently")
        return Verdict.REDRAFT, None
    if verdict.startswith("candidate"):
        return Verdict.CHOOSE, _candidate(shown, verdict.removeprefix("candidate").strip(" _-#:"))
    if verdict not in ("accept", "accepted", "fix", "fixed", "written", "overrule", "overruled"):
        raise Malformed(
            "the verdict must be accept, fix or reject, or else redraft, overrule or candidate with its number, "
            f'not "{sent.verdict[:50]}"'
        )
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
        return Verdict.OVERRULE if verdict.startswith("overrule") else Verdict.ACCEPT, None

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
        challenge=_challenge_after(shown, by_language("instruction_")),
    )
    fault = fault_in(edited, languages)
    if protocol and not fault:
        fault = protocol.scoring_fault(checklist)
    if fault:
        raise Malformed(fault)
    return Verdict.FIX, edited


def _challenge_after(shown: Shown, instructions: Mapping[str, str]) -> Challenge | None:
    """Reviewers cannot edit the reason for a difficulty, so it goes if it states a value that their fix replaced."""
    challenge = shown.challenge
    if challenge and is_outdated(challenge.why, shown.instructions, instructions):
        return challenge.model_copy(update={"why": ""})
    return challenge


def _candidate(shown: Shown, number: str) -> Content:
    """The content of one of the other candidates, which has no checklist yet."""
    others = shown.candidates
    if not others:
        raise Malformed("this sample has no other candidate")
    chosen = others.get(f"candidate {number}")
    if not chosen:
        raise Malformed(f"the verdict must name one of the other candidates: {', '.join(others)}")
    return Content(sources=shown.sources, target=shown.target, **dict(chosen))


def check_settles(round: Round, verdict: Verdict, shown: Shown) -> None:
    """Raise `Malformed` for a plain accept of a sample that waits only because its texts disagree."""
    if round is MISMATCHES and verdict == Verdict.ACCEPT and shown.mismatches:
        raise Malformed("its texts still disagree; fix them, or choose overrule if they do agree")


def record(project: OpenProject, decision: Decision, content: Content | None) -> bool:
    """Store a decision, with the revision that it leads to. False if it was stored before."""
    with project.db.transaction():
        if not project.ledger.add_decision(decision):
            return False
        if not is_known_bad(decision.sample):
            follow(project.ledger, decision, content)
    return True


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
