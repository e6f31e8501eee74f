"""The commands that score models: generate, evaluate, report and rank."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from ..core.errors import EditwrightError
from ..core.formats.words import count
from ..evaluation.protocols import PROTOCOLS
from ..workflows.locating import find_release
from .app import HERE, app
from .options import AsJson, Batch, BatchPause, ForgetBatches, WaitForBatches
from .printing import show, table, usage_words

if TYPE_CHECKING:
    from ..core.settings import Judge, Settings
    from ..evaluation.summary import Summary

if TYPE_CHECKING:
    Protocol = str
else:
    Protocol = Literal[*PROTOCOLS]
Release = Annotated[
    str | None, typer.Argument(help="A release's folder, or ORG/NAME@VERSION. Default: the project's latest.")
]
Outputs = Annotated[
    Path | None, typer.Argument(help="A folder of MODEL/ID.png, or a JSONL index. Default: the project's outputs.")
]
JudgeUrl = Annotated[list[str] | None, typer.Option(metavar="URL", help="The judge's OpenAI-compatible endpoint.")]
JudgeModel = Annotated[
    list[str] | None, typer.Option(metavar="MODEL", help="Repeat it for several. With no URL, it runs in this process.")
]
Judges = Annotated[Path | None, typer.Option(metavar="FILE", help="A TOML file of [[judges]] blocks.")]
Brief = Annotated[bool, typer.Option("--brief", help="Ask one question at a time, for a judge that cannot write JSON.")]
Budget = Annotated[
    float | None,
    typer.Option(min=0, metavar="AMOUNT", help="This run's limit: money if the judges have prices, else calls."),
]
ResultsFolder = Annotated[Path, typer.Argument(metavar="[RESULTS]", help="The --out folder of `evaluate`.")]
RESULTS = Path("results")


def own_settings() -> "Settings | None":
    """Those of the project in this folder, if it is one."""
    from ..core.settings import FILE_NAME, load_settings

    return load_settings(Path(FILE_NAME)) if Path(FILE_NAME).is_file() else None


def own_judges() -> "Sequence[Judge]":
    settings = own_settings()
    return settings.active_judges if settings else ()


def outputs_folder(given: Path | None) -> Path:
    return given or Path(settings.evaluate.outputs if (settings := own_settings()) else "outputs").expanduser()


@app.command()
def generate(
    editor: Annotated[str, typer.Option(metavar="FILE.py:FUNCTION|MODEL", help="A function, or a model at --url.")],
    release: Release = None,
    outputs: Annotated[Path | None, typer.Argument(help="Gets a folder for this editor. Default: outputs.")] = None,
    url: Annotated[str | None, typer.Option(help="An OpenAI-compatible endpoint with images/edits.")] = None,
    name: Annotated[str | None, typer.Option(help="The name on the leaderboard. Default: the editor's.")] = None,
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="Of the instructions. Default: the first.")
    ] = None,
    explicit: Annotated[bool, typer.Option("--explicit", help="Spell implicit instructions out.")] = False,
    limit: Annotated[int | None, typer.Option(min=0, metavar="N", help="Make at most N outputs in this run.")] = None,
    concurrency: Annotated[int, typer.Option(min=1, max=512, metavar="N", help="Requests at once.")] = 4,
    api_key_env: Annotated[str, typer.Option(metavar="NAME", help="The variable with the key.")] = "OPENAI_API_KEY",
    as_json: AsJson = False,
) -> None:
    """Run an editing model over a release. A second run makes only what is missing."""
    from ..evaluation.editing import generate as generating
    from ..evaluation.editing.editors import editor_for
    from ..evaluation.run import check_folder
    from ..release.contents.manifest import trusted_manifest

    folder, model = find_release(HERE, release), editor_for(editor, url, concurrency, api_key_env)
    if name is not None and (Path(name).name != name or name[:1] in ("", ".")):
        raise EditwrightError(f'"{name}" cannot be a folder\'s name. Give a --name with no slash or leading dot.')
    check_folder(target := outputs_folder(outputs) / (name or generating.folder_name(model)), folder)
    result = generating.generate(
        folder, trusted_manifest(folder), model, target, language=language, explicit=explicit, limit=limit
    )
    lines = [
        f"{result.folder}: {result.made:,} made, {result.kept:,} there already, {len(result.failed):,} failed.",
        *(f"  {id}: {reason}" for id, reason in list(result.failed.items())[:5]),
        f"{result.left:,} are still to be made." * bool(result.left),
        "Run this again to retry them; until then they count as missing." * bool(result.failed),
    ]
    show(as_json, asdict(result), lines)


@app.command()
def evaluate(
    release: Release = None,
    outputs: Outputs = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="For results and the judge's replies.")] = RESULTS,
    protocol: Annotated[Protocol | None, typer.Option(help="In place of each sample's own.")] = None,
    dimension: Annotated[str | None, typer.Option(metavar="NAME", help="Compare pairs on this one alone.")] = None,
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
    """Stage 7: judge each model's outputs by the release's manifest, and write a leaderboard and a report."""
    from ..core.models import spending
    from ..core.progress import notice
    from ..evaluation.judging.panel import Spending
    from ..evaluation.judging.selection import choose_judges
    from ..evaluation.reporting.cautions import judge_cautions
    from ..evaluation.reporting.report import PAGE, write_report
    from ..evaluation.run import open_run
    from ..release.contents.manifest import trusted_manifest

    manifest = trusted_manifest(folder := find_release(HERE, release))
    chosen = choose_judges(
        manifest.judging.judges, own_judges(), judge_url or (), judge_model or (), judges, brief=brief
    )
    limits = Spending(budget, batch, every if wait else None)
    options: Any = {"protocol": protocol, "dimension": dimension, "controls": controls}
    place = outputs_folder(outputs)
    only_controls = controls and not (outputs or place.exists())
    with open_run(folder, manifest, None if only_controls else place, out, chosen, limits, **options) as run:
        files = {"unreadable": run.outputs.unreadable, "stray": run.outputs.stray}
        if forget_batches:
            spending.forget_batches(run.panel.db)
        if dry_run:
            ahead = run.forecast()
            return show(as_json, {"usage": asdict(ahead), **files}, [f"Still to judge: about {usage_words(ahead)}."])
        for caution in judge_cautions([judge.name for judge in run.panel.judges], list(run.plan.protocols)):
            notice(caution)
        summary = write_report(out, run.grade())
        spent = {
            "model_calls": run.panel.calls,
            "usage": asdict(run.panel.usage),
            "over_budget": run.panel.budget.exhausted,
            "in_batches": spending.in_batches(run.panel.db),
        }
    lines = [
        *summary_lines(summary),
        f"This run: {usage_words(run.panel.usage)}." * bool(run.panel.usage.calls),
        f"The budget, which counts {'calls' if run.panel.budget.in_calls else 'money'}, "
        f"{'is used up. Run this again to go on' if run.panel.budget.spent else 'allows nothing more. Raise it'}."
        * run.panel.budget.exhausted,
        f"{spent['in_batches']:,} requests wait in batches. Run this again later." * bool(spent["in_batches"]),
        f"Open {(out / PAGE).resolve()}",
    ]
    show(as_json, asdict(summary) | files | spent | {"report": out / PAGE}, lines)


@app.command()
def report(
    results: Annotated[list[Path], typer.Argument(metavar="RESULTS...", help="--out folders of `evaluate`.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the joint results.")],
    as_json: AsJson = False,
) -> None:
    """Join results into one leaderboard, if they have the same release, judges and protocol."""
    from ..evaluation.judging.joining import join_results
    from ..evaluation.reporting.report import PAGE, write_report

    summary = write_report(out, join_results(results))
    show(as_json, asdict(summary) | {"report": out / PAGE}, [*summary_lines(summary), f"Open {(out / PAGE).resolve()}"])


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
    from ..evaluation.statistics import ranking
    from ..evaluation.statistics.votes import read_votes

    found, skipped = read_votes(votes)
    fitted = ranking.rank(found, ties=ties, position_bias=position_bias, prior=prior, rounds=bootstrap, seed=seed)
    models: list[dict[str, Any]] = [
        dict(zip(("model", "elo", "low", "high"), (model, elo, *fitted.interval(model)), strict=True))
        for model, elo in zip(fitted.models, fitted.elo.tolist(), strict=True)
    ]
    values = {
        "models": models,
        "position_bias": fitted.position_bias,
        "tie_odds": {name or "all": odds for name, odds in fitted.tie_odds.items()} if ties == "davidson" else None,
        "comparisons": [asdict(gap) for gap in fitted.gaps()],
        "votes": len(found),
        "skipped": skipped,
    }
    rows = [[m["model"], f"{m['elo']:.0f}", span(m["low"], m["high"], "Elo")] for m in models]
    lines = [
        *table([["model", "Elo", "95% interval"], *rows]),
        f"{count(len(found), 'vote')}."
        + f" Left out: {count(skipped, 'row')} with no winner or one model." * bool(skipped),
        "" if fitted.position_bias is None else f"Bias toward slot A: {fitted.position_bias:+.3f} in log-odds.",
    ]
    show(as_json, values, lines)


def span(low: float | None, high: float | None, scale: str = "") -> str:
    from ..evaluation.reporting.report import figure

    return "–" if low is None else f"{figure(low, scale)} to {figure(high, scale)}"


def summary_lines(summary: "Summary") -> Iterator[str]:
    from ..evaluation.reporting.report import figure

    boards = summary.leaderboards
    for board in (own for own in boards if own is boards[0] or any(line.scored for line in own.models)):
        yield f"{board.protocol} ({board.scale}, {count(board.samples, 'sample')})"
        rows = [
            [
                f"  {line.model}{' (control)' * line.control}",
                board.place(line) or "–",
                figure(line.score, board.scale),
                span(line.low, line.high, board.scale),
                line.scored,
                line.unscored,
                line.missing,
            ]
            for line in board.models
        ]
        yield from table([["  model", "place", "score", "95% interval", "scored", "unscored", "missing"], *rows])
    yield "A model's place is one more than the number of models that beat it by a real gap."
    yield from (f"Override: {override}." for override in summary.overrides)
    yield from summary.warnings
