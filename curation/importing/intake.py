"""An import from end to end. A bad row costs only itself, and a second run adds nothing."""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import EditwrightError, Malformed, suggest
from ...core.formats.files import write_atomically
from ...core.formats.folders import shown
from ...core.formats.hashing import digest
from ...core.formats.licenses import HOW_TO_NAME, spdx_id
from ...core.formats.proposals import slug, write_proposals
from ...core.formats.tables import column_name
from ...core.formats.text import as_seen
from ...core.progress import progress
from ...core.project import OpenProject
from ...core.project.status import sample_statuses
from ...core.samples.records import Drafting, Origin, Picture, Revision, Sample
from ...core.workspace.catalog import IMPORTED, SourceFile
from ..screening.examining import Examined, Recipe
from ..screening.executors import in_threads
from ..selection.copies import copy_in
from ..sources.items import Address
from ..sources.reading import Reader, order
from ..withdrawal import spread_withdrawals
from .layouts import columns_for
from .parsing import Incoming, Parser, UnknownTask
from .rows import Record, read_records
from .thinning import Choice, varied


@dataclass(frozen=True)
class ImportOptions:
    """What to import, and how to read it."""

    source: str
    layout: str | None
    mapping: Sequence[str]
    task: str | None
    images: Path | None
    license: str
    select: bool


@dataclass(frozen=True)
class Imported:
    """What an import came to."""

    layout: str
    imported: int
    known: int
    """Rows that were imported before."""
    passed_over: int
    """Rows that were not selected."""
    over_quota: int
    """Samples beyond their task's quota, which are set aside."""
    unlicensed: int
    """Samples that need a licence before they can be released."""
    problems: list[str]
    """Why each of the other rows was not imported."""
    new_tasks: Path | None
    """A taxonomy file with the tasks that rows named and the project lacks."""


def import_samples(project: OpenProject, request: ImportOptions) -> Imported:
    tasks = project.tasks()
    if request.task and request.task not in tasks:
        fix = suggest(request.task, tasks) or " `make stage-1` lists them."
        raise EditwrightError(f'There is no task "{request.task}".{fix}')
    if request.license and not spdx_id(request.license):
        raise EditwrightError(f'"{request.license}" is not a licence that Editwright knows. {HOW_TO_NAME}')
    records = read_records(project, request.source)
    if not any(record.cells for record in records):
        raise EditwrightError(f"{records[0].where}: {records[0].problem or 'it is empty'}. No row can be imported.")
    layout, columns = columns_for(
        {column_name(name) for record in records for name in record.cells}, request.layout, request.mapping
    )
    task = tasks.get(request.task or "")
    parser = Parser(columns, tasks, project.settings.languages, task, request.images, project.protocols)
    rows, problems, unknown = _parse(parser, records)
    examined = _examine({address for row in rows for address in row.addresses})
    readable, unusable = _usable_rows(project, rows, examined)
    present = {sample.id for sample in project.ledger.samples()}
    new = [id for id in readable if id not in present]
    taken = new
    if request.select:
        choices = [_choice_of(readable[id], examined) for id in new]
        taken = [new[index] for index in varied(project, choices)]
    stored = {id: readable[id] for id in (*taken, *(present & readable.keys()))}
    files = _keep_images(project, list(stored.values()), examined, request.license)
    _add_samples(project, {id: readable[id] for id in taken}, examined, files, layout)
    spread_withdrawals(project)
    statuses = [status for status in sample_statuses(project) if status.sample.id in stored]

    def is_licensed(sample: Sample) -> bool:
        return all(spdx_id(files[picture.image].license) for picture in sample.pictures)

    return Imported(
        layout=layout,
        imported=len(taken),
        known=len(readable) - len(new),
        passed_over=len(new) - len(taken),
        over_quota=sum(status.reason == "its task's quota is full" for status in statuses),
        unlicensed=sum(not is_licensed(status.sample) for status in statuses),
        problems=problems + unusable,
        new_tasks=_propose(project, unknown, layout),
    )


def _parse(parser: Parser, records: Sequence[Record]) -> tuple[list[Incoming], list[str], list[UnknownTask]]:
    """The rows that parse, what is wrong with the others, and the tasks that they name and the project lacks."""
    rows = []
    problems = []
    unknown = []
    for record in records:
        try:
            rows.append(parser.parse(record))
        except Malformed as problem:
            problems.append(f"{record.where}: {problem}.")
            if isinstance(problem, UnknownTask) and problem.name:
                unknown.append(problem)
    return rows, problems, unknown


def _usable_rows(
    project: OpenProject, rows: Sequence[Incoming], examined: Mapping[Address, Examined]
) -> tuple[dict[str, Incoming], list[str]]:
    """Rows by their sample ids, and what is wrong with those that repeat one or have an unreadable image."""
    usable: dict[str, Incoming] = {}
    problems = []
    present = {sample.id for sample in project.ledger.samples()}
    for row in rows:
        bad = next((address for address in row.addresses if examined[address].error), None)
        if bad:
            problems.append(f"{row.where}: {shown(Path(bad.path).name)}: {examined[bad].error}.")
            continue
        id = _id_of(project, row, examined, present)
        if id in usable:
            problems.append(f"{row.where}: it has the same images and instruction as {usable[id].where}.")
        else:
            usable[id] = row
    return usable, problems


