"""Review in a spreadsheet: one row for each sample, with a page that shows the images."""

import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from ...core.errors import Malformed
from ...core.formats.files import write_atomically
from ...core.formats.hashing import digest, digest_bytes
from ...core.formats.tables import Row, column_name, read_table, write_csv
from ...core.project import OpenProject
from ...core.project.status import SampleStatus, State, sample_statuses
from ...core.reviews.approval import AUTHORING
from ...core.samples.checklist_lines import to_line
from ...core.samples.records import Decision, Verdict
from ...core.settings import person
from .sample_page import write_page
from .subjects import shown_as, text_fields
from .submissions import Submission, interpret, record


@dataclass
class Imported:
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    problems: list[tuple[Row, str]] = field(default_factory=list)
    unfinished: list[Row] = field(default_factory=list)  # no verdict yet, though cells may be edited


def import_sheet(project: OpenProject, path: Path, reviewer: str) -> Imported:
    """Record each row that has a verdict. A bad row costs only itself."""
    rows = read_table(path, ["revision", "verdict"])
    data = path.read_bytes()
    write_atomically(project.work / "sheets" / (digest_bytes(data)[:16] + path.suffix), data)
    history: dict[tuple[str, str, str], list[Decision]] = {}
    for decision in project.ledger.decisions():
        history.setdefault((decision.round, decision.subject, decision.reviewer), []).append(decision)
    found = {status.sample.id: status for status in sample_statuses(project)}
    result, fields, tasks = Imported(), text_fields(project), project.tasks()
    last = {(row["round"], row["revision"], person(row["reviewer"] or reviewer)): row for row in rows if row["verdict"]}
    result.unfinished = [row for row in rows if not row["verdict"]]
    with project.db.transaction():
        for (round, subject, name), row in last.items():
            try:
                if not (shown := shown_as(project, subject)) or shown.sample not in found:
                    raise Malformed(f'this project has no revision "{subject}"; leave that column as it was exported')
                if round not in [known.name for known in (AUTHORING, *project.settings.review.rounds)]:
                    raise Malformed(f'there is no round "{round}"; leave that column as it was exported')
                texts = {name: row[column_name(name)] for name in fields if column_name(name) in row.cells}
                lines = [row["checklist"]] if "checklist" in row.cells else [*map(to_line, shown.checklist)]
                verdict, fix = interpret(
                    Submission(row["verdict"], row["reason"], texts, lines),
                    shown,
                    tasks.get(found[shown.sample].sample.task),
                    project.settings.languages,
                    project.protocols,
                )
                if verdict != Verdict.FIX:
                    _check_vote(found[shown.sample], round, subject, name)
            except Malformed as problem:
                result.problems.append((row, str(problem)))
                continue
            said = digest(round, subject, name, verdict, row["reason"], fix and fix.model_dump())
            earlier = history.get((round, subject, name), [])
            if earlier and earlier[-1].key.endswith(said):
                continue
            key, raw = f"sheet:{len(earlier)}:{said}", json.dumps(row.cells)
            record(
                project,
                Decision(key, round, subject, shown.sample, name, verdict, row["reason"], raw=raw),
                fix,
            )
            result.verdicts[verdict] += 1
    return result


def export_sheet(project: OpenProject, path: Path, *, decided: bool = False, earlier: Imported | None = None) -> int:
    """Write the samples that wait for review, keeping whatever was typed in `earlier` but not recorded."""
    again = (State.APPROVED, State.REJECTED) if decided else ()
    chosen = [s for s in sample_statuses(project) if s.waits_for_people or (s.state in again and s.sample.revision)]
    rows = {status.sample.subject: _row(project, status) for status in chosen}
    for row in earlier.unfinished if earlier else []:
        if fresh := rows.get(row["revision"]):
            rows[row["revision"]] = fresh | row.cells | {"round": fresh["round"], "problem": fresh["problem"]}
    for row, problem in earlier.problems if earlier else []:
        rows[row["revision"]] = row.cells | {"problem": problem}
    first = ["id", "task", "verdict", "reason", *map(column_name, text_fields(project))]
    columns = [*first, "checklist", "problem", "reviewer", "round", "revision"]
    write_csv(path, list(dict.fromkeys([*columns, *(key for row in rows.values() for key in row)])), rows.values())
    write_page(project, page_of(path), chosen, sheet=path.name)
    return len(rows)


def page_of(sheet: Path) -> Path:
    return sheet.with_suffix(".html")


def _check_vote(status: SampleStatus, round: str, subject: str, reviewer: str) -> None:
    """Tell a reviewer at once when their vote could not count."""
    due = status.review.due
    if due and (due.round.name, status.sample.revision) == (round, subject) and not due.panel.admits(reviewer):
        if reviewer not in due.panel.barred:
            raise Malformed(f"{reviewer} is not named in `experts` under [review]")
        raise Malformed(
            f"{reviewer} wrote this text or voted on it in an earlier round, so someone else must decide it "
            "(if you work alone, `solo = true` under [review] lets you approve your own fixes)"
        )


def _row(project: OpenProject, status: SampleStatus) -> dict[str, str]:
    sample, due = status.sample, status.review.due
    content = shown_as(project, sample.subject)
    assert content
    return {
        "id": sample.id,
        "task": sample.task,
        **{column_name(name): text for name, text in content.texts.items()},
        "checklist": "\n".join(map(to_line, content.checklist)),
        "problem": content.flag,
        "round": (due.round if due else project.settings.review.active_rounds[0]).name,
        "revision": sample.subject,
    }
