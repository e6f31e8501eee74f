"""Preference pairs without people: by metrics where an edit has a region, and by the judge where it has none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

from ...core.boxes import Box
from ...core.formats.hashing import draw
from ...core.models.prompting import Prompts
from ...core.progress import gathered, progress
from ...evaluation.benchmarks.cases import Case
from ...evaluation.judging.panel import Failure, Judge
from ...evaluation.measures.changes import change_of
from ...evaluation.preferences.dataset import Labeller, Pair
from ...evaluation.protocols.sheets import Sheet
from ...evaluation.run import Run
from .measuring import Meter
from .networks import Networks
from .people import PeopleMeter
from .preferring import Measured, preferred
from .regions import Region, RegionFinder, Skipped

DIMENSION = "visual consistency"
_JUDGED_PAIRS = 6


@dataclass
class Paired:
    """The pairs that a run's outputs give, and the samples that give none."""

    pairs: list[Pair] = field(default_factory=list)  # with the winner as A, until their slots are balanced
    skipped: dict[str, str] = field(default_factory=dict)  # why each sample gave none
    metrics: set[str] = field(default_factory=set)


class Pairing:
    """Labels pairs of each sample's outputs: by metrics for an edit with a region, and else by the judges."""

    def __init__(
        self, run: Run, networks: Networks, boxes: Mapping[str, Sequence[Box]], policy: str, prompts: Prompts
    ) -> None:
        """`run` is under the pairwise protocol, on `DIMENSION`. `policy` is `exclude` or a face back end."""
        self._run = run
        self._judge = run.panel.judges[0]
        self._finder = RegionFinder(boxes, self._judge, networks, prompts)
        self._meter = Meter(self._judge.workspace, networks)
        self._people = PeopleMeter(self._meter, self._judge, policy, prompts)

    def pair_up(self, edit: str | None, barred: Mapping[str, str]) -> Paired:
        """Label every sample's pairs. `edit` stands in for each task's own; `barred` samples are not looked at."""
        plan = self._run.plan
        result = Paired()
        kinds = {case.id: edit or plan.tasks[case.task].edit for case in plan.cases}
        cases = [case for case in plan.cases if case.id not in barred and len(self._candidates(case)) > 1]
        # Each sample has the reason why it would give no pair, until it gives one.
        result.skipped = {id: barred.get(id, "fewer than two models have different outputs") for id in kinds}
        regions = self._regions([case for case in cases if kinds[case.id] not in ("global", "person")], kinds)
        local = [case for case in cases if kinds[case.id] != "global"]
        with progress("Measuring", len(local)) as advance:
            for case in local:
                try:
                    measured, evidence = self._measured(case, kinds[case.id], regions.get(case.id))
                    for measures in measured.values():
                        result.metrics.update(map(str, measures.values))
                    result.pairs += self._by_metrics(case, measured, evidence)
                    if any(measures.can_win for measures in measured.values()):
                        result.skipped[case.id] = "no output is clearly better than another"
                    else:
                        result.skipped[case.id] = "no output makes the edit"
                except Skipped as reason:
                    result.skipped[case.id] = str(reason)
                advance(1)
        self._by_judges([case for case in cases if kinds[case.id] == "global"], result)
        paired = {pair.case.id for pair in result.pairs}
        return replace(result, skipped={id: why for id, why in result.skipped.items() if id not in paired})

    def _candidates(self, case: Case) -> dict[str, str]:
        """Each distinct output, in order, with the first by name of the models that made it."""
        makers: dict[str, str] = {}
        for model, outputs in sorted(self._run.outputs.assets.items()):
            if case.id in outputs:
                makers.setdefault(outputs[case.id], model)
        return dict(sorted(makers.items()))

    def _regions(self, cases: Sequence[Case], kinds: Mapping[str, str]) -> dict[str, Region | Skipped]:
        def find(id: str) -> Region | Skipped:
            case = self._run.plan.by_id[id]
            try:
                return self._finder.find(case, kinds[id], list(self._candidates(case)))
            except Skipped as reason:
                return reason

        workers = 1 if self._judge.brief else self._judge.settings.concurrency
        return gathered("Finding regions", find, [case.id for case in cases], workers, self._judge.vlm.stop)

    def _measured(
        self, case: Case, edit: str, region: Region | Skipped | None
    ) -> tuple[dict[str, Measured], dict[str, Any]]:
        """Each output's measures, and the evidence that its pairs carry. An edit of a person has no region."""
        outputs = list(self._candidates(case))
        if isinstance(region, Skipped):
            raise region
        if region is None:
            measured, parts = self._people.measure(case, outputs)
            return measured, {"edited_parts": parts}
        measured = {output: self._meter.of_object(case, edit, region, output) for output in outputs}
        boxes = [[round(edge, 3) for edge in box] for box in region.boxes]
        return measured, {"boxes": boxes, "found_by": region.by}

    def _by_metrics(self, case: Case, measured: Mapping[str, Measured], evidence: dict[str, Any]) -> list[Pair]:
        def figures(output: str) -> str | dict[str, float]:
            measures = measured[output]
            return measures.lost or {str(metric): round(value, 4) for metric, value in measures.values.items()}

        return [
            self._pair(case, winner, loser, "metrics", evidence | {"winner": figures(winner), "loser": figures(loser)})
            for winner, loser in preferred(measured)
        ]

    def _by_judges(self, cases: Sequence[Case], result: Paired) -> None:
        """A pair is kept only if every judge names the same winner in both orders."""
        judges = self._run.panel.judges
        chosen = []
        for case in cases:
            result.skipped[case.id] = "fewer than two outputs make an edit"
            shuffled = sorted(combinations(self._changed_outputs(case), 2), key=lambda pair: draw(0, pair))
            chosen += [(case, pair) for pair in shuffled[:_JUDGED_PAIRS]]
        verdicts_by_judge = []
        for judge in judges:
            sheets = (sheet for case, pair in chosen for sheet in self._both_orders(case, pair, judge))
            verdicts_by_judge.append(judge.answer(sheets, "Comparing"))

        for case, pair in chosen:
            winners: set[str | None] = set()  # None for a tie or a failure
            reasons = []
            result.skipped[case.id] = "the judge names no winner that holds in both orders"
            for judge, verdicts in zip(judges, verdicts_by_judge, strict=True):
                for sheet in self._both_orders(case, pair, judge):
                    verdict = verdicts[sheet]
                    if isinstance(verdict, Failure):
                        result.skipped[case.id] = f"the judge gave no label ({verdict.reason})"
                        winners.add(None)
                    else:
                        in_slot = dict(zip("AB", sheet.outputs, strict=True))
                        winners.add(in_slot.get(verdict[0].answer))
                        reasons.append(verdict[0].evidence)
            for winner, loser in (pair, pair[::-1]):
                if winners == {winner}:
                    result.pairs.append(self._pair(case, winner, loser, "model", {"reasons": reasons}))

    def _both_orders(self, case: Case, pair: tuple[str, str], judge: Judge) -> list[Sheet]:
        plan = self._run.plan
        return [plan.comparison(case, plan.items(case)[0], a, b, brief=judge.brief) for a, b in (pair, pair[::-1])]

    def _changed_outputs(self, case: Case) -> list[str]:
        task = self._run.plan.tasks[case.task]
        return [
            output for output in self._candidates(case) if not change_of(self._run.pictures, case, task, output).flag
        ]

    def _pair(self, case: Case, winner: str, loser: str, by: Labeller, evidence: dict[str, Any]) -> Pair:
        models = self._candidates(case)
        item = self._run.plan.items(case)[0]
        return Pair(case, item, (models[winner], models[loser]), (winner, loser), "A", by, evidence)


def balanced(pairs: Sequence[Pair]) -> list[Pair]:
    """Give the winner the slots by turns, so that no task, sample or split favours one."""
    ordered = sorted(pairs, key=lambda pair: (pair.case.task, draw(0, pair.case.id), draw(0, pair.outputs)))
    return [
        replace(pair, models=pair.models[::-1], outputs=pair.outputs[::-1], winner="B") if index % 2 else pair
        for index, pair in enumerate(ordered)
    ]
