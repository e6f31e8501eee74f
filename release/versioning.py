"""The version that a release's content calls for."""

from collections.abc import Sequence

from ..core.versions import Version
from .manifest import Manifest


def next_version(new: Manifest, existing: Sequence[Version], last_full: Manifest | None) -> Version:
    """Major if old scores no longer compare, minor for additions, patch for anything else."""
    previous = Version.parse(last_full["version"]) if last_full else None
    if last_full is None or previous is None:
        numbers = (0, 1, 0) if new["preview"] else (1, 0, 0)
    else:
        major, minor, patch = previous.numbers
        before, after = _scored(last_full), _scored(new)
        if not before <= after:
            numbers = major + 1, 0, 0
        else:
            numbers = (major, minor + 1, 0) if before < after else (major, minor, patch + 1)
    latest = max((version.numbers for version in existing if version.preview), default=(0, 0, 0))
    if new["preview"] and latest >= numbers:
        numbers = latest[0], latest[1] + 1, 0
    return Version(numbers, new["preview"])


def _scored(manifest: Manifest) -> set[tuple[str, str]]:
    return {(sample["id"], sample["content_hash"]) for sample in manifest["samples"]}
