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

_HUB_ID = re.compile(r"(?P<prefix>hf:)?(?P<repo>\w[\w.-]*/[\w.-]+)(@(?P<version>[\w.-]+))?")


def find_release(name: str | None, token: str | None = None, root: Path = Path()) -> Path:
    """`name` is a folder, a version of the project in `root`, or ORG/NAME@VERSION. None is that project's latest."""
    releases = root / "releases"
    if name is None:
        versions = released_versions(releases)
        if not versions:
            raise EditwrightError("There is no release here. Name one's folder, or run `make stage-6`.")
        return releases / str(versions[-1])
    if Path(name).is_dir():
        return Path(name)
    version = Version.parse(name)
    if version:
        return releases / str(version)
    on_hub = _HUB_ID.fullmatch(name)
    # A mistyped folder looks like a Hub id, and must not be sent there.
    if on_hub and (on_hub["prefix"] or on_hub["version"]):
        return _download(on_hub["repo"], on_hub["version"], token)
    message = f"{name} does not exist. Name a release such as releases/v1.0.0, or a table of samples."
    if on_hub:
        message += " On the Hub, write hf:ORG/NAME, or ORG/NAME@VERSION for a release."
    raise EditwrightError(message)


def rows_of(release: Path, manifest: Manifest, columns: list[str] | None = None) -> Iterator[Row]:
    for name in manifest.shard_names:
        yield from rows_in(release / name, columns)


def rows_in(shard: Path, columns: list[str] | None = None) -> Iterator[Row]:
    """Read a Parquet file with only a few rows' images in memory at a time."""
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

    version = Version.parse(revision) if revision else None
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
