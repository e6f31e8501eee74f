"""The one reader for every table that users hand in: CSV, TSV, JSON, JSONL, xlsx or Parquet."""

import csv
import io
import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice, zip_longest
from pathlib import Path

from ..errors import EditwrightError, first_line
from ..progress import notice
from .files import read_bytes, read_text, write_atomically
from .json_shapes import rows_in_object
from .limits import MAX_CELL, TOO_DEEP
from .nesting import TooDeep, end_of_brackets, parse_json
from .text import as_seen, trimmed, well_formed
from .workbooks import sheets_of

_HEADER_WITHIN = 30
_KEPT_OF_OVERSIZED = 1000
_NO_SEPARATOR = "\x1f"
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_ITEM_START = re.compile(r"[^\s,]")
_FENCED = re.compile(r"(\s*+)```\w*+(.*)```\s*+", re.DOTALL)
# How a JPEG, PNG, WebP or GIF starts in base64, alone or in a list. Such a cell may pass the limit on length.
BASE64_IMAGE = re.compile(
    r"""(?:\[\s*["'])?(?:data:image/[\w.+-]+;base64,)?(?:/9j/|iVBORw0KGg|UklGR|R0lGOD)[\w+/]{16}"""
)
_TEXT_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+")

Line = tuple[int, list[str]]  # its number, and its cells


@dataclass(frozen=True)
class Fault:
    """Why a row cannot be used as it is."""

    problem: str
    fix: str
    over_limit: bool = False
    oversized: tuple[str, ...] = ()  # the columns of which the row keeps only the start


@dataclass(frozen=True)
class Row:
    """One row of a table. A column that it lacks reads as empty text."""

    line: int
    cells: dict[str, str]
    fault: Fault | None = None

    def __getitem__(self, column: str) -> str:
        return trimmed(self.cells.get(column, ""))

    def check(self, path: Path) -> None:
        """Raise this row's fault, if it has one."""
        if self.fault:
            raise EditwrightError(f"{path}:{self.line}: {self.fault.problem}. {self.fault.fix}")


_NOT_AN_OBJECT = Fault(
    "not a JSON object", "Write one whole object on each line, or a list of objects in a .json file."
)
_TOO_DEEP = Fault(TOO_DEEP, "Flatten or remove it.", over_limit=True)


def column_name(heading: str) -> str:
    return re.sub(r"[\s_-]+", "_", as_seen(heading).lower())


def read_table(
    path: Path, required: Sequence[str], aliases: Mapping[str, str] | None = None, *, data: bytes | None = None
) -> list[Row]:
    """Rows as text under lower_case column names. The header is the first row with the required columns.

    `data` is the file's content, if that was read already. A faulty row is an error.
    """
    rows = read_rows(path, required, aliases, data=data)
    for row in rows:
        row.check(path)
    return rows


def read_rows(
    path: Path, required: Sequence[str], aliases: Mapping[str, str] | None = None, *, data: bytes | None = None
) -> list[Row]:
    """Like `read_table`, but a faulty row is returned with its `fault`, and with whatever cells could be read."""
    if data is None:
        data = read_bytes(path)
    suffix = path.suffix.lower()

    @cache
    def name(heading: str) -> str:
        column = column_name(heading[:_KEPT_OF_OVERSIZED])
        return (aliases or {}).get(column, column)

    if suffix in (".jsonl", ".json", ".parquet"):
        items = _parquet_items(path, data) if suffix == ".parquet" else _json_items(path, data)
        rows = [_row_of_item(line, item, name) for line, item in items]
        if all(row.fault for row in rows) or any(set(required) <= row.cells.keys() for row in rows):
            return rows
    else:
        is_workbook = data.startswith(b"PK\x03\x04") or suffix == ".xlsx"
        readings = _sheets(path, data) if is_workbook else _delimited(path, data)
        header, rows = _first_table(path, readings, required, name)
        if len(header) == 1 and not is_workbook and any(row.fault and not row.fault.over_limit for row in rows):
            # With one column there is no separator, so a comma is part of the cell.
            rows = _first_table(path, _delimited(path, data, _NO_SEPARATOR), required, name)[1] or rows
        if header:
            return rows
    columns = " and ".join(f"`{column}`" for column in required) or "two or more columns"
    raise EditwrightError(f"{path}: found no header with {columns}. Name the columns so in the first row.")


