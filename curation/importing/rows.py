"""Reading a table's rows. Embedded images stay where they are until they are needed."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...core.errors import EditwrightError, first_line
from ...core.formats.nesting import parse_json
from ...core.formats.tables import cell_text, column_name, read_rows, row_within_limit
from ..sources.items import Address
from ..sources.parquet import class_names, holds_images, list_parquet
from ..sources.reading import arrow_table


@dataclass(frozen=True)
class Record:
    """One row as it was read, or the reason why it could not be."""

    where: str  # file and line, or file and row
    file: Path
    cells: dict[str, Any]  # text, JSON values, or lists of addresses
    problem: str = ""

    def text(self, column: str) -> str:
        return cell_text(self.cells.get(column))

    def with_cells(self, **cells: object) -> "Record":
        return replace(self, cells=self.cells | cells)


def read_records(files: Sequence[Path]) -> list[Record]:
    readers = {".parquet": _parquet, ".arrow": _arrow}
    records: list[Record] = []
    for file in files:
        # Tables of one name in several folders are told apart by the folder.
        shared = sum(other.name == file.name for other in files) > 1
        name = f"{file.parent.name}/{file.name}" if shared else file.name
        records += readers.get(file.suffix.lower(), _table)(file, name)
    return records


def _table(path: Path, name: str) -> Iterator[Record]:
    try:
        rows = read_rows(path, ["image"])  # This finds the header of a table with no other column too.
    except EditwrightError:
        rows = read_rows(path, [])
    for row in rows:
        cells = row.cells
        if "data" in cells and "annotations" in cells:  # Label Studio's JSON export
            with suppress(ValueError, AttributeError):
                cells = cells | {column_name(key): cell_text(value) for key, value in parse_json(cells["data"]).items()}
        yield Record(f"{name}:{row.line}", path, cells, row.fault.problem if row.fault else "")


def _parquet(path: Path, name: str) -> Iterator[Record]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    images: dict[tuple[int, str], list[Address]] = {}
    for item in list_parquet(path, ""):
        if item.status == "rejected":
            yield Record(name, path, {}, item.reason)
            return
        if item.part:
            row = int(item.name.partition("-")[0])
            column = item.part.split(":", 4)[4]
            images.setdefault((row, column), []).append(Address(str(path), item.part))
    try:
        file = pq.ParquetFile(path)
        schema = file.schema_arrow
        embedded = [field.name for field in schema if holds_images(field.type) and _has_bytes(file, field.name)]
        rows = file.read(columns=[column for column in schema.names if column not in embedded]).to_pylist()
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        yield Record(name, path, {}, f"the Parquet file is damaged ({first_line(error)})")
        return
    labels = class_names(schema)
    for row, values in enumerate(rows):
        yield _record(path, name, row, values, labels, {column: images.get((row, column), []) for column in embedded})


def _has_bytes(file: Any, column: str) -> bool:
    """False if the column gives only paths, as `to_parquet` leaves images that it did not embed."""
    for group in map(file.metadata.row_group, range(file.num_row_groups)):
        for chunk in map(group.column, range(group.num_columns)):
            leaf = chunk.path_in_schema
            holds_bytes = leaf == column or (leaf.startswith(f"{column}.") and leaf.endswith(".bytes"))
            is_empty = chunk.statistics and chunk.statistics.null_count == chunk.num_values
            if holds_bytes and chunk.physical_type == "BYTE_ARRAY" and not is_empty:
                return True
    return False


def _arrow(path: Path, name: str) -> Iterator[Record]:
    import pyarrow as pa

    try:
        table = arrow_table(str(path))
    except (pa.ArrowException, OSError, ValueError) as error:
        yield Record(name, path, {}, f"the Arrow file is damaged ({first_line(error)})")
        return
    embedded = [field.name for field in table.schema if holds_images(field.type)]
    labels = class_names(table.schema)
    for row, values in enumerate(table.drop_columns(embedded).to_pylist()):
        images = {}
        for column in embedded:
            cell = table.column(column)[row]
            number = len(cell) if cell.is_valid and isinstance(cell, pa.ListScalar) else int(cell.is_valid)
            images[column] = [Address(str(path), f"arrow:0:{row}:{index}:{column}") for index in range(number)]
        yield _record(path, name, row, values, labels, images)


def _record(
    path: Path,
    name: str,
    row: int,
    values: Mapping[str, Any],
    labels: Mapping[str, list[str]],
    images: Mapping[str, list[Address]],
) -> Record:
    """`labels` has the names of the classes that a column gives by number."""
    named = {key: names[values[key]] for key, names in labels.items() if values.get(key) in range(len(names))}
    fault = row_within_limit(row + 1, {key: cell_text(value) for key, value in values.items()}).fault
    cells = {column_name(key): value for key, value in {**values, **named, **images}.items()}
    return Record(f"{name}: row {row + 1}", path, cells, fault.problem if fault else "")
