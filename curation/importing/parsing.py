"""From a row to a sample that is not stored yet."""

import os
import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import ValidationError

from ...core.errors import EditwrightError, Malformed, describe, first_line
from ...core.formats.files import read_text
from ...core.formats.folders import file_named
from ...core.formats.names import folded
from ...core.formats.nesting import parse_json
from ...core.formats.tables import column_name
from ...core.formats.text import as_seen, trimmed
from ...core.samples.checklist_lines import from_lines
from ...core.samples.content_checks import check_length, fault_in
from ...core.samples.protocols import Protocols
from ...core.samples.records import MAX_IMAGES, Content, Question
from ...core.samples.tasks import Task
from ..sources.items import Address
from .layouts import Columns
from .rows import Record

_CONSISTENCY = {"overall": "local", "local": "local", "style": "style", "none": "none", "": None}
_ENTRIES_LOOKED_UP = 100
_BANKS = ("questions_all", "questiions_all", "questions")  # CREval has published under both spellings.


class UnknownTask(Malformed):
    """A row names no task of the project. It carries what is needed to propose one."""

    def __init__(self, name: str, instruction: str, images: int) -> None:
        super().__init__(
            f'there is no task "{name}"' if name else "it names no task; add --task ID or --map task=COLUMN"
        )
        self.name = name
        self.instruction = instruction
        self.images = images


@dataclass(frozen=True)
class Incoming:
    """A row that has been parsed into a sample, and is not stored yet."""

    where: str
    key: str
    task: Task
    addresses: Sequence[Address]  # the sources, then any target
    content: Content  # with no assets yet
    credit: Mapping[str, str]


@dataclass(frozen=True)
class Parser:
    """Turns rows into samples. With `task`, every row goes to that one; `images` is where their files lie."""

    columns: Columns
    tasks: Mapping[str, Task]
    languages: Sequence[str]
    task: Task | None
    images: Path | None
    protocols: Protocols

    def parse(self, record: Record) -> Incoming:
        """Read one row. Raises `Malformed` with what is wrong."""
        if record.problem:
            raise Malformed(record.problem)
        sources = self._addresses(record, "images")
        target = self._addresses(record, "target")
        if not 1 <= len(sources) <= MAX_IMAGES or len(target) > 1:
            raise Malformed(
                f"it has {len(sources)} images and {len(target)} targets, and may have 1 to {MAX_IMAGES} and one"
            )
        instructions = self._texts(record, "instruction")
        if not instructions:
            raise Malformed("it has no instruction")
        task = self.task or self._task(record, next(iter(instructions.values())), len(sources))
        if task.images != len(sources):
            raise Malformed(f'it has {len(sources)} image(s), and the task "{task.id}" takes {task.images}')
        consistency = folded(self._text(record, "consistency"))
        if consistency not in _CONSISTENCY:
            raise Malformed(f'its consistency is "{consistency}", and must be overall, style or none')
        try:
            content = Content(
                sources=("",) * len(sources),
                target="" if target else None,
                instructions=instructions,
                checklist=self._checklist(record, task, sources[0]),
                explicit=self._texts(record, "explicit"),
                rationale=self._text(record, "rationale"),
                consistency=_CONSISTENCY[consistency],
            )
        except ValidationError as error:
            raise Malformed(describe(error.errors()[0]).rstrip(".")) from error
        fault = fault_in(content, ()) or self.protocols[task.protocol].scoring_fault(content.checklist)
        if fault:
            raise Malformed(fault)
        credit = {field: trimmed(self._text(record, field)) for field in ("license", "author", "url")}
        return Incoming(record.where, trimmed(self._text(record, "key")), task, sources + target, content, credit)

    def _values(self, record: Record, field: str) -> list[Any]:
        values = [record.cells.get(name) for name in self.columns.get(field, ())]
        return [
            value for value in values if value not in (None, []) and not (isinstance(value, str) and not trimmed(value))
        ]

    def _text(self, record: Record, field: str) -> str:
        return str(next(iter(self._values(record, field)), "")).strip()

    def _texts(self, record: Record, field: str) -> dict[str, str]:
        """A field's text in each language that has one, the project's languages first."""
        codes = {column_name(code): code for code in self.languages}
        for key in self.columns:
            if key.startswith(f"{field}_"):
                name = key.removeprefix(f"{field}_")
                codes.setdefault(name, name.replace("_", "-"))
        texts = {code: self._text(record, f"{field}_{name}") for name, code in codes.items()}
        texts[self.languages[0]] = texts[self.languages[0]] or self._text(record, field)
        return {code: text for code, text in texts.items() if text}

    def _task(self, record: Record, instruction: str, images: int) -> Task:
        """Find a row's task by id, name or alias, preferring one that takes this many images, then the longest name."""
        names = [str(value) for value in self._values(record, "task")]
        for name in map(_plain, names):
            fits = []
            for task in self.tasks.values():
                for known in map(_plain, (task.id, task.name, *task.aliases)):
                    if known and _stands_for(name, known):
                        fits.append((len(known), task))
            if fits:
                return max(fits, key=lambda fit: (fit[1].images == images, fit[0]))[1]
        raise UnknownTask(re.sub(r"[\s_-]*\d+$", "", names[0]) if names else "", instruction, images)

    def _addresses(self, record: Record, field: str) -> list[Address]:
        addresses = []
        for value in self._values(record, field):
            entries = _entries(value)
            if len(entries) > _ENTRIES_LOOKED_UP:
                raise Malformed(f"it has {len(entries):,} images, and may have 1 to {MAX_IMAGES} and a target")
            for entry in entries:
                addresses.append(entry if isinstance(entry, Address) else self._file(record, str(entry)))
        return addresses

    def _file(self, record: Record, name: str) -> Address:
        name = name.replace("\\", "/")
        folders = [self.images] if self.images else [record.folder, record.folder / "image", record.folder / "images"]
        exact = (folder / name for folder in folders)
        for path in chain(exact, (file_named(folder, name) for folder in folders)):
            if os.path.isfile(path):
                return Address(str(path))
        raise Malformed(f'there is no image "{name[:200]}" in {folders[0]}; --images names the folder')

    def _checklist(self, record: Record, task: Task, image: Address) -> tuple[Question, ...]:
        values = self._values(record, "checklist")
        if not values:
            return _bank(record.folder, PurePosixPath(image.path).stem) if not image.part else ()
        value = values[0]
        if isinstance(value, str) and not value.startswith("["):
            return from_lines([value])
        try:
            items = parse_json(value) if isinstance(value, str) else value
        except ValueError as error:
            raise Malformed(f"its checklist is not valid JSON ({error})") from error
        return _questions(items, self.protocols[task.protocol].main_dimension)


