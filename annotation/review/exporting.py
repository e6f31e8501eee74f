"""Writing a review sheet: one row for each sample, with a page that shows the images."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.formats.tables import Row, column_name, write_csv
from ...core.project import OpenProject
from ...core.project.status import SampleStatus, State, sample_statuses
from ...core.project.wholeness import Wholeness
from ...core.reviews.approval import MISMATCHES
from ...core.reviews.translating import translated
from .captions import Captions
from .sample_page import write_page
from .sheet import SheetOutcome, read_sheet, revision_in
from .subjects import NOT_SHOWN, shown_as, text_fields
from .workbook import PICTURE_COLUMNS, SheetRow, write_workbook

SUFFIXES = (".csv", ".xlsx")
_SPREADSHEET_CELL = 32_767  # Excel cuts off a longer text, which would then count as an edit.
_ABOUT_DRAFTS = ("difficulty", "candidates")


@dataclass(frozen=True)
class Exported:
    """How many rows a sheet was written with, and the faulty ones among them, at the lines that they now have."""

    rows: int
    problems: list[tuple[Row, str]]


def export_sheet(project: OpenProject, path: Path, *, decided: bool, earlier: SheetOutcome) -> Exported:
    """Write the samples that wait for review, keeping whatever was typed in `earlier` but not recorded."""
    chosen = _chosen(project, decided)
    fresh = {status.sample.subject: _row(project, status, captions) for status, captions in chosen}
    rows = _with_typed(fresh, earlier, project.settings.review.screen_language)
    columns = ["id", "task", "verdict", "reason", *map(column_name, text_fields(project)), "checklist", "problem"]
    columns += [column for column in _ABOUT_DRAFTS if any(column in row.cells for row in rows)]
    columns += ["reviewer", "round", "revision"]
    columns += [column for row in rows for column in row.cells]  # Reviewers may have added their own.
    columns = list(dict.fromkeys(columns))
    if path.suffix.lower() == ".xlsx":
        write_workbook(path, columns, rows, project.assets)
    else:
        write_csv(path, columns, [row.cells for row in rows])
    write_page(project, page_of(path), chosen, path.name)
    written = read_sheet(path) if earlier.problems else []
    return Exported(len(rows), [(row, problem) for row, (_, problem) in zip(written, earlier.problems, strict=False)])


def page_of(sheet: Path) -> Path:
    return sheet.with_suffix(".html")


def _chosen(project: OpenProject, decided: bool) -> list[tuple[SampleStatus, Captions]]:
    again = (State.APPROVED, State.REJECTED) if decided else ()
    wholeness = Wholeness(project)
    chosen = []
    for status in sample_statuses(project):
        if status.waits_for_people or (status.state in again and status.sample.revision):
            shown = shown_as(project, status.sample.subject, wholeness)
            assert shown
            chosen.append((status, Captions(shown, status.review.due, project.settings.review.screen_language)))
    return chosen


def _row(project: OpenProject, status: SampleStatus, captions: Captions) -> SheetRow:
    shown = captions.shown
    due = status.review.due
    cells = {
        "id": status.sample.id,
        "task": status.sample.task,
        **{column_name(name): text for name, text in shown.texts.items()},
        "checklist": "\n".join(shown.checklist_lines),
        "problem": captions.notice,
        "difficulty": captions.difficulty,
        "candidates": captions.candidates,
        "round": (due.round if due else project.settings.review.active_rounds[0]).name,
        "revision": status.sample.subject,
    }
    cells = {column: text if len(text) <= _SPREADSHEET_CELL else NOT_SHOWN for column, text in cells.items() if text}
    verdicts = [translated(captions.language, verdict) for verdict in _verdicts(status, captions)]
    return SheetRow(cells, shown.sources, shown.target, verdicts)


def _verdicts(status: SampleStatus, captions: Captions) -> list[str]:
    """Those that can count for this sample."""
    shown = captions.shown
    if not shown.instructions:
        return ["written", "reject"]
    verdicts = ["accept", "fix", "reject"]
    if status.review.due and status.review.due.round is MISMATCHES:
        verdicts.remove("accept")
    if shown.can_redraft:
        verdicts.append("redraft")
    if shown.mismatches:
        verdicts.append("overrule")
    return [*verdicts, *shown.candidates]


def _with_typed(fresh: Mapping[str, SheetRow], earlier: SheetOutcome, language: str) -> list[SheetRow]:
    """The rows with what reviewers typed in them. The faulty ones come first."""
    others = dict(fresh)
    for typed in earlier.unfinished:
        row = fresh.get(revision_in(typed))
        if row:
            others[revision_in(typed)] = _merged(row, typed, round=row.cells["round"])
    faulty = []
    for typed, problem in earlier.problems:
        others.pop(revision_in(typed), None)
        row = fresh.get(revision_in(typed), SheetRow({}))
        said = f"{translated(language, problem)}\n{row.cells.get('problem', '')}".strip()
        faulty.append(_merged(row, typed, problem=said))
    return [*faulty, *others.values()]


def _merged(row: SheetRow, typed: Row, **ours: str) -> SheetRow:
    """A row that could not be read whole loses its verdict, since that was on other text."""
    dropped = ["problem", *(column for column in _ABOUT_DRAFTS if column in row.cells)]
    dropped += [column for column in PICTURE_COLUMNS if not typed[column]]
    if typed.fault:
        dropped += ["verdict", *typed.fault.oversized]
    kept = {column: cell for column, cell in typed.cells.items() if column not in dropped}
    return replace(row, cells=row.cells | kept | ours)
