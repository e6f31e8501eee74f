"""Stage 4: take in decisions, replace what was rejected, and hand out what is due."""

import getpass
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...annotation.drafting.mending import due_for_mending
from ...annotation.review.board import review_boards
from ...annotation.review.exporting import SUFFIXES, export_sheet, page_of
from ...annotation.review.sheet import SheetOutcome, import_sheet
from ...core.errors import EditwrightError, RowsNotRecorded
from ...core.models.spending import Budget
from ...core.project import OpenProject
from ...core.project.quality import Quality, quality
from ...core.project.status import SampleStatus, State, sample_statuses, vacancies
from ...core.samples.records import Verdict
from ..opening import reading, working
from ..studio import OpenRound, hand_out, has_studio, keep_syncing, refuse_to_wait
from .drafting import Drafted, fill_quotas, mend, stopped_at_budget
from .open_points import OpenPoint, open_points

SHEET = "review.csv"


@dataclass(frozen=True)
class Reviewed:
    """What one run of stage 4 recorded, and where the project's samples stand after it."""

    recorded: dict[str, int]
    """The number of new decisions with each verdict."""
    approved: int
    rejected: int
    in_review: int
    unwritten: int
    replacements: Drafted | None
    """The drafting of samples to replace rejected ones or to follow up fixes and wishes, if any was due."""
    not_replaced: str
    """Why rejected samples could not be replaced yet, or nothing."""
    rounds: Sequence[OpenRound] = ()
    """What waits in Label Studio."""
    imported: Path | None = None
    """The sheet that was read."""
    sheet: Path | None = None
    """The sheet to fill in, if it has any rows."""
    page: Path | None = None
    """The page that shows the sheet's images."""
    open_points: Sequence[OpenPoint] = ()
    """Disputes, mismatches and the like, each with its `sample`, `kind` and `detail`."""


def review(
    root: Path,
    *,
    import_from: Path | None = None,
    export_to: Path | None = None,
    reviewer: str | None = None,
    include_decided: bool = False,
    budget: float | None = None,
    pause: float | None = None,
    on_change: Callable[[Reviewed], None] | None = None,
) -> Reviewed:
    """Through the sheets that are named; else through Label Studio if .env names one; else through review.csv."""
    with working(root) as project:
        limit = Budget.of(budget, [project.settings.vlm])  # One for all syncs.
        if not any(sample.revision or sample.by_hand for sample in project.ledger.samples()):
            raise EditwrightError("There is nothing to review. Run `make stage-3` first.")
        if not (import_from or export_to or has_studio(project)):
            export_to = root / SHEET
            import_from = export_to if export_to.exists() else None
        if import_from or export_to:
            refuse_to_wait(pause is not None)
            return _by_sheet(project, import_from, export_to, reviewer or getpass.getuser(), limit, include_decided)
    if reviewer or include_decided:
        raise EditwrightError("--reviewer and --all are for sheets. Add --import FILE or --export FILE.")
    return keep_syncing(root, lambda project: _in_studio(project, limit), pause, on_change)


def review_quality(root: Path) -> Quality:
    with reading(root) as project:
        return quality(project)


def _by_sheet(
    project: OpenProject, source: Path | None, target: Path | None, reviewer: str, budget: Budget, include_decided: bool
) -> Reviewed:
    if target and target.suffix.lower() not in SUFFIXES:
        raise EditwrightError(f"Sheets are written as CSV or xlsx. Name the file {target.with_suffix('.xlsx')}.")
    if target and target.exists() and target != source:
        raise EditwrightError(
            f"{target} exists and may hold verdicts. Choose another name, or add `--import {target}` to record them."
        )
    imported = import_sheet(project, source, reviewer) if source else SheetOutcome()
    result = replace(_follow_up(project, imported.verdicts, budget), imported=source)
    faulty = imported.problems
    if target:
        exported = export_sheet(project, target, decided=include_decided, earlier=imported)
        if exported.rows:
            result = replace(result, sheet=target, page=page_of(target))
        if target == source:
            faulty = exported.problems
    if faulty:
        raise RowsNotRecorded(result, [f"{source}:{row.line}: {row['id']}: {problem}." for row, problem in faulty])
    return result


def _in_studio(project: OpenProject, budget: Budget) -> Reviewed:
    from ...annotation.studio.sync import Sync

    sync = Sync(project)
    boards = review_boards(project)
    recorded: Counter[Verdict] = Counter()
    for board in boards:
        recorded += sync.pull(board)
    result = _follow_up(project, recorded, budget)
    rounds = [hand_out(sync, board) for board in boards]
    return replace(result, rounds=[round for round in rounds if round.url])


def _follow_up(project: OpenProject, recorded: Mapping[Verdict, int], budget: Budget) -> Reviewed:
    """Replace what was rejected, and count what there is."""
    replacements = None
    not_replaced = ""
    statuses = sample_statuses(project)
    replacing = _needs_replacements(project, statuses)
    if replacing or due_for_mending(project, statuses):
        waiting = "Rejected samples are not replaced yet" if replacing else "The model has not followed up reviews yet"
        if budget.limit is None and stopped_at_budget(project):
            not_replaced = (
                f"{waiting}, since drafting under a budget has not finished. "
                "Add --budget AMOUNT, or run `make stage-3`."
            )
        else:
            try:
                replacements = fill_quotas(project, budget=budget) if replacing else mend(project, budget)
            except EditwrightError as error:  # A model that is down must not hold up the reviewers.
                not_replaced = f"{waiting}: {error}"
        statuses = sample_statuses(project)
    states = Counter(status.state for status in statuses)
    return Reviewed(
        recorded={verdict.value: number for verdict, number in recorded.items()},
        approved=states[State.APPROVED],
        rejected=states[State.REJECTED],
        in_review=states[State.IN_REVIEW],
        unwritten=states[State.UNWRITTEN],
        replacements=replacements,
        not_replaced=not_replaced,
        open_points=open_points(project, statuses),
    )


def _needs_replacements(project: OpenProject, statuses: Sequence[SampleStatus]) -> bool:
    """Whether a task with a rejection has a free place, or a pick that is not drafted yet."""
    with_rejections = {status.sample.task for status in statuses if status.state == State.REJECTED}
    unfinished = {status.sample.task for status in statuses if status.state == State.UNDRAFTED}
    short = {task for task, places in vacancies(statuses, project.tasks()).items() if places}
    return bool(with_rejections & (short | unfinished))
