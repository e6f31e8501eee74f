"""Greedy K-center under cosine distance."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray


def k_center(embeddings: ArrayLike, k: int, *, selected: Iterable[int] = ()) -> NDArray[np.int64]:
    """`k` new rows in pick order, each the farthest from all picked or `selected` before it.

    With nothing selected, the first pick is the row nearest the mean. No row is returned twice.
    """
    rows = np.asarray(embeddings, dtype=np.float32)
    centres = sorted({int(row) for row in selected})
    if rows.ndim != 2 or not np.isfinite(rows).all():
        raise ValueError("embeddings must be a 2-D array of finite numbers, one row for each item")
    if centres and not (centres[0] >= 0 and centres[-1] < len(rows)):
        raise ValueError(f"selected must hold row numbers from 0 to {len(rows) - 1}")
    if not 0 <= k <= len(rows) - len(centres):
        raise ValueError(f"k is {k}, but must be from 0 to the {len(rows) - len(centres)} unselected rows")
    rows = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30)
    nearest = np.full(len(rows), -np.inf, dtype=np.float32)
    for start in range(0, len(centres), 256):
        np.maximum(nearest, (rows @ rows[centres[start : start + 256]].T).max(axis=1), out=nearest)
    nearest[centres] = np.inf
    picks = np.empty(k, dtype=np.int64)
    for turn in range(k):
        pick = picks[turn] = nearest.argmin() if centres or turn else (rows @ rows.mean(axis=0)).argmax()
        np.maximum(nearest, rows @ rows[pick], out=nearest)
        nearest[pick] = np.inf
    return picks
