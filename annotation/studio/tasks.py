"""Label Studio's tasks and annotations as typed records, and the keys that tie them to ballots."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...core.formats.hashing import digest
from ...core.reviews.boards import Fields
from ...core.workspace.database import Database
from .api import BARRED_LEAD_TIME


class Ticket(NamedTuple):
    """What a task is for. The server gets only the key, which gives nothing away."""

    round: str
    subject: str
    sample: str
    returned: str = ""  # the key of a decision that goes back to its author

    @property
    def key(self) -> str:
        return digest(*self)[:20]


@dataclass(frozen=True)
class Annotation:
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
    id: int
    ticket: Ticket
    overlap: int | None
    annotations: tuple[Annotation, ...]

    @property
    def answered_by(self) -> set[str]:
        return {annotation.author for annotation in self.annotations if not annotation.skipped}


def save_tickets(db: Database, tickets: Iterable[Ticket]) -> None:
    db.run_many("INSERT OR IGNORE INTO tickets VALUES (?, ?, ?, ?, ?)", ((t.key, *t) for t in tickets))


def read_tasks(db: Database, exported: Iterable[Mapping[str, Any]], people: Mapping[int, str]) -> list[RemoteTask]:
    """Ours only, oldest first."""
    tickets = {key: Ticket(*rest) for key, *rest in db.rows("SELECT * FROM tickets")}

    def name(user: Any) -> str:
        id = user.get("id") if isinstance(user, dict) else user
        return people.get(id, "") if isinstance(id, int) else ""

    def annotation(raw: Mapping[str, Any]) -> Annotation:
        author = name(raw.get("completed_by"))
        editor = name(raw["updated_by"]) if raw.get("updated_by") else author
        return Annotation(raw["id"], author, editor, raw["was_cancelled"], raw.get("lead_time"), raw["updated_at"], raw)

    return [
        RemoteTask(
            task["id"], tickets[key], (task.get("meta") or {}).get("overlap"), (*map(annotation, task["annotations"]),)
        )
        for task in sorted(exported, key=lambda task: task["id"])
        if (key := str(task["data"].get("key"))) in tickets
    ]


def fields_of(result: object) -> Fields:
    """The API stores any JSON as a result, so take only what has the expected shape."""
    fields: dict[str, list[Any]] = {}
    for item in result if isinstance(result, list) else []:
        if isinstance(item, dict) and isinstance(value := item.get("value"), dict):
            given = value.get("text", value.get("choices", [value] if "x" in value else []))
            fields.setdefault(str(item.get("from_name")), []).extend(given if isinstance(given, list) else [given])
    return fields


def was_handed_out(db: Database, round: str) -> bool:
    """Whether any task of this round has gone to Label Studio."""
    return bool(db.rows("SELECT 1 FROM tickets WHERE round = ? LIMIT 1", round))
