"""Checking a release against its checksums, its schema and its manifest."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from pydantic import ValidationError

from ..core.errors import EditwrightError, first_line
from .contents import checksums
from .contents.manifest import FILE_NAME, Manifest, ManifestSample, matches_its_hash, read_manifest
from .contents.rows import Row, instruction_columns, manifest_sample

_LISTED = 20
_COLUMNS = {
    "id",
    "subset",
    "task",
    "instruction",
    "instructions",
    "source_images",
    "target_image",
    "checklist",
    "protocol",
    "license",
    "review",
}


def verify(release: Path) -> Manifest:
    """Return the manifest if nothing differs. Otherwise raise an error that lists the differences."""
    is_unedited = matches_its_hash(release)
    differences = list(_file_differences(release))
    if not is_unedited:
        differences.append(f"{FILE_NAME} was edited: its content does not match its hash")
    if not differences:
        manifest = read_manifest(release)
        differences = list(_shard_differences(release, manifest))
        if not differences:
            return manifest
    listed = "".join(f"\n  {difference}" for difference in differences[:_LISTED])
    raise EditwrightError(f"{release} is not as it was released. Restore it from a good copy.{listed}")


def _file_differences(release: Path) -> Iterator[str]:
    listing = release / checksums.FILE_NAME
    if not listing.is_file():
        yield f"{listing.name} is missing"
        return
    text = listing.read_bytes().decode(errors="replace")
    expected = checksums.listed_in(text)
    actual = checksums.checksums_of(release)
    for name in sorted(expected.keys() | actual.keys()):
        if name not in actual:
            yield f"{name} is missing"
        elif name not in expected:
            yield f"{name} is not part of the release"
        elif actual[name] != expected[name]:
            yield f"{name} has changed"
    if actual == expected and text != checksums.checksum_text(actual):
        yield f"{listing.name} has changed"


def _shard_differences(release: Path, manifest: Manifest) -> Iterator[str]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    unseen = {sample.id: sample for sample in manifest.samples}
    columns = _COLUMNS | {"key"} if manifest.imported_keys else _COLUMNS
    by_language = manifest.language_columns
    listed = set(manifest.shard_names)
    present = {path.relative_to(release).as_posix() for path in release.glob("data/*.parquet")}
    for name in sorted(listed ^ present):
        yield f"{name} is in only one of the manifest and the folder"
    for name in sorted(listed & present):
        try:
            shard = pq.ParquetFile(release / name)
            missing = columns - set(shard.schema_arrow.names)
            if missing:
                yield f"{name} lacks the columns {', '.join(sorted(missing))}"
                continue
            for batch in shard.iter_batches(100):
                for row in batch.to_pylist():
                    yield from _row_differences(row, unseen.pop(row["id"], None), by_language, preview=manifest.preview)
        except (pa.ArrowException, OSError, KeyError, TypeError, ValidationError) as error:
            yield f"{name} cannot be read as samples ({first_line(error)})"
    for id in unseen:
        yield f"sample {id} is in the manifest but not in the data"


def _row_differences(
    row: Row, expected: ManifestSample | None, by_language: Mapping[str, str], *, preview: bool
) -> Iterator[str]:
    sample = manifest_sample(row)
    if sample != expected or row["instruction"] not in sample.instructions.values():
        yield f"sample {row['id']} differs from the manifest"
    elif any(row.get(column, text) != text for column, text in instruction_columns(row, by_language).items()):
        yield f"sample {row['id']} has another instruction in a language's column than in the manifest"
    elif row["review"] == "none" and not preview:
        yield f"sample {row['id']} is unreviewed, but this is a full release"
