"""The face check in a spreadsheet, for a curator with no Label Studio."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...core.errors import Malformed
from ...core.formats.hashing import digest
from ...core.formats.tables import Row, read_table, write_csv
from ...core.project import OpenProject
from ...core.project.privacy import FACES, face_subject
from ...core.project.status import SampleStatus, sample_statuses
from ...core.reviews.boards import Fields
from ...core.samples.records import Decision, Verdict
from ...core.settings import person
from .board import ACCEPT, MISSED, RETRY, SPARE, FaceBoard

_COLUMNS = ("id", "verdict", "reason", "boxes", "problem", "reviewer", "shown")
_SHORT = {"accepted": ACCEPT, "missed": MISSED, "retry": RETRY, "rejected": "reject"}
_BOX = re.compile(r"(\d):\s*([\d.]+)\s+([\d.]+)\s+([\d.]+)\s+([\d.]+)")


@dataclass
class Checked:
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    left: list[tuple[Row, str]] = field(default_factory=list)  # rows that were not recorded, each with any problem


def import_checks(project: OpenProject, path: Path, reviewer: str) -> Checked:
    board, result = FaceBoard(project), Checked()
    current = {
        face_subject(s.sample, s.clearance): s.sample
        for s in sample_statuses(project)
        if s.clearance and s.has_face_check
    }
    decisions = [decision for decision in project.ledger.decisions() if decision.round == FACES]
    for row in read_table(path, ["shown", "verdict"]):
        name = person(row["reviewer"] or reviewer)
        said = digest(row["shown"], name, row["verdict"], row["reason"], row["boxes"])
        earlier = [d for d in decisions if (d.subject, d.reviewer) == (row["shown"], name)]
        if not row["verdict"]:
            result.left.append((row, ""))
        elif not (earlier and earlier[-1].key.endswith(said)):
            try:
                if not (sample := current.get(row["shown"])):
                    raise Malformed("its images or text have changed since; clear the verdict and look again")
                key, raw = f"sheet:{len(earlier)}:{said}", json.dumps(row.cells)
                blank = Decision(key, FACES, row["shown"], sample.id, name, Verdict.IGNORED, raw=raw)
                result.verdicts[board.receive(blank, _fields(row, len(sample.pictures))).verdict] += 1
            except Malformed as problem:
                result.left.append((row, str(problem)))
    return result


def export_checks(path: Path, waiting: Sequence[SampleStatus], earlier: Checked) -> None:
    """Keeps whatever was typed and not recorded."""
    rows = {}
    for status in waiting:
        assert status.clearance
        subject = face_subject(status.sample, status.clearance)
        rows[subject, ""] = {"id": status.sample.id, "shown": subject}
    for row, problem in earlier.left:
        if problem or (row["shown"], "") in rows:
            rows[row["shown"], row["reviewer"]] = row.cells | {"problem": problem}
    write_csv(path, list(dict.fromkeys([*_COLUMNS, *(key for row in rows.values() for key in row)])), rows.values())


def _fields(row: Row, images: int) -> Fields:
    verdict = " ".join(row["verdict"].lower().split())
    verdict = _SHORT.get(verdict, verdict)
    if verdict not in (ACCEPT, MISSED, RETRY, SPARE, "reject"):
        raise Malformed(f'the verdict must be accept, missed, retry, not a face or reject, not "{row["verdict"]}"')
    fields: dict[str, list[object]] = {"verdict": [verdict], "note": [row["reason"]]}
    for text in filter(None, map(str.strip, re.split(r"[;\n]", row["boxes"]))):
        if not (box := _BOX.fullmatch(text)) or not 1 <= int(box[1]) <= images:
            raise Malformed(f'the box "{text}" must read like "1: 40 20 10 15", as the page gives it')
        fields.setdefault(f"box{box[1]}", []).append(
            dict(zip(("x", "y", "width", "height"), box.groups()[1:], strict=True))
        )
    return fields
