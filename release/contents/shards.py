"""Parquet shards with embedded images, which `datasets` reads with no code of ours."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.formats.hashing import digest_file
from ...core.models.hub import quiet_libraries
from ...core.progress import in_parallel, progress
from ...core.workspace.assets import Assets
from .rows import Row

_GROUP_ROWS = 100
_SHARD_BYTES = 200_000_000
_WRITERS = 3


@dataclass(frozen=True)
class _Shard:
    """The rows of one Parquet file."""

    subset: str
    number: int  # within its subset
    rows: Sequence[Row]


def features(columns: Collection[str] = ()) -> Any:
    """The columns that every release has, and the further ones among `columns`, as `datasets.Features`."""
    quiet_libraries()
    from datasets import Features, Image, List, Value

    text = Value("string")
    question = {"id": text, "dimension": text, "question": text, "expected": text, "weight": Value("float64")}
    names = ("id", "key") if "key" in columns else ("id",)
    by_language = [name for name in columns if name.startswith("instruction_")]
    further = {
        **dict.fromkeys(("family", "difficulty", "difficulty_reason"), text),
        "skills": List(text),
        "declared": List(dict.fromkeys(("image", "people", "evidence"), text)),
        "readings": List({"text": text, "box": List(Value("float64"))}),
    }
    return Features(
        {
            **dict.fromkeys((*names, "subset", "category", "task", "instruction", *by_language), text),
            "instructions": List({"language": text, "text": text}),
            "explicit_instructions": List({"language": text, "text": text}),
            **dict.fromkeys(("rationale", "consistency"), text),
            "source_images": List(Image()),
            "target_image": Image(),
            "checklist": List(question),
            **dict.fromkeys(("protocol", "license"), text),
            "attribution": List(dict.fromkeys(("image", "license", "author", "url"), text)),
            **dict.fromkeys(("review", "drafted_by", "anonymization", "canary"), text),
            "faces": {"swapped": Value("int32"), "blurred": Value("int32"), "checked": Value("bool")},
            **{name: kind for name, kind in further.items() if name in columns},
        }
    )


def write_shards(folder: Path, rows: Sequence[Row], assets: Assets) -> tuple[dict[str, list[str]], dict[str, str]]:
    """Write the rows. Returns each subset's file names, and each file's checksum."""
    schema = features(rows[0].keys()).arrow_schema
    (folder / "data").mkdir()
    shards = []
    for subset in dict.fromkeys(row["subset"] for row in rows):
        groups = _split([row for row in rows if row["subset"] == subset], assets)
        shards += [_Shard(subset, number, group) for number, group in enumerate(groups)]

    def write(index: int) -> tuple[str, str]:
        shard = shards[index]
        scratch = folder / "data" / f"shard-{index}"
        checksum = _write_shard(scratch, shard.rows, schema, assets, advance)
        # The name holds a hash, or `datasets` would serve another release's cache.
        name = f"data/{shard.subset}-{shard.number:05d}-{checksum[:16]}.parquet"
        scratch.rename(folder / name)
        return name, checksum

    # Reading, hashing and waiting for the disk overlap across shards.
    with progress("Writing samples", len(rows)) as advance:
        written = sorted(in_parallel(write, range(len(shards)), _WRITERS))
    names: dict[str, list[str]] = {}
    checksums = {}
    for index, (name, checksum) in written:
        names.setdefault(shards[index].subset, []).append(name)
        checksums[name] = checksum
    return names, checksums


def _write_shard(path: Path, rows: Sequence[Row], schema: Any, assets: Assets, advance: Callable[[int], None]) -> str:
    import pyarrow as pa
    import pyarrow.parquet as pq

    # Images are compressed already, and never repeat enough for a dictionary or for statistics to pay.
    text_fields = [field for field in schema if "image" not in field.name]
    texts = [leaf for field in text_fields for leaf in _leaves(field.name, field.type)]
    options: Any = {"compression": dict.fromkeys(texts, "snappy"), "use_dictionary": texts, "write_statistics": texts}
    with pq.ParquetWriter(path, schema, **options) as writer:
        for start in range(0, len(rows), _GROUP_ROWS):
            group = [_embedded(row, assets) for row in rows[start : start + _GROUP_ROWS]]
            writer.write_table(pa.Table.from_pylist(group, schema))
            advance(len(group))
    with path.open("rb+") as stream:
        os.fsync(stream.fileno())
    return digest_file(path)


def _leaves(name: str, kind: Any) -> Iterator[str]:
    """Name the columns in which Parquet stores a nested field."""
    if hasattr(kind, "value_type"):
        yield from _leaves(f"{name}.list.element", kind.value_type)
    elif kind.num_fields:
        yield from (leaf for field in kind for leaf in _leaves(f"{name}.{field.name}", field.type))
    else:
        yield name


def _split(rows: Sequence[Row], assets: Assets) -> Iterator[list[Row]]:
    shard: list[Row] = []
    size = 0
    for row in rows:
        if size >= _SHARD_BYTES:
            yield shard
            shard = []
            size = 0
        shard.append(row)
        size += sum(assets.size(name) for name in [*row["source_images"], row["target_image"]] if name)
    yield shard


def _embedded(row: Row, assets: Assets) -> Row:
    def image(name: str) -> dict[str, object]:
        return {"bytes": assets.read(name), "path": name}

    target = row["target_image"]
    return row | {
        "source_images": [*map(image, row["source_images"])],
        "target_image": image(target) if target else None,
    }
