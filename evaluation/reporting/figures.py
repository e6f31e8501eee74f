"""A leaderboard's figures as people read them, alike on the page, in Markdown and in the terminal."""

from collections.abc import Sequence

from ..protocols.exact import Exact
from ..protocols.iou import Iou
from ..protocols.scores import PERCENT
from ..summary import Leaderboard, LeaderboardRow
from .leaderboard import ELO

INTERVAL = "95% interval"
_MOST_NAMED = 4


def figure(value: float | None, scale: str) -> str:
    """Write a score with as many digits as its scale calls for."""
    return "–" if value is None else f"{value:z.{_digits(scale)}f}"


def span(low: float | None, high: float | None, scale: str) -> str:
    """Write an interval."""
    return "–" if low is None else f"{figure(low, scale)} to {figure(high, scale)}"


def _digits(scale: str) -> int:
    if scale == ELO:
        return 0
    low, high = map(float, scale.split(" to "))
    if high - low <= 2:
        return 4
    return 2 if high - low <= 10 else 1


def listed(names: Sequence[str]) -> str:
    """Names in a sentence. A long list ends in "and 5 others"."""
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def shows_effective(board: Leaderboard) -> bool:
    """The score of `exact` is its effective score already."""
    is_the_score = board.protocol == Exact.name and not board.measure
    return not is_the_score and any(row.effective is not None for row in board.models)


def shows_success(board: Leaderboard) -> bool:
    return any(row.success is not None for row in board.models)


def score_cells(board: Leaderboard, row: LeaderboardRow) -> dict[str, str]:
    """A model's scores by their headings. What it is ranked by comes first, with its interval."""
    ranked, scale = board.as_ranked(row), board.ranking_scale
    cells = {
        board.ranked_by: figure(ranked.score, scale),
        INTERVAL: span(ranked.low, ranked.high, scale),
    }
    cells["score"] = figure(row.score, board.scale)
    if shows_effective(board):
        cells["effective"] = figure(row.effective, str(PERCENT))
    if shows_success(board):
        cells["success"] = "–" if row.success is None else f"{row.success:.0%}"
    return cells


def column_meanings(boards: Sequence[Leaderboard]) -> dict[str, str]:
    """What the columns beside the score mean, each as the rest of a sentence that starts with its heading."""
    meanings = {}
    protocols = {board.protocol for board in boards if shows_effective(board)}
    if protocols == {Iou.name}:
        meanings["Effective"] = "is the score under the exact protocol, from 0 to 100, which forgives resampling."
    elif protocols:
        meanings["Effective"] = (
            "is the score (0 to 100) times the share of the edit that was made; a no-op or a blank earns nothing."
        )
        if Iou.name in protocols:
            meanings["Effective"] += " Under iou it is the exact protocol's score."
    if any(map(shows_success, boards)):
        meanings["Success"] = "is the share of outputs that pass: the edit was made, and the rest is in good order."
    return meanings
