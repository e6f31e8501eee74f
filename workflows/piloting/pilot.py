"""`editwright pilot` from end to end."""

import dataclasses
import math
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ...core.errors import EditwrightError
from ...core.models.spending import Budget, Usage
from ...core.progress import notice
from ...core.project import OpenProject
from ...core.project.status import SampleStatus, State, sample_statuses
from ...core.workspace.steering import PilotDrop
from ...evaluation.benchmarks.naming import Listing
from ...evaluation.benchmarks.parts import named_part
from ...evaluation.editing.generate import Generated
from ...evaluation.judging.panel import Spending
from ...evaluation.piloting.drafts import Drafts
from ...evaluation.piloting.separation import PilotMark, Separation, mark_of, points, separation
from ...evaluation.reporting.cautions import judge_cautions
from ...evaluation.reporting.report import PAGE, write_report
from ...evaluation.results import Results
from ...evaluation.run import open_run
from ..opening import working
from ..scoring.judges import JudgeOptions
from .budget import counts_calls, drafts_within, edit_cost, forecast
from .editors import EditorOptions, open_editors, run_editors, write_index
from .faces import drafts_to_send
from .replacing import replace_samples, why_it_stays

_REPLACED_AS = {"all-pass": "every editor passed it", "alike": "every editor scored alike"}
_NO_OTHER = "no other was picked for its task"


@dataclass(frozen=True)
class PilotSample:
    """What the editors made of one draft."""

    id: str
    task: str
    instruction: str
    mark: PilotMark
    """`all-pass`, `alike`, `all-fail`, `unmarked`, or `incomplete` if an editor or a judge gave no result."""
    scores: dict[str, float | None]
    """By editor, from 0 to 100."""
    replaced: bool
    reason: str
    """Why it is incomplete, or why it stays although it is `all-pass` or `alike`."""


@dataclass(frozen=True)
class Piloted:
    """What a pilot found. Of a dry run, only `drafts`, `edits`, `edit_cost` and `usage` are filled, as estimates."""

    drafts: int
    edits: dict[str, int]
    """This run's calls to each editor."""
    edit_cost: float | None
    """None if an editor has no price."""
    usage: Usage
    """Of the judges."""
    over_budget: bool = False
    samples: list[PilotSample] = field(default_factory=list, repr=False)
    before: Separation | None = None
    """On the drafts that every editor has a score for."""
    after: Separation | None = None
    """The same without those that were replaced, or that `replace` would take."""
    warnings: list[str] = field(default_factory=list)
    report: Path | None = None
    """The page with every output and answer."""


def pilot(
    root: Path,
    given: EditorOptions,
    judge_options: JudgeOptions,
    *,
    only: Sequence[str] = (),
    budget: float | None = None,
    replace: bool = False,
    dry_run: bool = False,
) -> Piloted:
    if budget is not None and not math.isfinite(budget):
        raise EditwrightError("`budget` must be a finite number.")
    with working(root, dry_run=dry_run) as project:
        statuses = _drafted(project, only)
        editors = open_editors(project, given)
        tasks = project.tasks()
        protocols = {(status.rendering or tasks[status.sample.task]).protocol for status in statuses.values()}
        judges = judge_options.chosen(project.root, (), protocols)
        hosted = any(one.hosted for one in editors) or any(judge.url for judge in judges)
        drafts = Drafts(project, drafts_to_send(project, list(statuses.values()), hosted=hosted))
        out = project.work / "pilot" / "results"
        opened = partial(open_run, drafts, out=out, judges=judges, tells_of_outputs=False, root=project.root)
        paid = [*judges, project.settings.vlm] if replace else judges
        in_calls = counts_calls(None if dry_run else budget, editors, paid)
        limit = None
        if dry_run or budget is not None:
            with opened(write_index(project, drafts, editors), spending=Spending(), dry_run=True) as run:
                due = forecast(run, editors)
            if dry_run or budget is None:
                usage = due.judging_made + due.judging_new
                return Piloted(len(statuses), due.edits, edit_cost(editors, due.edits), usage)
            limit = drafts_within(budget, due, editors, in_calls=in_calls)

        made, left = run_editors(drafts, editors, limit, budget, in_calls=in_calls)
        rest = Budget(left, in_calls=in_calls)
        with opened(write_index(project, drafts, editors), spending=Spending(left), budget=rest) as run:
            for caution in judge_cautions([judge.name for judge in run.panel.judges], list(run.plan.protocols)):
                notice(caution)
            results = run.grade()
            write_report(out, results)
            usage = run.panel.usage

        samples = _marked(results, statuses, made)
        going = {sample.id for sample in samples if sample.mark in _REPLACED_AS and not sample.reason}
        if replace and going:
            samples = _replaced(project, results, samples, going, rest)
            going = {sample.id for sample in samples if sample.replaced}
        complete = {sample.id for sample in samples if sample.mark != "incomplete"}
        edits = {name: result.made + len(result.failed) for name, result in made.items()}
        return Piloted(
            drafts=len(statuses),
            edits=edits,
            edit_cost=edit_cost(editors, edits),
            usage=usage,
            over_budget=rest.exhausted or (budget is not None and any(result.left for result in made.values())),
            samples=samples,
            before=separation(results, complete),
            after=separation(results, complete - going),
            warnings=list(_warnings(results.editors, filters=bool(going))),
            report=out / PAGE,
        )


