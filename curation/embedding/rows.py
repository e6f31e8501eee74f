"""Named rows of equal length in the workspace: a memory-mapped file, with row numbers in the database."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ...core.project import OpenProject


class RowFile:
    """Arrays by name, in the file `embeddings/KEY.SUFFIX`. Rows are only ever added."""

    def __init__(self, project: OpenProject, key: str, suffix: str, dtype: DTypeLike) -> None:
        self._db = project.db
        self._key = key
        self._dtype = dtype
        self._path = project.writable(f"embeddings/{key}.{suffix}")
        if not self._path.exists():
            self._db.run("DELETE FROM embeddings WHERE model = ?", key)
        self._rows: dict[str, int] = dict(self._db.rows("SELECT item, row FROM embeddings WHERE model = ?", key))

    def __contains__(self, name: str) -> bool:
        return name in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def read(self, names: Sequence[str]) -> NDArray[Any]:
        width = self._db.fact(f"width:{self._key}")
        if not names:
            return np.empty((0, width or 0), self._dtype)
        mapped = np.memmap(self._path, self._dtype, "r", shape=(len(self._rows), width))
        return np.asarray(mapped[[self._rows[name] for name in names]])

    def add(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        new = {name: array for name, array in arrays.items() if name not in self._rows}
        if not new:
            return
        self._path.parent.mkdir(exist_ok=True)
        first = len(self._rows)
        block = np.array(list(new.values()), dtype=self._dtype)
        with self._path.open("ab") as stream:
            stream.truncate(first * block[0].nbytes)  # Rows that a killed run wrote but did not record.
            stream.write(block.tobytes())
            stream.flush()
            os.fsync(stream.fileno())
        rows = {name: first + offset for offset, name in enumerate(new)}
        with self._db.transaction():
            self._db.set_fact(f"width:{self._key}", block.shape[1])
            self._db.run_many("INSERT INTO embeddings VALUES (?, ?, ?)", [(self._key, *row) for row in rows.items()])
        self._rows |= rows
