"""The face check in a spreadsheet, for a curator with no Label Studio."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...core.errors import Malformed
from ...core.formats.hashing import digest
from ...core.formats.tables import Row, read_rows, write_csv
from ...core.formats.text import as_seen
from ...core.project import OpenProject
from ...core.project.status import SampleStatus, sample_statuses
from ...core.reviews.boards import Fields
from ...core.reviews.faces import FACES, IDENTITIES, face_subject, identities_in
from ...core.samples.records import Decision, Verdict
from ...core.settings import Reviewers
from .board import ACCEPT, MISSED, RETRY, SPARE, FaceBoard

_COLUMNS = ("id", "verdict", "reason", "boxes", "problem", "reviewer", "shown")
_SHORT = {"accepted": ACCEPT, "missed": MISSED, "retry": RETRY, "rejected": "reject"}
_SHORT |= {typed.lower(): identity for identity in IDENTITIES for typed in (identity, identity[-1])}
_BOX = re.compile(r"(\d):\s*([\d.]+)\s+([\d.]+)\s+([\d.]+)\s+([\d.]+)")


@dataclass
class Checked:
    """What reading the sheet came to: the verdicts that were recorded, and the rows that were not."""

    verdicts: Counter[Verdict] = field(default_factory=Counter)
    left: list[tuple[Row, str]] = field(default_factory=list)  # rows that were not recorded, each with any problem


def import_checks(project: OpenProject, path: Path, reviewer: str) -> Checked:
    """Record the sheet's new verdicts. Reading the same sheet again records nothing."""
    board = FaceBoard(project)
    result = Checked()
    current = {
        face_subject(status.sample, status.clearance): status.sample
        for status in sample_statuses(project)
        if status.clearance and status.has_face_check
    }
    decisions = [decision for decision in project.ledger.decisions() if decision.round == FACES]
    reviewers = Reviewers(decision.reviewer for decision in decisions)
    for row in read_rows(path, ["shown", "verdict"]):
        if row.fault:
            # It goes back without its verdict, which would otherwise count next time with cells cut short.
            result.left.append((Row(row.line, row.cells | {"verdict": ""}), row.fault.problem))
            continue
        row = Row(row.line, row.cells | {"shown": as_seen(row["shown"]).lower()})
        name = reviewers.name_of(row["reviewer"] or reviewer)
        said = digest(row["shown"], name, row["verdict"], row["reason"], row["boxes"])
        earlier = [decision for decision in decisions if (decision.subject, decision.reviewer) == (row["shown"], name)]
        if not row["verdict"]:
            result.left.append((row, ""))
        elif not (earlier and earlier[-1].key.endswith(said)):
            try:
                sample = current.get(row["shown"])
                if not sample:
                    raise Malformed("its images or text have changed since; clear the verdict and look again")
                key = f"sheet:{len(earlier)}:{said}"
                blank = Decision(key, FACES, row["shown"], sample.id, name, Verdict.IGNORED, raw=json.dumps(row.cells))
                recorded = board.receive(blank, _fields(row, len(sample.pictures)))
                result.verdicts[recorded.verdict] += 1
            except Malformed as problem:
                result.left.append((row, str(problem)))
    return result


def export_checks(path: Path, waiting: Sequence[SampleStatus], earlier: Checked) -> list[tuple[Row, str]]:
    """Write the samples that wait and whatever was typed and not recorded. Return the faulty rows, renumbered."""
    rows = {}
    for status in waiting:
        assert status.clearance
        subject = face_subject(status.sample, status.clearance)
        rows[subject, ""] = {"id": status.sample.id, "shown": subject}
        offered = identities_in(subject)
        if offered:
            rows[subject, ""]["options"] = ", ".join(identity[-1] for identity in offered)
    for row, problem in earlier.left:
        if problem or (row["shown"], "") in rows:
            rows[row["shown"], row["reviewer"]] = row.cells | {"problem": problem}
    columns = list(_COLUMNS)
    for cells in rows.values():
        columns += [column for column in cells if column not in columns]
    write_csv(path, columns, rows.values())
    return [(row, row["problem"]) for row in read_rows(path, ["shown", "verdict"]) if row["problem"]]


def _fields(row: Row, images: int) -> Fields:
    verdict = " ".join(as_seen(row["verdict"]).lower().split()).rstrip(".")
    verdict = _SHORT.get(verdict, verdict)
    if verdict not in (ACCEPT, MISSED, RETRY, SPARE, "reject", *IDENTITIES):
        raise Malformed(
            "the verdict must be accept, missed, retry, not a face or reject, or the letter of an identity on offer, "
            f'not "{row["verdict"]}"'
        )
    fields: dict[str, list[object]] = {"verdict": [verdict], "note": [row["reason"]]}
    for text in filter(None, map(str.strip, re.split(r"[;\n]", as_seen(row["boxes"])))):
        match = _BOX.fullmatch(text)
        if not match or not 1 <= int(match[1]) <= images:
            raise Malformed(f'the box "{text}" must read like "1: 40 20 10 15", as the page gives it')
        slot, x, y, width, height = match.groups()
        fields.setdefault(f"box{slot}", []).append({"x": x, "y": y, "width": width, "height": height})
    return fields
