"""Choosing a task's images: singly, or in bundles whose members go together."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from ...core.samples.tasks import Role, Task
from ...core.settings import Collect
from .pools import BACKGROUND, Pools
from .variety import LARGE_POOL, outliers, pick_varied

Bundle = tuple[str, ...]

_MOST_PARTNERS = 20_000
# Of the candidates in order of likeness to the first image, the part that each relation takes.
_BANDS = {"compatible": (0.02, 0.4), "contrast": (0.5, 1.0)}


def choose_bundles(
    pools: Pools,
    task: Task,
    earlier: Sequence[Bundle],
    count: int,
    barred: Collection[str],
    uses: Mapping[str, int],
    settings: Collect,
) -> list[Bundle]:
    """Up to `count` bundles that differ from `earlier` ones. First images are picked by K-center, and find partners."""
    roles: Sequence[Role | None] = task.roles or [None] * task.images
    taken = {image for bundle in earlier for image in bundle}
    candidates: dict[int, list[str]] = {}
    for slot, role in enumerate(roles):
        if role is None and slot > 0:
            candidates[slot] = candidates[0]
            continue
        pool = pools.of(task, role)
        junk = {pool[row] for row in outliers(pools.embeddings.of_images(pool), settings.outliers)} if pool else set()
        candidates[slot] = [
            image
            for image in pool
            if image not in junk
            and image not in taken
            and image not in barred
            and uses.get(image, 0) < settings.max_uses
        ]
    before = [[bundle[slot] for bundle in earlier if bundle[slot] in pools.files] for slot in range(task.images)]
    small = len(candidates[0]) + len(earlier) < LARGE_POOL and task.pool.balance == (BACKGROUND,)
    strata = {} if small else pools.strata(task, candidates[0] + before[0])
    partners = [
        _Partners(pools, task, roles[slot], candidates[slot], before[slot], uses) for slot in range(1, task.images)
    ]
    bundles: list[Bundle] = []
    firsts = candidates[0]
    while len(bundles) < count and firsts:
        # Some may be taken as partners or find none, so bundles need spares.
        wanted = count - len(bundles)
        if partners:
            wanted = max(3 * wanted, len(candidates[0]) - len(firsts))
        tried = pick_varied(
            pools.embeddings, firsts, before[0] + [bundle[0] for bundle in bundles], wanted, strata, uses
        )
        for first in tried:
            if len(bundles) == count or first in taken:
                continue
            bundle = _bundle(first, partners)
            if bundle:
                bundles.append(bundle)
                taken.update(bundle)
        firsts = sorted(set(firsts) - taken - set(tried))
    return bundles


class _Partners:
    """The candidates for one role after the first."""

    def __init__(
        self,
        pools: Pools,
        task: Task,
        role: Role | None,
        images: Sequence[str],
        earlier: Sequence[str],
        uses: Mapping[str, int],
    ) -> None:
        self._embeddings = pools.embeddings
        self._relation = role.relation if role else "compatible"
        self._shared = [pools.column(task, name) for name in (role.same if role else ())]
        # Images are in order of their hashes, so the first of them are a random sample.
        self._images = list(images if self._shared else images[:_MOST_PARTNERS])
        self._row = {image: row for row, image in enumerate(self._images)}
        self._vectors = self._embeddings.of_images(self._images)
        self._uses = np.array([uses.get(image, 0) for image in self._images])
        self._free = np.ones(len(self._images), bool)
        self._groups: dict[tuple[str, ...], list[int]] = {}
        for row, image in enumerate(self._images):
            self._groups.setdefault(self._key(image), []).append(row)
        self._nearest = np.full(len(self._images), -1, np.float32)
        for image in earlier:
            self.note(image)

    def best_for(self, bundle: Bundle) -> str | None:
        """Of those that go with the bundle's first image, the least like this role's other picks."""
        key = self._key(bundle[0])
        free = self._free.copy()
        free[[self._row[image] for image in bundle if image in self._row]] = False
        rows = np.array(self._groups.get(key, []) if all(key) else [], dtype=int)
        rows = rows[free[rows]]
        if not len(rows):
            return None
        if self._relation != "same":
            rows = rows[self._uses[rows] == self._uses[rows].min()]
        vector = self._embeddings.of_images(bundle[:1])[0]
        likeness = self._vectors[rows] @ vector if self._shared else (self._vectors @ vector)[rows]
        rows = rows[np.argsort(-likeness, kind="stable")]
        if self._relation != "same":
            low, high = (int(share * len(rows)) for share in _BANDS[self._relation])
            rows = rows[low : max(high, low + 1)]
        elif not self._shared:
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

    def _key(self, image: str) -> tuple[str, ...]:
        return tuple(column[image] for column in self._shared)


def _bundle(first: str, partners: Sequence[_Partners]) -> Bundle | None:
    bundle: Bundle = (first,)
    for role in partners:
        partner = role.best_for(bundle)
        if not partner:
            return None
        bundle += (partner,)
    for role, image in zip(partners, bundle[1:], strict=True):
        role.note(image)
        role.remove(bundle)
    return bundle
