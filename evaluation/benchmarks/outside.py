"""Anyone's table as a benchmark. Its ids and images stay as they are, since nothing is redistributed."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from ...core.errors import EditwrightError
from ...core.formats.folders import shown
from ...core.formats.hashing import digest
from ...core.formats.words import count
from ...core.images import UnreadableImage
from ...core.models.prompting import Prompts
from ...core.progress import cores, in_parallel, notice, progress
from ...curation.importing.entries import Table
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
from .table_samples import UNSTATED, TableSample, in_language, read_samples

_PROBLEMS_LISTED = 10


class OutsideBenchmark:
    """A table, a folder or a data set on the Hub, scored as its layout says."""

    def __init__(
        self, options: TableOptions, hub: HubDataset | None, language: str | None = None, *, explicit: bool = False
    ) -> None:
        self._located: Located = locate(options, LAYOUTS, hub, single=True)
        self._table = Table.read(self._located, options, LAYOUTS, [UNSTATED])
        self._layout: ScoredLayout = LAYOUTS[self._table.layout.name]
        self._explicit = explicit
        self.departures: list[str] = []
        every, problems = read_samples(self._table, self._layout)
        self._leave_out(problems, len(every) + len(problems))
        samples, language = in_language(every, language)
        self._samples = {sample.id: sample for sample in samples}
        if len(samples) < len(every):
            self.departures.append(f"only the {count(len(samples), 'sample')} in {samples[0].language} are scored")
        elif language:
            self.departures.append(f"the judge gets the instructions in {language}")
        self.fixed_folder: Path | None = None
        self.judging = self._layout.judging([sample.entry.record for sample in samples])
        self.protocols: Collection[str] = {sample.protocol for sample in samples}
        self.given = instructions_given(language, explicit=explicit)
        self.listings: Sequence[Listing] = [self._listing(sample) for sample in samples]
        others = [self._listing(sample) for sample in every if sample.id not in self._samples]
        self.names = OutputNames(self.listings, self._layout.companions, others)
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
            headline=layout.headline if layout.title else "effective",
            remarks=layout.remarks(),
        )

    def jobs(self, ids: Collection[str]) -> Iterator[Job]:
        with Reader() as reader:
            for sample in self._samples.values():
                if sample.id in ids:
                    entry = sample.entry
                    texts = entry.instructions | entry.explicit if self._explicit else entry.instructions
                    try:
                        sources = [reader.read(address) for address in entry.sources]
                    except UnreadableImage as error:
                        yield Job(sample.id, (), texts[sample.language], error.reason)
                    else:
                        yield Job(sample.id, sources, texts[sample.language])

    def originals(self, ids: Collection[str]) -> Iterator[Originals]:
        with Reader() as reader:
            for sample in self._samples.values():
                if sample.id in ids:
                    target = sample.entry.target
                    source = reader.read(sample.entry.sources[0])
                    yield Originals(sample.id, source, reader.read(target) if target else None)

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

    def _listing(self, sample: TableSample) -> Listing:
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

    def _rules(self, sample: TableSample) -> TaskRules:
        rubric, weights = self._layout.rubric(sample.entry.record)
        return TaskRules(
            name=sample.task, subset=self._layout.subset_of(sample.entry), rubric=rubric, rubric_weights=weights
        )

    def _case(self, sample: TableSample, hashes: Sequence[str], pictures: Pictures) -> Case:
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
            readings=self._layout.readings_of(entry),
            notes=captions | self._layout.notes_of(entry),
        )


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
