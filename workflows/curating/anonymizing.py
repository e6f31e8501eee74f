"""Stage 5: take in the face checks, treat what is due, and hand out new checks."""

import getpass
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import count
from pathlib import Path

from ...anonymize import stage
from ...anonymize.review.audit import PAGE_SIZE, cases_of, write_audit
from ...anonymize.review.board import FaceBoard
from ...anonymize.review.sheet import Checked, export_checks, import_checks
from ...core.errors import RowsNotRecorded
from ...core.formats.hashing import digest
from ...core.project import OpenProject
from ...core.project.status import sample_statuses
from ...core.reviews.faces import FACES
from ...core.samples.records import Verdict
from ..opening import working
from ..studio import OpenRound, hand_out, has_studio, keep_syncing, refuse_to_wait
from .finishing import face_editor

_SHEET = "faces.csv"


@dataclass(frozen=True)
class FacesChecked(stage.Anonymized):
    """What one run of stage 5 did, with the state of the face check."""

    recorded: dict[str, int]
    """The number of new face checks with each verdict."""
    audit: Path | None
    """The page that shows each image before and after. It has the original faces, so keep it private."""
    rounds: Sequence[OpenRound] = ()
    """What waits in Label Studio."""
    sheet: Path | None = None
    """The sheet to fill in, if a check waits there."""


def anonymize(
    root: Path,
    *,
    reviewer: str | None = None,
    pause: float | None = None,
    on_change: Callable[[FacesChecked], None] | None = None,
) -> FacesChecked:
    """The check is in Label Studio if .env names one, and in faces.csv otherwise."""
    with working(root) as project:
        if not has_studio(project):
            refuse_to_wait(pause is not None)
            return _by_sheet(project, reviewer or getpass.getuser())
    syncs = count()
    return keep_syncing(root, lambda project: _in_studio(project, is_first=next(syncs) == 0), pause, on_change)


def treat_faces(project: OpenProject, *, ask_again: bool = True) -> stage.Anonymized:
    """Run the stage with the project's editor. With `ask_again`, calls to it that failed before are repeated."""
    with face_editor(project.settings.anonymize, project.root) as editor:
        return stage.anonymize(project, editor, ask_again=ask_again)


def write_face_audit(project: OpenProject, sheet: str = "") -> Path | None:
    """Write the page of faces before and after, if it would change. Samples that wait for a check come first."""
    statuses = [status for status in sample_statuses(project) if status.has_face_check]
    if not statuses:
        return None
    statuses.sort(key=lambda status: not status.waits_for_face_check)
    page = project.reports / "faces.html"
    content = digest(
        sheet,
        [(status.sample.revision, repr(status.clearance), status.state, bool(status.faces.due)) for status in statuses],
    )
    if not page.exists() or project.db.fact("audit") != content:
        write_audit(page, cases_of(project, statuses), project.assets.open, sheet)
        project.db.set_fact("audit", content)
    return page


def _by_sheet(project: OpenProject, reviewer: str) -> FacesChecked:
    sheet = project.root / _SHEET
    recorded: Counter[Verdict] = Counter()
    while True:  # Swapping takes minutes, and the sheet may be saved meanwhile.
        content = _content_of(sheet)
        checked = import_checks(project, sheet, reviewer) if content else Checked()
        recorded += checked.verdicts
        treated = treat_faces(project)
        if content == _content_of(sheet):
            break
    waiting = [status for status in sample_statuses(project) if status.waits_for_face_check][:PAGE_SIZE]
    faulty = export_checks(sheet, waiting, checked) if waiting or sheet.exists() else []
    result = _result(treated, recorded, write_face_audit(project, _SHEET))
    if waiting:
        result = replace(result, sheet=sheet)
    problems = [f"{_SHEET}:{row.line}: {row['id']}: {problem}." for row, problem in faulty]
    if problems:
        raise RowsNotRecorded(result, problems)
    return result


def _in_studio(project: OpenProject, *, is_first: bool) -> FacesChecked:
    from ...annotation.studio.api import Unreachable
    from ...annotation.studio.sync import Sync
    from ...annotation.studio.tasks import was_handed_out

    board = FaceBoard(project)
    sync = None
    recorded: Counter[Verdict] = Counter()
    if was_handed_out(project.db, FACES):
        try:
            sync = Sync(project)
            recorded = sync.pull(board)
        except Unreachable:
            treated = treat_faces(project, ask_again=False)  # An approval may be waiting there.
            if treated.unchecked:
                raise
            return _result(treated, recorded, write_face_audit(project))  # Nothing waits there, so it may be down.
    treated = treat_faces(project, ask_again=is_first)
    result = _result(treated, recorded, write_face_audit(project))
    if sync or treated.unchecked:
        return replace(result, rounds=[hand_out(sync or Sync(project), board)])
    return result


def _content_of(sheet: Path) -> bytes:
    return sheet.read_bytes() if sheet.exists() else b""


def _result(treated: stage.Anonymized, recorded: Mapping[Verdict, int], audit: Path | None) -> FacesChecked:
    verdicts = {verdict.value: number for verdict, number in recorded.items()}
    return FacesChecked(**asdict(treated), recorded=verdicts, audit=audit)
