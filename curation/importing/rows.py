"""Reading the rows to import. Embedded images stay where they are until they are needed."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.errors import EditwrightError, first_line
from ...core.formats.tables import cell_text, column_name, read_rows, row_within_limit
from ...core.project import OpenProject
from ...core.settings import Source
from ..sources.hub import dataset_folder
from ..sources.items import Address
from ..sources.parquet import holds_images, list_parquet

_TABLES = ("instruction.json", "data.json", "metadata.jsonl", "metadata.csv", "data.jsonl", "test.jsonl")


@dataclass(frozen=True)
class Record:
    """One row as it was read, or the reason why it could not be."""

    where: str  # file and line, or file and row
    folder: Path
    cells: dict[str, Any]  # text, JSON values, or lists of addresses
    problem: str = ""


def read_records(project: OpenProject, source: str) -> list[Record]:
    if source.startswith("hf:"):
        path = dataset_folder(project, Source(dataset=source.removeprefix("hf:")))
    else:
        path = Path(source).expanduser()
    if not path.exists():
        raise EditwrightError(f"{path} does not exist. Name a table or a folder, or hf:ORG/NAME for a Hub dataset.")
    files = [path]
    if path.is_dir():
        files = sorted(path.rglob("*.parquet")) or [file for name in _TABLES for file in sorted(path.rglob(name))]
    records: list[Record] = []
    for file in files:
        records += _parquet(file) if file.suffix == ".parquet" else _table(file)
    if not records:
        raise EditwrightError(
            f"{source} holds no rows. In a folder, Parquet files and these are read: {', '.join(_TABLES)}."
        )
    return records


def _table(path: Path) -> Iterator[Record]:
    for row in read_rows(path, []):
        yield Record(f"{path.name}:{row.line}", path.parent, row.cells, row.fault.problem if row.fault else "")


def _parquet(path: Path) -> Iterator[Record]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    images: dict[tuple[int, str], list[Address]] = {}
    for item in list_parquet(path, ""):
        if item.status == "rejected":
            yield Record(path.name, path.parent, {}, item.reason)
            return
        if item.part:
            row = int(item.name.partition("-")[0])
            column = item.part.split(":", 4)[4]
            images.setdefault((row, column), []).append(Address(str(path), item.part))
    schema = pq.read_schema(path)
    embedded = [field.name for field in schema if holds_images(field.type)]
    try:
        rows = pq.read_table(path, columns=[name for name in schema.names if name not in embedded]).to_pylist()
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        yield Record(path.name, path.parent, {}, f"the Parquet file is damaged ({first_line(error)})")
        return
    for row, values in enumerate(rows):
        fault = row_within_limit(row + 1, {key: cell_text(value) for key, value in values.items()}).fault
        values |= {column: images.get((row, column), []) for column in embedded}
        cells = {column_name(key): value for key, value in values.items()}
        yield Record(f"{path.name}: row {row + 1}", path.parent, cells, fault.problem if fault else "")
