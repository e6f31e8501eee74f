"""K-center with what it needs in practice: no junk, an even spread over strata, and little reuse."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy as np

from ..embedding.networks import Vectors
from ..embedding.store import Embeddings
from .kcenter import k_center

# In a smaller pool, neither isolation nor thirds mean much.
LARGE_POOL = 30
_REFERENCES = 1000
_NEIGHBOUR = 2


def outliers(vectors: Vectors, share: float) -> np.ndarray:
    """The most isolated rows. They are the farthest from everything, so plain K-center would pick them first."""
    count = int(share * len(vectors))
    if len(vectors) < LARGE_POOL or count == 0:
        return np.empty(0, int)
    references = np.arange(0, len(vectors), max(1, len(vectors) // _REFERENCES))
    company = []
    for start in range(0, len(vectors), 8192):
        cosines = vectors[start : start + 8192] @ vectors[references].T
        inside = np.flatnonzero((references >= start) & (references < start + len(cosines)))
        cosines[references[inside] - start, inside] = -1
        company.append(np.partition(cosines, -_NEIGHBOUR, axis=1)[:, -_NEIGHBOUR])
    return np.concatenate(company).argsort(kind="stable")[:count]


def pick_varied(
    embeddings: Embeddings,
    eligible: Sequence[str],
    earlier: Sequence[str],
    count: int,
    strata: Mapping[str, tuple[str, ...]],
    uses: Mapping[str, int],
) -> list[str]:
    """Pick up to `count` images by K-center, with the strata taking turns, so that any first few are balanced too.

    Within a stratum, images that no other task uses come first.
    """

    def times_used(image: str) -> int:
        return uses.get(image, 0)

    members: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for image in eligible:
        members[strata.get(image, ())].append(image)
    turns = _turns(
        {key: len(images) for key, images in members.items()}, [strata.get(image, ()) for image in earlier], count
    )
    centres = list(earlier)
    picks = {}
    for key, wanted in Counter(turns).items():
        first = len(centres)
        for _, group in groupby(sorted(members[key], key=times_used), times_used):
            images = centres + list(group)
            more = min(first + wanted, len(images)) - len(centres)
            if more == 0:
                break
            rows = k_center(embeddings.of_images(images), more, selected=range(len(centres)))
            centres += [images[row] for row in rows]
        picks[key] = iter(centres[first:])
    return [next(picks[key]) for key in turns]


def _turns(
    sizes: Mapping[tuple[str, ...], int], earlier: Sequence[tuple[str, ...]], count: int
) -> list[tuple[str, ...]]:
    """Each turn goes to the stratum whose values have had the fewest picks so far."""
    keys = sorted(sizes)
    before = Counter(earlier)
    # A value is a column's position with what it holds there. Each gets a number, so that they can be counted.
    numbers = {value: number for number, value in enumerate({value for key in keys for value in enumerate(key)})}
    values = np.array([[numbers[value] for value in enumerate(key)] for key in keys], dtype=int)
    taken = np.zeros(len(numbers), dtype=int)
    for key in earlier:
        taken[[numbers[value] for value in enumerate(key) if value in numbers]] += 1
    left = np.array([sizes[key] for key in keys])
    stratum_picks = np.array([before[key] for key in keys])
    turns = []
    for _ in range(min(count, int(left.sum()))):
        # A stratum's own picks add less than 1, so they only break ties.
        load = taken[values].sum(axis=1) + stratum_picks / (count + len(earlier) + 1)
        best = np.where(left > 0, load, np.inf).argmin()
        left[best] -= 1
        stratum_picks[best] += 1
        taken[values[best]] += 1
        turns.append(keys[best])
    return turns
