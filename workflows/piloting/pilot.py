"""`editwright pilot` from end to end."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...core import settings
from ...core.errors import EditwrightError
from ...core.models.spending import Budget, Usage
from ...core.progress import notice
from ...core.project import OpenProject
from ...core.project.status import SampleStatus, State, sample_statuses
from ...core.workspace.steering import PilotDrop
from ...evaluation.benchmarks.naming import Listing
from ...evaluation.benchmarks.parts import named_part
from ...evaluation.judging.panel import Spending
from ...evaluation.piloting.drafts import Drafts
from ...evaluation.piloting.separation import PilotMark, Separation, mark_of, points, separation
from ...evaluation.reporting.cautions import judge_cautions
from ...evaluation.reporting.report import PAGE, write_report
from ...evaluation.results import Results
from ...evaluation.run import Run, open_run
from ..opening import working
from ..scoring.judges import JudgeOptions
from .editors import EditorOptions, PilotEditor, edits_due, open_editors, run_editors, write_index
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
        if dry_run:
            index = write_index(project, drafts, editors)
            with open_run(drafts, index, out, judges, Spending(), dry_run=True, root=project.root) as run:
                due = {one.name: edits_due(drafts, one) for one in editors}
                return Piloted(len(statuses), due, _cost(editors, due), _forecast(run))

        in_calls = _counts_calls(budget, editors, [*judges, project.settings.vlm] if replace else judges)
        made, left = run_editors(drafts, editors, budget, in_calls=in_calls)
        rest = Budget(left, in_calls=in_calls)
        index = write_index(project, drafts, editors)
        with open_run(drafts, index, out, judges, Spending(left), budget=rest, root=project.root) as run:
            for caution in judge_cautions([judge.name for judge in run.panel.judges], list(run.plan.protocols)):
                notice(caution)
            results = run.grade()
            write_report(out, results)
            usage = run.panel.usage

        marks = {id: mark_of([rows[id] for rows in results.by_model.values()]) for id in statuses}
        reasons = {id: why_it_stays(statuses[id]) for id, mark in marks.items() if mark in _REPLACED_AS}
        going = [id for id, reason in reasons.items() if not reason]
        if replace and going:
            replaced = replace_samples(project, {id: _drop(results, id, marks[id]) for id in going}, rest)
            reasons |= dict.fromkeys(set(going) - set(replaced), _NO_OTHER)
            going = replaced
        failures = {name: result.failed for name, result in made.items()}
        reasons |= {id: _why_incomplete(results, failures, id) for id, mark in marks.items() if mark == "incomplete"}
        complete = {id for id, mark in marks.items() if mark != "incomplete"}
        gone = set(going) if replace else set()
        edits = {name: result.made + len(result.failed) for name, result in made.items()}
        return Piloted(
            drafts=len(statuses),
            edits=edits,
            edit_cost=_cost(editors, edits),
            usage=usage,
            over_budget=rest.exhausted or (budget is not None and any(result.left for result in made.values())),
            samples=[
                PilotSample(
                    id=case.id,
                    task=case.task,
                    instruction=case.instruction,
                    mark=marks[case.id],
                    scores=_scores(results, case.id),
                    replaced=case.id in gone,
                    reason=reasons.get(case.id, ""),
                )
                for case in results.plan.cases
            ],
            before=separation(results, complete),
            after=separation(results, complete - set(going)),
            warnings=list(_warnings(results.editors)),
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


def _counts_calls(budget: float | None, editors: Sequence[PilotEditor], models: Sequence[settings.Client]) -> bool:
    """Whether the budget counts calls, as it does unless everything that is paid for has a price."""
    unpriced = [one.name for one in editors if one.price is None]
    unpriced += [model.public_name for model in models if model.url and None in (model.input_price, model.output_price)]
    if budget is not None:
        unit = f"calls to editors and judges, since {unpriced[0]} has no price" if unpriced else "money"
        notice(f"The budget of {budget:g} counts {unit}.")
    return bool(unpriced)


def _cost(editors: Sequence[PilotEditor], edits: Mapping[str, int]) -> float | None:
    costs = [edits[one.name] * one.price for one in editors if one.price is not None]
    return round(sum(costs), 10) if len(costs) == len(editors) else None


def _forecast(run: Run) -> Usage:
    """A source stands in for each output that is not made yet."""
    usage = run.forecast()
    for made in run.outputs.assets.values():
        for case in run.plan.cases:
            if case.id not in made:
                for judge in run.panel.judges:
                    usage = sum(map(judge.usage_of, judge.sheets(case, case.sources[0])), usage)
    return usage


def _scores(results: Results, id: str) -> dict[str, float | None]:
    return {editor: points(rows[id]) for editor, rows in results.by_model.items()}


def _drop(results: Results, id: str, mark: PilotMark) -> PilotDrop:
    scores = ", ".join(f"{editor} {score:.0f}" for editor, score in _scores(results, id).items())
    judges = " and ".join(judge.name for judge in results.conditions.judges)
    is_judged = results.plan.protocol_of(results.plan.by_id[id]).needs_judge
    how = f"judged by the model {judges}" if is_judged else "measured"
    return PilotDrop(
        reason=f"replaced by a pilot: {_REPLACED_AS[mark]} ({scores}; {how})", editors=tuple(results.editors)
    )


def _why_incomplete(results: Results, failures: Mapping[str, Mapping[str, str]], id: str) -> str:
    row = next(rows[id] for rows in results.by_model.values() if rows[id].status != "scored")
    return f"{row.model}: {failures[row.model].get(id) or row.reason}"


def _warnings(editors: Sequence[str]) -> Iterator[str]:
    if len(editors) == 1:
        yield (
            f"One editor shows only which drafts are easy or hard for {editors[0]}, and nothing of how well the set "
            "separates models. Add another."
        )
    yield (
        f"Replacing drafts by these results biases later scores against {', '.join(editors)} and models like them. "
        'The figures for "after" flatter the set, since the same scores chose it. Pilot with editors that you will '
        "not rank; a filtered release names them on its card."
    )
