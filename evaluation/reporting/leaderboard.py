"""From results to leaderboards: one for each protocol, and an overall one if several give scores."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import polars as pl

from ..benchmarks.plan import Case
from ..protocols.scores import SCALES
from ..results import Results, votes_table
from ..statistics.aggregation import Aggregator, Estimate
from ..statistics.intervals import ROUNDS, Gap
from ..statistics.ranking import Ranking, Unrankable, rank

OVERALL = "overall"
_MOST_DIMENSIONS = 6


@dataclass(frozen=True)
class Line:
    model: str
    score: float | None
    low: float | None
    high: float | None
    scored: int
    unscored: int
    missing: int
    control: bool
    dimensions: dict[str, float | None] = field(default_factory=dict)
    subsets: dict[str, float | None] = field(default_factory=dict)
    tasks: dict[str, float | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Leaderboard:
    protocol: str
    scale: str
    samples: int
    models: list[Line]  # the best first
    comparisons: list[Gap]
    position_bias: float | None = None
    note: str = ""

    def place(self, line: Line) -> int | None:
        """One more than the number of models that are really better."""
        return None if line.score is None else 1 + sum(gap.real and gap.worse == line.model for gap in self.comparisons)


def leaderboards(results: Results) -> list[Leaderboard]:
    """The headline one first."""
    groups: dict[str, list[Case]] = {}
    for case in results.plan.cases:
        groups.setdefault(case.protocol, []).append(case)
    compared = groups.pop("pairwise", None)
    if len(groups) > 1:
        groups = {OVERALL: [case for cases in groups.values() for case in cases], **groups}
    boards = [_by_scores(results, name, cases) for name, cases in groups.items()]
    return [*boards, _by_votes(results, compared)] if compared else boards


def coverage(results: Results, model: str, cases: Sequence[Case]) -> dict[str, int]:
    counts = Counter(results.by_model[model][case.id].status for case in cases)
    return {status: counts[status] for status in ("scored", "unscored", "missing")}


def _line(results: Results, model: str, cases: Sequence[Case], estimate: Estimate, **parts: Any) -> Line:
    values: dict[str, Any] = asdict(estimate) | coverage(results, model, cases) | parts
    return Line(model, control=model in results.controls, **values)


def _in_order(lines: Sequence[Line]) -> list[Line]:
    return sorted(lines, key=lambda line: (line.score is None, -(line.score or 0), line.model))


def _parts(results: Results, cases: Sequence[Case]) -> dict[str, dict[str, list[Case]]]:
    parts: dict[str, dict[str, list[Case]]] = {"subsets": {}, "tasks": {}}
    for case in cases:
        parts["subsets"].setdefault(results.plan.tasks[case.task].subset, []).append(case)
        parts["tasks"].setdefault(case.task, []).append(case)
    return parts


def _by_scores(results: Results, protocol: str, cases: Sequence[Case]) -> Leaderboard:
    plan, rows, mixed = results.plan, results.by_model, protocol == OVERALL
    aggregator = Aggregator(plan, cases, rows)
    parts = {
        kind: {name: Aggregator(plan, own, rows, as_percent=mixed) for name, own in groups.items()}
        for kind, groups in _parts(results, cases).items()
    }
    names = Counter(name for own in rows.values() for case in cases for name in own[case.id].dimensions)
    shown = [name for name in names if not mixed and name in dict(names.most_common(_MOST_DIMENSIONS))]
    lines = []
    for model in rows:
        dimensions = {name: aggregator.mean(model, lambda row, name=name: row.dimensions.get(name)) for name in shown}
        if protocol == "reasoning":
            dimensions["strict pass"] = aggregator.mean(model, lambda row: row.strict and 100 * row.strict)
        scores = {kind: {name: part.score(model) for name, part in own.items()} for kind, own in parts.items()}
        lines.append(_line(results, model, cases, aggregator.estimate(model), dimensions=dimensions, **scores))
    low, high = SCALES.get(protocol, (0, 100))
    return Leaderboard(protocol, f"{low} to {high}", len(cases), _in_order(lines), aggregator.gaps())


def _by_votes(results: Results, cases: Sequence[Case]) -> Leaderboard:
    rules, votes = results.plan.protocols["pairwise"], votes_table(results.votes).drop_nulls("winner")
    # Forfeits alone give no rating.
    judged = [model for model in results.by_model if coverage(results, model, cases)["scored"]]
    votes = votes.filter(pl.col("model_a").is_in(judged) & pl.col("model_b").is_in(judged))

    def fitted(own: pl.DataFrame, rounds: int = 0) -> Ranking:
        if own.is_empty():
            raise Unrankable("No comparison counts yet. Ratings need two models with outputs, and a judge's votes.")
        return rank(own, ties=rules["ties"], position_bias=True, prior=rules["prior"], rounds=rounds)

    def ratings(chosen: pl.Expr) -> dict[str, float]:
        try:
            ranking = fitted(votes.filter(chosen))
        except Unrankable:
            return {}
        return dict(zip(ranking.models, ranking.elo.tolist(), strict=True))

    try:
        ranking = fitted(votes, ROUNDS)
    except Unrankable as problem:
        lines = [_line(results, model, cases, Estimate()) for model in results.by_model]
        return Leaderboard("pairwise", "Elo", len(cases), _in_order(lines), [], note=str(problem))
    parts = {
        kind: {name: ratings(pl.col("sample").is_in([case.id for case in own])) for name, own in groups.items()}
        for kind, groups in _parts(results, cases).items()
    }
    names = [name for name, _ in Counter(votes["dimension"]).most_common(_MOST_DIMENSIONS)]
    parts["dimensions"] = {name: ratings(pl.col("dimension") == name) for name in names}
    elo = dict(zip(ranking.models, ranking.elo.tolist(), strict=True))
    lines = [
        _line(
            results,
            model,
            cases,
            Estimate(elo[model], *ranking.interval(model)) if model in elo else Estimate(),
            **{kind: {name: part.get(model) for name, part in own.items()} for kind, own in parts.items()},
        )
        for model in results.by_model
    ]
    return Leaderboard("pairwise", "Elo", len(cases), _in_order(lines), ranking.gaps(), ranking.position_bias)
