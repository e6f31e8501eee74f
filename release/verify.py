"""Checking a release against its checksums, its schema and its manifest."""

from collections.abc import Iterator
from pathlib import Path

from ..core.errors import EditwrightError
from .contents import checksums
from .contents.manifest import FILE_NAME, Manifest, read_manifest, sealed
from .contents.rows import frozen

_COLUMNS = {
    "id",
    "subset",
    "task",
    "instruction",
    "instructions",
    "source_images",
    "target_image",
    "checklist",
}
_COLUMNS |= {"protocol", "license", "review"}


def verify(release: Path) -> Manifest:
    """The manifest, if nothing differs. Otherwise raises an error that lists the differences."""
    manifest = read_manifest(release)
    differences = list(_file_differences(release))
    if sealed(manifest)["hash"] != manifest.get("hash"):
        differences.append(f"{FILE_NAME} was edited: its content does not match its hash")
    if differences := differences or list(_row_differences(release, manifest)):
        listed = "".join(f"\n  {difference}" for difference in differences[:20])
        raise EditwrightError(f"{release} is not as it was released. Restore it from a good copy.{listed}")
    return manifest


def _file_differences(release: Path) -> Iterator[str]:
    listing = release / checksums.FILE_NAME
    if not listing.is_file():
        yield f"{listing.name} is missing"
        return
    text = listing.read_bytes().decode(errors="replace")
    expected = checksums.listed_in(text)
    found = checksums.checksums_of(release)
    for name in sorted(expected.keys() | found.keys()):
        if name not in found:
            yield f"{name} is missing"
        elif name not in expected:
            yield f"{name} is not part of the release"
        elif found[name] != expected[name]:
            yield f"{name} has changed"
    if found == expected and text != checksums.checksum_text(found):
        yield f"{listing.name} has changed"


def _row_differences(release: Path, manifest: Manifest) -> Iterator[str]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    unseen = {sample["id"]: sample for sample in manifest["samples"]}
    listed = {name for names in manifest["shards"].values() for name in names}
    present = {path.relative_to(release).as_posix() for path in release.glob("data/*.parquet")}
    yield from (f"{name} is in only one of the manifest and the folder" for name in sorted(listed ^ present))
    for name in sorted(listed & present):
        try:
            shard = pq.ParquetFile(release / name)
            if missing := _COLUMNS - set(shard.schema_arrow.names):
                yield f"{name} lacks the columns {', '.join(sorted(missing))}"
                continue
            for row in (row for batch in shard.iter_batches(100) for row in batch.to_pylist()):
                sample = frozen(row)
                if sample != unseen.pop(row["id"], None) or row["instruction"] not in sample["instructions"].values():
                    yield f"sample {row['id']} differs from the manifest"
                elif row["review"] == "none" and not manifest["preview"]:
                    yield f"sample {row['id']} is unreviewed, but this is a full release"
        except (pa.ArrowException, OSError, KeyError, TypeError) as error:
            yield f"{name} cannot be read as samples ({error})"
    yield from (f"sample {id} is in the manifest but not in the data" for id in unseen)
