"""Choosing a task's images among its candidates: singly, or in bundles whose members go together."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...core.samples.tasks import Role, Task
from ...core.workspace.steering import PartBundle
from ..fitting.queries import role_of
from .experience import Bundle
from .pools import BACKGROUND, Pools
from .variety import LARGE_POOL, pick_varied

_MOST_PARTNERS = 20_000
# Of the candidates in order of likeness to the first image, the part that each relation takes.
_BANDS = {"compatible": (0.02, 0.4), "contrast": (0.5, 1.0)}


class Chooser:
    """Makes bundles that differ from `earlier` ones, out of the `candidates` for each of a task's images."""

    def __init__(
        self,
        pools: Pools,
        task: Task,
        candidates: Sequence[Sequence[str]],
        earlier: Sequence[Bundle],
        uses: Mapping[str, int],
    ) -> None:
        self._pools = pools
        self._task = task
        self._uses = uses
        self._firsts = sorted(candidates[0])
        self._taken: set[str] = set()
        before = [[bundle[slot] for bundle in earlier if bundle[slot] in pools.files] for slot in range(task.images)]
        self._centres = before[0]
        self._partners = []
        if task.images > 1:
            self._partners = [
                _Partners(pools, task, sorted(candidates[slot]), before[slot], uses) for slot in range(task.images)
            ]

    def new(self, count: int) -> list[Bundle]:
        """Up to `count` bundles. First images are picked by K-center, and find partners."""
        task = self._task
        small = len(self._firsts) + len(self._centres) < LARGE_POOL and task.pool.balance == (BACKGROUND,)
        strata = {} if small else self._pools.strata(task, self._firsts + self._centres)
        bundles: list[Bundle] = []
        firsts = [image for image in self._firsts if image not in self._taken]
        while len(bundles) < count and firsts:
            # Some may be taken as partners or find none, so bundles need spares.
            wanted = count - len(bundles)
            if self._partners:
                wanted = max(3 * wanted, len(self._firsts) - len(firsts))
            tried = pick_varied(self._pools.embeddings, firsts, self._centres, wanted, strata, self._uses)
            for first in tried:
                if len(bundles) == count or first in self._taken:
                    continue
                bundle = self.completed((first, *[None] * (task.images - 1)))
                if bundle:
                    bundles.append(bundle)
            firsts = sorted(set(firsts) - self._taken - set(tried))
        return bundles

    def completed(self, start: PartBundle) -> Bundle | None:
        """The bundle with a partner in each empty place. None if there is no partner for one."""
        members = list(start)
        for slot in range(len(members)):
            if members[slot] is None:
                # Roles say how they go with the first image. A missing first image goes by a later one's role.
                anchor = next(other for other, image in enumerate(members) if image)
                present = [image for image in members if image]
                members[slot] = self._partners[slot].best_for(present, role_of(self._task, slot or anchor))
                if members[slot] is None:
                    return None
        bundle = tuple(image for image in members if image)
        for partners, image in zip(self._partners, bundle, strict=False):
            partners.note(image)
            partners.remove(bundle)
        self._centres.append(bundle[0])
        self._taken.update(bundle)
        return bundle


class _Partners:
    """The candidates for one role."""

    def __init__(
        self, pools: Pools, task: Task, images: Sequence[str], earlier: Sequence[str], uses: Mapping[str, int]
    ) -> None:
        self._embeddings = pools.embeddings
        self._columns = {name: pools.stock.column(task, name) for role in task.roles for name in role.same}
        # Images are in order of their hashes, so the first of them are a random sample.
        self._images = list(images if self._columns else images[:_MOST_PARTNERS])
        self._row = {image: row for row, image in enumerate(self._images)}
        self._vectors = self._embeddings.of_images(self._images)
        self._uses = np.array([uses.get(image, 0) for image in self._images])
        self._free = np.ones(len(self._images), bool)
        self._groups: dict[tuple[str, ...], dict[tuple[str, ...], list[int]]] = {}
        self._nearest = np.full(len(self._images), -1, np.float32)
        for image in earlier:
            self.note(image)

    def best_for(self, members: Sequence[str], role: Role | None) -> str | None:
        """Of those that go with the first of `members` as the role says, the least like this role's other picks."""
        relation = role.relation if role else "compatible"
        shared = role.same if role else ()
        free = self._free.copy()
        free[[self._row[image] for image in members if image in self._row]] = False
        rows = np.array(self._sharing(shared, members[0]), dtype=int)
        rows = rows[free[rows]]
        if not len(rows):
            return None
        if relation != "same":
            rows = rows[self._uses[rows] == self._uses[rows].min()]
        vector = self._embeddings.of_images(members[:1])[0]
        likeness = self._vectors[rows] @ vector if shared else (self._vectors @ vector)[rows]
        rows = rows[np.argsort(-likeness, kind="stable")]
        if relation != "same":
            low, high = (int(share * len(rows)) for share in _BANDS[relation])
            rows = rows[low : max(high, low + 1)]
        elif not shared:
            # With no column to tell, only the nearest image can be the same subject, and only if it stands out.
            usual = 1 - float(np.median(likeness)) if len(rows) > 4 else 1
            stands_out = 1 - likeness.max() < 0.4 * usual
            if not stands_out:
                return None
            rows = rows[:1]
        least_used_then_least_alike = np.lexsort((self._nearest[rows], self._uses[rows]))
        return self._images[rows[least_used_then_least_alike[0]]]

    def note(self, image: str) -> None:
        """Take note of a pick for this role, so that later ones differ from it."""
        np.maximum(self._nearest, self._vectors @ self._embeddings.of_images([image])[0], out=self._nearest)

    def remove(self, bundle: Bundle) -> None:
        self._free[[self._row[image] for image in bundle if image in self._row]] = False

    def _sharing(self, columns: tuple[str, ...], image: str) -> list[int]:
        """The rows that have the image's values in these columns. An empty value matches nothing."""

        def values(image: str) -> tuple[str, ...]:
            return tuple(self._columns[name][image] for name in columns)

        if columns not in self._groups:
            self._groups[columns] = {}
            for row, candidate in enumerate(self._images):
                self._groups[columns].setdefault(values(candidate), []).append(row)
        return self._groups[columns].get(values(image), []) if all(values(image)) else []
