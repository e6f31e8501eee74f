"""Testing the benchmark itself: the audit, agreement with references, and studies with people."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from statistics import pvariance

from ...core.errors import EditwrightError
from ...core.formats.tables import write_csv
from ...core.formats.words import count
from ...core.progress import notice
from ...core.project import OpenProject, is_project
from ...evaluation.benchmarks.imported_keys import names_in_results
from ...evaluation.preferences.dataset import Written
from ...evaluation.reporting.leaderboard import leaderboards
from ...evaluation.results import Results, read_results
from ...evaluation.validation import audit, validity
from ...evaluation.validation.study import Kind, Study
from ...evaluation.validation.study_results import AgreementWithPeople, judge_against_people, release_study
from ..arguments import check_choice
from ..opening import reading, working
from ..studio import OpenRound, hand_out, has_studio, keep_syncing
from .benchmarks import project_keys

FLAG_KINDS = ("already-true", "passes-unrelated", "separates-none")


@dataclass(frozen=True)
class Audited:
    """The questions and samples that measure nothing."""

    flags: list[audit.Flag]
    unchecked: int  # samples on which a control is unscored
    sent_back: list[str]
    changed: list[str]  # flagged samples that the project has changed since, and that were left as they are
    samples: int
    table: Path


@dataclass(frozen=True)
class Validated(AgreementWithPeople):
    """How well the headline leaderboard separates models, and how its judge agrees with others."""

    protocol: str
    scale: str
    scored_models: int
    variance: float | None
    gaps: int
    real_gaps: int
    reference: validity.RankAgreement | None


@dataclass(frozen=True)
class Studied(AgreementWithPeople):
    """One sync of a study, and how the judge agrees with people so far."""

    recorded: int
    rounds: Sequence[OpenRound]


def audit_results(
    root: Path,
    folder: Path,
    *,
    kinds: Collection[str] = FLAG_KINDS,
    budget: float | None = None,
    send_back: bool = False,
) -> Audited:
    """With `send_back`, the flagged samples return to review in the project."""
    for kind in kinds:
        check_choice("kind", kind, FLAG_KINDS)
    results = read_results(folder)
    controls = audit.controls_judged(folder, results, budget, root=root)
    flags = [flag for flag in audit.flags_in(results, controls) if flag.kind in kinds]
    unchecked = {row.sample for rows in controls.values() for row in rows.values() if row.status == "unscored"}
    table = folder / "audit.csv"
    rows = [{column: value or "" for column, value in asdict(flag).items()} for flag in flags]
    write_csv(table, [column.name for column in fields(audit.Flag)], rows)
    outcome = audit.SentBack([], [])
    if send_back:
        with working(root) as project:
            outcome = audit.send_back(project, results, flags)
    return Audited(flags, len(unchecked), outcome.sent, outcome.changed, len(results.plan.cases), table)


def validate(
    root: Path, folder: Path, *, reference: Path | None = None, column: str | None = None, ratings: Path | None = None
) -> Validated:
    """In a project, its studies count too. A table of `ratings` takes the place of a rating study."""
    results = read_results(folder)
    board = leaderboards(results)[0]
    scores = {row.model: row.score for row in board.models if row.score is not None and not row.control}
    gaps = [gap for gap in board.comparisons if gap.better in scores and gap.worse in scores]
    ranks = validity.rank_agreement(scores, validity.read_reference(reference, column)) if reference else None
    people = AgreementWithPeople(None, None)
    if is_project(root):
        with reading(root) as project:
            people = judge_against_people(project, results)
    return Validated(
        preferences=people.preferences,
        ratings=_against_ratings(root, results, ratings) if ratings else people.ratings,
        protocol=board.protocol,
        scale=board.scale,
        scored_models=len(scores),
        variance=pvariance(scores.values()) if len(scores) > 1 else None,
        gaps=len(gaps),
        real_gaps=sum(gap.real for gap in gaps),
        reference=ranks,
    )


def study(
    root: Path,
    folder: Path,
    kind: Kind,
    *,
    size: int | None = None,
    dimension: str | None = None,
    quorum: int | None = None,
    pause: float | None = None,
    on_change: Callable[[Studied], None] | None = None,
) -> Studied:
    """Take in people's answers about the results in `folder`, and hand out what is due."""
    from ...annotation.studio.sync import Sync

    results = read_results(folder)

    def sync_once(project: OpenProject) -> Studied:
        if not has_studio(project):
            raise EditwrightError("A study needs Label Studio. Run `make studio` first.")
        sync = Sync(project)
        board = Study(project, kind)
        board.extend(results, size, dimension, quorum)
        recorded = sync.pull(board)
        open_round = hand_out(sync, board)
        people = judge_against_people(project, results)
        return Studied(people.preferences, people.ratings, recorded.total(), [open_round])

    return keep_syncing(root, sync_once, pause, on_change)


def write_study(root: Path, folder: Path, out: Path, outputs_license: str | None, license: str | None) -> Written:
    """Write the A/B answers about the results in `folder` as a preference set."""
    results = read_results(folder)
    with working(root) as project:
        return release_study(project, results, out, outputs_license, license)


def _against_ratings(root: Path, results: Results, table: Path) -> validity.RatingAgreement:
    names = None if results.plan.outside else names_in_results(results.plan, project_keys(root))
    rated = validity.read_ratings(table, results, names)
    agreement = validity.rating_agreement(results, rated)
    if not agreement:
        raise EditwrightError(
            f"{table} rates no output that has a score of its own, which pairwise ones do not. "
            "Check its `model` and `sample` columns."
        )
    if len(rated) > agreement.outputs:
        notice(f"Left out {count(len(rated) - agreement.outputs, 'rated output')} that the results do not score.")
    return agreement
