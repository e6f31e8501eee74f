"""The commands that make and test a judge: pairs, train-judge and score-judge."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from ..core.errors import EditwrightError
from ..core.formats.words import count
from ..workflows.locating import find_release
from .app import HERE, app
from .evaluating import (
    Brief,
    Budget,
    JudgeModel,
    Judges,
    JudgeUrl,
    Outputs,
    Release,
    outputs_folder,
    own_judges,
    own_settings,
)
from .options import AsJson
from .printing import shares, show, table
from .validating import OutputsLicense, SetLicense, written_lines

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
    from ..core.project import open_project
    from ..evaluation.judging.panel import Spending
    from ..evaluation.judging.selection import choose_judges
    from ..evaluation.preferences.dataset import check_terms
    from ..evaluation.protocols import PROTOCOLS
    from ..evaluation.run import open_run
    from ..release.contents.manifest import trusted_manifest
    from ..training.pairs.networks import Names
    from ..training.pairs.pair_set import HouseRules, build_pair_set
    from ..training.pairs.pairing import DIMENSION

    manifest, place = trusted_manifest(folder := find_release(HERE, release)), outputs_folder(outputs)
    chosen = choose_judges(
        manifest.judging.judges, own_judges(), judge_url or (), judge_model or (), judges, brief=brief
    )
    given = {"lpips": lpips, "dino": dino, "depth": depth, "detector": detector}
    names, rules = Names(**{job: name for job, name in given.items() if name}), HouseRules()
    with open_run(
        folder, manifest, place, out, chosen, Spending(budget), protocol="pairwise", dimension=DIMENSION
    ) as run:
        if own_settings():
            with open_project(Path(), "read", protocols=PROTOCOLS) as project:
                rules = HouseRules.of(project, run.plan)
        terms = check_terms(run.plan, outputs_license, license, rules.also_allow)
        made = build_pair_set(run, out, rules, terms, names, boxes=boxes, edit=edit, test_share=test_share)
    lines = [
        *written_lines(made.written),
        *(f"  Skipped {count(n, 'sample')}: {why}." for why, n in Counter(made.skipped.values()).most_common(8)),
        "No pair is in `test`: an image stays in its first split. For another split, choose a new --out."
        * (test_share > 0 and "test" not in made.written.splits),
        f"Metrics: {', '.join(made.metrics)}." * bool(made.metrics),
        *(f"Without {job}: {reason}" for job, reason in made.unavailable.items()),
    ]
    show(as_json, asdict(made) | asdict(made.written) | {"model_calls": run.panel.calls}, lines)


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
    from ..training.judge import tuning
    from ..training.judge.recipe import Recipe

    recipe = Recipe(base, rank, alpha, dropout, epochs, learning_rate, batch, steps, seed)
    record = tuning.train_judge(labelled, out, recipe, save_every)
    rows = [
        [when, f"{own['loss']:.3f}", f"{own['choice_loss']:.3f}", _accuracy(own)]
        for when in ("before", "after")
        if (own := record[when])
    ]
    lines = [
        f"{out} {'now' if record['trained'] else 'already'} holds the adapter: "
        f"{count(record['steps'], 'step')} on {count(record['pairs'], 'pair')}.",
        *(table([["held out", "loss", "choice loss", "accuracy (95% interval)"], *rows]) if rows else ()),
        f'It can judge other releases: --judge-model {out} --protocol pairwise --dimension "visual consistency"',
    ]
    show(as_json, record | {"adapter": out}, lines)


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
    from ..evaluation.judging.selection import choose_judges
    from ..training.judge.accuracy import score_judges

    if not (judge_model or judges or (own_settings() and not judge_url)):
        raise EditwrightError("Name a judge with --judge-model, such as the folder that `train-judge` wrote.")
    chosen = choose_judges((), own_judges(), judge_url or (), judge_model or (), judges, brief=brief)
    values = score_judges(labelled, chosen, out, budget)
    found = values["judges"]
    rows = [[task, *(_accuracy(judge["tasks"][task]) for judge in found)] for task in found[0]["tasks"]]
    lines = [
        *table([["task", *(judge["name"] for judge in found)], *rows]),
        f"On {count(values['pairs'], 'pair')} in both orders, labelled by {' and '.join(values['labelled_by'])}.",
        f"Left out {values['trained_on']:,} whose source a judge was trained on." * bool(values["trained_on"]),
    ]
    show(as_json, values, lines)


def _accuracy(own: dict[str, Any]) -> str:
    interval = shares(own["low"], own["high"])
    figure = "–" if own["accuracy"] is None else f"{own['accuracy']:.1%}{interval}"
    return figure + f", {own['unscored']:,} unscored" * bool(own["unscored"])
