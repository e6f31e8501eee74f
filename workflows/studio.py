"""Running a project's Label Studio, and syncing with it once or until nothing waits for a person."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar

from ..annotation.studio import server
from ..core.errors import EditwrightError
from ..core.progress import notice
from ..core.project import OpenProject
from ..core.workspace.folder import Busy
from .opening import reading, working

if TYPE_CHECKING:
    from ..annotation.studio.sync import Sync
    from ..core.reviews.boards import Board


@dataclass(frozen=True)
class Started:
    """A running Label Studio, and the link at which reviewers sign up."""

    url: str
    invite: str


@dataclass(frozen=True)
class OpenRound:
    """What one round still waits for in Label Studio."""

    round: str
    url: str | None
    sent: int  # by this sync
    waiting: int
    disputed: int
    returned: int  # malformed answers that went back to their reviewers
    waiting_for: dict[str, int]  # how many each person could answer
    no_account: list[str]
    too_few_people: int  # samples for which not enough people are left


class Synced(Protocol):
    """The result of any one sync: of reviews, of face checks or of a study."""

    @property
    def rounds(self) -> Sequence[OpenRound]: ...


Result = TypeVar("Result", bound=Synced)


def start_studio(root: Path, host: str | None = None, port: int | None = None) -> Started:
    from ..annotation.studio.api import Studio

    with reading(root) as project:
        url = server.start(project, host, port).url
        return Started(url, Studio(project).invite_link())


def stop_studio(root: Path) -> bool:
    """False if it was not running."""
    with reading(root) as project:
        return server.stop(project)


def has_studio(project: OpenProject) -> bool:
    return bool(project.secret(server.URL))


def refuse_to_wait(wait: bool) -> None:
    """Sheets are filled in elsewhere, so there is nothing to sync with."""
    if wait:
        raise EditwrightError("--wait works with Label Studio only. Start one with `make studio`.")


def hand_out(sync: "Sync", board: "Board") -> OpenRound:
    """Make the board's tasks in Label Studio match what is due, and say who could answer them."""
    pushed = sync.push(board)
    people = set(sync.people.values()) - {server.OWNER}
    ballots = [ballot for ballot in pushed.ballots if not ballot.optional]
    waiting_for: Counter[str] = Counter()
    too_few_people = 0
    for ballot in ballots:
        skipped = pushed.skips.get(ballot.subject, ())
        members = set(ballot.due.panel.members or people)
        able = [name for name in members if ballot.due.admits(name) and name not in skipped]
        waiting_for.update(able)
        if len(able) < ballot.due.needed:
            too_few_people += 1
    return OpenRound(
        round=pushed.round,
        url=pushed.url,
        sent=pushed.new,
        waiting=len(ballots),
        disputed=sum(ballot.due.disputed for ballot in ballots),
        returned=pushed.returned,
        waiting_for=dict(sorted(waiting_for.items())),
        no_account=sorted(set(waiting_for) - people),
        too_few_people=too_few_people,
    )


def keep_syncing(
    root: Path,
    sync_once: Callable[[OpenProject], Result],
    pause: float | None,
    on_change: Callable[[Result], None] | None = None,
) -> Result:
    """Sync once or, with a `pause`, until no round waits. `on_change` gets each new state on the way."""
    from ..annotation.studio.api import Unreachable

    last: Result | str | None = None
    while True:
        try:
            with working(root) as project:  # Between syncs the project is free for other commands.
                result = sync_once(project)
        except (Unreachable, Busy) as error:
            if pause is None or last is None:
                raise
            if last != str(error):
                notice(f"{error} Still waiting.")
            last = str(error)
        else:
            if pause is None or not any(round.waiting for round in result.rounds):
                return result
            if on_change and result != last:
                on_change(result)
            last = result
        time.sleep(pause)
