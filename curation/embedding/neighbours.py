"""Finding all pairs of very similar rows, without comparing every pair."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .networks import Vectors

# Rows of (later index, earlier index), each pair once.
Pairs = NDArray[np.int64]

_EXACT_UP_TO = 8000
_LIST_SIZE = 100
_LISTS_PER_ROW = 6
_BLOCK = 2048
# Thousands of copies of one image would otherwise make millions of pairs.
_MOST_PER_ROW = 512
_SAME_CENTROID = 0.5
_NO_CONTEST = 0.25  # A centroid this much farther than the nearest is not the nearest for a copy either.


def similar_pairs(rows: Vectors, threshold: float) -> Pairs:
    """Unit rows whose cosine is at least `threshold`. Above 8,000 rows a few pairs may be missed.

    Each row joins the lists of its few nearest centroids, and is compared only within them. Two close rows
    may differ on which centroid is nearest, but seldom on all of them.
    """
    return _unique([_within(members, numbers, threshold) for members, numbers in _groups(rows)])


def nearest_earlier(rows: Vectors, threshold: float, count: int) -> Pairs:
    """Of the pairs that `similar_pairs` looks for, the `count` nearest for each later row."""
    pairs = _unique([_nearest_within(members, numbers, threshold, count) for members, numbers in _groups(rows)])
    cosines = np.empty(len(pairs), np.float32)
    for start in range(0, len(pairs), _BLOCK):
        later, earlier = pairs[start : start + _BLOCK].T
        cosines[start : start + _BLOCK] = np.einsum("ij,ij->i", rows[later], rows[earlier])
    return best_per_row(pairs, cosines, count)


def best_per_row(pairs: Pairs, scores: NDArray[np.float32], count: int) -> Pairs:
    """For each later row, its `count` pairs with the highest scores. Of equal ones, the first given."""
    pairs = pairs[np.lexsort((-scores, pairs[:, 0]))]
    nth_of_its_row = np.arange(len(pairs)) - np.searchsorted(pairs[:, 0], pairs[:, 0])
    return pairs[nth_of_its_row < count]


def similar_hashes(hashes: NDArray[np.uint64], bits: int) -> Pairs:
    """Pairs of 64-bit hashes that differ in at most `bits`, up to 7. The first of equal ones stands for all."""
    import faiss

    distinct, first, inverse = np.unique(hashes, return_index=True, return_inverse=True)
    codes = distinct.view(np.uint8).reshape(-1, 8)
    # Seven flips in four 16-bit parts leave one part with at most one.
    index = faiss.IndexBinaryMultiHash(64, 4, 16)
    index.nflip = 1
    index.add(codes)
    parts = []
    for start in range(0, len(hashes), _BLOCK):
        limits, _, others = index.range_search(codes[inverse[start : start + _BLOCK]], bits + 1)
        queries = start + np.repeat(np.arange(len(limits) - 1), np.diff(limits).astype(int))
        parts.append(np.column_stack([queries, first[others]]))
    return _unique([pairs[pairs[:, 0] > pairs[:, 1]] for pairs in parts])


def _groups(rows: Vectors) -> Iterator[tuple[Vectors, NDArray[np.int64]]]:
    """The sets of rows within which all pairs are compared, each with its rows' numbers in rising order."""
    if len(rows) <= _EXACT_UP_TO:
        yield rows, np.arange(len(rows))
        return
    lists = _nearest_lists(rows).ravel() + 1  # 0 is for none
    members = np.argsort(lists, kind="stable") // _LISTS_PER_ROW
    for numbers in np.split(members, np.cumsum(np.bincount(lists))[:-1])[1:]:
        yield rows[numbers], numbers


def _nearest_lists(rows: Vectors) -> NDArray[np.int64]:
    """For each row, the numbers of its nearest centroids, with -1 for those that are too far to matter."""
    import faiss

    count = min(len(rows) // _LIST_SIZE, int(3.3 * np.sqrt(len(rows))))
    sample = rows[np.random.default_rng(0).choice(len(rows), 12 * count, replace=False)]
    mean = sample.mean(axis=0)  # Embeddings share a common part, which says nothing about who is near whom.
    clusters = faiss.Kmeans(rows.shape[1], count, niter=2, spherical=True, seed=0, min_points_per_centroid=1)
    clusters.train(sample - mean)
    # A tight cluster is split by noise alone, which parts close pairs, so it gets one list.
    centroids: Any = clusters.centroids
    index = faiss.IndexFlatIP(rows.shape[1])
    index.add(centroids[~np.tril(centroids @ centroids.T >= _SAME_CENTROID, -1).any(axis=1)])
    parts = []
    for start in range(0, len(rows), 8192):
        cosines, lists = index.search(rows[start : start + 8192] - mean, _LISTS_PER_ROW)
        parts.append(np.where(cosines >= cosines[:, :1] - _NO_CONTEST, lists, -1))
    return np.concatenate(parts)


def _within(rows: Vectors, numbers: NDArray[np.int64], threshold: float) -> Pairs:
    """Compare all these rows, and give the similar pairs by their `numbers`."""
    parts = [np.empty((0, 2), np.int64)]
    step = max(64, _BLOCK**2 * 4 // max(len(rows), 1))
    for start in range(0, len(rows), step):
        close = (rows[start : start + step] @ rows[: start + step].T) >= threshold
        later, earlier = np.divmod(np.flatnonzero(close), close.shape[1])
        nth_of_its_row = np.arange(len(later)) - np.searchsorted(later, later)
        keep = (earlier < later + start) & (nth_of_its_row < _MOST_PER_ROW)
        parts.append(np.column_stack([numbers[later[keep] + start], numbers[earlier[keep]]]))
    return np.concatenate(parts)


def _nearest_within(rows: Vectors, numbers: NDArray[np.int64], threshold: float, count: int) -> Pairs:
    """Compare all these rows, and pair each with the `count` nearest of the similar ones before it."""
    parts = [np.empty((0, 2), np.int64)]
    step = max(64, _BLOCK**2 // max(len(rows), 1))
    for start in range(0, len(rows), step):
        cosines = np.tril(rows[start : start + step] @ rows[: start + step].T, start - 1)
        nearest = np.argpartition(-cosines, min(count, cosines.shape[1] - 1), axis=1)[:, :count]
        later, nth = np.nonzero(np.take_along_axis(cosines, nearest, axis=1) >= threshold)
        parts.append(np.column_stack([numbers[later + start], numbers[nearest[later, nth]]]))
    return np.concatenate(parts)


def _unique(parts: list[Pairs]) -> Pairs:
    pairs = np.concatenate(parts).astype(np.int64)
    # Each pair is packed into one integer, which is much quicker to sort.
    return np.column_stack(np.divmod(np.unique(pairs[:, 0] << 32 | pairs[:, 1]), 1 << 32))
