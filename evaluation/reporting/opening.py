"""The words with which a report opens: who leads, and how surely."""

from collections.abc import Iterator, Sequence

from ...core.formats.words import count
from ..benchmarks.controls import UNCHANGED
from ..results import Results
from ..summary import Leaderboard, LeaderboardRow
from .figures import figure, listed, span
from .leaderboard import ELO
from .photos_needed import MOST_PHOTOS, photos_to_show
from .standing import Standing

_MANY_MISSING = 0.1  # of a board's samples


def opening(results: Results, boards: Sequence[Leaderboard]) -> str:
    """The headline leaderboard in full, and then who leads in each other language."""
    by_language: dict[str, Standing] = {}
    for board in boards:
        standing = Standing(results, board)
        if standing.models:
            by_language.setdefault(board.language, standing)
    if not by_language:
        return "No model has a score yet." if results.editors else "Only controls were scored, so no model leads."
    first, *others = by_language.values()
    where = f"In {_language(first)}, " if first.board.language else ""
    sentences = [where + _lead(first), *_doubts(first), *_against_controls(first), *_in_other_languages(others)]
    return " ".join(sentences)


def _too_few_photos(standing: Standing) -> str:
    among = f" among {len(standing.models)} models" if len(standing.models) > 2 else ""
    return (
        f"With {count(standing.photos(), 'photo')}, no gap{among} can be real: "
        f"even a clean sweep takes {standing.fewest_photos}."
    )


def control_words(control: str) -> str:
    return "making no edit" if control == UNCHANGED else "an unrelated image"


def _lead(standing: Standing) -> str:
    leader, *others = standing.models
    scale = standing.board.ranking_scale
    score = f"{_measure(standing.board)} of {figure(leader.score, scale)}"
    if not others:
        sentence = f"{leader.model} is the only model ranked, with {score}"
        if leader.low is not None:
            sentence += f" (95% interval {span(leader.low, leader.high, scale)})"
        return sentence + "."
    if len(standing.leaders) > 1:
        return f"{_names(standing.leaders)} tie for the lead, with {score}."
    if standing.rivals:
        return f"{leader.model} leads with {score}, but its lead over {_names(standing.rivals)} could be chance."
    runner_up = f"{others[0].model}'s {figure(others[0].score, scale)}"
    gaps = "the gap is real" if len(others) == 1 else "its gap to every other model is real"
    p = max(gap.p or 0 for gap in map(standing.gap_to, others) if gap)
    sureness = "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
    return f"{leader.model} leads with {score} against {runner_up}, and {gaps} ({sureness})."


def _measure(board: Leaderboard) -> str:
    if board.ranked_by == "effective":
        return "an effective score"
    if board.scale == ELO:
        return "an Elo rating"
    return "an accuracy" if board.measure == "accuracy" else "a score"


def _doubts(standing: Standing) -> Iterator[str]:
    if standing.has_too_few_photos:
        yield _too_few_photos(standing)
    if standing.rivals and len(standing.leaders) == 1:
        yield from _what_it_would_take(standing, standing.rivals[0])
    first_two = standing.models[:2]
    if any(row.missing >= _MANY_MISSING * standing.board.samples for row in first_two):
        lacking = [f"{row.model} lacks {row.missing:,}" for row in first_two if row.missing]
        yield f"Of {count(standing.board.samples, 'output')}, {listed(lacking)}."


def _what_it_would_take(standing: Standing, rival: LeaderboardRow) -> Iterator[str]:
    gap = standing.gap_to(rival)
    if gap is None:
        yield f"No sample counts for both it and {rival.model}."
        return
    if gap.better == rival.model and gap.difference:
        yield f"On the samples that count for both, {rival.model} is ahead."
        return
    photos = standing.photos(gap)
    if gap.p is None or photos < 2:  # One photo says nothing of how gaps scatter.
        return
    needed = photos_to_show(gap, standing.family, photos)
    if standing.has_too_few_photos and needed == standing.fewest_photos:
        return
    number = f"over {MOST_PHOTOS:,}" if needed is None else f"about {_rounded_up(needed):,}"
    size = figure(gap.difference, standing.board.ranking_scale)
    yield f"It would take {number} photos, not {photos:,}, to show that a gap like the {size} to {rival.model} is real."


def _rounded_up(number: int) -> int:
    """To two digits, since it is an estimate."""
    step = 10 ** max(len(str(number)) - 2, 0)
    return -(-number // step) * step


def _against_controls(standing: Standing) -> Iterator[str]:
    leader = standing.models[0]
    unbeaten = [row for row in standing.controls if (row.score or 0) >= (leader.score or 0)]
    unsure = [row for row in standing.controls if not standing.really_beats(row)]
    if unbeaten:
        yield f"No model scores above {' or '.join(control_words(row.model) for row in unbeaten)}."
    elif unsure and not standing.has_too_few_photos:
        yield f"The lead over {' and '.join(control_words(row.model) for row in unsure)} could be chance."
    elif standing.controls and not unsure and len(standing.models) == 1:
        yield "Its lead over the controls is real."


def _in_other_languages(standings: Sequence[Standing]) -> Iterator[str]:
    languages: dict[str, list[str]] = {}
    for standing in standings:
        languages.setdefault(_lead_in_brief(standing), []).append(_language(standing))
    for lead, names in languages.items():
        yield f"In {listed(names)}, {lead}."


def _lead_in_brief(standing: Standing) -> str:
    leader = standing.models[0]
    if len(standing.models) == 1:
        return f"{leader.model} has {figure(leader.score, standing.board.ranking_scale)}"
    if len(standing.leaders) > 1:
        return f"{_names(standing.leaders)} tie"
    return f"{leader.model} leads by {'what could be chance' if standing.rivals else 'a real gap'}"


def _language(standing: Standing) -> str:
    language = standing.board.language
    is_given = any(case.language == language for case in standing.results.plan.cases)
    return language if is_given else "the samples with no language"


def _names(rows: Sequence[LeaderboardRow]) -> str:
    return listed([row.model for row in rows])
