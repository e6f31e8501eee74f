"""Copies in two steps: an embedding or a hash proposes a pair, and the two thumbnails confirm it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.progress import progress
from ...core.project import OpenProject
from ..embedding.neighbours import best_per_row, nearest_earlier, similar_hashes
from ..embedding.networks import Vectors
from ..embedding.rows import RowFile
from .alignment import agreement

# For the models that work this way: the cosine from which a pair is worth a look. See `benchmarks/bench_copies.py`.
PROPOSING_COSINES = {"google/siglip2-base-patch16-224": 0.8}
HASH_BITS = 7

_LEAST_AGREEMENT = 0.7
# A look takes a millisecond or more, so each image gets a few, and fewer in a large collection.
_LOOKS = 24
_LOOKS_WHEN_LARGE = 4
_LARGE = 8000
_MISSES_IN_A_ROW = 100
_STORED = "agreements"


class Link(NamedTuple):
    """How sure it is that two images are copies, and why."""

    score: float
    evidence: str


# For each row, the earlier ones that it is a copy of.
Links = dict[int, dict[int, Link]]


def confirmed_links(
    project: OpenProject,
    thumbnails: RowFile,
    images: Sequence[str],
    vectors: Vectors,
    hashes: NDArray[np.uint64],
    least_cosine: float,
) -> Links:
    """The copies among the images that have a thumbnail. Looks are stored, so adding images repeats none."""
    proposed = _proposals(vectors, hashes, least_cosine)
    stored: dict[str, float] = project.db.fact(_STORED) or {}
    stored_before = len(stored)
    links: Links = defaultdict(dict)

    def look(later: int, earlier: int) -> None:
        pair = sorted((images[later], images[earlier]))
        if not all(image in thumbnails for image in pair):
            return
        key = pair[0][:12] + pair[1][:12]
        if key not in stored:
            stored[key] = _agreement_of(thumbnails, pair)
        if stored[key] >= _LEAST_AGREEMENT:
            links[later][earlier] = _link(float(vectors[later] @ vectors[earlier]), stored[key])

    try:
        with progress("Comparing similar images", len(proposed)) as advance:
            for later in sorted(proposed):
                for earlier in proposed[later]:
                    look(later, earlier)
                # Among many copies, the one that stays may not be among the nearest. It is the first of theirs.
                for first in {min(links[earlier]) for earlier in links.get(later, ()) if earlier in links}:
                    look(later, first)
                advance(1)
    finally:
        if len(stored) > stored_before:
            project.db.set_fact(_STORED, stored)
    return links


def confirmed_copies(thumbnails: RowFile, original: str, cosines: dict[str, float]) -> dict[str, Link]:
    """Which of these images are copies of `original`: the nearest first, until a long run of them are not."""
    copies = {}
    misses = 0
    for image in sorted(cosines, key=lambda image: -cosines[image]):
        score = _agreement_of(thumbnails, sorted((original, image)))
        if score >= _LEAST_AGREEMENT:
            copies[image] = _link(cosines[image], score)
            misses = 0
        else:
            misses += 1
        if misses == _MISSES_IN_A_ROW:
            break
    return copies


def _proposals(vectors: Vectors, hashes: NDArray[np.uint64], least_cosine: float) -> dict[int, set[int]]:
    """For each row, the earlier ones that are nearest to it by embedding, and those that are nearest by hash."""
    count = _LOOKS if len(vectors) <= _LARGE else _LOOKS_WHEN_LARGE
    by_hash = similar_hashes(hashes, HASH_BITS)
    equal_bits = 64 - np.bitwise_count(hashes[by_hash[:, 0]] ^ hashes[by_hash[:, 1]]).astype(np.float32)
    proposed = defaultdict(set)
    for pairs in (nearest_earlier(vectors, least_cosine, count), best_per_row(by_hash, equal_bits, count)):
        for later, earlier in pairs.tolist():
            proposed[later].add(earlier)
    return proposed


def _agreement_of(thumbnails: RowFile, pair: Sequence[str]) -> float:
    return round(agreement(*thumbnails.read(pair)), 3)


def _link(cosine: float, score: float) -> Link:
    return Link(score, f"cosine {cosine:.3f}, and aligned details agree to {score:.2f}")
