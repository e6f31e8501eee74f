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
    if len(vectors) < LARGE_POOL or not (count := int(share * len(vectors))):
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
    """Any start of the result is balanced too. Within a stratum, images that no other task uses come first."""
    members: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for image in eligible:
        members[strata.get(image, ())].append(image)
    turns = _turns({key: len(images) for key, images in members.items()}, [strata.get(i, ()) for i in earlier], count)
    centres, picks = list(earlier), {}
    for key, wanted in Counter(turns).items():
        first = len(centres)
        for _, group in groupby(
            sorted(members[key], key=lambda image: uses.get(image, 0)), lambda image: uses.get(image, 0)
        ):
            images = centres + list(group)
            if not (more := min(first + wanted, len(images)) - len(centres)):
                break
            centres += [
                images[row] for row in k_center(embeddings.of_images(images), more, selected=range(len(centres)))
            ]
        picks[key] = iter(centres[first:])
    return [next(picks[key]) for key in turns]


def _turns(
    sizes: Mapping[tuple[str, ...], int], earlier: Sequence[tuple[str, ...]], count: int
) -> list[tuple[str, ...]]:
    """Each turn goes to the stratum whose values have had the fewest picks so far."""
    keys, before = sorted(sizes), Counter(earlier)
    numbers = {value: n for n, value in enumerate({value for key in keys for value in enumerate(key)})}
    values = np.array([[numbers[value] for value in enumerate(key)] for key in keys], dtype=int)
    taken = np.bincount([numbers[v] for key in earlier for v in enumerate(key) if v in numbers], minlength=len(numbers))
    left, own, turns = np.array([sizes[key] for key in keys]), np.array([before[key] for key in keys]), []
    for _ in range(min(count, int(left.sum()))):
        best = np.where(left > 0, taken[values].sum(axis=1) + own / (count + len(earlier) + 1), np.inf).argmin()
        left[best] -= 1
        own[best] += 1
        taken[values[best]] += 1
        turns.append(keys[best])
    return turns
