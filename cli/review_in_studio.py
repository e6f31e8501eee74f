"""One pass of stage 4 through Label Studio."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from ..annotation.review.board import review_boards
from ..annotation.studio.server import OWNER
from ..annotation.studio.sync import Pushed, Sync
from ..core.models.spending import Budget
from ..core.project import OpenProject
from ..core.samples.records import Verdict
from .app import count
from .review_summary import replace_rejected, summary


def sync_once(project: OpenProject, budget: Budget) -> tuple[dict[str, Any], list[str]]:
    sync, boards = Sync(project), review_boards(project)
    recorded: Counter[Verdict] = sum((sync.pull(board) for board in boards), Counter())
    replaced = replace_rejected(project, budget)
    pushed = [sync.push(board) for board in boards]
    rounds = [waiting_in(sync, result) for result in pushed if result.url]
    values, lines = summary(project, recorded, replaced)
    return values | {"rounds": rounds}, [*lines, *(line for round in rounds for line in waiting_lines(round))]


def waiting_in(sync: Sync, pushed: Pushed) -> dict[str, Any]:
    people = set(sync.people.values()) - {OWNER}
    ballots = [ballot for ballot in pushed.ballots if not ballot.optional]
    waiting_for: Counter[str] = Counter()
    stuck = 0
    for ballot in ballots:
        due, skipped = ballot.due, pushed.skips.get(ballot.subject, ())
        able = [name for name in set(due.panel.members or people) if due.admits(name) and name not in skipped]
        waiting_for.update(able)
        stuck += len(able) < due.needed
    return {
        "round": pushed.round,
        "url": pushed.url,
        "sent": pushed.new,
        "waiting": len(ballots),
        "disputed": sum(ballot.due.disputed for ballot in ballots),
        "returned": pushed.returned,
        "waiting_for": dict(sorted(waiting_for.items())),
        "no_account": sorted(set(waiting_for) - set(people)),
        "too_few_people": stuck,
    }


def waiting_lines(round: dict[str, Any]) -> Iterator[str]:
    if not round["waiting"]:
        return
    notes = "".join(f", {round[key]:,} {key}" for key in ("disputed", "returned") if round[key])
    yield f"Round {round['round']}: {count(round['waiting'], 'sample')}{notes}. {round['url']}"
    names = [
        f"{name} ({number:,}{', no account yet' * (name in round['no_account'])})"
        for name, number in round["waiting_for"].items()
    ]
    if names:
        yield f"  Waiting for {', '.join(names)}."
    if round["too_few_people"]:
        yield (
            f"  {round['too_few_people']:,} need someone who has not written, judged or skipped them. Invite a "
            "reviewer, name another expert, or see `solo` and `quorum` under [review]."
        )
