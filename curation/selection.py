"""Filling each task's free places with new samples from its pool."""

from collections import Counter
from collections.abc import Sequence

from ..core.catalog import SourceFile
from ..core.errors import EditwrightError
from ..core.hashing import digest, digest_file
from ..core.images import decode, encode
from ..core.progress import progress
from ..core.project import Project
from ..core.records import Picture, Sample
from ..core.standing import Standing, State, standings, vacancies
from ..core.tasks import Task
from .embeddings import Embeddings
from .intake import original_of
from .kcenter import k_center
from .pools import pool_of

_DROPPED = (State.SKIPPED, State.REJECTED, State.HELD_BACK)


def select(project: Project) -> int:
    """Add samples, all or none, and say how many. Existing samples stay, and new ones differ from them."""
    found, tasks, limits = standings(project), project.tasks(), project.settings.collect
    free = vacancies(found, tasks)
    if any(standing.state == State.UNDRAFTED for standing in found):
        # Replacements wait until all picks are drafted, or picks would depend on where a run was stopped.
        dropped = Counter(standing.sample.task for standing in found if standing.state in _DROPPED)
        free = {id: places - dropped[id] for id, places in free.items()}
    files = {file.image: file for file in project.catalog.files() if file.status == "ok" and file.image}
    if not files or max(free.values(), default=0) <= 0:
        return 0
    embeddings = Embeddings(project)
    embeddings.add(list(files.values()))
    uses = Counter(picture.image for s in found if s.live for picture in s.sample.sources)
    planned: list[tuple[Task, int, list[str]]] = []
    for task in tasks.values():
        own = [standing for standing in found if standing.sample.task == task.id]
        count = min(free[task.id], task.quota * limits.max_picks_factor - _spent(own))
        if count <= 0:
            continue
        earlier = {p.image for s in own if len(s.sample.sources) == task.images for p in s.sample.sources}
        pool = pool_of(task, list(files.values()), embeddings, limits.pool_factor)
        eligible = [image for image in pool if image not in earlier and uses[image] < limits.max_uses]
        count = min(count, len(eligible) // task.images)
        picks = _pick(embeddings, eligible, sorted(earlier & files.keys()), count * task.images, uses)
        uses.update(picks)
        planned += [(task, len(own) + n, picks[n * task.images : (n + 1) * task.images]) for n in range(count)]
    pictures: dict[str, Picture] = {}
    needed = sorted({image for _, _, images in planned for image in images})
    with progress("Copying picks", len(needed)) as advance:
        for image in needed:
            pictures[image] = Picture(image, copy_in(project, files[image]))
            advance(1)
    with project.db.transaction():
        for task, rank, images in planned:
            id = "s" + digest(project.settings.seed, task.id, images)[:12]
            project.ledger.save(Sample(id, task.id, rank, tuple(pictures[image] for image in images)))
            project.ledger.log(id, "collect", f"pick {rank + 1} for task {task.id}, by {embeddings.model.identity}")
    return len(planned)


def copy_in(project: Project, file: SourceFile) -> str:
    """Store a clean copy: upright, sRGB, at most `max_side`, with no metadata."""
    path = original_of(project, file)
    if not path.is_file() or digest_file(path) != file.image:
        raise EditwrightError(f"{path} has changed or gone since stage 2 read it. Run `editwright collect`.")
    decoded = decode(path, project.settings.collect.max_side)
    return project.assets.add(encode(decoded.image, lossless=decoded.lossless))


def restore_copies(project: Project) -> None:
    """Make again any copy that was deleted from the workspace."""
    files = project.catalog.picked()
    for picture in {picture for sample in project.ledger.samples() for picture in sample.pictures}:
        if picture.image in files and not project.assets.path(picture.asset).exists():
            copy_in(project, files[picture.image])


def _spent(own: Sequence[Standing]) -> int:
    """Picks that count against the limit which stops a hopeless task from draining the pool."""
    return sum(standing.state != State.SET_ASIDE for standing in own)


def _pick(embeddings: Embeddings, eligible: list[str], earlier: list[str], count: int, uses: Counter[str]) -> list[str]:
    """K-center among the least used images first, so that tasks share images only when they must."""
    picks: list[str] = []
    for level in sorted({uses[image] for image in eligible}):
        if len(picks) == count:
            break
        centres = earlier + picks
        images = centres + [image for image in eligible if uses[image] == level]
        wanted = min(count - len(picks), len(images) - len(centres))
        picks += [images[row] for row in k_center(embeddings.of_images(images), wanted, selected=range(len(centres)))]
    return picks
