"""Known-bad samples: one sample's images with another's text. They are no samples, so no release has them."""

from collections.abc import Sequence

from ...core.formats.hashing import digest, draw
from ...core.project import OpenProject
from ...core.project.status import SampleStatus
from ...core.reviews.approval import Due
from ...core.reviews.boards import Ballot
from ...core.reviews.rounds import Panel
from ...core.samples.records import KNOWN_BAD, Decision, Origin, Revision, Verdict, is_known_bad
from ...core.settings import Round


def known_bad_ballots(project: OpenProject, round: Round, found: Sequence[SampleStatus]) -> list[Ballot]:
    """Those that are open while the round has real work."""
    settings = project.settings
    hosts = [s for s in found if s.live and s.review.due and s.review.due.round == round]
    if not (hosts and settings.review.known_bad):
        return []
    made = {
        host: rest
        for host, *rest in project.db.rows("SELECT host, task, revision FROM known_bad WHERE round = ?", round.name)
    }
    with project.db.transaction():
        for host in (status.sample for status in hosts):
            chosen = draw(settings.seed, "known-bad", round.name, host.id) < settings.review.known_bad
            if chosen and host.id not in made and (revision := _mismatch(project, round, host.id, found)):
                made[host.id] = [host.task, project.ledger.add_revision(revision)]
                project.db.run("INSERT INTO known_bad VALUES (?, ?, ?, ?)", round.name, host.id, *made[host.id])
    answers: dict[str, list[Decision]] = {}
    for decision in project.ledger.decisions():
        if is_known_bad(decision.sample) and decision.verdict not in (Verdict.IGNORED, Verdict.RETURNED):
            answers.setdefault(decision.subject, []).append(decision)
    panel = Panel(round.quorum, settings.review.experts if round.by == "experts" else None)
    ballots, tasks = [], project.tasks()
    for host, (task, subject) in made.items():
        voted = frozenset(d.reviewer for d in answers.get(subject, []) if panel.admits(d.reviewer))
        if len(voted) < round.quorum and task in tasks:
            due = Due(round, panel, voted, round.quorum - len(voted))
            ballots.append(Ballot(subject, _name(round, host), task, due, optional=True))
    return ballots


def _name(round: Round, host: str) -> str:
    return f"{KNOWN_BAD}{round.name}:{host}"


def _mismatch(project: OpenProject, round: Round, host_id: str, found: Sequence[SampleStatus]) -> Revision | None:
    """Text from another task is wrong for certain; failing that, take text that was written for other images."""
    host = project.ledger.sample(host_id)
    own = project.ledger.current(host).content
    others = [s.sample for s in found if s.sample.revision and set(s.sample.sources).isdisjoint(host.sources)]
    for other in sorted(others, key=lambda other: (other.task == host.task, digest(host.id, other.id))):
        text = project.ledger.current(other).content
        if text.instructions != own.instructions:
            content = text.model_copy(update={"sources": own.sources, "target": own.target})
            return Revision(sample=_name(round, host.id), content=content, origin=Origin.TEMPLATE, author="known-bad")
    return None
