"""Joining the results of several runs into one, and keeping what an earlier run found."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ...core.errors import EditwrightError
from ...core.progress import notice
from ..results import Results, SampleResult, Vote, intact_results, read_results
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
    controls = tuple(dict.fromkeys(model for results in every for model in results.controls))
    return Results(
        plan=first.plan,
        conditions=first.conditions,
        overrides=list(dict.fromkeys(override for results in every for override in results.overrides)),
        controls=controls,
        judged=with_votes(first.plan, all_rows, all_votes, controls),
        votes=all_votes,
        stores=tuple(store for results in every for store in results.stores),
        generated={model: made for results in every for model, made in results.generated.items()},
    )


def with_earlier_judgements(results: Results, folder: Path) -> Results:
    """Where the judge gave nothing this time, keep what the results in `folder` say about the very same outputs.

    This happens if the stored replies were lost, which leaves those results as the one record of them.
    """
    earlier = intact_results(folder)
    if earlier is None or earlier.conditions != results.conditions:
        return results
    same = {
        (row.model, row.sample): row
        for row in earlier.judged
        if row.model in results.by_model and results.by_model[row.model][row.sample].output == row.output
    }
    rows = []
    for row in results.judged:
        before = same.get((row.model, row.sample), row)
        is_lost = before.status == "scored" and row.status == "unscored"
        rows.append(before if is_lost and not results.plan.protocols[row.protocol].compares_pairs else row)
    counted = {_seat(vote) for vote in results.votes if vote.winner}
    comparable = [
        vote for vote in earlier.votes if {(vote.model_a, vote.sample), (vote.model_b, vote.sample)} <= same.keys()
    ]
    lost_votes = [vote for vote in comparable if vote.winner and _seat(vote) not in counted]
    # Forfeits follow from the judged votes, and were never paid for.
    if rows == results.judged and all(vote.forfeit for vote in lost_votes):
        return results
    notice(f"The replies behind the results in {folder} are gone, so their judgements are kept as they are.")
    failure = next((vote.evidence for vote in results.votes if not vote.winner), "") or next(
        (row.reason for row in results.judged if row.status == "unscored" and not results.votes), ""
    )
    if failure:
        notice(f"This run did not get them again: {failure}")
    votes = list({_seat(vote): vote for vote in (*results.votes, *lost_votes)}.values())
    return replace(results, judged=with_votes(results.plan, rows, votes, results.controls), votes=votes)


def _seat(vote: Vote) -> tuple[str, ...]:
    """What two votes share if they answer the same question."""
    return vote.sample, vote.dimension, vote.model_a, vote.model_b, vote.judge


def _outputs(rows: Mapping[str, SampleResult]) -> dict[str, str | None]:
    return {id: row.output for id, row in rows.items()}
