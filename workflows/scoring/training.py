"""Making and testing a judge: building labelled pairs, tuning on them, and measuring the result."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from ...core.errors import EditwrightError
from ...core.project import is_project
from ...core.samples.tasks import Edit
from ...evaluation.benchmarks.plan import Plan
from ...evaluation.benchmarks.releases import Release
from ...evaluation.judging.panel import Spending
from ...evaluation.preferences.dataset import check_terms
from ...evaluation.run import open_run
from ...training.judge import accuracy, tuning
from ...training.judge.accuracy import JudgeScores
from ...training.judge.recipe import Recipe
from ...training.judge.tuning import TrainedJudge
from ...training.pairs.networks import NetworkNames
from ...training.pairs.pair_set import PairSet, ProjectRules, build_pair_set
from ...training.pairs.pairing import DIMENSION
from ..arguments import check_at_least, check_choice
from ..locating import find_release, outputs_folder
from ..opening import reading
from .benchmarks import project_keys
from .judges import JudgeOptions


@dataclass(frozen=True)
class PairOptions:
    """How a preference set is labelled, split and licensed."""

    outputs_license: str | None = None
    license: str | None = None  # of the set; by default, the release's
    boxes: Path | None = None  # a table of each sample's edited regions
    edit: str | None = None  # in place of each task's own `edit`
    test_share: float = 0.2
    networks: NetworkNames = field(default_factory=NetworkNames)
    judges: JudgeOptions = field(default_factory=JudgeOptions)
    budget: float | None = None


def build_pairs(
    root: Path, release: str | Path | None, outputs: Path | None, out: Path, options: PairOptions
) -> PairSet:
    """Build a preference set from several models' outputs, labelled by metrics or by the judges."""
    check_choice("edit", options.edit, get_args(Edit))
    benchmark = Release(find_release(root, release), keys=project_keys(root))
    outputs = outputs_folder(root, outputs)
    judges = options.judges.chosen(root, benchmark.judging.judges)
    spending = Spending(options.budget)
    with open_run(
        benchmark, outputs, out, judges, spending, protocol="pairwise", dimension=DIMENSION, root=root
    ) as run:
        rules = _project_rules(root, run.plan)
        terms = check_terms(run.plan, options.outputs_license, options.license, rules.also_allow)
        return build_pair_set(
            run,
            out,
            rules,
            terms,
            options.networks,
            boxes=options.boxes,
            edit=options.edit,
            test_share=options.test_share,
        )


def train_judge(root: Path, labelled: Path, out: Path, recipe: Recipe, *, save_every: int = 20) -> TrainedJudge:
    """Tune a VLM on labelled pairs and write its adapter to `out`. A stopped run goes on from its last checkpoint."""
    check_at_least("save_every", save_every, 1)
    return tuning.train_judge(root, labelled, out, recipe, save_every)


def score_judges(
    root: Path, labelled: Path, out: Path, judges: JudgeOptions, *, budget: float | None = None
) -> JudgeScores:
    """Measure judges on the test split of labelled pairs. An adapter's base model is measured too."""
    named = judges.models or judges.file or judges.given
    if not named and (judges.urls or not is_project(root)):
        raise EditwrightError("Name a judge with --judge-model, such as the folder that `train-judge` wrote.")
    return accuracy.score_judges(root, labelled, judges.chosen(root, ()), out, budget)


def _project_rules(root: Path, plan: Plan) -> ProjectRules:
    if not is_project(root):
        return ProjectRules()
    with reading(root) as project:
        return ProjectRules.of(project, plan)