def _stands_for(name: str, known: str) -> bool:
    """Whether a row's words name a task. A key such as `subject addition 12` does."""
    is_numbered = re.fullmatch(rf"{re.escape(known)}( task)? ?\d+", name) is not None
    return folded(name) == folded(known) or name.endswith(f" {known}") or is_numbered


def _entries(cell: object) -> Sequence[object]:
    """The items in a cell: a list, a list in JSON, or text parted by | or line breaks."""
    if isinstance(cell, str) and cell.startswith("["):
        with suppress(ValueError):
            cell = parse_json(cell)
    return (
        cell
        if isinstance(cell, list)
        else [entry.strip() for entry in re.split(r"[|\r\n]", str(cell)) if trimmed(entry)]
    )


def _bank(folder: Path, stem: str) -> tuple[Question, ...]:
    """An image's questions from CREval's question bank, which has a file for each image and dimension."""
    questions: tuple[Question, ...] = ()
    for dimension in ("IF", "VC", "VQ"):
        for path in (folder / bank / dimension / f"{stem}.json" for bank in _BANKS):
            if path.is_file():
                try:
                    questions += _questions(parse_json(read_text(path))["quality_check_questions"], dimension)
                except (ValueError, KeyError, TypeError, EditwrightError) as error:
                    raise Malformed(
                        f"{path.relative_to(folder)} is not a list of questions ({first_line(error)})"
                    ) from error
                break
    return questions


def _questions(items: object, dimension: str) -> tuple[Question, ...]:
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise Malformed("its checklist must be a list of objects, each with a `question`")
    check_length(len(items))
    return tuple(
        Question(
            dimension=folded(str(item.get("dimension") or dimension)).upper(),  # pyright: ignore[reportArgumentType]
            question=item.get("question", ""),
            expected=item.get("expected", item.get("answer", "yes")),
            weight=item.get("weight", item.get("score", 1)),
        )
        for item in items
    )


def _plain(name: str) -> str:
    name = unicodedata.normalize("NFKC", as_seen(name))
    return " ".join(re.findall(r"[^\W_]+", name.casefold().replace("&", " and ").replace("color", "colour")))
