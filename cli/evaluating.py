"""The commands that score models: evaluate, report and rank."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..core.formats.words import count
from ..evaluation.protocols import PROTOCOLS
from .app import HERE, app
from .options import (
    RESULTS,
    AsJson,
    Batch,
    BatchPause,
    Benchmark,
    Brief,
    Budget,
    Config,
    ForgetBatches,
    Images,
    JudgeModel,
    Judges,
    JudgeUrl,
    Layout,
    Mapping,
    Only,
    Outputs,
    Split,
    WaitForBatches,
)
from .printing import fields_of, show, span, table, usage_words

if TYPE_CHECKING:
    from ..evaluation.summary import Leaderboard, LeaderboardRow, Summary
    from ..workflows.scoring.benchmarks import PublishedBenchmark
    from ..workflows.scoring.evaluating import Evaluated
    from ..workflows.scoring.ranking import Ranked

    Protocol = str
else:
    Protocol = Literal[*PROTOCOLS]


@app.command()
def evaluate(
    benchmark: Benchmark = None,
    outputs: Outputs = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="For results and the judge's replies.")] = RESULTS,
    config: Config = None,
    split: Split = None,
    layout: Layout = None,
    mapping: Mapping = None,
    images: Images = None,
    only: Only = None,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Score N samples, spread over the tasks.")
    ] = None,
    language: Annotated[str | None, typer.Option(metavar="CODE", help="Of a table's instructions.")] = None,
    prompts: Annotated[Path | None, typer.Option(metavar="DIR", help="Your wording for the judge.")] = None,
    protocol: Annotated[Protocol | None, typer.Option(help="In place of each sample's own.")] = None,
    dimension: Annotated[str | None, typer.Option(metavar="NAME", help="Compare pairs on this one alone.")] = None,
    similarity_model: Annotated[
        list[str] | None, typer.Option(metavar="ROLE=NAME", help="Another `clip` or `dino` for `similarity`.")
    ] = None,
    scores: Annotated[Path | None, typer.Option(metavar="FILE", help="Another judge's scores, as a table.")] = None,
    scale: Annotated[str | None, typer.Option(metavar="LOW:HIGH", help="What those scores range over.")] = None,
    judge_url: JudgeUrl = None,
    judge_model: JudgeModel = None,
    judges: Judges = None,
    brief: Brief = False,
    controls: Annotated[bool, typer.Option("--controls", help="Add the editors `unchanged` and `unrelated`.")] = False,
    budget: Budget = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check the outputs, estimate the cost, and stop.")] = False,
    batch: Batch = False,
    wait: WaitForBatches = False,
    every: BatchPause = 60,
    forget_batches: ForgetBatches = False,
    as_json: AsJson = False,
) -> None:
    """Stage 7: score each model's outputs on a release or any table, and write a leaderboard and a report."""
    from ..curation.importing.locating import TableOptions
    from ..evaluation.judging.panel import Spending
    from ..workflows.scoring.evaluating import EvaluateOptions, estimate, judge_outputs
    from ..workflows.scoring.judges import JudgeOptions

    options = EvaluateOptions(
        benchmark=benchmark,
        outputs=outputs,
        out=out,
        judges=JudgeOptions(judge_url or (), judge_model or (), judges, brief),
        spending=Spending(budget, batch, every if wait else None),
        protocol=protocol,
        dimension=dimension,
        controls=controls,
        forget_batches=forget_batches,
        table=TableOptions("", config, split, layout, mapping or (), images),
        language=language,
        only=only or (),
        limit=limit,
        prompts=prompts,
        scores=scores,
        scale=scale,
        similarity_models=similarity_model or (),
    )
    if dry_run:
        ahead = estimate(HERE, options)
        show(as_json, ahead, [f"Still to judge: about {usage_words(ahead.usage)}."])
        return
    result = judge_outputs(HERE, options)
    values = fields_of(result.summary) | fields_of(result, without=("summary", "budget_counts_calls"))
    show(as_json, values, _evaluated_lines(result))


@app.command()
def benchmarks(as_json: AsJson = False) -> None:
    """List the published benchmarks whose layout and arithmetic `evaluate`, `generate` and `import` know."""
    from ..workflows.scoring.benchmarks import published_benchmarks

    listed = published_benchmarks()
    show(as_json, {"benchmarks": listed}, _benchmark_lines(listed))


@app.command()
def report(
    results: Annotated[list[Path], typer.Argument(metavar="RESULTS...", help="--out folders of `evaluate`.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the joint results.")],
    as_json: AsJson = False,
) -> None:
    """Join results into one leaderboard, if they have the same release, judges and protocol."""
    from ..workflows.scoring.evaluating import join

    result = join(results, out)
    lines = [*_summary_lines(result.summary), f"Open {result.report.resolve()}"]
    show(as_json, fields_of(result.summary) | {"report": result.report}, lines)


