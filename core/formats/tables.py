"""The one reader for every table that users hand in: CSV, TSV, JSON, JSONL, xlsx or Parquet."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..errors import EditwrightError
from .files import read_bytes, read_text, write_atomically

_HEADER_WITHIN = 30
_FORMULA = re.compile(r"'*[=+\-@\t\r]")

Line = tuple[int, list[str]]
Problems = list[tuple[int, str]]
Reporter = Callable[[int, str, str], None]


@dataclass(frozen=True)
class Row:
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
    data, suffix = read_bytes(path) if data is None else data, path.suffix.lower()

    def name(heading: str) -> str:
        return (aliases or {}).get(column_name(heading), column_name(heading))

    def bad(line: int, problem: str, fix: str) -> None:
        if problems is None:
            raise EditwrightError(f"{path}:{line}: {problem}. {fix}")
        problems.append((line, problem))

    if suffix in (".jsonl", ".json", ".parquet"):
        rows = [Row(line, {name(k): cell_text(v) for k, v in item.items()}) for line, item in _objects(path, data, bad)]
        if not rows or any(set(required) <= row.cells.keys() for row in rows):
            return rows
    else:
        for lines in (
            _sheets(path, data) if data.startswith(b"PK\x03\x04") or suffix == ".xlsx" else _delimited(path, data)
        ):
            for _, (line, cells) in zip(range(_HEADER_WITHIN), lines, strict=False):
                header = [name(cell) for cell in cells]
                if set(required) <= set(header) and (required or sum(map(bool, header)) > 1):
                    return _rows(path, line, header, lines, bad)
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


def _rows(path: Path, header_line: int, header: list[str], lines: Iterator[Line], bad: Reporter) -> list[Row]:
    if twice := sorted({column for column in header if column and header.count(column) > 1}):
        raise EditwrightError(f"{path}:{header_line}: the column `{twice[0]}` appears twice. Remove one.")
    rows = []
    for line, cells in lines:
        if any(cell.strip() for cell in cells[len(header) :]):
            bad(
                line,
                f"this row has {len(cells)} cells but the header has {len(header)}",
                "Put quotes around a cell that contains the separator.",
            )
        elif any(cell.strip() for cell in cells):
            rows.append(Row(line, {c: _unescaped(v) for c, v in zip(header, cells, strict=False) if c}))
    return rows


def _unescaped(cell: str) -> str:
    return (cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell).strip()


def cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value).strip()


def _delimited(path: Path, data: bytes) -> Iterator[Iterator[Line]]:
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


def _objects(path: Path, data: bytes, bad: Reporter) -> Iterator[tuple[int, dict[str, object]]]:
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
            bad(line, "not a JSON object", "Write one whole object on each line, or a list of objects in a .json file.")


def _parsed(text: str) -> object:
    with suppress(ValueError):
        return json.loads(text)


def _array(path: Path, text: str) -> Iterator[tuple[int, object]]:
    """Each item with the line on which it starts."""
    between, decoder = re.compile(r"[\s,]*"), json.JSONDecoder()
    end, counted, line = text.index("[") + 1, 0, 1
    while (gap := between.match(text, end)) and not text.startswith("]", start := gap.end()):
        line, counted = line + text.count("\n", counted, start), start
        try:
            item, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise EditwrightError(f"{path}:{error.lineno}: not valid JSON: {error.msg}. Correct it there.") from error
        yield line, item
