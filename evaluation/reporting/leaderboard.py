"""From results to leaderboards: one for each protocol, and an overall one if several give scores."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from statistics import fmean

import polars as pl

from ..benchmarks.cases import Case
from ..benchmarks.plan import Plan
from ..protocols.exact import Exact
from ..protocols.pairwise import Pairwise
from ..protocols.scores import STRICT_PASS, Score
from ..results import Results, SampleResult, Status, votes_table
from ..statistics.aggregation import Aggregator, Estimate
from ..statistics.intervals import ROUNDS
from ..statistics.ranking import Ranking, Unrankable, rank
from ..summary import Leaderboard, LeaderboardRow

OVERALL = "overall"
ELO = "Elo"
_MOST_DIMENSIONS = 6

Column = Callable[[Score], float | None]


def leaderboards(results: Results) -> list[Leaderboard]:
    """The headline one comes first. Samples in different languages are never averaged, and English leads."""
    languages = _grouped(results.plan.cases, lambda case: case.language)
    if len(languages) == 1:
        return _of_one_language(results, results.plan.cases)
    return [
        replace(board, language=language or "no language given")
        for language in sorted(languages, key=lambda language: language != "en")
        for board in _of_one_language(results, languages[language])
    ]


def _of_one_language(results: Results, cases: Sequence[Case]) -> list[Leaderboard]:
    plan = results.plan
    groups = _grouped(cases, lambda case: case.protocol)
    compared = {name: cases for name, cases in groups.items() if plan.protocols[name].compares_pairs}
    scored = {name: cases for name, cases in groups.items() if name not in compared}
    if len(scored) > 1:
        scored = {OVERALL: [case for cases in scored.values() for case in cases], **scored}
    boards = [_by_scores(results, name, cases) for name, cases in scored.items()]
    return boards + [_by_votes(results, name, cases) for name, cases in compared.items()]


def coverage(results: Results, model: str, cases: Sequence[Case]) -> Counter[Status]:
    """Count a model's samples by their status."""
    return Counter(results.by_model[model][case.id].status for case in cases)


def _by_scores(results: Results, protocol: str, cases: Sequence[Case]) -> Leaderboard:
    plan = results.plan
    is_overall = protocol == OVERALL
    accuracy = plan.headline == "accuracy"

    def aggregator(part: Sequence[Case]) -> Aggregator:
        return Aggregator(
            plan, part, results.by_model, as_percent=is_overall, measure="accuracy" if accuracy else "score"
        )

    whole = aggregator(cases)
    subsets = {name: aggregator(part) for name, part in _by_subset(plan, cases).items()}
    tasks = {name: aggregator(part) for name, part in _by_task(cases).items()}
    columns = {} if is_overall else _dimension_columns(results, cases) | plan.protocols[protocol].extra_columns()
    rows = [
        replace(
            _row(results, model, cases, whole.estimate(model)),
            dimensions={name: _column_mean(whole, model, column) for name, column in columns.items()},
            subsets={name: part.score(model) for name, part in subsets.items()},
            tasks={name: part.score(model) for name, part in tasks.items()},
        )
        for model in results.by_model
    ]
    if accuracy:  # The protocol's own score takes the place of the column that has become the headline.
        scores = Aggregator(plan, cases, results.by_model)
        for row in rows:
            row.dimensions.pop(STRICT_PASS, None)
            row.dimensions["score"] = scores.score(row.model)
    board = Leaderboard(protocol, str(whole.scale), len(cases), rows, [], measure="accuracy" if accuracy else "")
    judged = [by_sample[case.id] for by_sample in results.by_model.values() for case in cases]
    ranking = whole
    if all(row.effect for row in judged if row.score is not None):
        effective = Aggregator(plan, cases, results.by_model, measure="effective")
        board = replace(board, models=_with_effects(results, cases, rows, effective))
        # The score of `exact` is its effective score already.
        if plan.headline == "effective" and protocol != Exact.name:
            board, ranking = replace(board, ranked_by="effective"), effective
    models = _best_first(board.models, lambda row: board.as_ranked(row).score)
    return replace(board, models=models, comparisons=ranking.gaps(results.controls))


