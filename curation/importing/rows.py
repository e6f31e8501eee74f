"""Reading the rows to import. Embedded images stay where they are until they are needed."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.errors import EditwrightError
from ...core.formats.tables import column_name, read_table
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
    problems: list[tuple[int, str]] = []
    rows = read_table(path, [], problems=problems)
    lines = [(row.line, row.cells, "") for row in rows]
    lines += [(line, {}, problem) for line, problem in problems]
    for line, cells, problem in sorted(lines, key=lambda entry: entry[0]):
        yield Record(f"{path.name}:{line}", path.parent, cells, problem)


def _parquet(path: Path) -> Iterator[Record]:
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
    table = pq.read_table(path, columns=[name for name in schema.names if name not in embedded])
    for row, values in enumerate(table.to_pylist()):
        values |= {column: images.get((row, column), []) for column in embedded}
        yield Record(
            f"{path.name}: row {row + 1}", path.parent, {column_name(key): value for key, value in values.items()}
        )
