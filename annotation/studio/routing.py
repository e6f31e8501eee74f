"""Who should be offered each task. Label Studio Community assigns nothing, but its stream never offers a
task to someone who answered or skipped it, or to anyone once `overlap` people have answered."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from ...core.reviews.boards import Ballot
from ...core.samples.records import Decision, Verdict
from .tasks import TO_FIXER, RemoteTask, Ticket


@dataclass(frozen=True)
class Offer:
    """How a ballot is offered as a task: to how many more people, and to whom not."""

    ballot: Ballot
    needed: int
    barred: frozenset[str]
    returned: Decision | None = None  # an answer that did not count, for whose author alone this task is


def offers(
    round: str,
    ballots: Sequence[Ballot],
    tasks: Sequence[RemoteTask],
    decisions: Sequence[Decision],
    people: Collection[str],
) -> dict[Ticket, Offer]:
    """One task for each ballot, and personal ones for its fixer and for whoever gave an answer that did not count."""
    answered: dict[str, set[str]] = {}
    for task in tasks:
        answered.setdefault(task.ticket.subject, set()).update(task.answered_by)
    latest = {(decision.subject, decision.reviewer): decision for decision in decisions if decision.round == round}
    wanted = {}
    for ballot in ballots:
        due = ballot.due
        for_others = replace(ballot, fixer="")
        # Outsiders have no link to an experts' round, so they need no bar on each of its tasks.
        seated = people if due.panel.members is None else [name for name in people if name in due.panel.members]
        barred = frozenset(name for name in seated if not due.admits(name))
        wanted[Ticket(round, ballot.subject, ballot.sample)] = Offer(for_others, due.needed, barred)
        for name in sorted(answered.get(ballot.subject, ())):
            decision = latest.get((ballot.subject, name))
            if decision and due.admits(name):
                ticket = Ticket(round, ballot.subject, ballot.sample, decision.key)
                wanted[ticket] = Offer(for_others, 1, frozenset(people) - {name}, decision)
        if ballot.fixer in people and not due.admits(ballot.fixer):
            decision = latest.get((ballot.subject, ballot.fixer))
            if not decision or decision.verdict == Verdict.RETURNED:
                ticket = Ticket(round, ballot.subject, ballot.sample, decision.key if decision else TO_FIXER)
                wanted[ticket] = Offer(ballot, 1, frozenset(people) - {ballot.fixer}, decision)
    return wanted
