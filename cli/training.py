"""The commands that make and test a judge: pairs, train-judge and score-judge."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..core.formats.words import count
from .app import HERE, app
from .options import AsJson, Brief, Budget, JudgeModel, Judges, JudgeUrl, Outputs, OutputsLicense, Release, SetLicense
from .printing import fields_of, preference_set_lines, shares, show, table

if TYPE_CHECKING:
    from ..training.judge.accuracy import Accuracy, JudgeScores
    from ..training.judge.tuning import TrainedJudge
    from ..training.pairs.pair_set import PairSet

Edit = Literal["add", "remove", "replace", "colour", "material", "size", "reference", "local", "person", "global"]
Labelled = Annotated[
    Path, typer.Argument(metavar="SET", help="A preference set's folder, or a table of labelled pairs.")
]
Network = Annotated[str | None, typer.Option(metavar="MODEL", help='A hub id, a folder, or "none".')]


@app.command()
def pairs(
    release: Release = None,
    outputs: Outputs = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets a folder for each version.")] = Path("pairs"),
    outputs_license: OutputsLicense = None,
    license: SetLicense = None,
    boxes: Annotated[Path | None, typer.Option(metavar="TABLE", help="Regions: id, and boxes in pixels.")] = None,
    edit: Annotated[Edit | None, typer.Option(help="In place of each task's own `edit`.")] = None,
    test_share: Annotated[float, typer.Option(min=0, max=1, metavar="X", help="Of samples, for the split test.")] = 0.2,
    lpips: Network = None,
    dino: Network = None,
    depth: Network = None,
    detector: Network = None,
    judge_url: JudgeUrl = None,
    judge_model: JudgeModel = None,
    judges: Judges = None,
    brief: Brief = False,
    budget: Budget = None,
    as_json: AsJson = False,
) -> None:
    """Build a preference data set from several models' outputs, labelled by metrics or by a VLM."""
    from ..training.pairs.networks import NetworkNames
    from ..workflows.scoring.judges import JudgeOptions
    from ..workflows.scoring.training import PairOptions, build_pairs

    networks = {"lpips": lpips, "dino": dino, "depth": depth, "detector": detector}
    options = PairOptions(
        outputs_license=outputs_license,
        license=license,
        boxes=boxes,
        edit=edit,
        test_share=test_share,
        networks=NetworkNames(**{job: name for job, name in networks.items() if name}),
        judges=JudgeOptions(judge_url or (), judge_model or (), judges, brief),
        budget=budget,
    )
    result = build_pairs(HERE, release, outputs, out, options)
    show(as_json, fields_of(result) | fields_of(result.written), _pair_lines(result, test_share))


@app.command("train-judge")
def train_judge(
    labelled: Labelled = Path("pairs"),
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the adapter and its checkpoints.")] = Path("judge"),
    base: Annotated[str, typer.Option(metavar="MODEL", help="A hub id or a folder.")] = "Qwen/Qwen3-VL-8B-Instruct",
    rank: Annotated[int, typer.Option(min=1, metavar="N")] = 64,
    alpha: Annotated[int, typer.Option(min=1, metavar="N")] = 128,
    dropout: Annotated[float, typer.Option(min=0, max=0.9, metavar="X")] = 0.05,
    epochs: Annotated[float, typer.Option(min=0.01, metavar="X")] = 3,
    learning_rate: Annotated[float, typer.Option(min=0, metavar="X")] = 2e-6,
    batch: Annotated[int, typer.Option(min=1, metavar="N", help="Pairs for each step.")] = 16,
    steps: Annotated[int | None, typer.Option(min=1, metavar="N", help="In place of --epochs.")] = None,
    save_every: Annotated[int, typer.Option(min=1, metavar="N", help="Steps between checkpoints.")] = 20,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, metavar="N")] = 0,
    as_json: AsJson = False,
) -> None:
    """Tune a VLM as a pairwise consistency judge, with LoRA. The defaults are PVC-Judge's recipe, and need a GPU."""
    from ..training.judge.recipe import Recipe
    from ..workflows.scoring.training import train_judge

    recipe = Recipe(base, rank, alpha, dropout, epochs, learning_rate, batch, steps, seed)
    result = train_judge(HERE, labelled, out, recipe, save_every=save_every)
    show(as_json, result, _trained_lines(result))


@app.command("score-judge")
def score_judge(
    labelled: Labelled = Path("pairs"),
    judge_url: JudgeUrl = None,
    judge_model: JudgeModel = None,
    judges: Judges = None,
    brief: Brief = False,
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the figures and the replies.")] = Path("judge-scores"),
    budget: Budget = None,
    as_json: AsJson = False,
) -> None:
    """Measure judges on the test split of labelled pairs, by task. An adapter is shown beside its base model."""
    from ..workflows.scoring.judges import JudgeOptions
    from ..workflows.scoring.training import score_judges

    options = JudgeOptions(judge_url or (), judge_model or (), judges, brief)
    result = score_judges(HERE, labelled, out, options, budget=budget)
    show(as_json, result, _score_lines(result))


def _pair_lines(result: "PairSet", test_share: float) -> Iterator[str]:
    yield from preference_set_lines(result.written)
    for reason, number in Counter(result.skipped.values()).most_common(8):
        yield f"  Skipped {count(number, 'sample')}: {reason}."
    if test_share > 0 and "test" not in result.written.splits:
        yield "No pair is in `test`: an image stays in its first split. For another split, choose a new --out."
    if result.metrics:
        yield f"Metrics: {', '.join(result.metrics)}."
    for job, reason in result.unavailable.items():
        yield f"Without {job}: {reason}"


def _trained_lines(result: "TrainedJudge") -> Iterator[str]:
    when = "now" if result.trained else "already"
    yield f"{result.adapter} {when} holds the adapter: {count(result.steps, 'step')} on {count(result.pairs, 'pair')}."
    rows = [
        [label, f"{score.loss:.3f}", f"{score.choice_loss:.3f}", _accuracy_cell(score)]
        for label, score in (("before", result.before), ("after", result.after))
        if score
    ]
    if rows:
        yield from table([["held out", "loss", "choice loss", "accuracy (95% interval)"], *rows])
    yield (
        f"It can judge other releases: --judge-model {result.adapter} "
        '--protocol pairwise --dimension "visual consistency"'
    )


def _score_lines(result: "JudgeScores") -> Iterator[str]:
    rows = [["task", *(judge.name for judge in result.judges)]]
    for task in result.judges[0].tasks:
        rows.append([task, *(_accuracy_cell(judge.tasks[task]) for judge in result.judges)])
    yield from table(rows)
    yield f"On {count(result.pairs, 'pair')} in both orders, labelled by {' and '.join(result.labelled_by)}."
    if result.trained_on:
        yield f"Left out {result.trained_on:,} whose source a judge was trained on."


def _accuracy_cell(score: "Accuracy") -> str:
    cell = "–" if score.accuracy is None else f"{score.accuracy:.1%}{shares(score.low, score.high)}"
    if score.unscored:
        cell += f", {score.unscored:,} unscored"
    return cell
