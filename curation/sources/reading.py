"""Reading an image's bytes from wherever its source keeps them."""

import base64
import os
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Self

from ...core.errors import is_machines_fault
from ...core.images import UnreadableImage
from .archives import DAMAGE
from .items import MAX_BYTES, TOO_LARGE, Address


@dataclass
class _Cursor:
    """How far one Parquet column has been read."""

    group: int
    cells: Iterator[Any]
    row: int = -1
    cell: Any = None  # the one at `row`


class Reader:
    """Reads images, keeping the latest container open. Compressed tar files and Parquet read fast only in `order`."""

    def __init__(self) -> None:
        self._open = ExitStack()
        self._path = ""
        self._container = None
        self._cursors: dict[str, _Cursor] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._open.close()

    def read(self, address: Address) -> bytes:
        """The bytes at an address. Raises `UnreadableImage`."""
        if not address.part:
            return read_file(address.path)
        kind, *position = address.part.split(":", 4)
        try:
            if kind == "base64":
                return base64.b64decode(position[0])
            container = self._opened(address.path, kind)
            if kind == "zip":
                return container.read(container.infolist()[int(position[0])])
            if kind == "tar":
                container.seek(int(position[0]))
                return container.read(int(position[1]))
            if kind == "arrow":
                return _image_in(container.column(position[3])[int(position[1])].as_py(), int(position[2]))
            return self._cell(container, *map(int, position[:3]), column=position[3])
        except (*DAMAGE, ValueError, IndexError, StopIteration) as error:
            if is_machines_fault(error):
                raise
            self._path = ""
            cause = "it has a password" if "encrypted" in str(error) else error
            raise UnreadableImage(address.path, f"cannot be read from its container ({cause})") from error

    def _opened(self, path: str, kind: str) -> Any:
        if path != self._path:
            self._open.close()
            self._cursors.clear()
            if kind == "zip":
                self._container = self._open.enter_context(zipfile.ZipFile(path))
            elif kind == "tar":
                self._container = self._open.enter_context(tarfile.open(path)).fileobj  # noqa: SIM115
            elif kind == "arrow":
                self._container = arrow_table(path)
            else:
                import pyarrow.parquet as pq

                self._container = self._open.enter_context(pq.ParquetFile(path, buffer_size=1 << 20))
            self._path = path
        return self._container

    def _cell(self, file: Any, group: int, row: int, index: int, *, column: str) -> bytes:
        """Read one image. A row group can be larger than memory, so it is read a few rows at a time."""
        cursor = self._cursors.get(column)
        if cursor is None or cursor.group != group or cursor.row > row:
            batches = file.iter_batches(16, row_groups=[group], columns=[column])
            cursor = _Cursor(group, (cell for batch in batches for cell in batch.column(0)))
            self._cursors[column] = cursor
        while cursor.row < row:
            cursor.cell = next(cursor.cells)
            cursor.row += 1
        return _image_in(cursor.cell.as_py(), index)


def arrow_table(path: str) -> Any:
    """A file that `datasets` wrote with `save_to_disk`. It is mapped into memory, and not read."""
    import pyarrow as pa

    return pa.ipc.open_stream(pa.memory_map(path)).read_all()


def _image_in(cell: Any, index: int) -> bytes:
    value = cell[index] if isinstance(cell, list) else cell
    data = value["bytes"] if isinstance(value, dict) else value
    if data is None:
        raise ValueError("the row has a path but no embedded image")
    return data


def read_file(path: str) -> bytes:
    try:
        with open(path, "rb") as stream:
            if os.fstat(stream.fileno()).st_size > MAX_BYTES:
                raise UnreadableImage(path, TOO_LARGE)
            return stream.read()
    except OSError as error:
        if is_machines_fault(error):
            raise
        raise UnreadableImage(path, f"cannot be read ({error.strerror})") from error


def order(address: Address) -> tuple[str, list[int]]:
    """A sort key under which each container is read from its start to its end."""
    if address.part.startswith("base64:"):
        return address.path, []
    return address.path, [int(number) for number in address.part.split(":")[1:4]]