def _choice_of(row: Incoming, examined: Mapping[Address, Examined]) -> Choice:
    first = row.addresses[0]
    return Choice(row.task.id, examined[first].image or "", first, row.content.instruction)


def _examine(addresses: set[Address]) -> dict[Address, Examined]:
    ordered = sorted(addresses, key=order)
    examined = {}
    with progress("Reading images", len(ordered)) as advance:
        for start, results in in_threads(Recipe(None, None, (), None, frozenset()), ordered):
            examined.update(zip(ordered[start : start + len(results)], results, strict=True))
            advance(len(results))
    return examined


def _id_of(project: OpenProject, row: Incoming, examined: Mapping[Address, Examined], present: Container[str]) -> str:
    """A row that was imported before keeps its id, even if a spreadsheet has changed its spaces since."""
    images = [examined[address].image for address in row.addresses]
    texts = row.content.instructions.values()
    as_typed = "s" + digest(project.settings.seed, images, sorted(texts))[:12]
    tidied = "s" + digest(project.settings.seed, images, sorted(map(as_seen, texts)))[:12]
    return tidied if tidied in present and as_typed not in present else as_typed


def _keep_images(
    project: OpenProject, rows: Sequence[Incoming], examined: Mapping[Address, Examined], license: str
) -> dict[str, SourceFile]:
    """Copy the originals in and catalogue them, since the table that they came from is no source of the project's."""
    files = {file.image or "": file for file in project.catalog.files() if file.source == IMPORTED}
    uses = [(address, row) for row in rows for address in row.addresses]
    with Reader() as reader:
        for address, row in sorted(uses, key=lambda use: order(use[0])):
            image = examined[address].image or ""
            path = project.resolve(IMPORTED) / image
            if not path.exists():
                write_atomically(path, reader.read(address))
            name = shown(Path(address.path).name)
            if address.part:  # An embedded image has no file name.
                name = f"{row.key or row.where}/{row.addresses.index(address) + 1}"
            old = files.get(image) or SourceFile(IMPORTED, name, image.encode() + b"\0", "", image, "ok")
            terms = row.credit["license"] or license
            files[image] = old._replace(
                license=spdx_id(terms) or terms or old.license,
                author=row.credit["author"] or old.author,
                url=row.credit["url"] or old.url,
            )
    project.catalog.add(files.values())
    return files


def _add_samples(
    project: OpenProject,
    rows: Mapping[str, Incoming],
    examined: Mapping[Address, Examined],
    files: Mapping[str, SourceFile],
    layout: str,
) -> None:
    images = {id: [examined[address].image or "" for address in row.addresses] for id, row in rows.items()}
    distinct = {image for of_row in images.values() for image in of_row}
    assets = copy_in(project, [files[image] for image in distinct])
    ranks = Counter(sample.task for sample in project.ledger.samples())
    with project.db.transaction():
        fields = set(project.db.fact("imported-fields") or [])
        for id, row in rows.items():
            pictures = tuple(Picture(image, assets[image]) for image in images[id])
            _add_sample(project, id, row, pictures, ranks[row.task.id], layout)
            ranks[row.task.id] += 1
            fields |= _text_fields(row)
        project.db.set_fact("imported-fields", sorted(fields))


def _add_sample(
    project: OpenProject, id: str, row: Incoming, pictures: tuple[Picture, ...], rank: int, layout: str
) -> None:
    ledger = project.ledger
    sources = pictures[: row.task.images]
    target = pictures[-1] if len(pictures) > len(sources) else None
    assets = {"sources": tuple(picture.asset for picture in sources), "target": target.asset if target else None}
    content = row.content.model_copy(update=assets)
    revision = ledger.add_revision(Revision(sample=id, content=content, origin=Origin.IMPORT, author=layout))
    ledger.save(Sample(id, row.task.id, rank, sources, target, Drafting.DONE, revision=revision, imported=revision))
    event = f"from {row.where}"
    if row.key:
        event += f", where its key is {row.key}"
    ledger.log(id, "import", event)


def _text_fields(row: Incoming) -> set[str]:
    """The names of the texts that a row came with."""
    fields = {f"instruction_{code}" for code in row.content.instructions}
    fields |= {f"explicit_{code}" for code in row.content.explicit}
    if row.content.rationale:
        fields.add("rationale")
    return fields


def _propose(project: OpenProject, unknown: Sequence[UnknownTask], layout: str) -> Path | None:
    """Write a taxonomy file of the tasks that rows name and the project lacks."""
    groups: dict[tuple[str, int], list[str]] = defaultdict(list)
    for problem in unknown:
        groups[problem.name, problem.images].append(problem.instruction)
    protocol = {"cpi": "rubric", "gedit": "pairwise", "grade": "reasoning"}.get(layout, "checklist")
    tasks: list[dict[str, object]] = []
    for (name, images), instructions in groups.items():
        id = slug(name, [*project.tasks(), *(str(task["id"]) for task in tasks)])
        tasks.append(
            {
                "id": id,
                "name": name,
                "quota": len(instructions),
                "images": images,
                "protocol": protocol,
                "suitable": "An image like those that were imported.",
                "guidance": "Ask for the same kind of change as the examples do.",
                "examples": instructions[:3],
            }
        )
    return write_proposals(project.root / "imported-tasks.yaml", {"imported": tasks}, "Imported") if tasks else None
