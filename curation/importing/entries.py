"""From a table to its samples as they stand there, before any project or benchmark has made them its own."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from pydantic import ValidationError

from ...core.errors import EditwrightError, Malformed, describe
from ...core.formats.names import folded
from ...core.formats.nesting import parse_json
from ...core.formats.tables import cell_text, column_name
from ...core.formats.text import trimmed
from ...core.samples.checklist_lines import from_lines
from ...core.samples.content_checks import check_length
from ...core.samples.records import Consistency, Question
from ..sources.items import Address
from .image_cells import addresses_in
from .layouts import Columns, Layout, Layouts, columns_for, layout_named, recognised
from .locating import Located, TableOptions
from .rows import Record, read_records

_CONSISTENCY: dict[str, Consistency | None] = {
    "overall": "local",
    "local": "local",
    "style": "style",
    "none": "none",
    "": None,
}
_LANGUAGES = {
    **dict.fromkeys(("cn", "chinese", "中文", "zh-cn"), "zh"),
    **dict.fromkeys(("eng", "english"), "en"),
    **{"arabic": "ar", "french": "fr", "german": "de", "hindi": "hi", "italian": "it", "japanese": "ja"},
    **{"korean": "ko", "portuguese": "pt", "russian": "ru", "spanish": "es"},
}


@dataclass(frozen=True)
class Entry:
    """One row's sample."""

    record: Record
    position: int  # among all rows, from 0
    key: str
    task_names: list[str]  # the most telling first
    language: str  # if a column gives the row's
    instructions: dict[str, str]
    explicit: dict[str, str]
    sources: list[Address]
    target: Address | None
    rationale: str
    consistency: Consistency | None
    notes: dict[str, str]  # its captions, credits and protocol, by field
    questions: object  # its checklist's cell


@dataclass(frozen=True)
class Table:
    """A table of samples with the columns of each field. An `instruction` with no language is in `languages[0]`."""

    layout: Layout
    columns: Columns
    records: list[Record]
    languages: Sequence[str]
    images: Path | None

    @classmethod
    def read(cls, located: Located, options: TableOptions, layouts: Layouts, languages: Sequence[str]) -> "Table":
        records = read_records(located.files)
        if not records:
            raise EditwrightError(f"{options.source} holds no rows. Add a row for each sample below the header.")
        if not any(record.cells for record in records):
            raise EditwrightError(f"{records[0].where}: {records[0].problem or 'it is empty'}. No row can be read.")
        layout = layout_named(options.layout, layouts) if options.layout else recognised(_columns_in(records), layouts)
        records = [record if record.problem else layout.completed(record) for record in records]
        columns = columns_for(_columns_in(records), layout, options.mapping, languages)
        return cls(layout, columns, records, languages, options.images)

    def entry(self, position: int) -> Entry:
        """Raises `Malformed` with what is wrong."""
        record = self.records[position]
        if record.problem:
            raise Malformed(record.problem)
        try:
            targets = self._addresses(record, "target")
        except Malformed as problem:
            raise Malformed(f"for its target, {problem}, and --map target=- ignores the column") from problem
        if len(targets) > 1:
            raise Malformed(f"it has {len(targets)} targets, and may have one")
        consistency = folded(self._text(record, "consistency"))
        if consistency not in _CONSISTENCY:
            raise Malformed(f'its consistency is "{consistency}", and must be overall, style or none')
        language = _language_code(self._text(record, "language"))
        noted = ("source_caption", "target_caption", "license", "author", "url", "protocol")
        return Entry(
            record=record,
            position=position,
            key=trimmed(self._text(record, "key")),
            task_names=[cell_text(value) for value in self._values(record, "task")],
            language=language,
            instructions=self._texts(record, "instruction", language),
            explicit=self._texts(record, "explicit", language),
            sources=self._addresses(record, "images"),
            target=targets[0] if targets else None,
            rationale=self._text(record, "rationale"),
            consistency=_CONSISTENCY[consistency],
            notes={field: trimmed(self._text(record, field)) for field in noted},
            questions=next(iter(self._values(record, "checklist")), None),
        )

    def checklist(self, entry: Entry, dimension: str) -> tuple[Question, ...]:
        """`dimension` is that of a question which names none. Raises `Malformed`."""
        value = entry.questions
        try:
            if value is None:
                first = entry.sources[0]
                return () if first.part else self.layout.questions(entry.record, PurePath(first.path).stem)
            if isinstance(value, str) and not value.startswith("["):
                return from_lines([value])
            return questions_in(parse_json(value) if isinstance(value, str) else value, dimension)
        except ValidationError as error:
            raise Malformed(describe(error.errors()[0]).rstrip(".")) from error
        except ValueError as error:
            raise Malformed(f"its checklist is not valid JSON ({error})") from error

    def _values(self, record: Record, field: str) -> list[Any]:
        values = [record.cells.get(name) for name in self.columns.get(field, ())]
        return [
            value
            for value in values
            if value not in (None, []) and (not isinstance(value, str | float) or trimmed(cell_text(value)))
        ]

    def _text(self, record: Record, field: str) -> str:
        return cell_text(next(iter(self._values(record, field)), ""))

    def _texts(self, record: Record, field: str, language: str) -> dict[str, str]:
        """A field's text in each language that has one, in the order of `languages`."""
        codes = {column_name(code): code for code in self.languages}
        for key in self.columns:
            if key.startswith(f"{field}_"):
                name = key.removeprefix(f"{field}_")
                codes.setdefault(name, _LANGUAGES.get(name, name.replace("_", "-")))
        texts: dict[str, str] = {}
        for name, code in codes.items():
            texts[code] = texts.get(code) or self._text(record, f"{field}_{name}")
        own = language or self.languages[0]
        texts[own] = texts.get(own) or self._text(record, field)
        return {code: text for code, text in texts.items() if text}

    def _addresses(self, record: Record, field: str) -> list[Address]:
        home = record.file.parent
        folders = [self.images] if self.images else [home, *(home / name for name in self.layout.image_folders)]
        return [address for cell in self._values(record, field) for address in addresses_in(cell, record.file, folders)]


def questions_in(items: object, dimension: str) -> tuple[Question, ...]:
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


def language_code(name: str) -> str:
    """The code for a language as a table or a user names it: "zh" for "CN"."""
    first, *rest = _LANGUAGES.get(folded(name), name.strip()).replace("_", "-").split("-")
    return "-".join([first.lower(), *rest])


def _language_code(cell: str) -> str:
    code = language_code(cell)
    if code and not re.fullmatch(r"[a-z]{2,3}(-[A-Za-z0-9]{2,8})*", code):
        raise Malformed(f'its language is "{cell[:40]}"; write a code such as en or zh, or add --map language=-')
    return code


def _columns_in(records: Sequence[Record]) -> set[str]:
    return {name for record in records for name in record.cells}
