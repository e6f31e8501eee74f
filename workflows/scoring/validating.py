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
from ...evaluation.brought_scores import parse_scale
from ...evaluation.preferences.dataset import Written
from ...evaluation.protocols.scores import Scale
from ...evaluation.reporting.leaderboard import leaderboards
from ...evaluation.results import Results, read_results
from ...evaluation.validation import audit
from ...evaluation.validation.calibration import Calibration, calibrate
from ...evaluation.validation.ratings import USUAL_SCALE, Rating, beside_the_judge, read_ratings, scaled_dimensions
from ...evaluation.validation.reference import RankAgreement, rank_agreement, read_reference
from ...evaluation.validation.study import Kind, Study
from ...evaluation.validation.study_results import (
    AgreementWithPeople,
    judge_against_people,
    release_study,
    study_ratings,
)
from ...evaluation.validation.two_judges import JudgeComparison, compare_judges
from ...evaluation.validation.validity import rating_agreement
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
    has_questions: bool


@dataclass(frozen=True)
class Validated(AgreementWithPeople):
    """How well the headline leaderboard separates models, and how its judge agrees with others."""

    protocol: str
    scale: str
    scored_models: int
    variance: float | None
    gaps: int
    real_gaps: int
    reference: RankAgreement | None
    rating_scale: str  # of `ratings` and `calibration`
    calibration: list[Calibration]  # against people's ratings: overall, then on each dimension
    second_judge: JudgeComparison | None


@dataclass(frozen=True)
class Studied(AgreementWithPeople):
    """One sync of a study, and how the judge agrees with people so far."""

    recorded: int
    rounds: Sequence[OpenRound]
    size: int  # the pairs or outputs that people are asked about, answered or not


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
    cases = results.plan.cases
    return Audited(
        flags, len(unchecked), outcome.sent, outcome.changed, len(cases), table, any(case.checklist for case in cases)
    )


def validate(
    root: Path,
    folder: Path,
    *,
    reference: Path | None = None,
    column: str | None = None,
    ratings: Path | None = None,
    scale: str | None = None,
    against: Path | None = None,
) -> Validated:
    """In a project, its studies count too. A table of `ratings` takes the place of a rating study.

    `scale` is that table's, as LOW:HIGH. `against` holds a second judge's results for the same outputs.
    """
    if scale is not None and not ratings:
        raise EditwrightError("--scale says what the ratings in a table range over. Add --ratings TABLE.")
    stated = None if scale is None else parse_scale(scale)
    rating_scale = stated or USUAL_SCALE
    results = read_results(folder)
    board = leaderboards(results)[0]
    scores = {row.model: row.score for row in board.models if row.score is not None and not row.control}
    gaps = [gap for gap in board.comparisons if gap.better in scores and gap.worse in scores]
    ranked = {row.model: board.as_ranked(row).score or 0 for row in board.models if row.model in scores}
    ranks = rank_agreement(ranked, read_reference(reference, column)) if reference else None
    preferences = None
    keys = names_in_results(results.plan, project_keys(root)) if ratings and not results.plan.outside else None
    given = read_ratings(ratings, results, stated, keys) if ratings else []
    if is_project(root):
        with reading(root) as project:
            preferences = judge_against_people(project, results).preferences
            if not ratings:
                given = study_ratings(project, results)
    calibration = _calibrations(results, given, rating_scale)
    if ratings and not calibration:
        raise EditwrightError(
            f"{ratings} rates no output that has a score of its own, which pairwise ones do not. "
            "Check its `model` and `sample` columns, and any `dimension`."
        )
    return Validated(
        preferences=preferences,
        ratings=rating_agreement(beside_the_judge(results, given, rating_scale)),
        protocol=board.protocol,
        scale=board.scale,
        scored_models=len(scores),
        variance=pvariance(scores.values()) if len(scores) > 1 else None,
        gaps=len(gaps),
        real_gaps=sum(gap.real for gap in gaps),
        reference=ranks,
        rating_scale=str(rating_scale),
        calibration=calibration,
        second_judge=compare_judges(results, read_results(against)) if against else None,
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
        trials = board.extend(results, size, dimension, quorum)
        recorded = sync.pull(board)
        open_round = hand_out(sync, board)
        people = judge_against_people(project, results)
        return Studied(people.preferences, people.ratings, recorded.total(), [open_round], trials)

    return keep_syncing(root, sync_once, pause, on_change)


def write_study(root: Path, folder: Path, out: Path, outputs_license: str | None, license: str | None) -> Written:
    """Write the A/B answers about the results in `folder` as a preference set."""
    results = read_results(folder)
    with working(root) as project:
        return release_study(project, results, out, outputs_license, license)


def _calibrations(results: Results, given: Sequence[Rating], scale: Scale) -> list[Calibration]:
    """Overall and for each dimension, as far as both people and the judge have scored them."""
    usable = [None, *scaled_dimensions(results)]
    named = dict.fromkeys(rating.dimension for rating in given)
    unusable = [f'"{name}"' for name in named if name not in usable]
    if unusable:
        choices = ", ".join(f'"{name}"' for name in usable if name) or "none"
        notice(f"Left out the ratings on {', '.join(unusable)}. The dimensions on the judge's scale are: {choices}.")
    calibrations = []
    for dimension in usable:
        rated = beside_the_judge(results, given, scale, dimension)
        outputs = {(rating.model, rating.sample) for rating in given if rating.dimension == dimension}
        if len(outputs) > len(rated):
            where = f' on "{dimension}"' if dimension else ""
            absent = sorted({model for model, _ in outputs} - {output.model for output in rated})
            models = f" They score none by {', '.join(absent)}." if absent else ""
            left_out = count(len(outputs) - len(rated), "rated output")
            notice(f"Left out {left_out} that the results do not score{where}.{models}")
        if rated:
            calibrations.append(calibrate(rated, dimension))
    return calibrations
