"""Reading a release from a folder or from the Hub."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..core.errors import EditwrightError, first_line
from ..core.formats.versions import Version, released_versions
from ..core.models.hub import quiet_libraries
from ..core.progress import notice
from .contents.manifest import Manifest
from .contents.rows import Row

_HUB_ID = re.compile(r"(hf:)?(?P<repo>\w[\w.-]*/[\w.-]+)(@(?P<version>[\w.-]+))?")


def find_release(name: str | None, token: str | None = None) -> Path:
    """`name` is a folder, one of the project's versions, or ORG/NAME@VERSION. None is the project's latest."""
    if name is None:
        if not (versions := released_versions(Path("releases"))):
            raise EditwrightError("There is no release here. Name one's folder, or run `make stage-6`.")
        return Path("releases", str(versions[-1]))
    if Path(name).is_dir():
        return Path(name)
    if version := Version.parse(name):
        return Path("releases", str(version))
    # A mistyped folder looks like a Hub id, and must not be sent there.
    if (hub := _HUB_ID.fullmatch(name)) and (hub[1] or hub["version"]):
        return _download(hub["repo"], hub["version"], token)
    hint = " For a release on the Hub, write ORG/NAME@VERSION." * bool(hub)
    raise EditwrightError(f"{name} is not a folder. Name a release, such as releases/v1.0.0.{hint}")


def rows_of(release: Path, manifest: Manifest, columns: list[str] | None = None) -> Iterator[Row]:
    for name in (name for names in manifest["shards"].values() for name in names):
        yield from rows_in(release / name, columns)


def rows_in(shard: Path, columns: list[str] | None = None) -> Iterator[Row]:
    """With a few rows' images in memory at a time."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        for batch in pq.ParquetFile(shard).iter_batches(16, columns=columns):
            yield from batch.to_pylist()
    except (pa.ArrowException, OSError) as error:
        raise EditwrightError(f"{shard} cannot be read. Restore it from a good copy.") from error


def _download(repository: str, revision: str | None, token: str | None) -> Path:
    quiet_libraries()
    from huggingface_hub import snapshot_download

    version = revision and Version.parse(revision)
    notice(f"Fetching {repository}")
    try:
        return Path(
            snapshot_download(repository, repo_type="dataset", revision=str(version or revision or "main"), token=token)
        )
    except Exception as error:
        raise EditwrightError(
            f'Cannot download the release "{repository}" at {revision or "main"} ({first_line(error)}). Check its '
            "name, its version and the network; for a private one, set HF_TOKEN."
        ) from error
