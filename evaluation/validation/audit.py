"""Finding questions and samples that measure nothing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.project import OpenProject
from ...core.samples.checklists import SCORED_BY_CHECKLIST
from ...core.samples.records import Question
from ..benchmarks.controls import UNCHANGED, UNRELATED, add_controls
from ..benchmarks.outputs import Outputs
from ..benchmarks.plan import Case
from ..judging.grading import Grader
from ..results import Judged, Results
from ..run import reopening

# For each control: the questions that it must fail, the flag's kind, and its words.
_MUST_FAIL = {
    UNCHANGED: (("IF", "R"), "already-true", "the untouched source passes"),
    UNRELATED: (("VC",), "passes-unrelated", "an unrelated image passes"),
}


@dataclass(frozen=True)
class Flag:
    sample: str
    task: str
    kind: str
    question: str | None  # its id
    reason: str


def controls_judged(folder: Path, results: Results, budget: float | None) -> Mapping[str, Mapping[str, Judged]]:
    """By the judges of the results in `folder`. Replies that a run with controls stored are used again."""
    # Where a protocol does not score the questions, they are put to the controls as a checklist.
    listed = results.plan.under("checklist")
    cases = [c if c.protocol in SCORED_BY_CHECKLIST else listed.by_id[c.id] for c in results.plan.cases if c.checklist]
    stored = {name: results.by_model[name] for name in results.controls}
    rows = [(own[case.id], case) for own in stored.values() for case in cases]
    if not cases or (rows and all((row.status, row.protocol) == ("scored", case.protocol) for row, case in rows)):
        return stored
    plan = results.plan.only(cases, listed.protocols | results.plan.protocols)
    with reopening(folder, plan, budget) as (pictures, panel):
        add_controls(outputs := Outputs(), results.plan.cases, pictures)
        return replace(results, judged=Grader(plan, outputs, pictures, panel).run()[0]).by_model


def flags_in(results: Results, controls: Mapping[str, Mapping[str, Judged]]) -> list[Flag]:
    return [
        flag for case in results.plan.cases for flag in (*_passed_by(controls, case), *_separates_none(results, case))
    ]


def _passed_by(controls: Mapping[str, Mapping[str, Judged]], case: Case) -> Iterator[Flag]:
    for control, (dimensions, kind, words) in _MUST_FAIL.items():
        row = controls.get(control, {}).get(case.id)
        for point in (point for point in case.checklist if point.dimension in dimensions):
            credits = [answer.credit for answer in (row.answers if row else ()) if answer.id == point.id]
            if credits and all(credit == 1 for credit in credits):
                yield Flag(case.id, case.task, kind, point.id, f'{words} "{point.question}"')


def _separates_none(results: Results, case: Case) -> Iterator[Flag]:
    rows = [row for model in results.editors if (row := results.by_model[model][case.id]).status == "scored"]
    if len(rows) > 1 and len({round(row.score or 0, 6) for row in rows}) == 1:
        score = "" if case.protocol == "pairwise" else f", {rows[0].score:.3g}"
        yield Flag(case.id, case.task, "separates-none", None, f"all {len(rows)} models get the same score{score}")


def send_back(project: OpenProject, results: Results, flags: Sequence[Flag]) -> tuple[list[str], list[str]]:
    """Give each flagged sample a revision that says why, which voids its approvals. Returns those that were sent,
    and those that the project has changed or lost since the release."""
    ledger, sent, changed = project.ledger, [], []
    samples = {sample.id: sample for sample in ledger.samples() if sample.revision}
    for id in dict.fromkeys(flag.sample for flag in flags):
        case, revision = results.plan.by_id[id], ledger.current(samples[id]) if id in samples else None
        questions = tuple(Question(**point.model_dump(exclude={"id"})) for point in case.checklist)
        if (
            not revision
            or revision.content.checklist != questions
            or case.instruction not in revision.content.instructions.values()
        ):
            changed.append(id)
            continue
        reason = "The audit found that " + "; ".join(flag.reason for flag in flags if flag.sample == id) + "."
        if reason != revision.flag:
            with project.db.transaction():
                flagged = ledger.add_revision(revision.model_copy(update={"flag": reason}))
                ledger.save(replace(samples[id], revision=flagged))
                ledger.log(id, "audit", f"sent back to review. {reason}")
            sent.append(id)
    return sent, changed