def _drafted(project: OpenProject, only: Sequence[str]) -> dict[str, SampleStatus]:
    """The samples that have all that scoring needs, by their ids."""
    statuses = {
        status.sample.id: status
        for status in sample_statuses(project)
        if status.state in (State.IN_REVIEW, State.APPROVED) and not status.lacks_checklist
    }
    if not statuses:
        raise EditwrightError("There are no drafts to pilot. Run `make stage-3` first.")
    tasks = project.tasks()
    listings = [Listing(id, one.sample.task, tasks[one.sample.task].subset, "", None) for id, one in statuses.items()]
    return {listing.id: statuses[listing.id] for listing in named_part(listings, only)}


def _marked(results: Results, statuses: Mapping[str, SampleStatus], made: Mapping[str, Generated]) -> list[PilotSample]:
    samples = []
    for case in results.plan.cases:
        rows = [rows[case.id] for rows in results.by_model.values()]
        mark = mark_of(rows)
        reason = ""
        if mark == "incomplete":
            row = next(row for row in rows if points(row) is None)
            reason = f"{row.model}: {made[row.model].failed.get(case.id) or row.reason}"
        elif mark in _REPLACED_AS:
            reason = why_it_stays(statuses[case.id])
        scores = {row.model: points(row) for row in rows}
        samples.append(PilotSample(case.id, case.task, case.instruction, mark, scores, replaced=False, reason=reason))
    return samples


def _replaced(
    project: OpenProject, results: Results, samples: Sequence[PilotSample], going: Set[str], budget: Budget
) -> list[PilotSample]:
    """Replace the samples in `going`, and say of each what became of it."""
    drops = {sample.id: _drop(results, sample) for sample in samples if sample.id in going}
    gone = set(replace_samples(project, drops, budget))
    return [
        dataclasses.replace(sample, replaced=sample.id in gone, reason="" if sample.id in gone else _NO_OTHER)
        if sample.id in going
        else sample
        for sample in samples
    ]


def _drop(results: Results, sample: PilotSample) -> PilotDrop:
    scores = ", ".join(f"{editor} {score:.0f}" for editor, score in sample.scores.items())
    judges = " and ".join(judge.name for judge in results.conditions.judges)
    is_judged = results.plan.protocol_of(results.plan.by_id[sample.id]).needs_judge
    how = f"judged by the model {judges}" if is_judged else "measured"
    return PilotDrop(
        reason=f"replaced by a pilot: {_REPLACED_AS[sample.mark]} ({scores}; {how})", editors=tuple(results.editors)
    )


def _warnings(editors: Sequence[str], *, filters: bool) -> Iterator[str]:
    if len(editors) == 1:
        yield (
            f"One editor shows only which drafts are easy or hard for {editors[0]}, and nothing of how well the set "
            "separates models. Add another."
        )
    yield (
        f"Replacing drafts by these results biases later scores against {', '.join(editors)} and models like them. "
        "Pilot with editors that you will not rank; a filtered release names them on its card."
    )
    if filters:
        yield 'The figures for "after" flatter the set, since the same scores chose it.'
