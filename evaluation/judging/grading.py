"""Judging every model on every sample. Each ends as scored, unscored or missing, and nothing else."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from ...core.formats.hashing import draw
from ...core.progress import cores, gathered
from ..benchmarks.cases import Case
from ..benchmarks.outputs import Outputs
from ..benchmarks.pictures import Pictures
from ..benchmarks.plan import Plan
from ..measures.changes import Change, change_of
from ..protocols.interface import Attempt
from ..protocols.scores import Mark, Score
from ..protocols.sheets import Answer, Sheet
from ..results import SampleResult, Vote
from .dimensions import as_whole_judgements
from .panel import Failure, Judge, JudgePanel, Verdicts
from .tournament import Tournament


class Grader:
    """Has a panel judge the outputs by a plan: each by itself, or in pairs where the protocol says so."""

    def __init__(self, plan: Plan, outputs: Outputs, pictures: Pictures, panel: JudgePanel) -> None:
        self._plan = plan
        self._outputs = outputs
        self._pictures = pictures
        self._panel = panel
        alone = [case for case in plan.cases if not plan.protocol_of(case).compares_pairs]
        # In a seeded order, so that a run which stops early has judged a fair sample, the same for every model.
        self._judged_alone = sorted(alone, key=lambda case: draw(0, "order", case.cluster))
        compared = [case for case in plan.cases if plan.protocol_of(case).compares_pairs]
        self._tournament = Tournament(plan, compared, outputs.assets, panel)

    def run(self) -> tuple[list[SampleResult], list[Vote]]:
        verdicts = self._panel.answer(self._judged_alone, self._sheets, "Judging")
        votes = self._tournament.play()
        edits = dict.fromkeys((case.id, output) for case in self._plan.cases for output in self._outputs_for(case))
        changes = gathered("Measuring edits", lambda edit: self._change(*edit), list(edits), min(cores(), 8))
        rows = []
        for model, assets in self._outputs.assets.items():
            for case in self._plan.cases:
                output = assets.get(case.id)
                if output:
                    rows.append(self._handed_in(model, case, output, changes[case.id, output], verdicts))
                else:
                    rows.append(self._missing(model, case))
        return with_votes(self._plan, rows, votes, self._outputs.controls), votes

    def _change(self, sample: str, output: str) -> Change:
        case = self._plan.by_id[sample]
        return change_of(self._pictures, case, self._plan.tasks[case.task], output)

    def _outputs_for(self, case: Case) -> list[str]:
        return [assets[case.id] for assets in self._outputs.assets.values() if case.id in assets]

    def _sheets(self, judge: Judge, cases: Sequence[Case]) -> list[Sheet]:
        sheets = []
        for case in cases:
            for output in self._outputs_for(case):
                sheets += judge.sheets(case, output)
        return sheets

    def _missing(self, model: str, case: Case) -> SampleResult:
        reason = self._outputs.why_missing(model, case.id)
        row = SampleResult(model, case.id, case.task, case.protocol, "missing", reason)
        protocol = self._plan.protocol_of(case)
        items = self._plan.items(case)
        # In a comparison, a missing output loses by forfeit instead.
        if items and self._plan.judging.failures.missing == "lowest" and not protocol.compares_pairs:
            return _with_score(row, protocol.lowest_score(items))
        return row

    def _handed_in(
        self, model: str, case: Case, output: str, change: Change, verdicts: Mapping[str, Verdicts]
    ) -> SampleResult:
        row = SampleResult(model, case.id, case.task, case.protocol, "unscored", output=output)
        row = replace(row, change=change.share, drift=change.drift, frame=change.frame, flag=change.flag)
        protocol = self._plan.protocol_of(case)
        if not self._plan.items(case):
            return replace(row, reason=f"the sample has nothing that the {case.protocol} protocol scores")
        if protocol.compares_pairs:
            return replace(row, reason="it was not compared with another model's output")
        if protocol.needs_judge and not self._panel.judges:
            return replace(row, reason=f"the {case.protocol} protocol needs a judge: add --judge-url and --judge-model")
        answers, failures = self._answers(case, output, verdicts)
        row = replace(row, answers=answers)
        if failures:
            return replace(row, reason=failures[0])
        score = protocol.score(Attempt(case, output, as_whole_judgements(answers), self._pictures.assets.open))
        if score is None:
            return replace(row, reason="the judge found that no requirement applies")
        return _with_score(replace(row, status="scored"), score)

    def _answers(self, case: Case, output: str, verdicts: Mapping[str, Verdicts]) -> tuple[list[Answer], list[str]]:
        """Every judge's answers about one output, and the reason for each sheet that has none."""
        answers: list[Answer] = []
        failures = []
        for judge in self._panel.judges:
            for sheet in judge.sheets(case, output):
                verdict = verdicts[judge.name][sheet]
                if isinstance(verdict, Failure):
                    failures.append(f"{judge.name}: {verdict.reason}" if len(verdicts) > 1 else verdict.reason)
                else:
                    answers += verdict
        return answers, failures


def with_votes(
    plan: Plan, rows: Sequence[SampleResult], votes: Sequence[Vote], controls: Collection[str]
) -> list[SampleResult]:
    """Score the outputs that were compared in pairs. One is scored once a vote on it counts.

    Votes against a control count for a model only if it has no other model to meet.
    """
    has_rivals = len({row.model for row in rows if row.output}.difference(controls)) > 1
    involving: dict[tuple[str, str], list[Vote]] = defaultdict(list)
    for vote in votes:
        for model, rival in ((vote.model_a, vote.model_b), (vote.model_b, vote.model_a)):
            if model in controls or rival not in controls or not has_rivals:
                involving[model, vote.sample].append(vote)
    return [_scored_by_votes(plan, row, involving[row.model, row.sample]) for row in rows]


def _scored_by_votes(plan: Plan, row: SampleResult, votes: Sequence[Vote]) -> SampleResult:
    if not votes:
        return row
    counted = [vote for vote in votes if vote.winner]
    # Beating only models that handed nothing in says nothing about an output.
    if row.output and all(vote.forfeit for vote in counted):
        return replace(row, reason=next((vote.evidence for vote in votes if not vote.winner), row.reason))
    marks = [Mark(vote.dimension, vote.points_of(row.model)) for vote in counted]
    row = _with_score(row, plan.protocols[row.protocol].score_marks(marks))
    return replace(row, status="scored", reason="") if row.output else row


def _with_score(row: SampleResult, score: Score) -> SampleResult:
    return replace(row, score=score.value, dimensions=score.dimensions, strict=score.strict)