def _with_effects(
    results: Results, cases: Sequence[Case], rows: Sequence[LeaderboardRow], whole: Aggregator
) -> list[LeaderboardRow]:
    def effective_in(parts: dict[str, list[Case]]) -> dict[str, Aggregator]:
        return {
            name: Aggregator(results.plan, part, results.by_model, measure="effective") for name, part in parts.items()
        }

    subsets, tasks = effective_in(_by_subset(results.plan, cases)), effective_in(_by_task(cases))
    successes = Aggregator(results.plan, cases, results.by_model, measure="success")
    completed = []
    for row in rows:
        estimate, success = whole.estimate(row.model), successes.score(row.model)
        completed.append(
            replace(
                row,
                effective=estimate.score,
                effective_low=estimate.low,
                effective_high=estimate.high,
                effective_subsets={name: part.score(row.model) for name, part in subsets.items()},
                effective_tasks={name: part.score(row.model) for name, part in tasks.items()},
                success=None if success is None else success / 100,
            )
        )
    return completed


def _dimension_columns(results: Results, cases: Sequence[Case]) -> dict[str, Column]:
    """A column for each of the most common dimensions, in the order in which they first appear."""
    counts = Counter[str]()
    for model in results.editors or results.controls:
        for case in cases:
            counts.update(results.by_model[model][case.id].dimensions.keys())
    # Rubrics differ from task to task and may have dozens between them. Measures are few, and all are reported.
    is_judged = results.plan.protocol_of(cases[0]).needs_judge
    common = dict(counts.most_common(_MOST_DIMENSIONS if is_judged else None))
    return {name: lambda score, name=name: score.dimensions.get(name) for name in counts if name in common}


def _column_mean(aggregator: Aggregator, model: str, column: Column) -> float | None:
    def read(row: SampleResult) -> float | None:
        return None if row.score is None else column(Score(row.score, row.dimensions, row.strict))

    return aggregator.mean(model, read)


def _by_votes(results: Results, protocol: str, cases: Sequence[Case]) -> Leaderboard:
    """The models are rated by their votes against one another. Controls are then set on that scale."""
    everyone = _rated(results, protocol, cases, list(results.by_model))
    if not results.controls:
        return everyone
    among_models = _rated(results, protocol, cases, results.editors)
    if among_models.note:  # As with a single model, the controls are all that there is to compare with.
        return everyone
    models = [row for row in everyone.models if not row.control]
    controls = [_on_scale_of(models, row) for row in everyone.models if row.control]
    with_controls = [gap for gap in everyone.comparisons if {gap.better, gap.worse} & set(results.controls)]
    return replace(
        among_models,
        models=_best_first([*among_models.models, *controls]),
        comparisons=among_models.comparisons + with_controls,
    )


def _on_scale_of(models: Sequence[LeaderboardRow], control: LeaderboardRow) -> LeaderboardRow:
    """Move a control's ratings by as much as brings the models' mean in the same fit to 1000."""

    def moved(rating: float | None, of_models: Iterable[float | None]) -> float | None:
        known = [value for value in of_models if value is not None]
        return rating + 1000 - fmean(known) if rating is not None and known else None

    def moved_parts(read: Callable[[LeaderboardRow], dict[str, float | None]]) -> dict[str, float | None]:
        return {name: moved(value, (read(row)[name] for row in models)) for name, value in read(control).items()}

    scores = [row.score for row in models]
    return replace(
        control,
        score=moved(control.score, scores),
        low=moved(control.low, scores),
        high=moved(control.high, scores),
        dimensions=moved_parts(lambda row: row.dimensions),
        subsets=moved_parts(lambda row: row.subsets),
        tasks=moved_parts(lambda row: row.tasks),
    )


