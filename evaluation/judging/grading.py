"""Judging every model on every sample. Each ends as scored, unscored or missing, and nothing else."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from ...core.formats.hashing import draw
from ...core.models.spending import Usage
from ...core.progress import cores, gathered
from ..benchmarks.outputs import Outputs
from ..benchmarks.pictures import Pictures
from ..benchmarks.plan import Case, Plan
from ..protocols.scores import Score, lowest_score, score_of
from ..protocols.sheets import Sheet, items_of, sheets_for
from ..results import Judged, Vote
from .answers import Answer
from .panel import Failure, Judge, JudgePanel, Verdicts
from .tournament import Tournament


class Grader:
    def __init__(self, plan: Plan, outputs: Outputs, pictures: Pictures, panel: JudgePanel) -> None:
        self._plan, self._outputs, self._pictures, self._panel = plan, outputs, pictures, panel
        # In a seeded order, so that a run which stops early has judged a fair sample, the same for every model.
        alone = (case for case in plan.cases if case.protocol != "pairwise")
        self._alone = sorted(alone, key=lambda case: draw(0, "order", case.cluster))
        compared = [case for case in plan.cases if case.protocol == "pairwise"]
        self._tournament = Tournament(plan, compared, outputs.assets, panel)

    def forecast(self) -> Usage:
        """What a run with no budget would still ask."""
        usage = Usage()
        for judge in self._panel.judges:
            stored = judge.stored([*self._sheets(judge, self._alone), *self._tournament.sheets(judge)])
            due = (sheet for sheet, verdict in stored.items() if isinstance(verdict, Failure) and verdict.postponed)
            for sheet in {sheet.request(self._plan): sheet for sheet in due}.values():
                usage += judge.usage_of(sheet, batch=self._panel.spending.batch)
        return usage

    def run(self) -> tuple[list[Judged], list[Vote]]:
        verdicts = self._panel.answer(self._alone, self._sheets, "Judging")
        votes, cases = self._tournament.play(), self._plan.by_id
        made = {
            (cases[id].sources[0], output)
            for own in self._outputs.assets.values()
            for id, output in own.items()
            if id in cases
        }
        changes = gathered("Measuring edits", lambda images: self._pictures.change(*images), made, min(cores(), 8))
        rows = [
            self._row(model, case, verdicts, changes) for model in self._outputs.assets for case in self._plan.cases
        ]
        return with_votes(rows, votes), votes

    def _sheets(self, judge: Judge, cases: Sequence[Case]) -> list[Sheet]:
        outputs = ((case, own[case.id]) for case in cases for own in self._outputs.assets.values() if case.id in own)
        return [sheet for case, output in outputs for sheet in sheets_for(self._plan, case, output, brief=judge.brief)]

    def _row(
        self, model: str, case: Case, verdicts: dict[str, Verdicts], changes: dict[tuple[str, str], float]
    ) -> Judged:
        plan, output = self._plan, self._outputs.assets[model].get(case.id)
        row, items = Judged(model, case.id, case.task, case.protocol, "unscored", output=output), items_of(plan, case)
        if not output:
            row = replace(row, status="missing", reason=self._outputs.why_missing(model, case.id))
            counts = case.protocol != "pairwise" and plan.judging["failures"]["missing"] == "lowest"
            lowest = counts and lowest_score(case.protocol, plan.protocols[case.protocol], items)
            return _with_score(row, lowest) if lowest else row
        row = replace(row, change=changes[case.sources[0], output])
        if not items:
            return replace(row, reason=f"the sample has nothing that the {case.protocol} protocol scores")
        if case.protocol == "pairwise":
            return replace(row, reason="it was not compared with another model's output")
        answers: list[Answer] = []
        failures = []
        for judge in self._panel.judges:
            for sheet in sheets_for(plan, case, output, brief=judge.brief):
                if isinstance(verdict := verdicts[judge.name][sheet], Failure):
                    failures.append(f"{judge.name}: " * (len(verdicts) > 1) + verdict.reason)
                else:
                    answers += verdict
        row = replace(row, answers=answers)
        if failures or not (score := score_of(case.protocol, plan.protocols[case.protocol], answers)):
            return replace(row, reason=failures[0] if failures else "the judge found that no requirement applies")
        return _with_score(replace(row, status="scored"), score)


def with_votes(rows: Sequence[Judged], votes: Sequence[Vote]) -> list[Judged]:
    """Under `pairwise`, an output is scored once a vote on it counts."""
    involving: dict[tuple[str, str], list[Vote]] = defaultdict(list)
    for vote in votes:
        for model in (vote.model_a, vote.model_b):
            involving[model, vote.sample].append(vote)

    def completed(row: Judged) -> Judged:
        if not (own := involving.get((row.model, row.sample))):
            return row
        counted = [vote for vote in own if vote.winner]
        # Beating only models that handed nothing in says nothing about an output.
        if row.output and all(vote.forfeit for vote in counted):
            return replace(row, reason=next((vote.evidence for vote in own if not vote.winner), row.reason))
        points: dict[str, list[float]] = defaultdict(list)
        for vote in counted:
            points[vote.dimension].append(100 * vote.points_of(row.model))
        dimensions = {name: fmean(values) for name, values in points.items()}
        row = _with_score(row, Score(fmean(dimensions.values()), dimensions))
        return replace(row, status="scored", reason="") if row.output else row

    return [completed(row) for row in rows]


def _with_score(row: Judged, score: Score) -> Judged:
    return replace(row, score=score.value, dimensions=score.dimensions, strict=score.strict)
