"""An import from end to end. A bad row costs only itself, and a second run adds nothing."""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.errors import EditwrightError, Malformed, suggest
from ...core.formats.files import write_atomically
from ...core.formats.folders import shown
from ...core.formats.hashing import digest
from ...core.formats.licenses import HOW_TO_NAME, spdx_id
from ...core.formats.proposals import slug, write_proposals
from ...core.formats.text import as_seen
from ...core.formats.words import count
from ...core.progress import notice, progress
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
from .entries import Entry, Table
from .layouts import Layout, Layouts
from .locating import HUB, HubDataset, Located, TableOptions, locate
from .parsing import Incoming, Parser, UnknownTask
from .thinning import Choice, varied


@dataclass(frozen=True)
class ImportOptions:
    """What to import, and how to read it."""

    table: TableOptions
    task: str | None
    license: str
    select: bool


@dataclass(frozen=True)
class Imported:
    """What an import came to."""

    layout: str
    imported: int
    known: int
    """Rows that were imported before."""
    to_draft: int
    """Imported rows that have no instruction, for stage 3 to write."""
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


def import_samples(project: OpenProject, request: ImportOptions, layouts: Layouts) -> Imported:
    tasks = project.tasks()
    if request.task and request.task not in tasks:
        fix = suggest(request.task, tasks) or " `make stage-1` lists them."
        raise EditwrightError(f'There is no task "{request.task}".{fix}')
    if request.license and not spdx_id(request.license):
        raise EditwrightError(f'"{request.license}" is not a licence that Editwright knows. {HOW_TO_NAME}')
    table = Table.read(_located(project, request.table, layouts), request.table, layouts, project.settings.languages)
    layout = table.layout.name
    rows, problems, unknown = _parse(Parser(table, tasks, tasks.get(request.task or ""), project.protocols))
    examined = _examine({address for row in rows for address in row.addresses})
    readable, unusable = _usable_rows(project, _with_languages_joined(rows, examined), examined)
    present = {sample.id for sample in project.ledger.samples()}
    new = [id for id in readable if id not in present]
    taken = new
    if request.select:
        choices = [_choice_of(readable[id], examined) for id in new]
        taken = [new[index] for index in varied(project, choices)]
    stored = {id: readable[id] for id in (*taken, *(present & readable.keys()))}
    files = _keep_images(project, list(stored.values()), examined, request.license)
    _add_samples(project, {id: readable[id] for id in taken}, examined, files, layout)
    _update_keys(project, stored)
    spread_withdrawals(project)
    statuses = [status for status in sample_statuses(project) if status.sample.id in stored]

    def is_licensed(sample: Sample) -> bool:
        return all(spdx_id(files[picture.image].license) for picture in sample.pictures)

    return Imported(
        layout=layout,
        imported=len(taken),
        known=len(readable) - len(new),
        to_draft=sum(readable[id].content is None for id in taken),
        passed_over=len(new) - len(taken),
        over_quota=sum(status.surplus for status in statuses),
        unlicensed=sum(not is_licensed(status.sample) for status in statuses),
        problems=problems + unusable,
        new_tasks=_propose(project, unknown, table.layout),
    )


def _located(project: OpenProject, options: TableOptions, layouts: Layouts) -> Located:
    """A data set on the Hub stays at the commit that the project first used."""
    if not options.source.startswith(HUB):
        return locate(options, layouts, single=False)
    fact = f"pin:dataset:{options.source.removeprefix(HUB)}"
    hub = HubDataset.of(options.source, project.secret("HF_TOKEN") or None, project.db.fact(fact))
    project.db.set_fact(fact, hub.commit)
    return locate(options, layouts, hub, single=False)


def _with_languages_joined(rows: Sequence[Incoming], examined: Mapping[Address, Examined]) -> list[Incoming]:
    """Rows with one key and the same images, which a column puts in different languages, are one sample."""
    joined: dict[object, Incoming] = {}
    for number, row in enumerate(rows):
        same = row.key, tuple(examined[address].image for address in row.addresses)
        first = joined.get(same)
        if first and first.content and row.language and row.language not in first.instructions:
            content = first.content.model_copy(update={"instructions": first.instructions | row.instructions})
            joined[same] = replace(first, content=content)
        else:
            joined[same if row.key and row.language and not first else number] = row
    return list(joined.values())


def _parse(parser: Parser) -> tuple[list[Incoming], list[str], list[UnknownTask]]:
    """The rows that parse, what is wrong with the others, and the tasks that they name and the project lacks."""
    rows = []
    problems = []
    unknown = []
    for position, record in enumerate(parser.table.records):
        try:
            rows.append(parser.parse(position))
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
    return Choice(row.task.id, examined[first].image or "", first, next(iter(row.instructions.values()), ""))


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
    texts = row.instructions.values()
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
            fields |= row.content.text_fields if row.content else set()
        project.db.set_fact("imported-fields", sorted(fields))


def _add_sample(
    project: OpenProject, id: str, row: Incoming, pictures: tuple[Picture, ...], rank: int, layout: str
) -> None:
    ledger = project.ledger
    sources = pictures[: row.task.images]
    target = pictures[-1] if len(pictures) > len(sources) else None
    assets = {"sources": tuple(picture.asset for picture in sources), "target": target.asset if target else None}
    if row.content:
        content = row.content.model_copy(update=assets)
        revision = ledger.add_revision(Revision(sample=id, content=content, origin=Origin.IMPORT, author=layout))
        ledger.save(Sample(id, row.task.id, rank, sources, target, Drafting.DONE, revision=revision, imported=revision))
    else:
        ledger.save(Sample(id, row.task.id, rank, sources, target))
    ledger.log_import(id, row.where, row.key)


def _update_keys(project: OpenProject, rows: Mapping[str, Incoming]) -> None:
    """A row that comes again under another key gives its sample that key."""
    keys = project.ledger.imported_keys()
    changed = {id: row for id, row in rows.items() if row.key and row.key != keys.get(id)}
    with project.db.transaction():
        for id, row in changed.items():
            project.ledger.log_import(id, row.where, row.key)
    if changed:
        notice(f"Gave a new key to {count(len(changed), 'sample')}.")


def _propose(project: OpenProject, unknown: Sequence[UnknownTask], layout: Layout) -> Path | None:
    """Write a taxonomy file of the tasks that rows name and the project lacks."""
    groups: dict[tuple[str, int], list[Entry]] = defaultdict(list)
    for problem in unknown:
        groups[problem.name, len(problem.entry.sources)].append(problem.entry)
    tasks: list[dict[str, object]] = []
    for (name, images), entries in groups.items():
        instructions = [next(iter(entry.instructions.values())) for entry in entries if entry.instructions]
        task = {
            "id": slug(name, [*project.tasks(), *(str(task["id"]) for task in tasks)]),
            "name": name,
            "quota": len(entries),
            "images": images,
            "protocol": layout.protocol,
            "suitable": "An image like those that were imported.",
            "guidance": "Ask for the same kind of change as the examples do.",
            "examples": instructions[:3] or ["Write an example of an instruction here."],
        }
        rubric, weights = layout.rubric(entries[0].record)
        tasks.append(
            task | {key: value for key, value in {"rubric": rubric, "rubric_weights": weights}.items() if value}
        )
    return write_proposals(project.root / "imported-tasks.yaml", {"imported": tasks}, "Imported") if tasks else None
