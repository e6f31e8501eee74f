"""Label Studio's tasks and annotations as typed records, and the keys that tie them to ballots."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...core.formats.hashing import digest
from ...core.reviews.boards import Fields
from ...core.workspace.database import Database
from .api import BARRED_LEAD_TIME

TO_FIXER = "fixer"


class Ticket(NamedTuple):
    """What a task is for. The server gets only the key, which gives nothing away."""

    round: str
    subject: str
    sample: str
    returned: str = ""  # the key of a decision that goes back to its author, or `TO_FIXER`

    @property
    def key(self) -> str:
        return digest(*self)[:20]


@dataclass(frozen=True)
class Annotation:
    """One person's answer to a task in Label Studio, or their skip of it."""

    id: int
    author: str
    editor: str  # who saved it last
    skipped: bool
    seconds: float | None
    updated: str
    raw: Mapping[str, Any]

    @property
    def is_bar(self) -> bool:
        return self.skipped and self.seconds == BARRED_LEAD_TIME


@dataclass(frozen=True)
class RemoteTask:
    """One of our tasks in Label Studio, with its answers."""

    id: int
    ticket: Ticket
    overlap: int | None
    annotations: tuple[Annotation, ...]
    data: Mapping[str, Any]  # what it shows

    @property
    def answered_by(self) -> set[str]:
        return {annotation.author for annotation in self.annotations if not annotation.skipped}

    @property
    def skipped_by(self) -> set[str]:
        """Those who skipped it themselves."""
        return {annotation.author for annotation in self.annotations if annotation.skipped and not annotation.is_bar}


def save_tickets(db: Database, tickets: Iterable[Ticket]) -> None:
    db.run_many("INSERT OR IGNORE INTO tickets VALUES (?, ?, ?, ?, ?)", ((ticket.key, *ticket) for ticket in tickets))


def read_tasks(db: Database, exported: Iterable[Mapping[str, Any]], people: Mapping[int, str]) -> list[RemoteTask]:
    """Read the tasks in an export that are ours, the oldest first."""
    tickets = {key: Ticket(*rest) for key, *rest in db.rows("SELECT * FROM tickets")}

    def name(user: Any) -> str:
        id = user.get("id") if isinstance(user, dict) else user
        return people.get(id, "") if isinstance(id, int) else ""

    def annotation(raw: Mapping[str, Any]) -> Annotation:
        author = name(raw.get("completed_by"))
        editor = name(raw["updated_by"]) if raw.get("updated_by") else author
        return Annotation(raw["id"], author, editor, raw["was_cancelled"], raw.get("lead_time"), raw["updated_at"], raw)

    tasks = []
    for task in sorted(exported, key=lambda task: task["id"]):
        ticket = tickets.get(str(task["data"].get("key")))
        if ticket:
            overlap = (task.get("meta") or {}).get("overlap")
            annotations = tuple(map(annotation, task["annotations"]))
            tasks.append(RemoteTask(task["id"], ticket, overlap, annotations, task["data"]))
    return tasks


def fields_of(result: object) -> Fields:
    """Read an annotation's values by field. The API stores any JSON, so take only what has the expected shape."""
    fields: dict[str, list[Any]] = {}
    if not isinstance(result, list):
        return fields
    for item in result:
        value = item.get("value") if isinstance(item, dict) else None
        if not isinstance(value, dict):
            continue
        if "text" in value:
            given = value["text"]
        elif "choices" in value:
            given = value["choices"]
        else:
            given = [value] if "x" in value else []  # A drawn box.
        fields.setdefault(str(item.get("from_name")), []).extend(given if isinstance(given, list) else [given])
    return fields


def was_handed_out(db: Database, round: str) -> bool:
    """Whether any task of this round has gone to Label Studio."""
    return bool(db.rows("SELECT 1 FROM tickets WHERE round = ? LIMIT 1", round))
