"""Parquet shards with embedded images, which `datasets` reads with no code of ours."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..core.assets import Assets
from ..core.hashing import digest_file
from ..core.hub import quiet_libraries
from ..core.progress import progress
from .rows import Row

_GROUP_ROWS = 100
_SHARD_BYTES = 400_000_000


def features() -> Any:
    quiet_libraries()
    from datasets import Features, Image, List, Value

    text = Value("string")
    question = {"id": text, "dimension": text, "question": text, "expected": text, "weight": Value("float64")}
    return Features(
        {
            **dict.fromkeys(("id", "subset", "category", "task", "instruction"), text),
            "instructions": List({"language": text, "text": text}),
            "explicit_instructions": List({"language": text, "text": text}),
            **dict.fromkeys(("rationale", "consistency"), text),
            "source_images": List(Image()),
            "target_image": Image(),
            "checklist": List(question),
            **dict.fromkeys(("protocol", "license"), text),
            "attribution": List(dict.fromkeys(("image", "license", "author", "url"), text)),
            **dict.fromkeys(("review", "drafted_by", "anonymization"), text),
            "faces": {"swapped": Value("int32"), "blurred": Value("int32"), "checked": Value("bool")},
        }
    )


def write_shards(folder: Path, rows: Sequence[Row], assets: Assets) -> dict[str, list[str]]:
    """Each subset's shards. Their names hold a content hash, or `datasets` would serve a stale cache."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = features().arrow_schema
    scratch = folder / "data" / "shard"
    scratch.parent.mkdir()
    shards: dict[str, list[str]] = {}
    with progress("Writing samples", len(rows)) as advance:
        for subset in dict.fromkeys(row["subset"] for row in rows):
            for number, shard in enumerate(_split([row for row in rows if row["subset"] == subset], assets)):
                with pq.ParquetWriter(scratch, schema) as writer:
                    for start in range(0, len(shard), _GROUP_ROWS):
                        group = [_embedded(row, assets) for row in shard[start : start + _GROUP_ROWS]]
                        writer.write_table(pa.Table.from_pylist(group, schema))
                        advance(len(group))
                name = f"data/{subset}-{number:05d}-{digest_file(scratch)[:16]}.parquet"
                scratch.rename(folder / name)
                shards.setdefault(subset, []).append(name)
    return shards


def _split(rows: Sequence[Row], assets: Assets) -> Iterator[list[Row]]:
    shard: list[Row] = []
    size = 0
    for row in rows:
        if size >= _SHARD_BYTES:
            yield shard
            shard, size = [], 0
        shard.append(row)
        size += sum(assets.size(name) for name in [*row["source_images"], row["target_image"]] if name)
    yield shard


def _embedded(row: Row, assets: Assets) -> Row:
    def image(name: str) -> dict[str, object]:
        return {"bytes": assets.read(name), "path": name}

    target = row["target_image"]
    return row | {
        "source_images": [*map(image, row["source_images"])],
        "target_image": target and image(target),
    }
