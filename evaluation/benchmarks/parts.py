"""Choosing a part of a benchmark, for a quick look or for one machine."""

from collections import Counter
from collections.abc import Sequence

from ...core.errors import EditwrightError, suggest
from ...core.formats.hashing import draw
from ...core.formats.names import folded
from .naming import Listing, OutputNames


def named_part(listings: Sequence[Listing], only: Sequence[str]) -> list[Listing]:
    """The samples that `only` names by their ids, imported keys, tasks or subsets. With no name, all."""
    if not only:
        return list(listings)
    known = {name for listing in listings for name in (listing.id, listing.task, listing.subset)}
    spelt = {folded(name) for name in known}
    by_key = OutputNames([listing for listing in listings if listing.key])

    def meant(name: str) -> str | None:
        if folded(name) in spelt:
            return name
        by_key.check_unambiguous(name.strip(), "--only")
        return by_key.sample_named(name.strip())

    wanted = set()
    for given in only:
        for name in [given] if meant(given) else given.split(","):
            found = meant(name)
            if not found:
                tasks = sorted({listing.task for listing in listings})
                fix = suggest(name.strip(), known) or f" The tasks are: {', '.join(tasks[:30])}."
                raise EditwrightError(f'The benchmark has no task, subset or sample "{name.strip()}".{fix}')
            wanted.add(folded(found))
    return [one for one in listings if not wanted.isdisjoint(map(folded, (one.id, one.task, one.subset)))]


def spread(listings: Sequence[Listing]) -> list[Listing]:
    """In a seeded order in which the tasks take turns, so that any first few stand for the whole."""
    seen: Counter[str] = Counter()
    turns = {}
    for listing in sorted(listings, key=lambda listing: draw(0, "part", listing.id)):
        turns[listing.id] = seen[listing.task], len(turns)
        seen[listing.task] += 1
    return sorted(listings, key=lambda listing: turns[listing.id])
