"""Splitting a run over GPUs or machines."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...core.errors import EditwrightError
from ...core.formats.hashing import draw
from ..benchmarks.naming import Listing


@dataclass(frozen=True)
class Shard:
    """One of several equal shares of a benchmark's samples."""

    number: int  # from 1
    count: int

    @classmethod
    def parse(cls, text: str) -> "Shard":
        match = re.fullmatch(r"(\d{1,6})/(\d{1,6})", str(text).strip())
        if not (match and 1 <= int(match[1]) <= int(match[2])):
            raise EditwrightError(f'"{text}" is no shard. Write I/N with I from 1 to N, such as 1/4 to 4/4.')
        return cls(int(match[1]), int(match[2]))

    def __str__(self) -> str:
        return f"{self.number}-of-{self.count}"

    def ids_in(self, listings: Sequence[Listing]) -> set[str]:
        """Each task's samples are dealt out in turn, in an order that the table's own does not affect."""
        dealt = sorted(listings, key=lambda listing: (listing.task, draw(0, "shard", listing.id)))
        return {listing.id for listing in dealt[self.number - 1 :: self.count]}