def _rated(results: Results, protocol: str, cases: Sequence[Case], models: Sequence[str]) -> Leaderboard:
    """Rate these models by the votes among them."""
    rules = results.plan.pairwise_of(cases[0])
    # Forfeits alone give no rating.
    judged = [model for model in models if coverage(results, model, cases)["scored"]]
    votes = votes_table(results.votes).drop_nulls("winner")
    votes = votes.filter(_on_samples(cases), pl.col("model_a").is_in(judged), pl.col("model_b").is_in(judged))
    try:
        ranking = _rank(rules, votes, ROUNDS)
    except Unrankable as problem:
        rows = [_row(results, model, cases, Estimate()) for model in models]
        return Leaderboard(protocol, ELO, len(cases), _best_first(rows), [], note=str(problem))

    def ratings(chosen: pl.Expr) -> dict[str, float]:
        try:
            return _rank(rules, votes.filter(chosen), rounds=0).ratings
        except Unrankable:
            return {}

    common = Counter(votes["dimension"]).most_common(_MOST_DIMENSIONS)
    dimensions = {name: ratings(pl.col("dimension") == name) for name, _ in common}
    subsets = {name: ratings(_on_samples(part)) for name, part in _by_subset(results.plan, cases).items()}
    tasks = {name: ratings(_on_samples(part)) for name, part in _by_task(cases).items()}
    estimates = {model: Estimate(elo, *ranking.interval(model)) for model, elo in ranking.ratings.items()}
    rows = [
        replace(
            _row(results, model, cases, estimates.get(model, Estimate())),
            dimensions={name: part.get(model) for name, part in dimensions.items()},
            subsets={name: part.get(model) for name, part in subsets.items()},
            tasks={name: part.get(model) for name, part in tasks.items()},
        )
        for model in models
    ]
    return Leaderboard(
        protocol, ELO, len(cases), _best_first(rows), ranking.gaps(results.controls), ranking.position_bias
    )


def _rank(rules: Pairwise, votes: pl.DataFrame, rounds: int) -> Ranking:
    if votes.is_empty():
        raise Unrankable("No comparison counts yet. Ratings need two models with outputs, and a judge's votes.")
    return rank(votes, ties=rules.ties, position_bias=True, prior=rules.prior, rounds=rounds)


def _on_samples(cases: Sequence[Case]) -> pl.Expr:
    return pl.col("sample").is_in([case.id for case in cases])


def _row(results: Results, model: str, cases: Sequence[Case], estimate: Estimate) -> LeaderboardRow:
    counts = coverage(results, model, cases)
    return LeaderboardRow(
        model=model,
        score=estimate.score,
        low=estimate.low,
        high=estimate.high,
        scored=counts["scored"],
        unscored=counts["unscored"],
        missing=counts["missing"],
        control=model in results.controls,
    )


def _best_first(
    rows: Sequence[LeaderboardRow], by: Callable[[LeaderboardRow], float | None] = lambda row: row.score
) -> list[LeaderboardRow]:
    return sorted(rows, key=lambda row: (by(row) is None, -(by(row) or 0), -(row.score or 0), row.model))


def _by_subset(plan: Plan, cases: Sequence[Case]) -> dict[str, list[Case]]:
    subsets = _grouped(cases, lambda case: plan.tasks[case.task].subset)
    for case in cases:
        for group in case.groups:
            subsets.setdefault(group, []).append(case)
    return subsets


def _by_task(cases: Sequence[Case]) -> dict[str, list[Case]]:
    return _grouped(cases, lambda case: case.task)


def _grouped(cases: Iterable[Case], key: Callable[[Case], str]) -> dict[str, list[Case]]:
    groups: dict[str, list[Case]] = {}
    for case in cases:
        groups.setdefault(key(case), []).append(case)
    return groups
