"""How often a judge agrees with labelled pairs. Each is asked in both orders, so a favourite slot earns 50%."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from ...core import settings
from ...core.errors import EditwrightError
from ...core.formats.files import write_atomically
from ...core.models.hub import PinnedModel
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
    accuracy: float | None
    low: float | None
    high: float | None
    pairs: int  # that were scored
    unscored: int


def accuracy_of(pairs: Sequence[Labelled], hits: Sequence[float | None]) -> Accuracy:
    scored = [(hit, pair.case.cluster) for pair, hit in zip(pairs, hits, strict=True) if hit is not None]
    if not scored:
        return Accuracy(None, None, None, 0, len(pairs))
    values, clusters = zip(*scored, strict=True)
    return Accuracy(fmean(values), *share_interval(values, clusters), len(scored), len(pairs) - len(scored))


def by_task(judge: Judge, plan: Plan, pairs: Sequence[Labelled]) -> Mapping[str, Accuracy]:
    """A tie is wrong. A pair that fails in either order is unscored."""
    asked = [pair.sheets(plan, brief=judge.brief) for pair in pairs]
    verdicts, hits = judge.answer((sheet for own in asked for sheet, _ in own), f"Asking {judge.name}"), []
    for own in asked:
        right = [v[0].answer == winner for sheet, winner in own if not isinstance(v := verdicts[sheet], Failure)]
        hits.append(fmean(right) if len(right) == len(own) else None)
    if reasons := Counter(verdict.reason for verdict in verdicts.values() if isinstance(verdict, Failure)):
        notice(f"{judge.name} left {reasons.total():,} questions open. Most often: {reasons.most_common(1)[0][0]}.")
    found = {}
    for task in sorted({pair.case.task for pair in pairs}):
        places = [place for place, pair in enumerate(pairs) if pair.case.task == task]
        found[task] = accuracy_of([pairs[place] for place in places], [hits[place] for place in places])
    return found | {ALL: accuracy_of(pairs, hits)}


def score_judges(place: Path, judges: Sequence[settings.Judge], out: Path, budget: float | None) -> dict[str, Any]:
    check_folder(out, place)
    with open_workspace(Path.cwd(), out / "work") as workspace:
        found = read_labelled(place, Pictures(workspace, JUDGING.images))
        if not (tests := found.of("test")):
            raise EditwrightError(f"{place} has no split `test`. Make a set with a --test-share, in a new folder.")
        seen = {image for judge in judges for image in trained_on(judge.model)}
        if not (pairs := [pair for pair in tests if seen.isdisjoint(pair.case.sources)]):
            raise EditwrightError(f"The judge was trained on the source of every pair in {place}. Name other pairs.")
        every = {}
        for judge in judges:
            if not judge.url and (base := base_of(PinnedModel(judge.model, "", Path(judge.model)))):
                every[base] = judge.model_copy(update={"model": base})
            every[judge.model] = judge
        scores, spent = [], 0.0
        for judge in every.values():  # One at a time, so that only one model is in memory.
            panel = JudgePanel(workspace, [judge], found.plan, Spending(None if budget is None else budget - spent))
            tasks = by_task(panel.judges[0], found.plan, pairs)
            scores.append({"name": panel.judges[0].name, "tasks": {task: asdict(own) for task, own in tasks.items()}})
            spent += panel.budget.spent
    values = {
        "pairs": len(pairs),
        "trained_on": len(tests) - len(pairs),
        "labelled_by": labellers(pairs),
        "judges": scores,
    }
    write_atomically(out / "accuracy.json", json.dumps(values, indent=1) + "\n")
    return values
