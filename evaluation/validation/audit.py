"""Finding questions and samples that measure nothing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.project import OpenProject
from ...core.samples.records import Content, Question
from ..benchmarks.cases import Case
from ..benchmarks.controls import UNCHANGED, UNRELATED, add_controls
from ..benchmarks.outputs import Outputs
from ..judging.grading import Grader
from ..protocols.checklist import Checklist
from ..results import Results, SampleResult
from ..run import reopen_run

# For each control: the questions that it must fail, the flag's kind, and its words.
_MUST_FAIL = {
    UNCHANGED: (("IF", "R"), "already-true", "the untouched source passes"),
    UNRELATED: (("VC",), "passes-unrelated", "an unrelated image passes"),
}


@dataclass(frozen=True)
class Flag:
    """A question or a sample that measures nothing."""

    sample: str
    task: str
    kind: str
    question: str | None  # its id
    reason: str


@dataclass(frozen=True)
class SentBack:
    """What became of the flagged samples, by their ids."""

    sent: list[str]  # to review
    changed: list[str]  # or lost since the release, and so left alone


ByModel = Mapping[str, Mapping[str, SampleResult]]  # and by sample


def controls_judged(folder: Path, results: Results, budget: float | None, *, root: Path = Path()) -> ByModel:
    """Have the judges of the results in `folder` answer each checklist for the controls. Stored replies are reused."""
    plan = results.plan
    # Where a protocol does not score the questions, they are put to the controls as a checklist.
    as_checklist = plan.under(Checklist.name)
    cases = [
        case if plan.protocol_of(case).scores_checklist else as_checklist.by_id[case.id]
        for case in plan.cases
        if case.checklist
    ]
    stored = {name: results.by_model[name] for name in results.controls}
    if not cases or (stored and all(_has_scored(rows, cases) for rows in stored.values())):
        return stored
    audited = plan.only(cases, as_checklist.protocols | plan.protocols)
    with reopen_run(folder, audited, budget, root=root) as (pictures, panel):
        outputs = Outputs()
        add_controls(outputs, plan.cases, pictures)
        rows, _ = Grader(audited, outputs, pictures, panel).run()
    return replace(results, judged=rows).by_model


def flags_in(results: Results, controls: ByModel) -> list[Flag]:
    flags = []
    for case in results.plan.cases:
        flags += _passed_by(controls, case)
        flags += _separates_none(results, case)
    return flags


def send_back(project: OpenProject, results: Results, flags: Sequence[Flag]) -> SentBack:
    """Give each flagged sample a revision that says why, which voids its approvals."""
    ledger = project.ledger
    samples = {sample.id: sample for sample in ledger.samples() if sample.revision}
    outcome = SentBack([], [])
    for id in dict.fromkeys(flag.sample for flag in flags):
        revision = ledger.current(samples[id]) if id in samples else None
        if not revision or not _is_as_released(revision.content, results.plan.by_id[id]):
            outcome.changed.append(id)
            continue
        reason = "The audit found that " + "; ".join(flag.reason for flag in flags if flag.sample == id) + "."
        if reason != revision.flag:
            with project.db.transaction():
                flagged = ledger.add_revision(revision.model_copy(update={"flag": reason}))
                ledger.save(replace(samples[id], revision=flagged))
                ledger.log(id, "audit", f"sent back to review. {reason}")
            outcome.sent.append(id)
    return outcome


def _has_scored(rows: Mapping[str, SampleResult], cases: Sequence[Case]) -> bool:
    return all(rows[case.id].status == "scored" and rows[case.id].protocol == case.protocol for case in cases)


def _passed_by(controls: ByModel, case: Case) -> Iterator[Flag]:
    for control, (dimensions, kind, words) in _MUST_FAIL.items():
        row = controls.get(control, {}).get(case.id)
        if not row:
            continue
        for question in case.checklist:
            credits = [answer.credit for answer in row.answers if answer.id == question.id]
            if question.dimension in dimensions and credits and all(credit == 1 for credit in credits):
                yield Flag(case.id, case.task, kind, question.id, f'{words} "{question.question}"')


def _separates_none(results: Results, case: Case) -> Iterator[Flag]:
    rows = [row for model in results.editors if (row := results.by_model[model][case.id]).status == "scored"]
    if len(rows) > 1 and len({round(row.score or 0, 6) for row in rows}) == 1:
        reason = f"all {len(rows)} models get the same score"
        if not results.plan.protocol_of(case).compares_pairs:
            reason += f", {rows[0].score:.3g}"
        yield Flag(case.id, case.task, "separates-none", None, reason)


def _is_as_released(content: Content, case: Case) -> bool:
    released = tuple(Question(**question.model_dump(exclude={"id"})) for question in case.checklist)
    return content.checklist == released and case.instruction in content.instructions.values()
