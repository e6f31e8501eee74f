"""Letting the reviewed share of a family stand for the rest of its samples."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

_LEAST = 3  # samples in a share, since a family's first three have one of each difficulty


@dataclass(frozen=True)
class Member:
    """A rendered sample, as far as its family's spot check is concerned."""

    id: str
    family: str
    rank: int
    live: bool
    approved: bool
    faulty: bool  # a person rejected or fixed it
    needs_own_review: bool  # a person has begun on it, or its text is no longer the family's


def stood_for(members: Sequence[Member], share: float) -> dict[str, bool]:
    """The samples that need no review of their own, each with whether its family's share is approved yet."""
    faulty = {member.family for member in members if member.faulty}
    families: dict[str, list[Member]] = defaultdict(list)
    for member in sorted(members, key=lambda member: (not member.needs_own_review, member.rank, member.id)):
        if member.live and member.family not in faulty:
            families[member.family].append(member)
    others = {}
    for family in families.values():
        size = max(ceil(round(share * len(family), 6)), _LEAST)
        approved = all(member.approved for member in family[:size])
        others |= {member.id: approved for member in family[size:] if not member.needs_own_review}
    return others