def rows_of_lines(path: Path, column: str, data: bytes | None = None) -> list[Row]:
    """Read a plain list as a table of one column, with no header."""
    lines = enumerate(_text_of(path, data).splitlines(), 1)
    return [row_within_limit(number, {column: cell_text(line)}) for number, line in lines if trimmed(line)]


def rows_within_limits(path: Path, rows: Iterable[Row]) -> Iterator[Row]:
    """Leave out each row that is past a limit, with a notice. Any other fault is an error."""
    for row in rows:
        if row.fault and row.fault.over_limit:
            notice(f"{path}:{row.line}: {row.fault.problem}, so this row is left out.")
        else:
            row.check(path)
            yield row


def row_within_limit(line: int, cells: dict[str, str]) -> Row:
    """Make a row, which is faulty if a cell that is no image is too large."""
    oversized = tuple(column for column, cell in cells.items() if len(cell) > MAX_CELL and not BASE64_IMAGE.match(cell))
    if not oversized:
        return Row(line, cells)
    problem = f"`{oversized[0]}` has {len(cells[oversized[0]]):,} characters, and the limit for a cell is {MAX_CELL:,}"
    starts = {column: cells[column][:_KEPT_OF_OVERSIZED] for column in oversized}
    return Row(line, cells | starts, Fault(problem, "Shorten it.", over_limit=True, oversized=oversized))


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, str]]) -> None:
    """Write for a spreadsheet: with a BOM, and with no cell that it would run as a formula."""
    write_atomically(path, "\ufeff" + csv_text(columns, rows))


def csv_text(columns: Sequence[str], rows: Iterable[Mapping[str, str]]) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream)
    writer.writerow(columns)
    for row in rows:
        cells = (row.get(column, "") for column in columns)
        writer.writerow("'" + cell if _FORMULA.match(cell) else cell for cell in cells)
    return stream.getvalue()


def _first_table(
    path: Path, readings: Iterable[Iterator[Line]], required: Sequence[str], name: Callable[[str], str]
) -> tuple[list[str], list[Row]]:
    """The header and rows of the first sheet, or under the first separator, that has a header. Else both are empty."""
    for lines in readings:
        for line, cells in islice(lines, _HEADER_WITHIN):
            header = [name(cell) for cell in cells]
            if _is_header(header, required):
                return header, _rows(path, line, header, lines, name)
    return [], []


def _is_header(names: Sequence[str], required: Sequence[str]) -> bool:
    if required:
        return set(required) <= set(names)
    return len([name for name in names if name]) > 1


def _rows(
    path: Path, header_line: int, header: list[str], lines: Iterator[Line], name: Callable[[str], str]
) -> list[Row]:
    repeated = sorted(column for column, times in Counter(header).items() if column and times > 1)
    if repeated:
        raise EditwrightError(f"{path}:{header_line}: the column `{repeated[0]}` appears twice. Remove one.")
    rows = []
    for line, cells in lines:
        if not any(map(trimmed, cells)):
            continue
        # Tables that were joined end to end repeat their header.
        if len(header) > 1 and all(name(cell) == column for cell, column in zip_longest(cells, header, fillvalue="")):
            continue
        named = {column: _unescaped(cell) for column, cell in zip(header, cells, strict=False) if column}
        row = row_within_limit(line, named)
        if any(map(trimmed, cells[len(header) :])):
            problem = f"this row has {len(cells)} cells but the header has {len(header)}"
            row = Row(line, row.cells, Fault(problem, "Put quotes around a cell that contains the separator."))
        rows.append(row)
    return rows


def _row_of_item(line: int, item: object, name: Callable[[str], str]) -> Row:
    if isinstance(item, TooDeep):
        return Row(line, {}, _TOO_DEEP)
    if not isinstance(item, dict):
        return Row(line, {}, _NOT_AN_OBJECT)
    cells: dict[str, str] = {}
    for heading, value in item.items():
        # Of two keys for one column, an empty one does not hide the other.
        cells[name(heading)] = cell_text(value) or cells.get(name(heading), "")
    return row_within_limit(line, cells)


def _unescaped(cell: str) -> str:
    """Undo the apostrophe that `csv_text` puts before a formula."""
    if cell.startswith("'") and _FORMULA.match(cell):
        cell = cell[1:]
    return cell.strip()


def cell_text(value: object) -> str:
    """A value of any format as text. Bytes, such as an embedded image, have none."""
    if value is None or isinstance(value, bytes):
        return ""
    if isinstance(value, float) and math.isnan(value):  # pandas writes it for an empty cell.
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=cell_text)
    return well_formed(str(value).strip())


