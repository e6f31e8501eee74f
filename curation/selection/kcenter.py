"""Greedy K-center under cosine distance: exact, but lazy."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

_CHUNK = 2048  # rows gathered at once
_BLOCK = 96  # centres in one matrix product
_PILOTS = 1024


def k_center(embeddings: ArrayLike, k: int, *, selected: Iterable[int] = ()) -> NDArray[np.int64]:
    """`k` new rows in pick order, each the farthest from all picked or `selected` before it.

    With nothing selected, the first pick is the row nearest the mean. No row is returned twice.
    The embeddings are not copied or changed, so they may be memory-mapped.
    """
    rows = np.asarray(embeddings)
    centres = sorted({int(row) for row in selected})
    if rows.ndim != 2 or rows.dtype.kind not in "fiub":
        raise ValueError("embeddings must be a 2-D array of finite numbers, one row for each item")
    if centres and not (centres[0] >= 0 and centres[-1] < len(rows)):
        raise ValueError(f"selected must hold row numbers from 0 to {len(rows) - 1}")
    if not 0 <= k <= len(rows) - len(centres):
        raise ValueError(f"k is {k}, but must be from 0 to the {len(rows) - len(centres)} unselected rows")
    search = _Search(rows, len(centres) + k)
    if k > 0 and not centres:
        search.add(search.most_central())
    for row in centres:
        search.add(row)
    while k > 0 and len(search.picked) < len(centres) + k:
        search.round()
    return np.array(search.picked[len(centres) :], dtype=np.int64)


class _Search:
    """The state of one K-center search.

    A row's cosine to its nearest centre only rises, so a stale value is a lower bound.
    Each round sets a bar, brings up to date only the rows that are under it, and picks among those that stay
    under it for as long as one does. All other rows are known to be over the bar, so the picks are exact.
    """

    def __init__(self, rows: NDArray[Any], total: int) -> None:
        self._rows = rows
        self._total = total
        self._scale = np.empty(len(rows), np.float32)  # what makes each row a unit vector
        self._sum = np.zeros(rows.shape[1])
        for start in range(0, len(rows), 512):
            chunk = np.asarray(rows[start : start + 512], dtype=np.float32)
            squares = np.vecdot(chunk, chunk)
            if not np.isfinite(squares).all():
                raise ValueError("embeddings must be a 2-D array of finite numbers, one row for each item")
            scale = 1 / np.maximum(np.sqrt(squares), 1e-30)
            self._scale[start : start + 512] = scale
            self._sum += scale @ chunk
        self.picked: list[int] = []
        self._centres = np.empty((total, rows.shape[1]), np.float32)
        self._nearest = np.full(len(rows), -np.inf, np.float32)
        self._seen = np.zeros(len(rows), np.int32)  # how many centres each row has been compared with
        self._wanted = 1024 + len(rows) // 200
        # A spread of rows that is kept up to date, to tell where the bar should be.
        self._pilots = np.arange(0, len(rows), max(1, len(rows) // max(_PILOTS, len(rows) // 200)))
        self._pilot_rows = self._unit(self._pilots)
        self._pilot_nearest = np.full(len(self._pilots), -np.inf, np.float32)
        self._pilots_seen = 0

    def most_central(self) -> int:
        mean = self._sum.astype(np.float32)
        parts = (
            np.asarray(self._rows[start : start + 65536], dtype=np.float32) @ mean
            for start in range(0, len(self._rows), 65536)
        )
        nearness = np.concatenate(list(parts)) * self._scale
        # Two rows are always equally near their mean, and a processor's rounding must not choose between them.
        return int((nearness >= nearness.max() - 2e-6 * np.linalg.norm(mean)).argmax())

    def add(self, row: int) -> None:
        self._centres[len(self.picked)] = self._rows[row] * self._scale[row]
        self._nearest[row] = np.inf
        self.picked.append(row)

    def round(self) -> None:
        count = len(self.picked)
        for start in range(self._pilots_seen, count, 1024):
            cosines = self._centres[start : min(count, start + 1024)] @ self._pilot_rows.T
            np.maximum(self._pilot_nearest, cosines.max(axis=0), out=self._pilot_nearest)
        self._pilots_seen = count
        rank = min(len(self._pilots) - 1, self._wanted * len(self._pilots) // len(self._rows))
        bar = min(np.partition(self._pilot_nearest, rank)[rank] + 1e-6, 2)
        under = self._refresh(bar)
        while not len(under):
            bar = self._nearest.min() + 0.01
            under = self._refresh(bar)
        if len(under) > 4 * self._wanted:  # Ties, as among copies.
            under = under[np.argsort(self._nearest[under], kind="stable")[: 4 * self._wanted]]
            bar = self._nearest[under[-1]]
            under = np.sort(under)
        self._pick_among(under, float(bar))

    def _unit(self, numbers: NDArray[Any]) -> NDArray[np.float32]:
        return self._rows[numbers].astype(np.float32, copy=False) * self._scale[numbers, None]

    def _refresh(self, bar: float) -> NDArray[np.intp]:
        """The rows that are truly at or under the bar. A row is dropped as soon as it is over."""
        count = len(self.picked)
        under = np.flatnonzero(self._nearest <= bar)
        stale = under[self._seen[under] < count]
        stale = stale[np.argsort(self._seen[stale], kind="stable")]
        for first in range(0, len(stale), _CHUNK):
            numbers = stale[first : first + _CHUNK]
            rows = self._rows[numbers].astype(np.float32, copy=False)
            start = int(self._seen[numbers[0]])
            while start < count and len(numbers):
                end = count if count - start < 1.5 * _BLOCK else start + _BLOCK
                behind = int(np.searchsorted(self._seen[numbers], end))
                due = numbers[:behind]
                cosines = (self._centres[start:end] @ rows[:behind].T).max(axis=0) * self._scale[due]
                self._nearest[due] = np.maximum(self._nearest[due], cosines)
                self._seen[due] = end
                start = end
                if start < count:
                    alive = self._nearest[numbers] <= bar
                    if alive.mean() < 0.6:  # Dropping rows costs a copy, so wait until many can go.
                        numbers, rows = numbers[alive], rows[alive]
        return under[self._nearest[under] <= bar]

    def _pick_among(self, numbers: NDArray[np.intp], bar: float) -> None:
        rows = self._unit(numbers)
        nearest = self._nearest[numbers]
        while len(self.picked) < self._total and len(numbers):
            best = nearest.argmin()
            if nearest[best] > bar:
                break
            self.add(int(numbers[best]))
            np.maximum(nearest, rows @ rows[best], out=nearest)
            nearest[best] = np.inf
            alive = nearest <= bar
            if np.count_nonzero(alive) < 0.6 * len(numbers):
                self._record(numbers, nearest)
                numbers, rows, nearest = numbers[alive], rows[alive], nearest[alive]
        self._record(numbers, nearest)

    def _record(self, numbers: NDArray[np.intp], nearest: NDArray[np.float32]) -> None:
        """Store the cosines of rows that have been compared with every centre so far."""
        self._nearest[numbers] = nearest
        self._seen[numbers] = len(self.picked)
