"""Pulling decisions from Label Studio and pushing what is due. Either can be repeated or cut short."""

import json
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ...core.errors import EditwrightError, Malformed
from ...core.formats.hashing import digest
from ...core.progress import notice, progress
from ...core.project import OpenProject
from ...core.reviews.boards import Ballot, Board
from ...core.samples.records import Decision, Verdict
from .api import Gone, RemoteProject, Studio, Unreachable
from .contents import TaskContent, content_of
from .pictures import publish
from .projects import BoardProjects
from .routing import Offer, offers
from .tasks import Annotation, RemoteTask, Ticket, fields_of, read_tasks, save_tickets

_BATCH = 1000
_ATTEMPTS = 3
# An import whose answer was lost may still commit. This long after, it is taken to have failed.
_GRACE_SECONDS = 45.0


@dataclass(frozen=True)
class Pushed:
    """What a round has open in Label Studio after a push."""

    round: str
    url: str | None
    ballots: list[Ballot]
    new: int
    returned: int
    skips: Mapping[str, set[str]]  # who skipped each subject


class Sync:
    """Keeps boards in step with Label Studio: `pull` records people's answers, and `push` offers what is due."""

    def __init__(self, project: OpenProject) -> None:
        self._project = project
        self.studio = Studio(project)
        self._remotes = BoardProjects(project, self.studio)
        self._tasks: dict[int, list[RemoteTask]] = {}
        self.people = self.studio.people()

    def pull(self, board: Board) -> Counter[Verdict]:
        """Record the answers that are new, and count their verdicts."""
        ledger = self._project.ledger
        answers = []
        for remote in self._remotes.of(board):
            for task in self._fetch(remote):
                answers += [(annotation, task.ticket) for annotation in task.annotations if not annotation.skipped]
        known = ledger.decision_keys()
        verdicts: Counter[Verdict] = Counter()
        with self._project.db.transaction():
            for annotation, ticket in sorted(answers, key=lambda pair: (pair[0].updated, pair[0].id)):
                decision = _decision(annotation, ticket)
                if decision.key in known:
                    continue
                if not decision.reason:
                    try:
                        decision = board.receive(decision, fields_of(annotation.raw["result"]))
                    except Malformed as problem:
                        decision = replace(decision, verdict=Verdict.RETURNED, reason=str(problem))
                ledger.add_decision(decision)
                verdicts[decision.verdict] += 1
        return verdicts

    def push(self, board: Board) -> Pushed:
        """Offer the board's open ballots, and close the tasks that are no longer due. Call it after `pull`."""
        ballots = board.ballots()
        remote = self._remotes.current(board, create=bool(ballots))
        remotes = self._remotes.of(board)
        all_tasks = [task for each in remotes for task in self._tasks.get(each.id, [])]
        wanted = offers(board.name, ballots, all_tasks, self._project.ledger.decisions(), self.people.values())
        for earlier in remotes:
            if earlier != remote:
                self._route(self._tasks[earlier.id], {})
        if remote is None:
            return Pushed(board.name, None, ballots, 0, 0, {})
        contents = self._contents(board, remote, wanted)
        self._refresh(self._tasks.get(remote.id, []), contents)
        new = self._import(remote, contents)
        if any(wanted[ticket].barred or wanted[ticket].needed != remote.overlap for ticket in new):
            self._fetch(remote)
        self._route(self._tasks.get(remote.id, []), wanted)
        skips = {
            task.ticket.subject: task.skipped_by for task in self._tasks.get(remote.id, []) if not task.ticket.returned
        }
        url = f"{self.studio.public_url}/projects/{remote.id}/data?labeling=1"
        returned = [ticket for ticket in wanted if ticket.returned]
        return Pushed(board.name, url, ballots, len(new), len(returned), skips)

    def _fetch(self, remote: RemoteProject) -> list[RemoteTask]:
        exported = self.studio.tasks(remote.id)
        authors = [annotation["completed_by"] for task in exported for annotation in task["annotations"]]
        if any(isinstance(author, int) and author not in self.people for author in authors):
            self.people = self.studio.people()  # Someone signed up a moment ago.
        self._tasks[remote.id] = read_tasks(self._project.db, exported, self.people)
        return self._tasks[remote.id]

    def _contents(
        self, board: Board, remote: RemoteProject, wanted: Mapping[Ticket, Offer]
    ) -> dict[Ticket, TaskContent]:
        """What each task should show, with its images put where browsers can load them."""
        if not wanted:
            return {}
        forms = {ticket: board.form(offer.ballot) for ticket, offer in wanted.items()}
        assets = {asset for form in forms.values() for asset in form.images.values() if asset}
        holder = remote if self.studio.managed else self._remotes.for_uploads()
        addresses = publish(self._project, self.studio, holder, assets)
        language = self._project.settings.review.screen_language
        return {ticket: content_of(ticket, wanted[ticket], form, addresses, language) for ticket, form in forms.items()}

    def _refresh(self, tasks: Sequence[RemoteTask], contents: Mapping[Ticket, TaskContent]) -> None:
        """Bring what open tasks show up to date, such as with a dispute, before they are offered to anyone new."""
        stale = [task for task in tasks if task.ticket in contents and task.data != contents[task.ticket].data]
        if not stale:
            return
        with progress("Updating samples", len(stale)) as advance:
            for task in stale:
                with suppress(Gone):
                    self.studio.set_data(task.id, contents[task.ticket].data)
                advance(1)

    def _import(self, remote: RemoteProject, wanted: Mapping[Ticket, TaskContent]) -> list[Ticket]:
        def missing() -> list[Ticket]:
            present = {task.ticket for task in self._tasks.get(remote.id, [])}
            return [ticket for ticket in wanted if ticket not in present]

        self._await_lost_import(remote)
        new = missing()
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                self._send(remote, {ticket: wanted[ticket] for ticket in missing()})
                break
            except Unreachable as error:
                if not error.maybe_done or attempt == _ATTEMPTS:
                    raise
                self._await_lost_import(remote)
                self._fetch(remote)
        return new

    def _send(self, remote: RemoteProject, wanted: Mapping[Ticket, TaskContent]) -> None:
        if not wanted:
            return
        db = self._project.db
        save_tickets(db, wanted)
        tickets = list(wanted)
        with progress("Sending samples", len(tickets)) as advance:
            for start in range(0, len(tickets), _BATCH):
                batch = tickets[start : start + _BATCH]
                db.set_fact(f"importing:{remote.id}", {"key": batch[-1].key, "since": time.time()})
                tasks = [wanted[ticket].for_import(remote.overlap) for ticket in batch]
                try:
                    self.studio.import_tasks(remote.id, tasks)
                except EditwrightError as error:
                    if not (isinstance(error, Unreachable) and error.maybe_done):
                        db.set_fact(f"importing:{remote.id}", None)
                    raise
                db.set_fact(f"importing:{remote.id}", None)
                advance(len(batch))

    def _await_lost_import(self, remote: RemoteProject) -> None:
        """After a timeout or a kill, see whether the batch arrives before sending it again."""
        db = self._project.db
        lost = db.fact(f"importing:{remote.id}")
        if not lost:
            return
        notice("An import got no answer. Checking whether it arrived.")
        deadline = min(time.time(), lost["since"] + self._project.settings.review.timeout) + _GRACE_SECONDS
        while lost["key"] not in {task.ticket.key for task in self._fetch(remote)} and time.time() < deadline:
            time.sleep(1)
        db.set_fact(f"importing:{remote.id}", None)

    def _route(self, tasks: Sequence[RemoteTask], wanted: Mapping[Ticket, Offer]) -> None:
        """Open, close and bar tasks to match what is wanted. Tasks that are not wanted stay, closed."""
        users = {name: id for id, name in self.people.items()}
        seen = set()
        for task in sorted(tasks, key=lambda task: not task.answered_by):
            with suppress(Gone):
                if task.ticket in seen and not task.answered_by:
                    self.studio.delete_if_unanswered(task.id)
                    continue
                offer = None if task.ticket in seen else wanted.get(task.ticket)
                seen.add(task.ticket)
                if offer:
                    self._set_bars(task, offer.barred, users)
                # A task is full by the count of people, but taken by the count of answers, doubles included.
                answers = sum(not annotation.skipped for annotation in task.annotations)
                overlap = answers + offer.needed if offer else len(task.answered_by)
                if overlap != task.overlap and (offer or task.overlap is None or task.overlap > overlap):
                    self.studio.set_overlap(task.id, overlap, full=offer is None)

    def _set_bars(self, task: RemoteTask, barred: frozenset[str], users: Mapping[str, int]) -> None:
        for name in sorted(barred - {annotation.author for annotation in task.annotations}):
            self.studio.bar(task.id, users[name])
        for annotation in task.annotations:
            if annotation.is_bar and annotation.author not in barred:
                self.studio.unbar(annotation.id)


def _decision(annotation: Annotation, ticket: Ticket) -> Decision:
    """An annotation as a decision that counts for nothing yet. It has a reason if it must never count."""
    raw = annotation.raw
    reason = ""
    if not annotation.author:
        reason = "its author has no account any more"
    elif annotation.editor != annotation.author:
        reason = f"it was changed by {annotation.editor or 'someone else'}"
    key = "studio:" + digest(ticket.key, annotation.id, raw.get("created_at"), annotation.updated, raw["result"])
    seconds = annotation.seconds if annotation.seconds and annotation.seconds > 0 else None
    where = ticket.round, ticket.subject, ticket.sample
    return Decision(key, *where, annotation.author or "unknown", Verdict.IGNORED, reason, seconds, json.dumps(raw))
