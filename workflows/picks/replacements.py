"""How many picks drafting is likely to add, in place of those that it drops."""

from collections.abc import Sequence
from typing import NamedTuple

from ...core.project import OpenProject
from ...core.project.status import SampleStatus, State, sample_statuses
from ...curation.selection.filling import picks_left
from ...curation.selection.overview import overview
from ...curation.selection.pools import Pools

_FIT_WEIGHS = 4  # A pick's fit counts as much as this many drafts of its task.
_HIGHEST_RISK = 0.95


class Replacements(NamedTuple):
    """Numbers of picks."""

    likely: int | None  # None with neither a fit nor an earlier draft to go by
    most: int


def replacements(project: OpenProject) -> Replacements:
    """From each waiting pick's fit and its task's share of skips so far, within its spare images and its limit."""
    statuses = [status for status in sample_statuses(project) if not status.sample.imported]
    if not statuses or not project.catalog.counts()["ok"]:
        return Replacements(0, 0)
    tasks = project.tasks()
    state = overview(project, Pools(project), list(tasks.values()))
    waiting = {status.sample.id for status in statuses if status.state in (State.UNDRAFTED, State.FAILED)}
    all_skipped, all_tried = _skips(statuses)
    likely = 0.0
    most = 0
    known = True
    for supply in state.tasks:
        task = tasks[supply.id]
        room = max(0, min(supply.spare, picks_left(project, task, statuses)))
        picks = [pick for pick in state.picks if pick.task == task.id and pick.id in waiting]
        skipped, tried = _skips([status for status in statuses if status.sample.task == task.id])
        expected = float(task.quota - supply.picked) if skipped else 0
        for pick in picks:
            if pick.fit is None and not all_tried:
                known = known and not room
                continue
            prior = all_skipped / all_tried if pick.fit is None else 1 - pick.fit
            risk = min((skipped + _FIT_WEIGHS * prior) / (tried + _FIT_WEIGHS), _HIGHEST_RISK)
            expected += risk / (1 - risk)  # A replacement may be dropped in its turn.
        likely += min(expected, room)
        most += room if picks or expected else 0
    return Replacements(round(likely) if known else None, most)


def _skips(statuses: Sequence[SampleStatus]) -> tuple[int, int]:
    """How many of these samples drafting dropped, and how many it has tried."""
    skipped = sum(status.state == State.SKIPPED for status in statuses)
    return skipped, skipped + sum(status.sample.revision is not None for status in statuses)
