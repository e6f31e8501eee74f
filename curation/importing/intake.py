"""An import from end to end. A bad row costs only itself, and a second run adds nothing."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import EditwrightError, Malformed, suggest
from ...core.formats.files import write_atomically
from ...core.formats.folders import shown
from ...core.formats.hashing import digest
from ...core.formats.licenses import HOW_TO_NAME, spdx_id
from ...core.formats.proposals import slug, write_proposals
from ...core.formats.tables import column_name
from ...core.progress import progress
from ...core.project import OpenProject
from ...core.project.status import sample_statuses
from ...core.samples.records import Drafting, Origin, Picture, Revision, Sample
from ...core.workspace.catalog import IMPORTED, SourceFile
from ..screening.examining import Examined, Recipe
from ..screening.executors import in_threads
from ..selection.picks import copy_in
from ..sources.items import Address
from ..sources.reading import Reader, order
from ..withdrawal import spread_withdrawals
from .layouts import columns_for
from .parsing import Incoming, Parser, UnknownTask
from .rows import read_records
from .thinning import Choice, varied


@dataclass(frozen=True)
class Request:
    source: str
    layout: str | None
    mapping: Sequence[str]
    task: str | None
    images: Path | None
    license: str
    select: bool


@dataclass(frozen=True)
class Imported:
    layout: str
    imported: int
    known: int
    passed_over: int
    over_quota: int
    unlicensed: int
    problems: list[str]
    new_tasks: Path | None


def import_samples(project: OpenProject, request: Request) -> Imported:
    tasks = project.tasks()
    if request.task and request.task not in tasks:
        raise EditwrightError(
            f'There is no task "{request.task}".{suggest(request.task, tasks) or " `make stage-1` lists them."}'
        )
    if request.license and not spdx_id(request.license):
        raise EditwrightError(f'"{request.license}" is not a licence that Editwright knows. {HOW_TO_NAME}')
    records = read_records(project, request.source)
    layout, columns = columns_for(
        {column_name(name) for record in records for name in record.cells}, request.layout, request.mapping
    )
    parser = Parser(columns, tasks, project.settings.languages, tasks.get(request.task or ""), request.images)
    rows, problems, unknown = [], [], []
    for record in records:
        try:
            rows.append(parser.parse(record))
        except Malformed as problem:
            problems.append(f"{record.where}: {problem}.")
            unknown += [problem] if isinstance(problem, UnknownTask) and problem.name else []
    seen = _examined({address for row in rows for address in row.addresses})
    readable: dict[str, Incoming] = {}
    for row in rows:
        if bad := next((address for address in row.addresses if seen[address].error), None):
            problems.append(f"{row.where}: {shown(Path(bad.path).name)}: {seen[bad].error}.")
        elif (first := readable.setdefault(_id_of(project, row, seen), row)) is not row:
            problems.append(f"{row.where}: it has the same images and instruction as {first.where}.")
    present = {sample.id for sample in project.ledger.samples()}
    new = [id for id in readable if id not in present]
    taken = new
    if request.select:
        choices = [
            Choice(r.task.id, seen[r.addresses[0]].image or "", r.addresses[0], r.content.instruction)
            for r in map(readable.__getitem__, new)
        ]
        taken = [new[index] for index in varied(project, choices)]
    stored = {id: readable[id] for id in (*taken, *(present & readable.keys()))}
    files = _keep_images(project, list(stored.values()), seen, request.license)
    _add_samples(project, {id: readable[id] for id in taken}, seen, files, layout)
    spread_withdrawals(project)
    found = [status for status in sample_statuses(project) if status.sample.id in stored]
    return Imported(
        layout,
        len(taken),
        len(readable) - len(new),
        len(new) - len(taken),
        sum(status.reason == "its task's quota is full" for status in found),
        sum(not all(spdx_id(files[picture.image].license) for picture in s.sample.pictures) for s in found),
        problems,
        _propose(project, unknown, layout),
    )


def _examined(addresses: set[Address]) -> dict[Address, Examined]:
    ordered, found = sorted(addresses, key=order), {}
    with progress("Reading images", len(ordered)) as advance:
        for start, results in in_threads(Recipe(None, None, (), None, frozenset()), ordered):
            found |= zip(ordered[start : start + len(results)], results, strict=True)
            advance(len(results))
    return found


def _id_of(project: OpenProject, row: Incoming, seen: Mapping[Address, Examined]) -> str:
    images = [seen[address].image for address in row.addresses]
    return "s" + digest(project.settings.seed, images, sorted(row.content.instructions.values()))[:12]


def _keep_images(
    project: OpenProject, rows: Sequence[Incoming], seen: Mapping[Address, Examined], license: str
) -> dict[str, SourceFile]:
    """The originals are kept, since the table that they came from is no source of the project's."""
    files = {file.image or "": file for file in project.catalog.files() if file.source == IMPORTED}
    with Reader() as reader:
        for address, row in sorted(((a, own) for own in rows for a in own.addresses), key=lambda pair: order(pair[0])):
            image = seen[address].image or ""
            if not (path := project.resolve(IMPORTED) / image).exists():
                write_atomically(path, reader.read(address))
            name = (
                f"{row.key or row.where}/{row.addresses.index(address) + 1}"
                if address.part
                else shown(Path(address.path).name)
            )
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
    seen: Mapping[Address, Examined],
    files: Mapping[str, SourceFile],
    layout: str,
) -> None:
    images = {id: [seen[address].image or "" for address in row.addresses] for id, row in rows.items()}
    assets = copy_in(project, [files[image] for image in {image for own in images.values() for image in own}])
    ledger, ranks = project.ledger, Counter(sample.task for sample in project.ledger.samples())
    fields = {
        f"{kind}_{code}"
        for row in rows.values()
        for kind, own in (("instruction", row.content.instructions), ("explicit", row.content.explicit))
        for code in own
    }
    fields |= {"rationale" for row in rows.values() if row.content.rationale}
    with project.db.transaction():
        project.db.set_fact("imported-fields", sorted({*fields, *(project.db.fact("imported-fields") or [])}))
        for id, row in rows.items():
            pictures = tuple(Picture(image, assets[image]) for image in images[id])
            sources, target = pictures[: row.task.images], next(iter(pictures[row.task.images :]), None)
            content = row.content.model_copy(
                update={"sources": tuple(p.asset for p in sources), "target": target and target.asset}
            )
            revision = ledger.add_revision(Revision(sample=id, content=content, origin=Origin.IMPORT, author=layout))
            ledger.save(
                Sample(
                    id,
                    row.task.id,
                    ranks[row.task.id],
                    sources,
                    target,
                    Drafting.DONE,
                    revision=revision,
                    imported=revision,
                )
            )
            ledger.log(id, "import", f"from {row.where}" + f", where its key is {row.key}" * bool(row.key))
            ranks[row.task.id] += 1


def _propose(project: OpenProject, unknown: Sequence[UnknownTask], layout: str) -> Path | None:
    groups: dict[tuple[str, int], list[str]] = defaultdict(list)
    for problem in unknown:
        groups[problem.name, problem.images].append(problem.instruction)
    protocol = {"cpi": "rubric", "gedit": "pairwise", "grade": "reasoning"}.get(layout, "checklist")
    tasks: list[dict[str, object]] = []
    for (name, images), instructions in groups.items():
        id = slug(name, [*project.tasks(), *(str(task["id"]) for task in tasks)])
        words = {
            "suitable": "An image like those that were imported.",
            "guidance": "Ask for the same kind of change as the examples do.",
        }
        tasks.append(
            {
                "id": id,
                "name": name,
                "quota": len(instructions),
                "images": images,
                "protocol": protocol,
                **words,
                "examples": instructions[:3],
            }
        )
    return write_proposals(project.root / "imported-tasks.yaml", {"imported": tasks}, "Imported") if tasks else None
