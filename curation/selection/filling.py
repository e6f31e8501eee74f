"""Filling one task: fit first, and variety among the images that fit."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import ceil

from ...core.errors import EditwrightError
from ...core.models import CallFailed, Postponed, Vlm
from ...core.progress import notice
from ...core.project import OpenProject
from ...core.project.status import SampleStatus, State
from ...core.samples.tasks import Task
from ...core.workspace.steering import PartBundle, Steering
from ..fitting.queries import needs_of, query_of
from .bundles import Chooser
from .copies import copy_in
from .experience import Bundle, Experience, experience_of
from .pools import BACKGROUND, LIKELY, SURE, Pools, Ranking
from .sharing import Claim
from .suitability import check_bundles, passed_over
from .variety import outliers

_CHOICE = 3  # likely images for each place, among which variety decides
_DESCRIBED_CHOICE = 1.5  # the same, where each costs a call


def past_of(
    project: OpenProject, pools: Pools, task: Task, statuses: Sequence[SampleStatus], steering: Steering
) -> Experience:
    own = [status for status in statuses if status.sample.task == task.id]
    return experience_of(
        task, own, steering, passed_over(project, task), lambda slot, image: pools.fit(task, slot, image)
    )


def picks_left(project: OpenProject, task: Task, statuses: Sequence[SampleStatus]) -> int:
    """A limit on picks stops a hopeless task from draining the pool."""
    made = sum(status.sample.task == task.id and status.state != State.SET_ASIDE for status in statuses)
    return task.quota * project.settings.collect.max_picks_factor - made - len(passed_over(project, task))


def descriptions_left(project: OpenProject, pools: Pools, task: Task) -> int:
    images = task.quota * sum(bool(needs_of(task, slot)) for slot in range(task.images))
    return max(0, images * project.settings.collect.describe_factor - pools.descriptions.paid_by[task.id])


def shortlist(images: Sequence[str], standing: Mapping[str, float], count: int, most: int | None) -> list[str]:
    """Of ranked `images`, those among which `count` are picked: all sure ones up to `most`, then the fewest others."""
    sure = sum(standing[image] >= SURE for image in images)
    likely = sum(standing[image] >= LIKELY for image in images)
    size = min(max(sure, min(likely, _CHOICE * count), count), len(images))
    while 0 < size < len(images) and standing[images[size]] == standing[images[size - 1]]:
        size += 1
    return list(images[: min(size, max(most or size, count))])


class Describer:
    """Has the VLM describe candidates, the likeliest first, until enough of them meet a role's needs."""

    def __init__(self, project: OpenProject, vlm: Vlm, pools: Pools) -> None:
        self.vlm = vlm
        self._project = project
        self._pools = pools
        self._can_ask = pools.descriptions.wanted

    def confirmed(self, task: Task, slot: int, images: Sequence[str], count: int) -> list[str]:
        """Those of the ranked `images` that may be picked. Where the VLM cannot say, the queries decide alone."""
        descriptions = self._pools.descriptions
        while self._can_ask and needs_of(task, slot):
            images = [image for image in images if not self._pools.lacks(task, slot, image)]
            good = [image for image in images if descriptions.known.get(image)]
            unclear = [image for image in images if image in descriptions.known and not descriptions.known[image]]
            lacking = ceil(_DESCRIBED_CHOICE * count) - len(good) - len(unclear)
            affordable = 0 if self.vlm.budget.exhausted else descriptions_left(self._project, self._pools, task)
            unknown = [image for image in images if image not in descriptions.known][: max(0, min(lacking, affordable))]
            if not unknown:
                return good if len(good) >= count else [image for image in images if image in descriptions.known]
            self._describe(task, unknown)
        return [image for image in images if not self._pools.lacks(task, slot, image)]

    def _describe(self, task: Task, images: Sequence[str]) -> None:
        assets = copy_in(self._project, [self._pools.files[image] for image in images])
        try:
            self._pools.descriptions.describe(self.vlm, task.id, {image: assets[image] for image in images})
        except Postponed:
            if not self.vlm.budget.exhausted:  # They wait for a batch.
                raise
        except (CallFailed, EditwrightError) as failure:
            self._can_ask = False
            notice(
                f"Warning: cannot have images described ({str(failure).rstrip('.')}). So `needs` go unchecked for "
                f"{task.id} and the tasks after it. Once [vlm] works, `editwright picks redo TASK` picks again."
            )


