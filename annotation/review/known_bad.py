"""Known-bad samples: one sample's images with another's text. They are no samples, so no release has them."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from ...core.formats.hashing import digest, draw
from ...core.project import OpenProject
from ...core.project.status import SampleStatus
from ...core.reviews.approval import Due
from ...core.reviews.boards import Ballot
from ...core.reviews.rounds import Panel
from ...core.samples.records import (
    KNOWN_BAD,
    Challenge,
    Content,
    Decision,
    Origin,
    Revision,
    Sample,
    Verdict,
    is_known_bad,
)
from ...core.settings import Round


def known_bad_ballots(project: OpenProject, round: Round, statuses: Sequence[SampleStatus]) -> list[Ballot]:
    """The known-bad samples that still need votes, as long as the round has real work."""
    settings = project.settings
    hosts = [
        status.sample for status in statuses if status.live and status.review.due and status.review.due.round == round
    ]
    if not (hosts and settings.review.known_bad):
        return []
    made = _make_missing(project, round, hosts, statuses)
    answers: dict[str, list[Decision]] = {}
    for decision in project.ledger.decisions():
        if is_known_bad(decision.sample) and decision.verdict not in (Verdict.IGNORED, Verdict.RETURNED):
            answers.setdefault(decision.subject, []).append(decision)
    panel = Panel(round.quorum, settings.review.experts if round.by == "experts" else None)
    tasks = project.tasks()
    ballots = []
    for host, (task, subject) in made.items():
        voted = frozenset(answer.reviewer for answer in answers.get(subject, []) if panel.admits(answer.reviewer))
        if len(voted) < round.quorum and task in tasks:
            due = Due(round, panel, voted, round.quorum - len(voted))
            ballots.append(Ballot(subject, _name(round, host), task, due, optional=True))
    return ballots


def host_of(known_bad: str) -> str:
    """The id of the sample whose images a known-bad one has."""
    return known_bad.removeprefix(KNOWN_BAD).partition(":")[2]


def _make_missing(
    project: OpenProject, round: Round, hosts: Sequence[Sample], statuses: Sequence[SampleStatus]
) -> dict[str, tuple[str, str]]:
    """Give a seeded share of `hosts` a wrong text. Return the task and revision for every host that has one."""
    settings = project.settings
    rows = project.db.rows("SELECT host, task, revision FROM known_bad WHERE round = ?", round.name)
    made = {host: (task, revision) for host, task, revision in rows}
    with project.db.transaction():
        for host in hosts:
            drawn = draw(settings.seed, "known-bad", round.name, host.id) < settings.review.known_bad
            if not drawn or host.id in made:
                continue
            revision = _wrong_text(project, round, host, statuses)
            if revision:
                made[host.id] = host.task, project.ledger.add_revision(revision)
                project.db.run("INSERT INTO known_bad VALUES (?, ?, ?, ?)", round.name, host.id, *made[host.id])
    return made


def _name(round: Round, host: str) -> str:
    return f"{KNOWN_BAD}{round.name}:{host}"


def _wrong_text(project: OpenProject, round: Round, host: Sample, statuses: Sequence[SampleStatus]) -> Revision | None:
    """A revision that looks like the host's in all but its words: with a difficulty and candidates if that has them."""
    real = project.ledger.current(host)
    others = _others(project, host, real.content, statuses)
    first = next(others, None)
    if not first:
        return None
    proposals = chain(
        first.alternatives, chain.from_iterable((other.content.proposal, *other.alternatives) for other in others)
    )
    alternatives = tuple(islice(proposals, len(real.alternatives)))
    challenge = None
    if real.content.challenge:
        challenge = first.content.challenge or Challenge(difficulty=real.content.challenge.difficulty)
    of_host = {"sources": real.content.sources, "target": real.content.target, "rendering": real.content.rendering}
    return Revision(
        sample=_name(round, host.id),
        content=first.content.model_copy(update=of_host | {"challenge": challenge}),
        origin=Origin.TEMPLATE,
        author="known-bad",
        alternatives=alternatives,
    )


def _others(project: OpenProject, host: Sample, real: Content, statuses: Sequence[SampleStatus]) -> Iterator[Revision]:
    """Text from another task is wrong for certain; failing that, take text that was written for other images."""
    drafted = [status.sample for status in statuses if status.sample.revision and not status.mismatches]
    others = [sample for sample in drafted if set(sample.sources).isdisjoint(host.sources)]
    for other in sorted(others, key=lambda other: (other.task == host.task, digest(host.id, other.id))):
        revision = project.ledger.current(other)
        if not revision.awaits and revision.content.instructions != real.instructions:
            yield revision
