"""Recording the verdicts of a review sheet."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...core.errors import Malformed
from ...core.formats.files import write_atomically
from ...core.formats.hashing import digest, digest_bytes
from ...core.formats.names import folded
from ...core.formats.tables import Row, column_name, read_rows
from ...core.project import OpenProject
from ...core.project.status import SampleStatus, sample_statuses
from ...core.reviews.approval import all_rounds
from ...core.reviews.translating import in_english
from ...core.samples.records import Decision, Verdict
from ...core.settings import Reviewers
from .subjects import Shown, shown_as, text_fields
from .submissions import Submission, check_settles, interpret, record

_VOTES = (Verdict.ACCEPT, Verdict.OVERRULE, Verdict.REJECT)


@dataclass
class SheetOutcome:
    """What the rows of a review sheet came to."""

    verdicts: Counter[Verdict] = field(default_factory=Counter)
    problems: list[tuple[Row, str]] = field(default_factory=list)
    unfinished: list[Row] = field(default_factory=list)  # no verdict yet, though cells may be edited


def import_sheet(project: OpenProject, path: Path, reviewer: str) -> SheetOutcome:
    """Record each row that has a verdict. A bad row costs only itself."""
    rows = read_sheet(path)
    data = path.read_bytes()
    write_atomically(project.work / "sheets" / (digest_bytes(data)[:16] + path.suffix), data)
    history: dict[tuple[str, str, str], list[Decision]] = {}
    for decision in project.ledger.decisions():
        history.setdefault((decision.round, decision.subject, decision.reviewer), []).append(decision)
    statuses = {status.sample.id: status for status in sample_statuses(project)}
    fields = text_fields(project)
    tasks = project.tasks()
    reviewers = Reviewers([*project.settings.review.experts, *(name for _, _, name in history)])
    rounds = {round.name: round for round in all_rounds(project.settings)}
    spellings = {folded(name): name for name in rounds}
    result = SheetOutcome()
    latest = {}
    for row in rows:
        if row.fault and (row["verdict"] or not row.fault.oversized):
            result.problems.append((row, row.fault.problem))
        elif row["verdict"]:
            round = row["round"] if row["round"] in rounds else spellings.get(folded(row["round"]), "")
            latest[round, revision_in(row), reviewers.name_of(row["reviewer"] or reviewer)] = row
        else:
            result.unfinished.append(row)
    with project.db.transaction():
        for (round, subject, name), row in latest.items():
            try:
                shown = _subject_of(project, row, round, statuses)
                status = statuses[shown.sample]
                verdict, fix = interpret(
                    _submission(row, shown, fields),
                    shown,
                    tasks.get(status.sample.task),
                    project.settings.languages,
                    project.protocols,
                )
                check_settles(rounds[round], verdict, shown)
                if verdict in _VOTES:
                    _check_vote(status, round, subject, name)
            except Malformed as problem:
                result.problems.append((row, str(problem)))
                continue
            answer_hash = digest(round, subject, name, verdict, row["reason"], fix.model_dump() if fix else None)
            earlier = history.get((round, subject, name), [])
            if earlier and earlier[-1].key.endswith(answer_hash):
                continue
            key = f"sheet:{len(earlier)}:{answer_hash}"
            decision = Decision(
                key, round, subject, shown.sample, name, verdict, row["reason"], raw=json.dumps(row.cells)
            )
            record(project, decision, fix)
            result.verdicts[verdict] += 1
    result.problems.sort(key=lambda problem: problem[0].line)
    return result


def read_sheet(path: Path) -> list[Row]:
    return read_rows(path, ["revision", "verdict"])


def revision_in(row: Row) -> str:
    return folded(row["revision"])


def _subject_of(project: OpenProject, row: Row, round: str, statuses: Mapping[str, SampleStatus]) -> Shown:
    """What a row is about. Raises `Malformed` if the project has no such revision or round."""
    shown = shown_as(project, revision_in(row))
    if not shown or shown.sample not in statuses:
        raise Malformed(f'this project has no revision "{row["revision"]}"; leave that column as it was exported')
    if not round:
        raise Malformed(f'there is no round "{row["round"]}"; leave that column as it was exported')
    return shown


def _submission(row: Row, shown: Shown, fields: Sequence[str]) -> Submission:
    """A column that the sheet lacks counts as unchanged."""
    texts = {name: row.cells[column_name(name)] for name in fields if column_name(name) in row.cells}
    checklist = [row.cells["checklist"]] if "checklist" in row.cells else shown.checklist_lines
    return Submission(in_english(row["verdict"]), row["reason"], texts, checklist)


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
