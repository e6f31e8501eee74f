"""Filling each task's free places with new samples from its pool."""

from collections import Counter
from collections.abc import Sequence

from ...core.errors import EditwrightError
from ...core.formats.hashing import digest, digest_bytes
from ...core.images import UnreadableImage, decode, encode
from ...core.models import Vlm
from ...core.progress import cores, in_parallel, progress
from ...core.project import OpenProject
from ...core.project.status import SampleStatus, State, sample_statuses, vacancies
from ...core.samples.records import Picture, Sample
from ...core.samples.tasks import Task
from ...core.workspace.catalog import IMPORTED, SourceFile
from ..embedding.store import Embeddings
from ..screening.image_index import ImageIndex
from ..screening.measures import all_limits
from ..sources.listing import addresser
from ..sources.reading import Reader, order
from ..sources.targets import is_target
from .bundles import Bundle, choose_bundles
from .pools import Pools
from .suitability import check_bundles, pass_over, passed_over

_DROPPED = (State.SKIPPED, State.REJECTED, State.HELD_BACK)


def select(project: OpenProject, vlm: Vlm, pools: Pools | None = None) -> int:
    """Add samples, all or none, and say how many. Existing samples stay, and new ones differ from them."""
    found, tasks = sample_statuses(project), project.tasks()
    free = vacancies(found, tasks)
    if any(status.state == State.UNDRAFTED for status in found):
        # Replacements wait until all picks are drafted, or picks would depend on where a run was stopped.
        dropped = Counter(status.sample.task for status in found if status.state in _DROPPED)
        free = {id: places - dropped[id] for id, places in free.items()}
    if (
        max(free.values(), default=0) <= 0
        or not project.catalog.counts()["ok"]
        or not (pools := pools or current_pools(project)).files
    ):
        return 0
    uses = Counter(picture.image for s in found if s.live for picture in s.sample.sources)
    unsuitable: dict[str, dict[str, str]] = {}
    planned: list[tuple[Task, int, Bundle]] = []
    with progress("Picking for tasks", len(tasks)) as advance:
        for task in tasks.values():
            own = [status for status in found if status.sample.task == task.id]
            bundles, unsuitable[task.id] = _fill(project, vlm, pools, task, own, free[task.id], uses)
            planned += [(task, len(own) + n, bundle) for n, bundle in enumerate(bundles)]
            advance(1)
    targets = {
        (task.id, bundle): pools.targets[bundle[0]]
        for task, _, bundle in planned
        if task.target != "none" and bundle[0] in pools.targets
    }
    assets = copy_in(
        project, list({*(pools.files[image] for *_, bundle in planned for image in bundle), *targets.values()})
    )
    with project.db.transaction():
        for id, reasons in unsuitable.items():
            pass_over(project, tasks[id], reasons)
        for task, rank, bundle in planned:
            id = "s" + digest(project.settings.seed, task.id, bundle)[:12]
            while project.ledger.has_sample(id):  # A renamed task once had this id.
                id = "s" + digest(id)[:12]
            target = (
                Picture(file.image, assets[file.image])
                if (file := targets.get((task.id, bundle))) and file.image
                else None
            )
            project.ledger.save(
                Sample(id, task.id, rank, tuple(Picture(image, assets[image]) for image in bundle), target)
            )
            project.ledger.log(
                id, "collect", f"pick {rank + 1} for task {task.id}, by {pools.embeddings.pinned.identity}"
            )
    return len(planned)


def copy_in(project: OpenProject, files: Sequence[SourceFile]) -> dict[str, str]:
    """Store clean copies: upright, sRGB, at most `max_side`, with no metadata. Returns each image's asset."""
    address_of = addresser(project)

    def read(file: SourceFile) -> tuple[str, bytes]:
        try:
            if digest_bytes(data := reader.read(address_of(file))) == file.image:
                return file.image or "", data
        except UnreadableImage:
            pass
        raise EditwrightError(
            f"{file.path} in {file.source} has changed or gone since stage 2 read it. Run `editwright collect`."
        )

    def store(loaded: tuple[str, bytes]) -> str:
        decoded = decode(loaded[1], project.settings.collect.max_side)
        return project.assets.add(encode(decoded.image, lossless=decoded.lossless))

    assets = {}
    with Reader() as reader, progress("Copying picks", len(files)) as advance:
        loaded = map(read, sorted(files, key=lambda file: order(address_of(file))))
        for (image, _), asset in in_parallel(store, loaded, min(cores(), 8)):
            assets[image] = asset
            advance(1)
    return assets


def restore_copies(project: OpenProject) -> None:
    """Make again any copy that was deleted from the workspace."""
    files, pictures = project.catalog.picked(), {picture for s in project.ledger.samples() for picture in s.pictures}
    gone = [p for p in pictures if p.image in files and not project.assets.path(p.asset).exists()]
    restored = copy_in(project, [files[picture.image] for picture in gone])
    if wrong := [files[picture.image].path for picture in gone if restored[picture.image] != picture.asset]:
        raise EditwrightError(
            f"The deleted copy of {wrong[0]} now comes out differently. Restore work/images from a backup, or set "
            "`max_side` under [collect] back to what it was for one run."
        )


def current_pools(project: OpenProject) -> Pools:
    """From the catalogue as stage 2 left it. The embedder may have changed since."""
    embeddings, files = Embeddings(project), [file for file in project.catalog.files() if file.source != IMPORTED]
    withdrawn = project.catalog.withdrawn()
    files = [file for file in files if file.image not in withdrawn]
    image_index = ImageIndex(project, embeddings)
    image_index.examine(
        [file for file in files if not is_target(file)], all_limits(project.tasks().values(), project.settings.collect)
    )
    return Pools(
        project, image_index, [file for file in files if is_target(file) or (file.image and file.image in embeddings)]
    )


def _fill(
    project: OpenProject,
    vlm: Vlm,
    pools: Pools,
    task: Task,
    own: Sequence[SampleStatus],
    places: int,
    uses: Counter[str],
) -> tuple[list[Bundle], dict[str, str]]:
    settings = project.settings.collect
    earlier = [tuple(p.image for p in s.sample.sources) for s in own if len(s.sample.sources) == task.images]
    barred = set(passed_over(project, task))
    # A limit on picks stops a hopeless task from draining the pool.
    budget = task.quota * settings.max_picks_factor - sum(status.state != State.SET_ASIDE for status in own)
    kept: list[Bundle] = []
    unsuitable: dict[str, str] = {}
    while (count := min(places - len(kept), budget - len(kept) - len(barred))) > 0:
        if not (bundles := choose_bundles(pools, task, earlier + kept, count, barred, uses, settings)):
            break
        if task.pool.check:
            assets = copy_in(project, [pools.files[image] for bundle in bundles for image in bundle])
            unsuitable |= check_bundles(vlm, task, bundles, assets)
            barred |= unsuitable.keys()
        good = [bundle for bundle in bundles if barred.isdisjoint(bundle)]
        uses.update(image for bundle in good for image in bundle)
        kept += good
        if len(good) == len(bundles):
            break
    return kept, unsuitable
