"""Filling each task's free places with new samples: first its pins, then varied images that fit."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from ...core.formats.hashing import digest
from ...core.models import Vlm
from ...core.progress import progress
from ...core.project import OpenProject
from ...core.project.status import SampleStatus, State, sample_statuses, vacancies
from ...core.samples.records import Derivation, Picture, Sample
from ...core.samples.tasks import Task
from ...core.workspace.steering import Steering, bring_back, retire
from .copies import copy_in
from .derived import derive_source
from .experience import Bundle, bundle_of
from .filling import Describer, Filling
from .pools import Pools
from .sharing import share_out
from .suitability import pass_over

_DROPPED = (State.SKIPPED, State.REJECTED, State.HELD_BACK)


def select(project: OpenProject, vlm: Vlm, pools: Pools | None = None, only: Collection[str] | None = None) -> int:
    """Add samples, all or none, and say how many. Existing samples stay, and new ones differ from them.

    With `only`, other tasks get nothing, though their needs still count.
    """
    statuses = sample_statuses(project)
    steering = Steering(project.db)
    tasks = {id: task for id, task in project.tasks().items() if not task.families}
    free = _free_places(statuses, tasks)
    due = [task for task in tasks.values() if free[task.id] > 0 or _lacks_a_pin(task, statuses, steering)]
    if not due or not project.catalog.counts()["ok"]:
        return 0
    pools = pools or Pools(project)
    if not pools.files:
        return 0
    uses = Counter(picture.image for status in statuses if status.live for picture in status.sample.sources)
    fillings = [Filling(project, pools, task, statuses, steering, free[task.id]) for task in due]
    filled = [filling for filling in fillings if only is None or filling.task.id in only]
    for filling in filled:
        filling.take_pins(uses)
    claims = [filling.claim() for filling in fillings if not filling.takes_any_image]
    held = share_out(claims, uses, project.settings.collect.max_uses)
    describer = Describer(project, vlm, pools)
    with progress("Picking for tasks", len(filled)) as advance:
        for filling in sorted(filled, key=lambda filling: filling.supply):
            held.pop(filling.task.id, None)
            filling.fill(uses, Counter(image for images in held.values() for image in images), describer)
            advance(1)
    _store(project, pools, filled, statuses)
    return sum(len(filling.pinned) + len(filling.chosen) for filling in filled)


def _free_places(statuses: Sequence[SampleStatus], tasks: Mapping[str, Task]) -> dict[str, int]:
    free = vacancies(statuses, tasks)
    if any(status.state == State.UNDRAFTED for status in statuses):
        # Replacements wait until all picks are drafted, or picks would depend on where a run was stopped.
        dropped = Counter(status.sample.task for status in statuses if status.state in _DROPPED)
        steered = Counter(status.sample.task for status in statuses if status.steered_away)
        free = {id: max(places - dropped[id], min(places, steered[id])) for id, places in free.items()}
    return free


def _lacks_a_pin(task: Task, statuses: Sequence[SampleStatus], steering: Steering) -> bool:
    pins = steering.pins(task.id)
    standing = (
        [status.sample for status in statuses if status.pinned and (status.live or status.surplus)] if pins else []
    )
    return any(not any(map(pin.covers, standing)) for pin in pins)


def _store(project: OpenProject, pools: Pools, fillings: Sequence[Filling], statuses: Sequence[SampleStatus]) -> None:
    """Save the new samples. One that was picked before, and let go since, comes back with its id and its draft."""
    ledger = project.ledger
    before = {
        (status.sample.task, bundle_of(status.sample)): status.sample
        for status in statuses
        if not status.sample.imported
    }
    planned = [(filling, bundle) for filling in fillings for bundle in (*filling.pinned, *filling.chosen)]
    new = [(filling.task, bundle) for filling, bundle in planned if (filling.task.id, bundle) not in before]
    targets = pools.stock.targets
    files = {pools.files[image] for _, bundle in new for image in bundle}
    files |= {targets[bundle[0]] for task, bundle in new if _takes_a_target(task) and bundle[0] in targets}
    assets = copy_in(project, list(files))
    ranks = Counter(status.sample.task for status in statuses)
    derived = _derived_sources(project, new, assets, ranks)
    with project.db.transaction():
        for filling in fillings:
            pass_over(project, filling.task, filling.unsuitable)
        for filling, bundle in planned:
            task = filling.task
            sample = before.get((task.id, bundle))
            if sample:
                bring_back(project.db, [sample.id])
                ledger.log(sample.id, "collect", "picked again")
                continue
            id = _new_id(project, task, bundle)
            sources = tuple(Picture(image, assets[image]) for image in bundle)
            file = targets.get(bundle[0]) if _takes_a_target(task) else None
            target = Picture(file.image, assets[file.image]) if file and file.image else None
            if task.derive:
                source, derivation = derived[task.id, bundle]
                sources, target = (source,), sources[0]
                ledger.save_derivation(source.asset, derivation)
                ledger.log(id, "collect", f"its source is derived from its target: {derivation.kind}")
            ledger.save(Sample(id, task.id, ranks[task.id], sources, target))
            ranks[task.id] += 1
            if bundle in filling.pinned:
                retire(project.db, {id: "its pin was undone"})
            by = "a pin" if bundle in filling.pinned else pools.embeddings.pinned.identity
            ledger.log(id, "collect", f"pick {ranks[task.id]} for task {task.id}, by {by}")


def _takes_a_target(task: Task) -> bool:
    """From the metadata column `target`."""
    return task.target != "none" and not task.derive


def _derived_sources(
    project: OpenProject, new: Sequence[tuple[Task, Bundle]], assets: Mapping[str, str], ranks: Counter[str]
) -> dict[tuple[str, Bundle], tuple[Picture, Derivation]]:
    """By task and bundle. `ranks` has each task's next rank."""
    ranks = ranks.copy()
    derived = {}
    for task, bundle in new:
        if task.derive:
            derived[task.id, bundle] = derive_source(
                project, task, Picture(bundle[0], assets[bundle[0]]), ranks[task.id]
            )
            ranks[task.id] += 1
    return derived


def _new_id(project: OpenProject, task: Task, bundle: Bundle) -> str:
    id = "s" + digest(project.settings.seed, task.id, bundle)[:12]
    while project.ledger.has_sample(id):  # A renamed task once had this id.
        id = "s" + digest(id)[:12]
    return id
