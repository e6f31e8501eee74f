"""Choosing a part of a benchmark, for a quick look or for one machine."""

from collections import Counter
from collections.abc import Sequence

from ...core.errors import EditwrightError, suggest
from ...core.formats.hashing import draw
from ...core.formats.names import folded
from .naming import Listing


def named_part(listings: Sequence[Listing], only: Sequence[str]) -> list[Listing]:
    """The samples that `only` names by their ids, tasks or subsets. With no name, all."""
    if not only:
        return list(listings)
    known = {name for listing in listings for name in (listing.id, listing.task, listing.subset)}
    spelt = {folded(name) for name in known}
    wanted = set()
    for given in only:
        for name in [given] if folded(given) in spelt else given.split(","):
            if folded(name) not in spelt:
                tasks = sorted({listing.task for listing in listings})
                fix = suggest(name.strip(), known) or f" The tasks are: {', '.join(tasks[:30])}."
                raise EditwrightError(f'The benchmark has no task, subset or sample "{name.strip()}".{fix}')
            wanted.add(folded(name))
    return [one for one in listings if not wanted.isdisjoint(map(folded, (one.id, one.task, one.subset)))]


def spread(listings: Sequence[Listing]) -> list[Listing]:
    """In a seeded order in which the tasks take turns, so that any first few stand for the whole."""
    seen: Counter[str] = Counter()
    turns = {}
    for listing in sorted(listings, key=lambda listing: draw(0, "part", listing.id)):
        turns[listing.id] = seen[listing.task], len(turns)
        seen[listing.task] += 1
    return sorted(listings, key=lambda listing: turns[listing.id])