class Filling:
    """The picks that one run makes for one task."""

    def __init__(
        self,
        project: OpenProject,
        pools: Pools,
        task: Task,
        statuses: Sequence[SampleStatus],
        steering: Steering,
        places: int,
    ) -> None:
        self.task = task
        self.pinned: list[Bundle] = []
        self.chosen: list[Bundle] = []
        self.unsuitable: dict[str, str] = {}  # the images that failed `pool.check`, with the reasons
        self._project = project
        self._pools = pools
        self._places = places
        self._picks_left = picks_left(project, task, statuses)
        self._past = past_of(project, pools, task, statuses, steering)
        self._rankings = [pools.ranking(task, slot, self._past) for slot in range(task.images)]
        self._junk = [self._outliers(slot, ranking) for slot, ranking in enumerate(self._rankings)]
        self.takes_any_image = not any(ranking.scored for ranking in self._rankings) and all(
            pools.allowed(task, slot).all() for slot in range(task.images)
        )

    @property
    def supply(self) -> float:
        """How many images the task can choose from. Tasks with few choose first."""
        return float("inf") if self.takes_any_image else self.claim().supply

    def claim(self) -> Claim:
        most = self._most()
        return Claim(self.task.id, max(0, self._open()), [ranking.images[:most] for ranking in self._rankings])

    def take_pins(self, uses: Counter[str]) -> None:
        """Pins need no fit and no free place. One that names a single member of a bundle gets partners."""
        for start in self._past.pins_due:
            if any(image and image not in self._pools.files for image in start):
                continue
            candidates = [[] if image else self._available(slot, uses, Counter()) for slot, image in enumerate(start)]
            shortlists = [self._shortlist(slot, images, 1) for slot, images in enumerate(candidates)]
            bundle = self._chooser(shortlists, uses).completed(start)
            if bundle:
                self.pinned.append(bundle)
                uses.update(bundle)

    def fill(self, uses: Counter[str], held: Counter[str], describer: Describer) -> None:
        """`held` counts, for each image, the tasks still to choose for which it is held."""
        survivors = list(self._past.survivors)
        widening = 1
        while (count := self._open()) > 0:
            slots = range(self.task.images)
            available = [
                describer.confirmed(self.task, slot, self._available(slot, uses, held), count * widening)
                for slot in slots
            ]
            candidates = [self._shortlist(slot, available[slot], count * widening) for slot in slots]
            chooser = self._chooser(candidates, uses)
            bundles = []
            while survivors and len(bundles) < count:
                start = self._still_good(survivors.pop(0), uses, bundles)
                bundle = chooser.completed(start) if any(start) else None
                if bundle:
                    bundles.append(bundle)
            bundles += chooser.new(count - len(bundles))
            if not bundles and list(map(len, candidates)) == list(map(len, available)):
                return
            if not bundles:
                widening *= 2
            survivors += self._keep_suitable(bundles, uses, describer.vlm)

    def _open(self) -> int:
        made = len(self.pinned) + len(self.chosen)
        return min(self._places - made, self._picks_left - made - len(self.unsuitable))

    def _most(self) -> int:
        return (
            self.task.quota * (1 if self.task.roles else self.task.images) * self._project.settings.collect.pool_factor
        )

    def _taken(self) -> set[str]:
        return {image for bundle in (*self.pinned, *self.chosen) for image in bundle} | self.unsuitable.keys()

    def _available(self, slot: int, uses: Mapping[str, int], held: Counter[str]) -> list[str]:
        out = self._taken() | self._junk[slot]
        max_uses = self._project.settings.collect.max_uses
        images = self._rankings[slot].images
        return [image for image in images if image not in out and uses.get(image, 0) + held[image] < max_uses]

    def _shortlist(self, slot: int, images: list[str], count: int) -> list[str]:
        ranking = self._rankings[slot]
        tied_to_first = any(role.relation == "same" or role.same for role in self.task.roles)
        balanced = set(self.task.pool.balance) - {BACKGROUND}
        if (slot and tied_to_first) or (not slot and balanced):  # The right image may be anywhere in the ranking.
            return images
        return shortlist(images, ranking.standing, count, self._most() if ranking.scored else None)

    def _outliers(self, slot: int, ranking: Ranking) -> set[str]:
        """With no fit to go by, the most isolated images are taken for junk."""
        query = query_of(self.task, slot, without_people=False)
        if ranking.scored and (query.wanted or query.examples):
            return set()
        images = [self._pools.stock.images[row] for row in self._pools.allowed(self.task, slot).nonzero()[0]]
        rows = outliers(self._pools.embeddings.of_images(images), self._project.settings.collect.outliers)
        return {images[row] for row in rows}

    def _chooser(self, candidates: Sequence[Sequence[str]], uses: Mapping[str, int]) -> Chooser:
        return Chooser(self._pools, self.task, candidates, [*self._past.earlier, *self.pinned, *self.chosen], uses)

    def _still_good(self, survivor: PartBundle, uses: Mapping[str, int], bundles: Sequence[Bundle]) -> PartBundle:
        taken = self._taken().union(*bundles)
        max_uses = self._project.settings.collect.max_uses
        return tuple(
            image if image in ranking.standing and image not in taken and uses.get(image, 0) < max_uses else None
            for image, ranking in zip(survivor, self._rankings, strict=True)
        )

    def _keep_suitable(self, bundles: Sequence[Bundle], uses: Counter[str], vlm: Vlm) -> list[PartBundle]:
        """Keep the bundles that pass `pool.check`, and return the good members of the others."""
        if self.task.pool.check and bundles:
            assets = copy_in(self._project, [self._pools.files[image] for bundle in bundles for image in bundle])
            self.unsuitable |= check_bundles(vlm, self.task, bundles, assets)
        survivors = []
        for bundle in bundles:
            good = tuple(None if image in self.unsuitable else image for image in bundle)
            if all(good):
                self.chosen.append(bundle)
                uses.update(bundle)
            elif any(good):
                survivors.append(good)
        return survivors
