"""From a table's entry to a sample of one of the project's tasks, which is not stored yet."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pydantic import ValidationError

from ...core.errors import Malformed, describe
from ...core.formats.names import folded
from ...core.formats.text import as_seen
from ...core.samples.content_checks import fault_in
from ...core.samples.protocols import Protocols
from ...core.samples.records import MAX_IMAGES, Content
from ...core.samples.tasks import Task
from ..sources.items import Address
from .entries import Entry, Table


class UnknownTask(Malformed):
    """A row names no task of the project. It carries what is needed to propose one."""

    def __init__(self, name: str, entry: Entry) -> None:
        super().__init__(
            f'there is no task "{name}"' if name else "it names no task; add --task ID or --map task=COLUMN"
        )
        self.name = name
        self.entry = entry


@dataclass(frozen=True)
class Incoming:
    """A row that has been parsed into a sample, and is not stored yet."""

    where: str
    key: str
    task: Task
    addresses: Sequence[Address]  # the sources, then any target
    content: Content | None  # with no assets yet; None if stage 3 is to write it
    credit: Mapping[str, str]
    language: str = ""  # if a column gives the row's

    @property
    def instructions(self) -> dict[str, str]:
        return self.content.instructions if self.content else {}


@dataclass(frozen=True)
class Parser:
    """Turns rows into samples. With `task`, every row goes to that one."""

    table: Table
    tasks: Mapping[str, Task]
    task: Task | None
    protocols: Protocols

    def parse(self, position: int) -> Incoming:
        """Read one row. Raises `Malformed` with what is wrong."""
        entry = self.table.entry(position)
        if not 1 <= len(entry.sources) <= MAX_IMAGES:
            raise Malformed(f"it has {len(entry.sources)} images, and may have 1 to {MAX_IMAGES} and a target")
        task = self.task or self._task(entry)
        if task.images != len(entry.sources):
            raise Malformed(f'it has {len(entry.sources)} image(s), and the task "{task.id}" takes {task.images}')
        addresses = [*entry.sources, entry.target] if entry.target else entry.sources
        return Incoming(
            entry.record.where, entry.key, task, addresses, self._content(entry, task), entry.notes, entry.language
        )

    def _content(self, entry: Entry, task: Task) -> Content | None:
        if not entry.instructions:
            if entry.questions or entry.explicit:
                raise Malformed("it has a checklist or an explicit text, but no instruction")
            return None
        protocol = self.protocols[task.protocol]
        try:
            content = Content(
                sources=("",) * len(entry.sources),
                target="" if entry.target else None,
                instructions=entry.instructions,
                checklist=self.table.checklist(entry, protocol.main_dimension),
                explicit=entry.explicit,
                rationale=entry.rationale,
                consistency=entry.consistency,
            )
        except ValidationError as error:
            raise Malformed(describe(error.errors()[0]).rstrip(".")) from error
        fault = fault_in(content, ()) or protocol.scoring_fault(content.checklist)
        if fault:
            raise Malformed(fault)
        return content

    def _task(self, entry: Entry) -> Task:
        """Find a row's task by id, name or alias, preferring one that takes this many images, then the longest name."""
        in_preset = {_plain(name): id for name, id in self.table.layout.task_ids.items()}
        names = [_plain(name) for name in entry.task_names]
        for name in [*names, *(_plain(in_preset[name]) for name in names if name in in_preset)]:
            fits = []
            for task in self.tasks.values():
                for known in map(_plain, (task.id, task.name, *task.aliases)):
                    if known and _stands_for(name, known):
                        fits.append((len(known), task))
            if fits:
                return max(fits, key=lambda fit: (fit[1].images == len(entry.sources), fit[0]))[1]
        raise UnknownTask(re.sub(r"[\s_-]*\d+$", "", entry.task_names[0]) if names else "", entry)


def _stands_for(name: str, known: str) -> bool:
    """Whether a row's words name a task. A key such as `subject addition 12` does."""
    is_numbered = re.fullmatch(rf"{re.escape(known)}( task)? ?\d+", name) is not None
    return folded(name) == folded(known) or name.endswith(f" {known}") or is_numbered


def _plain(name: str) -> str:
    name = unicodedata.normalize("NFKC", as_seen(name))
    return " ".join(re.findall(r"[^\W_]+", name.casefold().replace("&", " and ").replace("color", "colour")))
