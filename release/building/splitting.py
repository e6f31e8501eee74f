"""The held-out part. An image stays in the part in which it was first released, and its copies with it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

from ...core.formats.hashing import draw
from ..contents.manifest import Part

# From images to the pairs of them that are near-duplicates.
Copies = Callable[[Sequence[str]], Sequence[tuple[str, str]]]
# Each sample's task and images, by its id.
Samples = Mapping[str, tuple[str, Sequence[str]]]


class _ImageGroups:
    """Images that must be in one part, as a union-find structure. A group goes by one of its images, its root."""

    def __init__(self, placed: Mapping[str, Part], copies: Sequence[tuple[str, str]]) -> None:
        self._parent: dict[str, str] = {}
        for first, second in copies:
            self._parent[self.root_of(first)] = self.root_of(second)
        self.released_in: dict[str, set[Part]] = defaultdict(set)  # by root
        for image, part in placed.items():
            self.released_in[self.root_of(image)].add(part)

    def root_of(self, image: str) -> str:
        while (parent := self._parent.setdefault(image, image)) != image:
            self._parent[image] = self._parent[parent]
            image = parent
        return image

    def join(self, images: Sequence[str]) -> bool:
        """Make one group of these images. False, with nothing changed, if that would tie the two parts together."""
        roots = {self.root_of(image) for image in images}
        parts: set[Part] = {part for root in roots for part in self.released_in[root]}
        if len(parts) > 1:
            return False
        for root in roots:
            self._parent[root] = min(roots)
        self.released_in[min(roots)] = parts
        return True


def assign_parts(
    samples: Samples, placed: Mapping[str, Part], copies: Sequence[tuple[str, str]], share: float, seed: int
) -> dict[str, Part | None]:
    """Hold out about `share` of each task. A sample that would tie the two parts together gets None.

    `placed` has the part of each image that was released before.
    """
    groups = _ImageGroups(placed, copies)
    parts: dict[str, Part | None] = {}

    def released_first(id: str) -> tuple[bool, str]:
        return not all(image in placed for image in samples[id][1]), id

    for id in sorted(samples, key=released_first):
        images = samples[id][1]
        if not groups.join(images):
            # If two released images turn out to be copies, the public one cannot be taken back.
            parts[id] = "public" if all(placed.get(image) == "public" for image in images) else None

    members: dict[str, list[str]] = defaultdict(list)
    for id, (_, images) in samples.items():
        if id not in parts:
            members[groups.root_of(images[0])].append(id)

    def turn(root: str) -> tuple[bool, int, float]:
        """Placed groups come first, then large ones, so that single samples can even out each task."""
        return not groups.released_in[root], -len(members[root]), draw(seed, "held-out", min(members[root]))

    wanted = {task: share * count for task, count in Counter(task for task, _ in samples.values()).items()}
    held = Counter[str]()
    for root in sorted(members, key=turn):
        tasks = Counter(samples[id][0] for id in members[root])
        if groups.released_in[root]:
            is_private = "private" in groups.released_in[root]
        else:
            is_private = _comes_nearer(wanted, held, tasks)
        if is_private:
            held.update(tasks)
        for id in members[root]:
            parts[id] = "private" if is_private else "public"
    return parts


def _comes_nearer(wanted: Mapping[str, float], held: Counter[str], more: Counter[str]) -> bool:
    """Whether holding out `more` samples brings the tasks nearer to their wanted counts, by squared error."""
    lacking = {task: wanted[task] - held[task] for task in more}
    return sum(lacking[task] ** 2 - (lacking[task] - count) ** 2 for task, count in more.items()) > 0
