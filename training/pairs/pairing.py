"""Preference pairs without people: by metrics where an edit has a region, and by the judge where it has none."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

from ...core.boxes import Box
from ...core.formats.hashing import draw
from ...core.models.prompting import Prompts
from ...core.progress import gathered, progress
from ...evaluation.benchmarks.cases import Case
from ...evaluation.judging.panel import Failure
from ...evaluation.preferences.dataset import Labeller, Pair
from ...evaluation.protocols.sheets import Sheet
from ...evaluation.reporting.cautions import IDLE
from ...evaluation.run import Run
from .measuring import Meter
from .networks import Networks
from .people import PeopleMeter
from .preferring import Measured, preferred
from .regions import Finder, Region, Skipped

DIMENSION = "visual consistency"
_JUDGED_PAIRS = 6


@dataclass
class Paired:
    pairs: list[Pair] = field(default_factory=list)  # with the winner as A, until their slots are balanced
    skipped: dict[str, str] = field(default_factory=dict)  # why each sample gave none
    metrics: set[str] = field(default_factory=set)


class Pairing:
    def __init__(
        self, run: Run, networks: Networks, boxes: Mapping[str, Sequence[Box]], policy: str, prompts: Prompts
    ) -> None:
        """`run` is under the pairwise protocol, on `DIMENSION`. `policy` is `exclude` or a face back end."""
        self._run, self._judge = run, run.panel.judges[0]
        self._finder, self._meter = (
            Finder(boxes, self._judge, networks, prompts),
            Meter(self._judge.workspace, networks),
        )
        self._people = PeopleMeter(self._meter, self._judge, policy, prompts)

    def pair_up(self, edit: str | None, barred: Mapping[str, str]) -> Paired:
        """`edit` stands in for each task's own. `barred` samples, each with its reason, are not even looked at."""
        plan, result = self._run.plan, Paired()
        kinds = {case.id: edit or plan.tasks[case.task].edit for case in plan.cases}
        cases = [case for case in plan.cases if case.id not in barred and len(self._candidates(case)) > 1]
        result.skipped = {id: barred.get(id, "fewer than two models have different outputs") for id in kinds}
        regions = self._regions([case for case in cases if kinds[case.id] not in ("global", "person")], kinds)
        local = [case for case in cases if kinds[case.id] != "global"]
        with progress("Measuring", len(local)) as advance:
            for case in local:
                try:
                    measured, evidence = self._measured(case, kinds[case.id], regions.get(case.id))
                    result.metrics |= {str(metric) for own in measured.values() for metric in own.values}
                    result.pairs += self._by_metrics(case, measured, evidence)
                    edited = any(own.edited and not own.lost for own in measured.values())
                    result.skipped[case.id] = (
                        "no output is clearly better than another" if edited else "no output makes the edit"
                    )
                except Skipped as reason:
                    result.skipped[case.id] = str(reason)
                advance(1)
        self._by_judges([case for case in cases if kinds[case.id] == "global"], result)
        paired = {pair.case.id for pair in result.pairs}
        return replace(result, skipped={id: why for id, why in result.skipped.items() if id not in paired})

    def _candidates(self, case: Case) -> dict[str, str]:
        """Each distinct output with a model that made it."""
        models = sorted(self._run.outputs.assets.items(), reverse=True)
        return dict(sorted({own[case.id]: model for model, own in models if case.id in own}.items()))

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
        outputs = list(self._candidates(case))
        if isinstance(region, Skipped):
            raise region
        if region is None:
            measured, parts = self._people.measure(case, outputs)
            return measured, {"edited_parts": parts}
        measured = {output: self._meter.of_object(case, edit, region, output) for output in outputs}
        return measured, {"boxes": [[round(v, 3) for v in box] for box in region.boxes], "found_by": region.by}

    def _by_metrics(self, case: Case, measured: Mapping[str, Measured], evidence: dict[str, Any]) -> list[Pair]:
        def figures(output: str) -> Any:
            return measured[output].lost or {str(m): round(value, 4) for m, value in measured[output].values.items()}

        return [
            self._pair(case, winner, loser, "metrics", evidence | {"winner": figures(winner), "loser": figures(loser)})
            for winner, loser in preferred(measured)
        ]

    def _by_judges(self, cases: Sequence[Case], result: Paired) -> None:
        """A pair is kept only if every judge names the same winner in both orders."""
        plan, judges = self._run.plan, self._run.panel.judges
        chosen = [
            (case, pair)
            for case in cases
            for pair in sorted(combinations(self._editing(case), 2), key=lambda pair: draw(0, pair))[:_JUDGED_PAIRS]
        ]

        def sheets(case: Case, pair: tuple[str, str], brief: bool) -> list[Sheet]:
            return [plan.comparison(case, plan.items(case)[0], a, b, brief=brief) for a, b in (pair, pair[::-1])]

        verdicts = [
            j.answer((s for case, pair in chosen for s in sheets(case, pair, j.brief)), "Comparing") for j in judges
        ]
        result.skipped |= dict.fromkeys((case.id for case in cases), "fewer than two outputs make an edit")
        for case, pair in chosen:
            winners, reasons = Counter[str | None](), []
            result.skipped[case.id] = "the judge names no winner that holds in both orders"
            for judge, own in zip(judges, verdicts, strict=True):
                for sheet in sheets(case, pair, judge.brief):
                    if isinstance(verdict := own[sheet], Failure):
                        result.skipped[case.id] = f"the judge gave no label ({verdict.reason})"
                        winners[None] += 1
                    else:
                        winners[dict(zip("AB", sheet.outputs, strict=True)).get(verdict[0].answer)] += 1
                        reasons.append(verdict[0].evidence)
            if len(winners) == 1 and (winner := next(iter(winners))):
                loser = pair[1 - pair.index(winner)]
                result.pairs.append(self._pair(case, winner, loser, "model", {"reasons": reasons}))

    def _editing(self, case: Case) -> list[str]:
        return [own for own in self._candidates(case) if self._run.pictures.change(case.sources[0], own) >= IDLE]

    def _pair(self, case: Case, winner: str, loser: str, by: Labeller, evidence: dict[str, Any]) -> Pair:
        models, item = self._candidates(case), self._run.plan.items(case)[0]
        return Pair(case, item, (models[winner], models[loser]), (winner, loser), "A", by, evidence)


def balanced(pairs: Sequence[Pair]) -> list[Pair]:
    """The winner takes the slots by turns, so that no task, sample or split favours one."""
    ordered = sorted(pairs, key=lambda pair: (pair.case.task, draw(0, pair.case.id), draw(0, pair.outputs)))
    return [
        replace(pair, models=pair.models[::-1], outputs=pair.outputs[::-1], winner="B") if place % 2 else pair
        for place, pair in enumerate(ordered)
    ]