def _text_of(path: Path, data: bytes | None) -> str:
    """A file's text, without the Markdown fence that comes along when it is copied from a chat or a README."""
    text = well_formed(read_text(path, data))
    fenced = _FENCED.fullmatch(text)
    return fenced[1] + fenced[2] if fenced else text


def _blocks_of_lines(text: str) -> Iterator[list[str]]:
    """The lines with their endings, about a megabyte at a time. `StringIO` would take four bytes for each character."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + 1_000_000) + 1 or len(text)
        yield _TEXT_LINE.findall(text, start, end)
        start = end


def _delimited(path: Path, data: bytes, separators: str = ",;\t|") -> Iterator[Iterator[Line]]:
    """The text's lines, once under each separator that it may have."""
    text = _text_of(path, data)
    # The csv module gives up on the whole file at its limit. Ours is checked row by row.
    csv.field_size_limit(max(csv.field_size_limit(), min(len(text) + 2, 2**31 - 1)))
    # A table with one required column parses under any separator, so try the likeliest first.
    head = re.sub(r'"[^"]*"', "", text[:20_000]).splitlines()[:_HEADER_WITHIN]
    for separator in sorted(separators, key=lambda mark: -sum(mark in line for line in head)):
        yield _csv_lines(path, text, separator)


def _csv_lines(path: Path, text: str, separator: str) -> Iterator[Line]:
    # The last line only survives as a row of its own if every quote before it was closed.
    end = "\ud800"  # No well-formed text holds it.
    lines = chain(chain.from_iterable(_blocks_of_lines(text)), ["\n", end])
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if cells and cells[-1].endswith(end):
                if cells == [end]:
                    return
                raise csv.Error("a quote is never closed")
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise EditwrightError(f"{path}:{line}: {error}. Check the quotes in this row.") from error


def _sheets(path: Path, data: bytes) -> Iterator[Iterator[Line]]:
    for rows in sheets_of(path, data):
        yield ((number, [cell_text(value) for value in values]) for number, values in rows)


def _parquet_items(path: Path, data: bytes) -> Iterator[tuple[int, object]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        # Arrow's threads abort the process if it exits while they still hold Python's bytes.
        table = pq.ParquetFile(pa.BufferReader(data), pre_buffer=False).read(use_threads=False)
        table.validate(full=True)
        return enumerate(table.to_pylist(), 1)
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise EditwrightError(f"{path}: not a readable Parquet file ({first_line(error)}). Copy it again.") from error


def _json_items(path: Path, data: bytes) -> Iterator[tuple[int, object]]:
    """The items of a JSON list or of JSON lines. One that cannot be parsed is given as its error."""
    text = _text_of(path, data)
    if re.match(r"\s*\[\s*[{\]]", text):
        return _array(path, text)
    whole = _parsed(text) if path.suffix.lower() == ".json" else None
    if isinstance(whole, dict):
        return enumerate(rows_in_object(whole), 1)
    lines = enumerate(chain.from_iterable(_blocks_of_lines(text)), 1)
    return ((number, _parsed(trimmed(line).removesuffix(","))) for number, line in lines if trimmed(line))


def _parsed(text: str) -> object:
    try:
        return parse_json(text)
    except ValueError as error:
        return error


def _array(path: Path, text: str) -> Iterator[tuple[int, object]]:
    """The items of a JSON list, each with the line on which it starts."""
    decoder = json.JSONDecoder(parse_int=str)  # It only finds each item's end, and `int` refuses a very long number.
    end = text.index("[") + 1
    previous_start = 0
    line = 1
    while True:
        following = _ITEM_START.search(text, end)
        start = following.start() if following else len(text)
        line += text.count("\n", previous_start, start)
        previous_start = start
        if text.startswith("]", start):
            if trimmed(text[start + 1 :]):
                raise EditwrightError(f"{path}:{line}: the list ends here, but more follows. Make it one list.")
            return
        try:
            end = decoder.raw_decode(text, start)[1]
        except RecursionError:
            end = end_of_brackets(text, start)
            if end == len(text):
                Row(line, {}, _TOO_DEEP).check(path)
        except json.JSONDecodeError as error:
            raise EditwrightError(f"{path}:{error.lineno}: not valid JSON: {error.msg}. Correct it there.") from error
        yield line, _parsed(text[start:end])
