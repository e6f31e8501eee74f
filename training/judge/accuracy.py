"""How often a judge agrees with labelled pairs. Each is asked in both orders, so a favourite slot earns 50%."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean

from ...core import settings
from ...core.errors import EditwrightError
from ...core.formats.files import write_atomically
from ...core.models.hub import PinnedModel
from ...core.models.spending import Budget
from ...core.models.weights import base_of, trained_on
from ...core.progress import notice
from ...core.workspace.folder import open_workspace
from ...evaluation.benchmarks.pictures import Pictures
from ...evaluation.benchmarks.plan import Plan
from ...evaluation.judging.panel import Failure, Judge, JudgePanel, Spending
from ...evaluation.run import check_folder
from ...evaluation.statistics.intervals import share_interval
from .labelled import JUDGING, Labelled, labellers, read_labelled

ALL = "all"


@dataclass(frozen=True)
class Accuracy:
    """The share of pairs on which a judge agrees with the label, with its 95% interval."""

    accuracy: float | None
    low: float | None
    high: float | None
    pairs: int  # that were scored
    unscored: int


@dataclass(frozen=True)
class JudgeAccuracy:
    """One judge's accuracy on each task, and under "all" on every pair."""

    name: str
    tasks: dict[str, Accuracy]


@dataclass(frozen=True)
class JudgeScores:
    """Several judges measured on the same pairs, as accuracy.json holds it."""

    pairs: int
    trained_on: int  # pairs left out because a judge was trained on their source
    labelled_by: list[str]
    judges: list[JudgeAccuracy]


def accuracy_of(pairs: Sequence[Labelled], hits: Sequence[float | None]) -> Accuracy:
    """Sum up `hits`: for each pair, the share of its two orders that were answered rightly, or None if unscored."""
    scored = [(hit, pair.case.cluster) for pair, hit in zip(pairs, hits, strict=True) if hit is not None]
    if not scored:
        return Accuracy(None, None, None, 0, len(pairs))
    values, clusters = zip(*scored, strict=True)
    return Accuracy(fmean(values), *share_interval(values, clusters), len(scored), len(pairs) - len(scored))


def measure(judge: Judge, plan: Plan, pairs: Sequence[Labelled]) -> JudgeAccuracy:
    """Ask a judge about every pair. A tie is wrong, and a pair that fails in either order is unscored."""
    hits = _hits(judge, plan, pairs)
    tasks = {}
    for task in sorted({pair.case.task for pair in pairs}):
        indexes = [index for index, pair in enumerate(pairs) if pair.case.task == task]
        tasks[task] = accuracy_of([pairs[index] for index in indexes], [hits[index] for index in indexes])
    tasks[ALL] = accuracy_of(pairs, hits)
    return JudgeAccuracy(judge.name, tasks)


def score_judges(
    root: Path, path: Path, judges: Sequence[settings.Judge], out: Path, budget: float | None
) -> JudgeScores:
    """Measure judges on the test split of the pairs at `path`, and write accuracy.json to `out`."""
    check_folder(out, path)
    with open_workspace(root.absolute(), out / "work") as workspace:
        labelled = read_labelled(path, Pictures(workspace, JUDGING.images))
        tests = labelled.of("test")
        if not tests:
            raise EditwrightError(f"{path} has no split `test`. Make a set with a --test-share, in a new folder.")
        seen = {image for judge in judges for image in trained_on(judge.model)}
        pairs = [pair for pair in tests if seen.isdisjoint(pair.case.sources)]
        if not pairs:
            raise EditwrightError(f"The judge was trained on the source of every pair in {path}. Name other pairs.")
        accuracies = []
        shared = Budget.of(budget, judges)
        for judge in _with_base_models(judges):  # One at a time, so that only one model is in memory.
            panel = JudgePanel(workspace, [judge], labelled.plan, Spending(budget), shared)
            accuracies.append(measure(panel.judges[0], labelled.plan, pairs))
    scores = JudgeScores(len(pairs), len(tests) - len(pairs), labellers(pairs), accuracies)
    write_atomically(out / "accuracy.json", json.dumps(asdict(scores), indent=1) + "\n")
    return scores


def _hits(judge: Judge, plan: Plan, pairs: Sequence[Labelled]) -> list[float | None]:
    asked = [pair.sheets(plan, brief=judge.brief) for pair in pairs]
    verdicts = judge.answer((sheet for orders in asked for sheet, _ in orders), f"Asking {judge.name}")
    hits = []
    for orders in asked:
        right = []
        for sheet, winner in orders:
            verdict = verdicts[sheet]
            if not isinstance(verdict, Failure):
                right.append(verdict[0].answer == winner)
        hits.append(fmean(right) if len(right) == len(orders) else None)
    reasons = Counter(verdict.reason for verdict in verdicts.values() if isinstance(verdict, Failure))
    if reasons:
        notice(f"{judge.name} left {reasons.total():,} questions open. Most often: {reasons.most_common(1)[0][0]}.")
    return hits


def _with_base_models(judges: Sequence[settings.Judge]) -> list[settings.Judge]:
    """Put each adapter's base model before it, naming no model twice."""
    by_model = {}
    for judge in judges:
        base = None if judge.url else base_of(PinnedModel(judge.model, "", Path(judge.model)))
        if base:
            by_model[base] = judge.model_copy(update={"model": base})
        by_model[judge.model] = judge
    return list(by_model.values())
