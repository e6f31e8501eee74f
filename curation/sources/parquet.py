"""Listing the images in a Parquet file, as `datasets` writes them, without reading their bytes."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ...core.errors import EditwrightError, is_machines_fault
from ...core.formats.nesting import parse_json
from .items import Item
from .metadata import ALIASES, columns_of


def list_parquet(path: Path, wanted: str) -> list[Item]:
    """Every image column, or the `wanted` one. Names are ROW-COLUMN, and a number for each image of a list."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        return _list_images(pq.ParquetFile(path), path, wanted)
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        if is_machines_fault(error):
            raise
        return [Item("", status="rejected", reason=f"the Parquet file is damaged or truncated ({error})")]


def _list_images(file: Any, path: Path, wanted: str) -> list[Item]:
    images = [field.name for field in file.schema_arrow if holds_images(field.type)]
    if not images:
        return [Item("", status="skipped", reason="a table with no image column")]
    if wanted and wanted not in images:
        raise EditwrightError(f'{path} has no image column "{wanted}". Set `column` to one of: {", ".join(images)}.')
    target = next((name for name in images if ALIASES.get(name, name) == "target" and name != wanted), None)
    if wanted:
        images = [wanted, target] if target else [wanted]
    labels = class_names(file.schema_arrow)
    items = []
    for number, (group, row, values) in enumerate(_rows(file, images)):
        named = {key: names[values[key]] for key, names in labels.items() if values.get(key) in range(len(names))}
        columns = columns_of(values | named)
        source_columns = dict(columns)
        # A column of bare bytes has no path to read, so each of its rows is taken to have an image.
        if target and len(images) > 1 and values.get(target, True):
            source_columns["target"] = f"{number:06d}-{target}"
        for column in images:
            for index, name in _names_in(values.get(column, True), f"{number:06d}-{column}"):
                part = f"parquet:{group}:{row}:{index}:{column}"
                items.append(Item(name, part=part, columns=columns if column == target else source_columns))
    return items


def _rows(file: Any, images: Sequence[str]) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """Each row's group, its number in that group, and its plain values."""
    import pyarrow as pa

    columns = [
        field.name for field in file.schema_arrow if not (pa.types.is_nested(field.type) or holds_images(field.type))
    ]
    # An image's path is read only to learn which rows have one, and how many.
    leaves = [column.path for column in file.schema]
    columns += [leaf for leaf in leaves if leaf.endswith(".path") and leaf.split(".")[0] in images]
    for group in range(file.num_row_groups):
        if columns:
            rows = file.read_row_group(group, columns=columns).to_pylist()
        else:
            rows = [{} for _ in range(file.metadata.row_group(group).num_rows)]
        for row, values in enumerate(rows):
            yield group, row, values


def _names_in(cell: object, name: str) -> list[tuple[int, str]]:
    """The index and name of each image in a cell, which holds one, none, or a list."""
    if isinstance(cell, list):
        return [(index, f"{name}-{index + 1}") for index, image in enumerate(cell) if image is not None]
    return [] if cell is None else [(0, name)]


def holds_images(kind: Any) -> bool:
    import pyarrow as pa

    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return pa.types.is_struct(kind.value_type) and holds_images(kind.value_type)
    if pa.types.is_struct(kind):
        return {field.name for field in kind} == {"bytes", "path"}
    return pa.types.is_binary(kind) or pa.types.is_large_binary(kind)


def class_names(schema: Any) -> dict[str, list[str]]:
    described = parse_json((schema.metadata or {}).get(b"huggingface", b"{}").decode())
    features = described.get("info", {}).get("features", {})
    return {name: kind["names"] for name, kind in features.items() if isinstance(kind, dict) and "names" in kind}