@app.command()
def rank(
    votes: Annotated[Path, typer.Argument(help="A table with model_a, model_b, winner (a, b, tie) and maybe sample.")],
    ties: Annotated[Literal["half", "davidson"], typer.Option(help="Half a win each, or Davidson's model.")] = "half",
    position_bias: Annotated[bool, typer.Option("--position-bias", help="Fit an advantage for slot A.")] = False,
    prior: Annotated[float, typer.Option(min=0, max=1e6, metavar="X", help="Pull toward 1000; 0 is none.")] = 0.1,
    bootstrap: Annotated[int, typer.Option(min=0, metavar="N", help="Rounds for the intervals.")] = 1000,
    seed: Annotated[int, typer.Option(min=0, metavar="N")] = 0,
    as_json: AsJson = False,
) -> None:
    """Fit Elo ratings with intervals to any file of pairwise votes."""
    from ..workflows.scoring.ranking import rank

    result = rank(votes, ties=ties, position_bias=position_bias, prior=prior, bootstrap=bootstrap, seed=seed)
    tables = {"models": result.models.to_dicts(), "comparisons": result.comparisons.to_dicts()}
    show(as_json, tables | fields_of(result), _ranked_lines(result))


def _benchmark_lines(listed: Sequence["PublishedBenchmark"]) -> Iterator[str]:
    for one in listed:
        judged = f"; official judge {' and '.join(one.judges)}" if one.judges else ""
        yield f"{one.title} (--layout {one.layout})"
        yield f"  samples  {one.source or f'a folder with {one.files[0]}'}"
        yield f"  outputs  {one.outputs}"
        yield f"  score    {one.protocol}, {one.headline}{judged}"
    yield "Score one with `editwright evaluate SAMPLES OUTPUTS --judge-url URL --judge-model MODEL`."


def _evaluated_lines(result: "Evaluated") -> Iterator[str]:
    yield from _summary_lines(result.summary)
    if result.usage.calls:
        yield f"This run: {usage_words(result.usage)}."
    if result.over_budget:
        unit = "calls" if result.budget_counts_calls else "money"
        if result.model_calls or result.in_batches:
            yield f"The budget, which counts {unit}, is used up. Run this again to go on."
        else:
            yield f"The budget, which counts {unit}, allows nothing more. Raise it."
    if result.in_batches:
        yield f"{result.in_batches:,} requests wait in batches. Run this again later."
    yield f"Open {result.report.resolve()}"


def _summary_lines(summary: "Summary") -> Iterator[str]:
    from ..evaluation.reporting.figures import column_meanings

    yield summary.opening
    headline, *others = summary.leaderboards
    yield from _leaderboard_lines(headline)
    for board in others:
        if any(row.scored for row in board.models):
            yield from _leaderboard_lines(board)
    yield "A model's place is one more than the number of models that beat it by a real gap."
    yield from (f"{name} {meaning}" for name, meaning in column_meanings(summary.leaderboards).items())
    yield from (f"Override: {override}." for override in summary.overrides)
    yield from summary.warnings


def _leaderboard_lines(board: "Leaderboard") -> Iterator[str]:
    from ..evaluation.protocols.similarity import Similarity
    from ..evaluation.reporting.figures import figure

    ranked = ", ranked by the effective score" if board.ranked_by == "effective" else ""
    yield f"{board.title} ({board.scale}, {count(board.samples, 'sample')}{ranked})"
    rows = [_columns(board, row) for row in board.models]
    yield from table([list(rows[0]), *(list(row.values()) for row in rows)])
    if board.protocol == Similarity.name:  # Papers report all of its measures side by side.
        names = list(board.models[0].dimensions)
        figures = [
            [f"  {row.model}", *(figure(row.dimensions[name], board.scale) for name in names)] for row in board.models
        ]
        yield from table([["  model", *names], *figures])


def _columns(board: "Leaderboard", row: "LeaderboardRow") -> dict[str, object]:
    from ..evaluation.reporting.figures import score_cells

    return {
        "  model": f"  {row.model} (control)" if row.control else f"  {row.model}",
        "place": board.place(row) or "–",
        **score_cells(board, row),
        "scored": row.scored,
        "unscored": row.unscored,
        "missing": row.missing,
    }


def _ranked_lines(result: "Ranked") -> Iterator[str]:
    rows = [[model, f"{elo:.0f}", span(low, high, "Elo")] for model, elo, low, high in result.models.rows()]
    yield from table([["model", "Elo", "95% interval"], *rows])
    votes = f"{count(result.votes, 'vote')}."
    yield f"{votes} Left out: {count(result.skipped, 'row')} with no winner or one model." if result.skipped else votes
    if result.position_bias is not None:
        yield f"Bias toward slot A: {result.position_bias:+z.3f} in log-odds."
