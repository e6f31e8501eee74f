"""Whether one judge can take another's place: their scores of the same outputs, and the leaderboards that follow."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from ...core.errors import EditwrightError
from ..benchmarks.cases import Case
from ..protocols.scores import PERCENT, Scale
from ..reporting.leaderboard import leaderboards
from ..results import Results, SampleResult
from ..statistics.intervals import Gap
from ..summary import Leaderboard
from .calibration import Calibration, calibrate
from .numbers import spearman
from .ratings import Rating, beside_the_judge, scaled_dimensions, share_of_scale

Output = tuple[str, str]  # a model and a sample


@dataclass(frozen=True)
class OrderChange:
    """What becomes of the first judge's headline leaderboard under the second. Each pair has its better model first."""

    first: list[str]  # the models, the best first
    second: list[str]
    spearman: float | None
    kept: list[tuple[str, str]]  # real gaps under both
    lost: list[tuple[str, str]]  # real under the first, and either way not under the second
    reversed: list[tuple[str, str]]  # real under the first, and real the other way under the second
    gained: list[tuple[str, str]]  # real under the second alone


@dataclass(frozen=True)
class JudgeComparison:
    """A second judge against the first, on the outputs that both scored."""

    outputs: int
    by_name: int  # of those, how many are taken to be the same since a side has scores and no image
    left_out: dict[str, int]  # outputs, by the reason
    same_rules: bool  # if not, prompts or arithmetic differ as well as the judge
    scale: str  # the first judge's, on which `scores` are
    scores: list[Calibration]  # a bias is the second judge's offset; none for pairwise results
    uncompared: list[str]  # dimensions that they do not share
    order: OrderChange


def compare_judges(first: Results, second: Results) -> JudgeComparison:
    shared, left_out = _same_outputs(first, second)
    if not shared:
        reasons = "; ".join(f"{number:,} {reason}" for reason, number in left_out.items()) or "neither scored any"
        raise EditwrightError(
            f"The two results share no scored output: {reasons}. "
            "Run `editwright evaluate` on the same benchmark and outputs with each judge, each with its own --out."
        )
    by_name = sum(not (_row(first, output).output and _row(second, output).output) for output in shared)
    first, second = _narrowed(first, shared), _narrowed(second, shared)
    scales = {protocol.scale for protocol in first.plan.protocols.values()}
    scale = scales.pop() if len(scales) == 1 else PERCENT
    theirs = scaled_dimensions(second)
    dimensions = [name for name in scaled_dimensions(first) if name in theirs]
    every = dict.fromkeys(name for results in (first, second) for row in results.judged for name in row.dimensions)
    scores = []
    for dimension in (None, *dimensions):
        rated = beside_the_judge(second, _as_ratings(first, scale, dimension), scale, dimension)
        if rated:
            scores.append(calibrate(rated, dimension))
    return JudgeComparison(
        outputs=len(shared),
        by_name=by_name,
        left_out=dict(left_out),
        same_rules=_rules(first) == _rules(second),
        scale=str(scale),
        scores=scores,
        uncompared=[name for name in every if name not in dimensions],
        order=_order_change(leaderboards(first)[0], leaderboards(second)[0]),
    )


def _same_outputs(first: Results, second: Results) -> tuple[set[Output], Counter[str]]:
    """Outputs with scores of their own go before those that were compared in pairs, as on the leaderboard."""
    ours, theirs = _scored(first), _scored(second)
    left_out = Counter({"that only one judge scored": len(ours ^ theirs)})
    alone, in_pairs = set[Output](), set[Output]()
    for output in sorted(ours & theirs):
        one, other = _row(first, output), _row(second, output)
        is_pairwise = first.plan.protocols[one.protocol].compares_pairs
        if not _is_same_sample(first.plan.by_id[one.sample], second.plan.by_id[one.sample]):
            left_out["whose sample has another source or instruction"] += 1
        elif one.output and other.output and one.output != other.output:
            left_out["whose image differs, or was prepared differently for the judge"] += 1
        elif is_pairwise != second.plan.protocols[other.protocol].compares_pairs:
            left_out["that one judge compared in pairs and the other scored alone"] += 1
        else:
            (in_pairs if is_pairwise else alone).add(output)
    if alone:
        left_out["of pairwise tasks, which are not on the headline leaderboard"] = len(in_pairs)
    return alone or in_pairs, +left_out


def _scored(results: Results) -> set[Output]:
    rows = (row for row in results.judged if row.model not in results.controls)
    return {(row.model, row.sample) for row in rows if row.status == "scored"}


def _row(results: Results, output: Output) -> SampleResult:
    model, sample = output
    return results.by_model[model][sample]


def _is_same_sample(one: Case, other: Case) -> bool:
    same_files = bool(one.released) and one.released == other.released
    return one.instruction == other.instruction and (same_files or one.sources == other.sources)


def _narrowed(results: Results, shared: Collection[Output]) -> Results:
    """The results as if nothing but these outputs had been scored."""
    models, samples = {model for model, _ in shared}, {sample for _, sample in shared}
    cases = [case for case in results.plan.cases if case.id in samples]
    plan = results.plan.only(cases, {case.protocol: results.plan.protocol_of(case) for case in cases})
    rows = [
        row
        if (row.model, row.sample) in shared
        else SampleResult(row.model, row.sample, row.task, row.protocol, "unscored")
        for row in results.judged
        if row.model in models and row.sample in samples
    ]
    votes = [
        vote
        for vote in results.votes
        if (vote.model_a, vote.sample) in shared and (vote.model_b, vote.sample) in shared
    ]
    return replace(results, plan=plan, controls=(), judged=rows, votes=votes)


def _rules(results: Results) -> tuple[str, str | None, str]:
    return results.plan.rules_hash, results.plan.dimension, results.plan.judging.questions


def _as_ratings(results: Results, scale: Scale, dimension: str | None) -> list[Rating]:
    shares = ((row, share_of_scale(results, row, dimension)) for row in results.judged)
    return [
        Rating(row.model, row.sample, scale.at(share), dimension=dimension)
        for row, share in shares
        if share is not None
    ]


def _order_change(first: Leaderboard, second: Leaderboard) -> OrderChange:
    ours, theirs = (
        {row.model: row.score for row in map(board.as_ranked, board.models) if row.score is not None}
        for board in (first, second)
    )
    both = [model for model in ours if model in theirs]
    before, after = _real(first.comparisons), _real(second.comparisons)
    scores = np.array([(ours[model], theirs[model]) for model in both])
    return OrderChange(
        first=both,
        second=[model for model in theirs if model in ours],
        spearman=spearman(scores[:, 0], scores[:, 1]) if len(both) > 2 else None,
        kept=[pair for pair in before if pair in after],
        lost=[pair for pair in before if pair not in after and pair[::-1] not in after],
        reversed=[pair for pair in before if pair[::-1] in after],
        gained=[pair for pair in after if pair not in before and pair[::-1] not in before],
    )


def _real(gaps: Collection[Gap]) -> list[tuple[str, str]]:
    return [(gap.better, gap.worse) for gap in gaps if gap.real]
