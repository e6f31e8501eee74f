"""Sharing out images that several tasks want, so that none is left empty by one that had other choices."""

import heapq
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Claim:
    """What one task could use."""

    task: str
    places: int
    candidates: Sequence[Sequence[str]]  # for each of its images, the best first

    @property
    def supply(self) -> int:
        return min(map(len, self.candidates))


def share_out(claims: Sequence[Claim], uses: Mapping[str, int], max_uses: int) -> dict[str, list[str]]:
    """The images to hold for each task, so that no image is used more than `max_uses` times.

    The task that is least filled takes the next turn, and of equals the one with the fewest candidates. It takes
    what the other tasks are least likely to need.
    """
    demand: Counter[str] = Counter()
    for claim in claims:
        for images in claim.candidates:
            demand.update(dict.fromkeys(images, min(1, claim.places / max(len(images), 1))))

    def contest(image: str) -> float:
        return max(0, demand[image] + uses.get(image, 0) - max_uses)

    queues = [[iter(sorted(images, key=contest)) for images in claim.candidates] for claim in claims]
    held: dict[str, dict[str, None]] = {claim.task: {} for claim in claims}
    used = Counter(uses)
    turns = [(0.0, claim.supply, number) for number, claim in enumerate(claims) if claim.places]
    heapq.heapify(turns)
    while turns:
        _, supply, number = heapq.heappop(turns)
        claim = claims[number]
        own = held[claim.task]
        bundle: list[str] = []
        for queue in queues[number]:
            free = (image for image in queue if used[image] < max_uses and image not in own and image not in bundle)
            image = next(free, None)
            if image:
                bundle.append(image)
        if len(bundle) < len(claim.candidates):
            continue
        used.update(bundle)
        own.update(dict.fromkeys(bundle))
        filled = len(own) / len(bundle) / claim.places
        if filled < 1:
            heapq.heappush(turns, (filled, supply, number))
    return {task: list(images) for task, images in held.items()}
