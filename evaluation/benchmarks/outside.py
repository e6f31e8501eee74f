"""Anyone's table as a benchmark. Its ids and images stay as they are, since nothing is redistributed."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.errors import EditwrightError, Malformed
from ...core.formats.folders import shown
from ...core.formats.hashing import digest
from ...core.formats.names import folded, usual_spellings
from ...core.formats.words import count
from ...core.images import UnreadableImage
from ...core.models.prompting import Prompts
from ...core.progress import cores, in_parallel, notice, progress
from ...core.samples.records import Question
from ...curation.importing.entries import Entry, Table, language_code
from ...curation.importing.locating import HubDataset, Located, TableOptions, locate
from ...curation.sources.items import Address
from ...curation.sources.reading import Reader, order
from ..protocols import PROTOCOLS
from .benchmark import Job, Originals, instructions_given
from .cases import Case, NumberedQuestion, TaskRules
from .naming import Listing, OutputNames
from .pictures import Pictures
from .plan import Plan, ReleaseInfo
from .published import LAYOUTS
from .published.base import ScoredLayout

_UNSTATED = "und"  # the language of an instruction for which the table gives none
_MOST_SOURCES = 16
_PROBLEMS_LISTED = 10


@dataclass(frozen=True)
class _Sample:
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


class OutsideBenchmark:
    """A table, a folder or a data set on the Hub, scored as its layout says."""

    def __init__(
        self, options: TableOptions, hub: HubDataset | None, language: str | None = None, *, explicit: bool = False
    ) -> None:
        self._located: Located = locate(options, LAYOUTS, hub, single=True)
        self._table = Table.read(self._located, options, LAYOUTS, [_UNSTATED])
        self._layout: ScoredLayout = LAYOUTS[self._table.layout.name]
        self._explicit = explicit
        self.departures: list[str] = []
        every = _with_distinct_ids(self._read_samples())
        samples, language = _in_language(every, language)
        self._samples = {sample.id: sample for sample in samples}
        if len(samples) < len(every):
            self.departures.append(f"only the {count(len(samples), 'sample')} in {samples[0].language} are scored")
        self.fixed_folder: Path | None = None
        self.judging = self._layout.judging([sample.entry.record for sample in samples])
        self.protocols: Collection[str] = {sample.protocol for sample in samples}
        self.given = instructions_given(language, explicit=explicit)
        self.listings: Sequence[Listing] = [self._listing(sample) for sample in samples]
        self.names = OutputNames(self.listings, self._layout.companions)
        if self._layout.title:
            notice(f"Reading {self._located.name} as {self._layout.title}: {count(len(samples), 'sample')}.")

    def plan(self, pictures: Pictures, ids: Collection[str]) -> Plan:
        samples = [sample for sample in self._samples.values() if sample.id in ids]
        hashes, unreadable = _prepared({address for sample in samples for address in sample.addresses}, pictures)
        faults = {
            sample.id: f"{sample.entry.record.where}: {unreadable[address]}."
            for sample in samples
            for address in sample.addresses
            if address in unreadable
        }
        self._leave_out(list(faults.values()), len(samples))
        samples = [sample for sample in samples if sample.id not in faults]
        cases = tuple(
            self._case(sample, [hashes[address] for address in sample.addresses], pictures) for sample in samples
        )
        tasks = {sample.task: self._rules(sample) for sample in reversed(samples)}
        layout = self._layout
        rules = layout.name, layout.averaging, layout.headline, self.judging.model_dump(exclude={"judges"})
        content = [case.model_dump(exclude={"sources", "size"}, exclude_defaults=True) for case in cases]
        return Plan(
            release=ReleaseInfo(
                name=self._located.name,
                version=self._located.revision[:7],
                hash=digest(content, {id: task.model_dump() for id, task in sorted(tasks.items())}, rules),
                preview=False,
                part="public",
                license="",
                canary="",
            ),
            judging=self.judging,
            protocols={
                name: PROTOCOLS[name].with_prompts(Prompts({}).text)
                for name in sorted({case.protocol for case in cases})
            },
            tasks={case.task: tasks[case.task] for case in cases},
            cases=cases,
            outside=True,
            averaging=layout.averaging,
            headline=layout.headline,
            remarks=layout.remarks(),
        )

    def jobs(self, ids: Collection[str]) -> Iterator[Job]:
        with Reader() as reader:
            for sample in self._samples.values():
                if sample.id in ids:
                    entry = sample.entry
                    texts = entry.instructions | entry.explicit if self._explicit else entry.instructions
                    yield Job(sample.id, [reader.read(address) for address in entry.sources], texts[sample.language])

    def originals(self, ids: Collection[str]) -> Iterator[Originals]:
        with Reader() as reader:
            for sample in self._samples.values():
                if sample.id in ids:
                    target = sample.entry.target
                    source = reader.read(sample.entry.sources[0])
                    yield Originals(sample.id, source, reader.read(target) if target else None)

    def _read_samples(self) -> list[_Sample]:
        samples = []
        problems = []
        for position, record in enumerate(self._table.records):
            try:
                entry = self._table.entry(position)
                if self._layout.is_scored(entry):
                    samples.append(self._sample(entry))
            except Malformed as problem:
                problems.append(f"{record.where}: {problem}.")
        self._leave_out(problems, len(samples) + len(problems))
        tasks = usual_spellings(sample.task for sample in samples)
        return [replace(sample, task=tasks[sample.task]) for sample in samples]

    def _sample(self, entry: Entry) -> _Sample:
        if not 1 <= len(entry.sources) <= _MOST_SOURCES:
            raise Malformed(f"it has {len(entry.sources)} images, and may have 1 to {_MOST_SOURCES}")
        if not entry.instructions:
            raise Malformed("it has no instruction")
        named = folded(entry.notes["protocol"])
        if named and named not in PROTOCOLS:
            raise Malformed(f'there is no protocol "{named}"; choose from {", ".join(PROTOCOLS)}')
        checklist = self._table.checklist(entry, PROTOCOLS[named or self._layout.protocol].main_dimension)
        protocol = named or self._layout.protocol_for(checklist)
        fault = PROTOCOLS[protocol].scoring_fault(checklist)
        if fault and not self._layout.title:  # A published benchmark's own arithmetic takes its weights as they are.
            raise Malformed(fault)
        return _Sample(self._layout.id_of(entry), self._layout.task_of(entry), entry, protocol, checklist)

    def _leave_out(self, problems: Sequence[str], total: int) -> None:
        """A bad row costs only itself, and the results say so. If all are bad, that is an error."""
        listed = [*problems[:_PROBLEMS_LISTED]]
        if len(problems) > len(listed):
            listed.append(f"There are {len(problems) - len(listed):,} more.")
        if len(problems) == total:
            raise EditwrightError("\n".join([*listed, "No row can be scored."]))
        if problems:
            notice("\n".join(listed))
            self.departures.append(
                f"{len(problems):,} of {total:,} rows are faulty and left out ({problems[0].rstrip('.')})"
            )

    def _listing(self, sample: _Sample) -> Listing:
        entry = sample.entry
        first = entry.sources[0]
        return Listing(
            id=sample.id,
            task=sample.task,
            subset=self._layout.subset_of(entry),
            asked=sample.asked,
            position=entry.position,
            paths=self._layout.output_paths(entry, self._located.config),
            aliases=() if first.part else (shown(Path(first.path).name),),
        )

    def _rules(self, sample: _Sample) -> TaskRules:
        rubric, weights = self._layout.rubric(sample.entry.record)
        return TaskRules(
            name=sample.task, subset=self._layout.subset_of(sample.entry), rubric=rubric, rubric_weights=weights
        )

    def _case(self, sample: _Sample, hashes: Sequence[str], pictures: Pictures) -> Case:
        entry = sample.entry
        assets = [pictures.known(sha) or "" for sha in hashes]
        captions = {field: text for field, text in entry.notes.items() if text and field.endswith("_caption")}
        return Case(
            id=sample.id,
            task=sample.task,
            protocol=sample.protocol,
            instruction=entry.instructions[sample.language],
            sources=tuple(assets[: len(entry.sources)]),
            released=tuple(hashes[: len(entry.sources)]),
            size=pictures.size_of(hashes[0]),
            target=assets[-1] if entry.target else None,
            checklist=tuple(
                NumberedQuestion(id=f"q{number}", **question.model_dump())
                for number, question in enumerate(sample.checklist, 1)
            ),
            rationale=entry.rationale,
            consistency=entry.consistency or "local",
            asked=sample.asked,
            language=entry.language,
            groups=self._layout.groups_of(entry),
            notes=captions | self._layout.notes_of(entry),
        )


def _with_distinct_ids(samples: list[_Sample]) -> list[_Sample]:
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


def _in_language(samples: Sequence[_Sample], wanted: str | None) -> tuple[list[_Sample], str | None]:
    """Each sample with the language of its instruction; and that language, if it is not their usual one."""

    def usual(sample: _Sample) -> str:
        instructions = sample.entry.instructions
        return next(code for code in (sample.entry.language, _UNSTATED, "en", *instructions) if code in instructions)

    if not wanted:
        return [replace(sample, language=usual(sample)) for sample in samples], None
    code = language_code(wanted)
    having = [sample for sample in samples if code in sample.entry.instructions]
    if not having:
        known = sorted({name for sample in samples for name in sample.entry.instructions} - {_UNSTATED})
        fix = (
            f"The benchmark has: {', '.join(known)}."
            if known
            else "Its table names no language, so leave out --language."
        )
        raise EditwrightError(f'No sample has an instruction in "{wanted}". {fix}')
    is_usual = all(usual(sample) == code for sample in having)
    return [replace(sample, language=code) for sample in having], None if is_usual else code


def _prepared(addresses: Collection[Address], pictures: Pictures) -> tuple[dict[Address, str], dict[Address, str]]:
    """Each image's hash, and why there is none for the others. What an earlier run prepared is not read again."""
    hashes = {address: sha for address in addresses if (sha := pictures.sha_of(Path(address.path), address.part))}
    unreadable = {}

    def read(address: Address) -> tuple[Address, bytes | UnreadableImage]:
        try:
            return address, reader.read(address)
        except UnreadableImage as error:
            return address, error

    def prepare(loaded: tuple[Address, bytes | UnreadableImage]) -> str | UnreadableImage:
        address, data = loaded
        try:
            return (
                data
                if isinstance(data, UnreadableImage)
                else pictures.prepare_from(Path(address.path), address.part, data)
            )
        except UnreadableImage as error:
            return error

    due = sorted((address for address in addresses if address not in hashes), key=order)
    with Reader() as reader, progress("Reading the benchmark", len(due)) as advance:
        for (address, _), result in in_parallel(prepare, map(read, due), min(cores(), 8)):
            if isinstance(result, UnreadableImage):
                unreadable[address] = f"{shown(Path(address.path).name)}: {result.reason}"
            else:
                hashes[address] = result
            advance(1)
    return hashes, unreadable
