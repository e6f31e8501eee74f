"""One pass of stage 5: take in the face checks, treat what is due, and hand out new checks."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path

from ..anonymize.review.audit import PAGE_SIZE, cases_of, write_audit
from ..anonymize.review.board import FaceBoard
from ..anonymize.review.sheet import Checked, export_checks, import_checks
from ..anonymize.stage import Anonymized, anonymize
from ..core.errors import EditwrightError
from ..core.formats.hashing import digest
from ..core.project import OpenProject
from ..core.project.privacy import FACES
from ..core.project.status import sample_statuses
from ..core.samples.records import Verdict
from .app import count, recorded_line
from .waiting import Report

_SHEET = "faces.csv"


def check_by_sheet(project: OpenProject, reviewer: str) -> Report:
    sheet = project.root / _SHEET
    recorded = Counter[Verdict]()
    while True:  # Swapping takes minutes, and the sheet may be saved meanwhile.
        content = sheet.exists() and sheet.read_bytes()
        checked = import_checks(project, sheet, reviewer) if content else Checked()
        recorded += checked.verdicts
        result = anonymize(project)
        if content == (sheet.exists() and sheet.read_bytes()):
            break
    waiting = [status for status in sample_statuses(project) if status.waits_for_face_check][:PAGE_SIZE]
    if waiting or sheet.exists():
        export_checks(sheet, waiting, checked)
    values, lines = _report(result, recorded, page := audit(project, _SHEET))
    if waiting:
        lines[-1] = f"Look at {page}, fill in `verdict` in {sheet}, and run `make stage-5` again."
    if problems := [f"{_SHEET}:{row.line}: {row['id']}: {problem}." for row, problem in checked.left if problem]:
        fix = f"{count(len(problems), 'row')} not recorded. Correct and run this again."
        raise EditwrightError("\n".join([*filter(None, lines), *problems, fix]))
    return values, lines


def check_in_studio(project: OpenProject) -> Report:
    from ..annotation.studio.api import Unreachable
    from ..annotation.studio.sync import Sync
    from .review_in_studio import waiting_in, waiting_lines

    board, sync, recorded = FaceBoard(project), None, Counter[Verdict]()
    if project.db.rows("SELECT 1 FROM tickets WHERE round = ? LIMIT 1", FACES):
        try:
            recorded = (sync := Sync(project)).pull(board)
        except Unreachable:
            if not (result := anonymize(project)).unchecked:  # Nothing waits on the server, so it may be down.
                return _report(result, recorded, audit(project))
            raise
    result = anonymize(project)
    values, lines = _report(result, recorded, audit(project))
    if sync or result.unchecked:
        sync = sync or Sync(project)
        values["rounds"] = [waiting_in(sync, sync.push(board))]
        lines += waiting_lines(values["rounds"][0])
    return values, lines


def audit(project: OpenProject, sheet: str = "") -> Path | None:
    """Those that wait come first. The page is written again only when it would change."""
    found = [s for s in sample_statuses(project) if s.has_face_check]
    if not found:
        return None
    found.sort(key=lambda status: not status.waits_for_face_check)
    page = project.reports / "faces.html"
    shown = digest(sheet, [(s.sample.revision, repr(s.clearance), s.state, bool(s.faces.due)) for s in found])
    if not page.exists() or project.db.fact("audit") != shown:
        write_audit(page, cases_of(project, found), project.assets.open, sheet)
        project.db.set_fact("audit", shown)
    return page


def anonymized_lines(result: Anonymized) -> Iterator[str]:
    yield f"Policy {result.policy}: {count(result.passed, 'sample')} passed, {result.held_back:,} held back."
    if result.swapped + result.blurred:
        yield f"{count(result.swapped, 'face')} swapped and {result.blurred:,} blurred."
    if result.unchecked:
        yield f"A person has yet to check the faces in {count(result.unchecked, 'sample')}."
    if result.failed:
        yield f"No reply came for {count(result.failed, 'sample')}, which cannot be released yet. Run this again."


def _report(result: Anonymized, recorded: Mapping[Verdict, int], page: Path | None) -> Report:
    said = recorded_line(recorded)
    lines = [said * bool(recorded), *anonymized_lines(result), f"Before and after: {page}" * bool(page)]
    return asdict(result) | {"recorded": recorded, "audit": page, "rounds": []}, lines
