"""A table's rows as samples to score: each with an id, a task, a protocol and a language."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.errors import EditwrightError, Malformed
from ...core.formats.folders import shown
from ...core.formats.hashing import digest
from ...core.formats.names import folded, usual_spellings
from ...core.progress import notice
from ...core.samples.records import Question
from ...curation.importing.entries import Entry, Table, language_code
from ...curation.sources.items import Address
from ..protocols import PROTOCOLS
from .published.base import ScoredLayout

UNSTATED = "und"  # the language of an instruction for which the table gives none
_MOST_SOURCES = 16


@dataclass(frozen=True)
class TableSample:
    """An entry with all that its layout makes of it."""

    id: str
    task: str
    entry: Entry
    protocol: str
    checklist: tuple[Question, ...]
    language: str = ""  # in which its instruction is taken

    @property
    def addresses(self) -> list[Address]:
        return [*self.entry.sources, self.entry.target] if self.entry.target else self.entry.sources

    @property
    def asked(self) -> str:
        return digest(self.entry.instructions, self.entry.explicit)[:16]


def read_samples(table: Table, layout: ScoredLayout) -> tuple[list[TableSample], list[str]]:
    """The samples, and what is wrong with the other rows."""
    samples = []
    problems = []
    for position, record in enumerate(table.records):
        try:
            entry = table.entry(position)
            if layout.is_scored(entry):
                samples.append(_sample(table, layout, entry))
        except Malformed as problem:
            problems.append(f"{record.where}: {problem}.")
    tasks = usual_spellings(sample.task for sample in samples)
    samples = [replace(sample, task=tasks[sample.task]) for sample in samples]
    return _with_distinct_ids(samples) if samples else [], problems


def in_language(samples: Sequence[TableSample], wanted: str | None) -> tuple[list[TableSample], str | None]:
    """Each sample with the language of its instruction; and that language, if it is not their usual one."""

    def usual(sample: TableSample) -> str:
        instructions = sample.entry.instructions
        return next(code for code in (sample.entry.language, UNSTATED, "en", *instructions) if code in instructions)

    if not wanted:
        return [replace(sample, language=usual(sample)) for sample in samples], None
    code = language_code(wanted)
    having = [sample for sample in samples if code in sample.entry.instructions]
    if not having:
        known = sorted({name for sample in samples for name in sample.entry.instructions} - {UNSTATED})
        fix = (
            f"The benchmark has: {', '.join(known)}."
            if known
            else "Its table names no language, so leave out --language."
        )
        raise EditwrightError(f'No sample has an instruction in "{wanted}". {fix}')
    is_usual = all(usual(sample) == code for sample in having)
    return [replace(sample, language=code) for sample in having], None if is_usual else code


def _sample(table: Table, layout: ScoredLayout, entry: Entry) -> TableSample:
    if not 1 <= len(entry.sources) <= _MOST_SOURCES:
        raise Malformed(f"it has {len(entry.sources)} images, and may have 1 to {_MOST_SOURCES}")
    if not entry.instructions:
        raise Malformed("it has no instruction")
    named = folded(entry.notes["protocol"])
    if named and named not in PROTOCOLS:
        raise Malformed(f'there is no protocol "{named}"; choose from {", ".join(PROTOCOLS)}')
    checklist = table.checklist(entry, PROTOCOLS[named or layout.protocol].main_dimension)
    protocol = named or layout.protocol_for(checklist)
    fault = PROTOCOLS[protocol].scoring_fault(checklist)
    if fault and not layout.title:  # A published benchmark's own arithmetic takes its weights as they are.
        raise Malformed(fault)
    return TableSample(layout.id_of(entry), layout.task_of(entry), entry, protocol, checklist)


def _with_distinct_ids(samples: list[TableSample]) -> list[TableSample]:
    """Rows with no id go by their image's name or their number. Ids that repeat get a language or task in front."""

    def repeats(ids: Sequence[str]) -> list[str]:
        return [id for id, times in Counter(map(folded, ids)).items() if times > 1]

    ids = [sample.id for sample in samples]
    if not any(ids):
        ids = [shown(Path(sample.entry.sources[0].path).stem) for sample in samples]
        if repeats(ids) or samples[0].entry.sources[0].part:
            ids = [str(sample.entry.position) for sample in samples]
            notice("The table has no ids, so its rows go by their numbers, from 0.")
    if "" in ids:
        raise EditwrightError(f"{samples[ids.index('')].entry.record.where}: this row alone has no id. Give it one.")
    for by_task, by_language in ((False, False), (False, True), (True, False), (True, True)):
        qualified = [
            "/".join(filter(None, [sample.task if by_task else "", sample.entry.language if by_language else "", id]))
            for sample, id in zip(samples, ids, strict=True)
        ]
        if not repeats(qualified):
            return [replace(sample, id=id) for sample, id in zip(samples, qualified, strict=True)]
    first, second, *_ = [sample for sample, id in zip(samples, ids, strict=True) if folded(id) == repeats(ids)[0]]
    raise EditwrightError(
        f'{second.entry.record.where} has the same id as {first.entry.record.where}, "{first.id}". '
        "Give each row its own, or name another column with --map id=COLUMN."
    )
