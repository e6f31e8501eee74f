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
    statuses = sample_statuses(project)
    tasks = project.tasks()
    free = vacancies(statuses, tasks)
    if any(status.state == State.UNDRAFTED for status in statuses):
        # Replacements wait until all picks are drafted, or picks would depend on where a run was stopped.
        dropped = Counter(status.sample.task for status in statuses if status.state in _DROPPED)
        free = {id: places - dropped[id] for id, places in free.items()}
    if max(free.values(), default=0) <= 0 or not project.catalog.counts()["ok"]:
        return 0
    pools = pools or current_pools(project)
    if not pools.files:
        return 0
    uses = Counter(picture.image for status in statuses if status.live for picture in status.sample.sources)
    unsuitable: dict[str, dict[str, str]] = {}
    planned: list[tuple[Task, int, Bundle]] = []
    with progress("Picking for tasks", len(tasks)) as advance:
        for task in tasks.values():
            of_task = [status for status in statuses if status.sample.task == task.id]
            bundles, unsuitable[task.id] = _fill(project, vlm, pools, task, of_task, free[task.id], uses)
            planned += [(task, len(of_task) + n, bundle) for n, bundle in enumerate(bundles)]
            advance(1)
    targets = {
        (task.id, bundle): pools.targets[bundle[0]]
        for task, _, bundle in planned
        if task.target != "none" and bundle[0] in pools.targets
    }
    picked = {pools.files[image] for _, _, bundle in planned for image in bundle}
    assets = copy_in(project, list(picked | set(targets.values())))
    with project.db.transaction():
        for id, reasons in unsuitable.items():
            pass_over(project, tasks[id], reasons)
        for task, rank, bundle in planned:
            id = _new_id(project, task, bundle)
            sources = tuple(Picture(image, assets[image]) for image in bundle)
            file = targets.get((task.id, bundle))
            target = Picture(file.image, assets[file.image]) if file and file.image else None
            project.ledger.save(Sample(id, task.id, rank, sources, target))
            project.ledger.log(
                id, "collect", f"pick {rank + 1} for task {task.id}, by {pools.embeddings.pinned.identity}"
            )
    return len(planned)


def _new_id(project: OpenProject, task: Task, bundle: Bundle) -> str:
    id = "s" + digest(project.settings.seed, task.id, bundle)[:12]
    while project.ledger.has_sample(id):  # A renamed task once had this id.
        id = "s" + digest(id)[:12]
    return id


def copy_in(project: OpenProject, files: Sequence[SourceFile]) -> dict[str, str]:
    """Store clean copies: upright, sRGB, at most `max_side`, with no metadata. Returns each image's asset."""
    address_of = addresser(project)

    def read(file: SourceFile) -> tuple[str, bytes]:
        try:
            data = reader.read(address_of(file))
            if digest_bytes(data) == file.image:
                return file.image or "", data
        except UnreadableImage:
            pass
        if file.source == IMPORTED:
            raise EditwrightError(
                f"The original of {file.path} in {IMPORTED} has changed or gone. Delete it if it is there, and import "
                "its table again."
            )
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
    files = project.catalog.picked()
    pictures = {picture for sample in project.ledger.samples() for picture in sample.pictures}
    gone = [
        picture for picture in pictures if picture.image in files and not project.assets.path(picture.asset).exists()
    ]
    restored = copy_in(project, [files[picture.image] for picture in gone])
    wrong = [files[picture.image].path for picture in gone if restored[picture.image] != picture.asset]
    if wrong:
        raise EditwrightError(
            f"The deleted copy of {wrong[0]} now comes out differently. Restore work/images from a backup, or set "
            "`max_side` under [collect] back to what it was for one run."
        )


def current_pools(project: OpenProject) -> Pools:
    """The pools of the catalogue as stage 2 left it. Images are embedded anew if the embedder has changed since."""
    embeddings = Embeddings(project)
    withdrawn = project.catalog.withdrawn()
    files = [file for file in project.catalog.files() if file.source != IMPORTED and file.image not in withdrawn]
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
    of_task: Sequence[SampleStatus],
    places: int,
    uses: Counter[str],
) -> tuple[list[Bundle], dict[str, str]]:
    """Bundles for a task's free places, and the images that the model turned down on the way, with its reasons."""
    settings = project.settings.collect
    earlier = [
        tuple(picture.image for picture in status.sample.sources)
        for status in of_task
        if len(status.sample.sources) == task.images
    ]
    barred = set(passed_over(project, task))
    # A limit on picks stops a hopeless task from draining the pool.
    budget = task.quota * settings.max_picks_factor - sum(status.state != State.SET_ASIDE for status in of_task)
    kept: list[Bundle] = []
    unsuitable: dict[str, str] = {}
    while (count := min(places - len(kept), budget - len(kept) - len(barred))) > 0:
        bundles = choose_bundles(pools, task, earlier + kept, count, barred, uses, settings)
        if not bundles:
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
