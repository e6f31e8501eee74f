"""Reading xlsx workbooks a row at a time, so that a formatted cell far from the data costs nothing."""

import io
import re
import warnings
import zipfile
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from ..errors import EditwrightError, first_line
from .limits import MAX_WORKBOOK_MEGABYTES

_LAST_ROW = 1_048_576  # of any xlsx sheet
# Excel writes a carriage return as _x000D_, and openpyxl leaves it so.
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")

SheetRow = tuple[int, list[object]]  # its number, and its values


def sheets_of(path: Path, data: bytes) -> Iterator[Iterator[SheetRow]]:
    """Each sheet's rows that hold something. Hidden sheets come last."""
    import openpyxl

    with _reading(path):
        unpacked = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
    if unpacked > MAX_WORKBOOK_MEGABYTES * 1e6:
        raise EditwrightError(
            f"{path} unpacks to {unpacked / 1e6:,.0f} MB, and the limit for a workbook is {MAX_WORKBOOK_MEGABYTES} MB. "
            "Save it as CSV."
        )
    with _reading(path), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They are about styles and other parts that are not read.
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    for sheet in sorted(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible"):
        yield _rows_of(path, sheet)


def _rows_of(path: Path, sheet: Any) -> Iterator[SheetRow]:
    sheet.reset_dimensions()  # The stated size takes in cells that are only formatted, and some programs misstate it.
    with _reading(path):
        for number, values in enumerate(islice(sheet.iter_rows(values_only=True), _LAST_ROW), 1):
            if values:
                filled = _up_to_last_value(values)
                if filled:
                    yield number, filled


def _up_to_last_value(values: Sequence[object]) -> list[object]:
    left = len(values) - values.count(None)
    kept: list[object] = []
    for value in values:
        if not left:
            break
        if value is not None:
            left -= 1
        if isinstance(value, str):
            value = _ESCAPED_CONTROL.sub(lambda escape: chr(int(escape[1], 16)), value)
        kept.append(value)
    return kept


@contextmanager
def _reading(path: Path) -> Generator[None]:
    """openpyxl raises errors of every type on a damaged file."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise EditwrightError(
            f"{path}: not a readable workbook ({first_line(error)[:200]}). Save it again as xlsx."
        ) from error
