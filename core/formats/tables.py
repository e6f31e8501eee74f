"""The one reader for every table that users hand in: CSV, TSV, JSON, JSONL, xlsx or Parquet."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ..errors import EditwrightError
from .files import read_bytes, read_text, write_atomically

_HEADER_WITHIN = 30
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_ITEM_START = re.compile(r"[^\s,]")

Line = tuple[int, list[str]]  # its number, and its cells
Problems = list[tuple[int, str]]  # each with its line number
Reporter = Callable[[int, str, str], None]  # takes a line number, a problem and its fix


@dataclass(frozen=True)
class Row:
    """One row of a table. A column that it lacks reads as empty text."""

    line: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")


def column_name(heading: str) -> str:
    return re.sub(r"[\s_-]+", "_", heading.strip("\ufeff\u200b").strip().lower())


def read_table(
    path: Path,
    required: Sequence[str],
    aliases: Mapping[str, str] | None = None,
    *,
    data: bytes | None = None,
    problems: Problems | None = None,
) -> list[Row]:
    """Rows as text under lower_case column names. The header is the first row with the required columns.

    `data` is the file's content, if that was read already. With `problems`, a bad row is listed there and left out.
    """
    if data is None:
        data = read_bytes(path)
    suffix = path.suffix.lower()

    def name(heading: str) -> str:
        return (aliases or {}).get(column_name(heading), column_name(heading))

    def report(line: int, problem: str, fix: str) -> None:
        if problems is None:
            raise EditwrightError(f"{path}:{line}: {problem}. {fix}")
        problems.append((line, problem))

    if suffix in (".jsonl", ".json", ".parquet"):
        rows = [
            Row(line, {name(heading): cell_text(value) for heading, value in item.items()})
            for line, item in _objects(path, data, report)
        ]
        if not rows or any(set(required) <= row.cells.keys() for row in rows):
            return rows
    else:
        is_workbook = data.startswith(b"PK\x03\x04") or suffix == ".xlsx"
        readings = _sheets(path, data) if is_workbook else _delimited(path, data)
        for lines in readings:
            for line, cells in islice(lines, _HEADER_WITHIN):
                header = [name(cell) for cell in cells]
                if _is_header(header, required):
                    return _rows(path, line, header, lines, report)
    columns = " and ".join(f"`{column}`" for column in required) or "two or more columns"
    raise EditwrightError(f"{path}: found no header with {columns}. Name the columns so in the first row.")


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


def _is_header(names: Sequence[str], required: Sequence[str]) -> bool:
    if required:
        return set(required) <= set(names)
    return len([name for name in names if name]) > 1


def _rows(path: Path, header_line: int, header: list[str], lines: Iterator[Line], report: Reporter) -> list[Row]:
    repeated = sorted({column for column in header if column and header.count(column) > 1})
    if repeated:
        raise EditwrightError(f"{path}:{header_line}: the column `{repeated[0]}` appears twice. Remove one.")
    rows = []
    for line, cells in lines:
        if any(cell.strip() for cell in cells[len(header) :]):
            report(
                line,
                f"this row has {len(cells)} cells but the header has {len(header)}",
                "Put quotes around a cell that contains the separator.",
            )
        elif any(cell.strip() for cell in cells):
            named = {column: _unescaped(cell) for column, cell in zip(header, cells, strict=False) if column}
            rows.append(Row(line, named))
    return rows


def _unescaped(cell: str) -> str:
    """Undo the apostrophe that `csv_text` puts before a formula."""
    if cell.startswith("'") and _FORMULA.match(cell):
        cell = cell[1:]
    return cell.strip()


def cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value).strip()


def _delimited(path: Path, data: bytes) -> Iterator[Iterator[Line]]:
    """The text's lines, once under each separator that it may have."""
    text = read_text(path, data)
    # A table with one required column parses under any separator, so try the likeliest first.
    head = re.sub(r'"[^"]*"', "", text[:20_000]).splitlines()[:_HEADER_WITHIN]
    for separator in sorted(",;\t|", key=lambda mark: -sum(mark in line for line in head)):
        yield _csv_lines(path, text, separator)


def _csv_lines(path: Path, text: str, separator: str) -> Iterator[Line]:
    # The last line only survives as a row of its own if every quote before it was closed.
    end = "\x1e"
    reader = csv.reader(io.StringIO(f"{text}\n{end}", newline=""), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if cells == [end]:
                return
            if cells and cells[-1].endswith(end):
                raise csv.Error("a quote is never closed")
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise EditwrightError(f"{path}:{line}: {error}. Check the quotes in this row.") from error


def _sheets(path: Path, data: bytes) -> Iterator[Iterator[Line]]:
    import openpyxl

    try:
        book = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
    except Exception as error:
        raise EditwrightError(f"{path}: not a readable workbook ({error}). Save it again as xlsx.") from error
    for sheet in book.worksheets:
        yield enumerate(([cell_text(value) for value in row] for row in sheet.iter_rows(values_only=True)), 1)


def _objects(path: Path, data: bytes, report: Reporter) -> Iterator[tuple[int, dict[str, object]]]:
    if path.suffix.lower() == ".parquet":
        import pyarrow as pa
        import pyarrow.parquet as pq

        try:
            # Arrow's threads abort the process if it exits while they still hold Python's bytes.
            table = pq.ParquetFile(pa.BufferReader(data), pre_buffer=False).read(use_threads=False)
            yield from enumerate(table.to_pylist(), 1)
        except (pa.ArrowException, OSError) as error:
            raise EditwrightError(f"{path}: not a readable Parquet file ({error}). Copy it again.") from error
        return
    whole = read_text(path, data)
    if re.match(r"\s*\[\s*[{\]]", whole):
        items = _array(path, whole)
    else:
        items = ((line, _parsed(text)) for line, text in enumerate(re.split(r"\r\n|\r|\n", whole), 1) if text.strip())
    for line, item in items:
        if isinstance(item, dict):
            yield line, item
        else:
            report(
                line, "not a JSON object", "Write one whole object on each line, or a list of objects in a .json file."
            )


def _parsed(text: str) -> object:
    with suppress(ValueError):
        return json.loads(text)


def _array(path: Path, text: str) -> Iterator[tuple[int, object]]:
    """The items of a JSON list, each with the line on which it starts."""
    decoder = json.JSONDecoder()
    end = text.index("[") + 1
    previous_start = 0
    line = 1
    while True:
        following = _ITEM_START.search(text, end)
        start = following.start() if following else len(text)
        if text.startswith("]", start):
            return
        line += text.count("\n", previous_start, start)
        previous_start = start
        try:
            item, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise EditwrightError(f"{path}:{error.lineno}: not valid JSON: {error.msg}. Correct it there.") from error
        yield line, item
