"""Stage 3. It takes turns with stage 2, until each quota is met or its pool has no more to give."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ...annotation.drafting import stage
from ...annotation.drafting.forecast import Forecast, forecast
from ...annotation.drafting.mending import Mended, mend_due, skip_failed_mending
from ...anonymize.hiding import face_hider
from ...core.errors import EditwrightError
from ...core.models import Postponed, Vlm, spending
from ...core.models.spending import Budget, Usage
from ...core.project import OpenProject
from ...core.project.status import State, sample_statuses, vacancies
from ...core.samples.records import Drafting
from ...curation.rendering.filling import render_due
from ...curation.selection.picks import select
from ..opening import working
from ..picks.replacements import replacements

_STOPPED = "drafting stopped at its budget"


@dataclass(frozen=True)
class Drafted:
    """What one run of stage 3 did."""

    drafted: int
    by_hand: int
    """Samples that were left for people to write."""
    skipped: int
    """Picks that did not suit their task, or got no valid draft. Others took their places."""
    failed: list[str]
    """The ids of samples for which no usable reply came. The next run tries them again."""
    short: dict[str, int]
    """The places that are still free in each task's quota."""
    model_calls: int
    usage: Usage
    over_budget: bool
    in_batches: int
    """Requests that were sent to the Batch API and are not answered yet."""
    rewritten: int = 0
    """Samples that were redrafted at a reviewer's wish, or brought into line with a fix."""


def draft(
    root: Path,
    *,
    budget: float | None = None,
    batch: bool = False,
    pause: float | None = None,
    forget_batches: bool = False,
    skip_failed: bool = False,
) -> Drafted:
    """With a `pause`, it waits for batches, and looks at them that often."""
    with working(root) as project:
        _require_samples(project)
        if skip_failed:
            stage.skip_failed(project)
            skip_failed_mending(project)
        if forget_batches:
            spending.forget_batches(project.db)
        return fill_quotas(project, budget=Budget.of(budget, [project.settings.vlm]), batch=batch, pause=pause)


def forecast_draft(root: Path, *, batch: bool = False) -> Forecast:
    with working(root, dry_run=True) as project:
        _require_samples(project)
        likely, most = replacements(project)
        first_drafts = forecast(project, drafter_of(project), batch=batch)
        return replace(first_drafts, replacements=likely, most_replacements=most)


def drafter_of(project: OpenProject, budget: Budget | None = None, batch: bool = False) -> Vlm:
    """The model under [vlm], with faces hidden from it if the settings ask for that."""
    return Vlm(project.drafter, face_hider(project), budget=budget, batch=batch)


def stopped_at_budget(project: OpenProject) -> bool:
    """Whether the latest drafting had a budget, and did not get to its end within it."""
    return bool(project.db.fact(_STOPPED))


def fill_quotas(
    project: OpenProject, *, budget: Budget | None = None, batch: bool = False, pause: float | None = None
) -> Drafted:
    """Draft what is due, and pick replacements for what drops out."""
    vlm = drafter_of(project, budget, batch)
    tried: dict[str, Drafting] = {}
    rendered = 0 if _has_imports_and_no_figures(project) else render_due(project)
    project.db.set_fact(_STOPPED, vlm.budget.limit is not None)  # This stands if the run is cut short.
    mended: list[Mended] = []

    def draft_all() -> None:
        mended.append(mend_due(project, vlm))
        with suppress(Postponed):
            while stage.draft_due(project, vlm, tried) or select(project, vlm):
                pass

    if batch or spending.in_batches(project.db):
        _through_batches(vlm, draft_all, pause)
    else:
        draft_all()
    if not (vlm.budget.exhausted or spending.in_batches(project.db)):
        project.db.set_fact(_STOPPED, False)
        _require_a_draft(project, tried)
    result = _result(project, vlm, tried)
    return replace(
        result,
        drafted=result.drafted + rendered,
        rewritten=sum(run.rewritten for run in mended),
        failed=[*result.failed, *mended[-1].failed],
    )


def mend(project: OpenProject, budget: Budget) -> Drafted:
    """Write what reviews have left for the model, and pick nothing."""
    vlm = drafter_of(project, budget)
    mended = mend_due(project, vlm)
    return replace(_result(project, vlm, {}), rewritten=mended.rewritten, failed=list(mended.failed), short={})


def _has_imports_and_no_figures(project: OpenProject) -> bool:
    """Completing imported samples must not mix figures in with them. In such a project, stage 2 draws the first."""
    return any(sample.imported for sample in project.ledger.samples()) and not project.ledger.renderings()


def _require_samples(project: OpenProject) -> None:
    if not project.ledger.samples():
        raise EditwrightError("There are no samples to draft. Run `make stage-2` first.")


def _through_batches(vlm: Vlm, draft_all: Callable[[], None], pause: float | None) -> None:
    from ...core.models.batches import Batches, await_replies

    batches = Batches(vlm)
    batches.collect()
    while True:
        draft_all()
        batches.submit()
        if not (pause and await_replies([batches], pause)):
            return


def _require_a_draft(project: OpenProject, tried: Mapping[str, Drafting]) -> None:
    """A project in which every try failed has a fault that more tries will not mend."""
    statuses = sample_statuses(project)
    if not tried or any(status.sample.revision or status.waits_for_people for status in statuses):
        return
    last = next(status for status in reversed(statuses) if status.sample.id in tried)
    raise EditwrightError(
        f"No sample could be drafted. For example {last.sample.id}: {last.reason}. "
        "Check the model under [vlm], or add photos that suit the tasks."
    )


def _result(project: OpenProject, vlm: Vlm, tried: Mapping[str, Drafting]) -> Drafted:
    statuses = sample_statuses(project)
    outcomes = Counter(tried.values())
    return Drafted(
        drafted=outcomes[Drafting.DONE],
        by_hand=outcomes[Drafting.UNWRITTEN],
        skipped=outcomes[Drafting.SKIPPED] + outcomes[Drafting.UNUSABLE],
        failed=[
            status.sample.id
            for status in statuses
            if status.state == State.FAILED or tried.get(status.sample.id) == Drafting.FAILED
        ],
        short={task: places for task, places in vacancies(statuses, project.tasks()).items() if places},
        model_calls=vlm.calls,
        usage=vlm.usage,
        over_budget=vlm.budget.exhausted,
        in_batches=spending.in_batches(project.db),
    )
