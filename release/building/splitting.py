"""The held-out part. An image stays in the part in which it was first released, and its copies with it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from ...core.formats.hashing import draw

Part = Literal["public", "private"]
# From images to the pairs of them that are near-duplicates.
Copies = Callable[[Sequence[str]], Sequence[tuple[str, str]]]


def assign_parts(
    samples: Mapping[str, tuple[str, Sequence[str]]],
    placed: Mapping[str, Part],
    copies: Sequence[tuple[str, str]],
    share: float,
    seed: int,
) -> dict[str, Part | None]:
    """`samples` gives each id's task and images. A sample that would tie the two parts together gets None."""
    leader: dict[str, str] = {}

    def find(image: str) -> str:
        while (above := leader.setdefault(image, image)) != image:
            leader[image] = leader[above]
            image = above
        return image

    for first, second in copies:
        leader[find(first)] = find(second)
    sides: dict[str, set[Part]] = defaultdict(set)
    for image, part in placed.items():
        sides[find(image)].add(part)
    parts: dict[str, Part | None] = {}
    for id, (_, images) in sorted(
        samples.items(), key=lambda item: (not all(image in placed for image in item[1][1]), item[0])
    ):
        roots = {find(image) for image in images}
        own = {placed.get(image) for image in images}
        if len(joined := set().union(*(sides[root] for root in roots))) > 1:
            # If two released images turn out to be copies, the public one cannot be taken back.
            parts[id] = "public" if own == {"public"} else None
            continue
        for root in roots:
            leader[root] = min(roots)
        sides[min(roots)] = joined
    groups: dict[str, list[str]] = defaultdict(list)
    for id, (_, images) in samples.items():
        if id not in parts:
            groups[find(images[0])].append(id)
    held = Counter[str]()
    wanted = {task: share * count for task, count in Counter(task for task, _ in samples.values()).items()}
    # Placed groups first, then large ones, so that single samples can even out each task.
    for root in sorted(
        groups, key=lambda root: (not sides[root], -len(groups[root]), draw(seed, "held-out", min(groups[root])))
    ):
        tasks = Counter(samples[id][0] for id in groups[root])
        gain = sum((wanted[task] - held[task]) ** 2 - (wanted[task] - held[task] - n) ** 2 for task, n in tasks.items())
        part: Part = "private" if "private" in sides[root] or (not sides[root] and gain > 0) else "public"
        held.update(tasks if part == "private" else ())
        for id in groups[root]:
            parts[id] = part
    return parts
