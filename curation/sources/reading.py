"""Reading an image's bytes from wherever its source keeps them."""

import os
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any, Self

from ...core.images import UnreadableImage
from .archives import DAMAGE
from .items import MAX_BYTES, TOO_LARGE, Address


class Reader:
    """Keeps the latest container open. Compressed tar files and Parquet read fast only in `order`."""

    def __init__(self) -> None:
        self._open = ExitStack()
        self._path, self._container = "", None
        self._rows: dict[str, tuple[int, int, Iterator[Any], Any]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._open.close()

    def read(self, address: Address) -> bytes:
        """Raises `UnreadableImage`."""
        if not address.part:
            return read_file(address.path)
        kind, *place = address.part.split(":", 4)
        try:
            container = self._opened(address.path, kind)
            if kind == "zip":
                return container.read(container.infolist()[int(place[0])])
            if kind == "tar":
                container.seek(int(place[0]))
                return container.read(int(place[1]))
            return self._cell(container, *map(int, place[:3]), column=place[3])
        except (*DAMAGE, ValueError, IndexError, StopIteration) as error:
            self._path = ""
            cause = "it has a password" if "encrypted" in str(error) else error
            raise UnreadableImage(address.path, f"cannot be read from its container ({cause})") from error

    def _opened(self, path: str, kind: str) -> Any:
        if path != self._path:
            self._open.close()
            self._rows.clear()
            if kind == "zip":
                self._container = self._open.enter_context(zipfile.ZipFile(path))
            elif kind == "tar":
                self._container = self._open.enter_context(tarfile.open(path)).fileobj  # noqa: SIM115
            else:
                import pyarrow.parquet as pq

                self._container = self._open.enter_context(pq.ParquetFile(path, buffer_size=1 << 20))
            self._path = path
        return self._container

    def _cell(self, file: Any, group: int, row: int, index: int, *, column: str) -> bytes:
        """A row group can be larger than memory, so it is read a few rows at a time."""
        at = self._rows.get(column)
        if not at or at[0] != group or at[1] > row:
            batches = file.iter_batches(16, row_groups=[group], columns=[column])
            at = group, -1, (cell for batch in batches for cell in batch.column(0)), None
        _, position, cells, cell = at
        for _ in range(row - position):
            cell = next(cells)
        self._rows[column] = group, row, cells, cell
        value = cell.as_py()  # pyright: ignore[reportOptionalMemberAccess]
        value = value[index] if isinstance(value, list) else value
        if (data := value["bytes"] if isinstance(value, dict) else value) is None:
            raise ValueError("the row has a path but no embedded image")
        return data


def read_file(path: str) -> bytes:
    try:
        with open(path, "rb") as stream:
            if os.fstat(stream.fileno()).st_size > MAX_BYTES:
                raise UnreadableImage(path, TOO_LARGE)
            return stream.read()
    except OSError as error:
        raise UnreadableImage(path, f"cannot be read ({error.strerror})") from error


def order(address: Address) -> tuple[str, list[int]]:
    return address.path, [int(number) for number in address.part.split(":")[1:4]]
