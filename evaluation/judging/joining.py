"""Joining the results of several runs into one."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ...core.errors import EditwrightError
from ..results import Results, SampleResult, Vote, read_results
from .grading import with_votes


def join_results(folders: Sequence[Path]) -> Results:
    """They must have the same conditions. A model may be in several only with the same outputs."""
    every = [read_results(folder) for folder in folders]
    first = every[0]
    rows = dict(first.by_model)
    votes = {_seat(vote): vote for vote in first.votes}
    for folder, other in zip(folders[1:], every[1:], strict=True):
        differing = first.conditions.differences(other.conditions)
        if differing:
            raise EditwrightError(
                f"{folders[0]} and {folder} differ in their {' and '.join(differing)}, so their scores do not compare. "
                "Evaluate all models in one run."
            )
        for model, theirs in other.by_model.items():
            ours = rows.get(model, theirs)
            if _outputs(ours) != _outputs(theirs):
                raise EditwrightError(f'{folder} has other outputs under the name "{model}". Rename one of the two.')
            rows[model] = {id: row if row.status == "scored" else theirs[id] for id, row in ours.items()}
        for vote in other.votes:
            if vote.winner or _seat(vote) not in votes:
                votes[_seat(vote)] = vote
    all_rows = [row for by_sample in rows.values() for row in by_sample.values()]
    all_votes = list(votes.values())
    return Results(
        plan=first.plan,
        conditions=first.conditions,
        overrides=list(dict.fromkeys(override for results in every for override in results.overrides)),
        controls=tuple(dict.fromkeys(model for results in every for model in results.controls)),
        judged=with_votes(first.plan, all_rows, all_votes),
        votes=all_votes,
        stores=tuple(store for results in every for store in results.stores),
    )


def _seat(vote: Vote) -> tuple[str, ...]:
    """What two votes share if they answer the same question."""
    return vote.sample, vote.dimension, vote.model_a, vote.model_b, vote.judge


def _outputs(rows: Mapping[str, SampleResult]) -> dict[str, str | None]:
    return {id: row.output for id, row in rows.items()}
