"""Listing the images in a Parquet file, as `datasets` writes them, without reading their bytes."""

import json
from pathlib import Path
from typing import Any

from ...core.errors import EditwrightError
from .items import Item
from .metadata import ALIASES, columns_of


def list_parquet(path: Path, wanted: str) -> list[Item]:
    """Every image column, or the `wanted` one. Names are ROW-COLUMN, and a number for each image of a list."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(path)
        leaves = [column.path for column in file.schema]
        images = [field.name for field in file.schema_arrow if holds_images(field.type)]
        if images and wanted and wanted not in images:
            raise EditwrightError(
                f'{path} has no image column "{wanted}". Set `column` to one of: {", ".join(images)}.'
            )
        if not images:
            return [Item("", status="skipped", reason="a table with no image column")]
        target = next((name for name in images if ALIASES.get(name, name) == "target" and name != wanted), None)
        images = [wanted, *filter(None, [target])] if wanted else images
        plain = [f.name for f in file.schema_arrow if not (pa.types.is_nested(f.type) or holds_images(f.type))]
        # An image's path is read only to learn which rows have one, and how many.
        paths = [leaf for leaf in leaves if leaf.endswith(".path") and leaf.split(".")[0] in images]
        labels, items, number = _class_names(file), [], 0
        for group in range(file.num_row_groups):
            rows = file.read_row_group(group, columns=plain + paths).to_pylist()
            for row, values in enumerate(rows if plain + paths else [{}] * file.metadata.row_group(group).num_rows):
                named = {
                    key: names[values[key]] for key, names in labels.items() if values.get(key) in range(len(names))
                }
                columns = columns_of(values | named)
                goal = (
                    {"target": f"{number:06d}-{target}"}
                    if target and len(images) > 1 and values.get(target, True)
                    else {}
                )
                for column in images:
                    cell = values.get(column, True)
                    for index, image in enumerate(cell if isinstance(cell, list) else [cell]):
                        name = f"{number:06d}-{column}" + f"-{index + 1}" * isinstance(cell, list)
                        if image is not None:
                            items.append(
                                Item(
                                    name,
                                    part=f"parquet:{group}:{row}:{index}:{column}",
                                    columns=columns | goal if column != target else columns,
                                )
                            )
                number += 1
    except (pa.ArrowException, OSError) as error:
        return [Item("", status="rejected", reason=f"the Parquet file is damaged or truncated ({error})")]
    return items


def holds_images(kind: Any) -> bool:
    import pyarrow as pa

    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return pa.types.is_struct(kind.value_type) and holds_images(kind.value_type)
    if pa.types.is_struct(kind):
        return {field.name for field in kind} == {"bytes", "path"}
    return pa.types.is_binary(kind) or pa.types.is_large_binary(kind)


def _class_names(file: Any) -> dict[str, list[str]]:
    described = json.loads((file.schema_arrow.metadata or {}).get(b"huggingface", b"{}"))
    features = described.get("info", {}).get("features", {})
    return {name: kind["names"] for name, kind in features.items() if isinstance(kind, dict) and "names" in kind}
