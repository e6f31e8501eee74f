"""A review sheet as an xlsx workbook, with each sample's images in its row and its verdicts in a list."""

import io
import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.formats.files import write_atomically
from ...core.samples.records import MAX_IMAGES
from ...core.workspace.assets import Assets

if TYPE_CHECKING:
    from openpyxl.cell import Cell
    from openpyxl.worksheet.worksheet import Worksheet

PICTURE_COLUMNS = (*(f"image_{number}" for number in range(1, MAX_IMAGES + 1)), "target")
_SIDE = 260  # of a picture on screen, in pixels
_STORED_SIDE = 640
_PICTURES_AT_FULL_SIZE = 1000  # More are made smaller, so that the workbook stays under the limit for reading it.
_MARGIN = 4
_PIXELS_PER_CHARACTER = 7
_POINTS_PER_PIXEL = 0.75
_POINTS_PER_LINE = 15
_TALLEST_ROW = 409  # points, in Excel
_FIRST = ("verdict", "reason", "problem")
_WIDTHS = {"verdict": 13, "reason": 22, "problem": 28, "checklist": 52, "candidates": 52, "difficulty": 24}
_NARROW = ("id", "task", "reviewer", "round", "revision")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class SheetRow:
    """One row of a review sheet. CSV has only its cells."""

    cells: dict[str, str]
    sources: Sequence[str] = ()
    target: str | None = None
    verdicts: Sequence[str] = ()

    @property
    def pictures(self) -> dict[str, str]:
        """Its assets by column."""
        pictures = dict(zip(PICTURE_COLUMNS, self.sources, strict=False))
        if self.target:
            pictures["target"] = self.target
        return pictures


def write_workbook(path: Path, columns: Sequence[str], rows: Sequence[SheetRow], assets: Assets) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    pictured = [column for column in PICTURE_COLUMNS if any(column in row.pictures for row in rows)]
    columns = [*pictured, *sorted(columns, key=lambda column: (column not in _FIRST, column in _NARROW))]
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title = "review"
    sheet.freeze_panes = "B2"
    for place, column in enumerate(columns, 1):
        _write(sheet, 1, place, column).font = Font(bold=True)
        sheet.column_dimensions[get_column_letter(place)].width = _width(column)
    for line, row in enumerate(rows, 2):
        sheet.row_dimensions[line].height = _height(row.cells)
        for place, column in enumerate(columns, 1):
            _write(sheet, line, place, row.cells.get(column, ""))
    _add_pictures(sheet, columns, rows, assets)
    _add_lists(sheet, get_column_letter(columns.index("verdict") + 1), rows)
    data = io.BytesIO()
    book.save(data)
    write_atomically(path, data.getvalue())


def _write(sheet: "Worksheet", line: int, place: int, text: str) -> "Cell":
    from openpyxl.cell import Cell
    from openpyxl.styles import Alignment

    cell = sheet.cell(line, place)
    assert isinstance(cell, Cell)
    if text:
        if re.match(r"'+[=+\-@\t\r]", text):  # Reading takes one such apostrophe away.
            text = "'" + text
        cell.value = _NOT_IN_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
        cell.data_type = "s"  # Never a formula,
        cell.quotePrefix = text[0] in "=+-@"  # nor once it is edited.
    cell.alignment = Alignment(wrap_text=True, vertical="top")
    return cell


def _width(column: str) -> float:
    """In characters."""
    if column in PICTURE_COLUMNS:
        return math.ceil((_SIDE + 2 * _MARGIN) / _PIXELS_PER_CHARACTER)
    return 14 if column in _NARROW else _WIDTHS.get(column, 34)


def _height(cells: Mapping[str, str]) -> float:
    """In points: enough for a picture, and about enough for the longest text."""
    lines = max((_lines(text, _width(column)) for column, text in cells.items()), default=1)
    return min(max((_SIDE + 2 * _MARGIN) * _POINTS_PER_PIXEL, lines * _POINTS_PER_LINE), _TALLEST_ROW)


def _lines(text: str, width: float) -> int:
    lengths = (
        sum(2 if unicodedata.east_asian_width(mark) in "WF" else 1 for mark in line) for line in text.split("\n")
    )
    return sum(length // int(width) + 1 for length in lengths)


def _add_pictures(sheet: "Worksheet", columns: Sequence[str], rows: Sequence[SheetRow], assets: Assets) -> None:
    """Each lies within its cell, so it goes with its row when the sheet is sorted or filtered."""
    from openpyxl.drawing.image import Image
    from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
    from openpyxl.utils.units import pixels_to_EMU

    from ...core.images import encode

    total = sum(len(row.pictures) for row in rows)
    side = round(_STORED_SIDE * math.sqrt(_PICTURES_AT_FULL_SIZE / max(total, _PICTURES_AT_FULL_SIZE)))
    for line, row in enumerate(rows, 1):
        for column, asset in row.pictures.items():
            image = assets.open(asset, side)
            place = columns.index(column)
            right, bottom = (pixels_to_EMU(_MARGIN + length * _SIDE // max(image.size)) for length in image.size)
            start = AnchorMarker(place, pixels_to_EMU(_MARGIN), line, pixels_to_EMU(_MARGIN))
            picture = Image(io.BytesIO(encode(image, lossless=False, quality=75)))
            picture.anchor = TwoCellAnchor("twoCell", start, AnchorMarker(place, right, line, bottom))
            sheet.add_image(picture)


def _add_lists(sheet: "Worksheet", letter: str, rows: Sequence[SheetRow]) -> None:
    from openpyxl.worksheet.datavalidation import DataValidation

    cells: dict[str, list[str]] = {}
    for line, row in enumerate(rows, 2):
        if row.verdicts:
            cells.setdefault(",".join(row.verdicts), []).append(f"{letter}{line}")
    for verdicts, where in cells.items():
        sheet.add_data_validation(
            DataValidation(type="list", formula1=f'"{verdicts}"', allow_blank=True, sqref=" ".join(where))
        )
