"""The version that a release's content calls for."""

from collections.abc import Sequence

from ...core.errors import EditwrightError
from ...core.formats.versions import Version
from .changes import Bump

_WHY = {
    "major": "samples or scoring changed, so old scores no longer compare",
    "minor": "samples were added",
}


def next_version(existing: Sequence[Version], bump: Bump, *, preview: bool, wanted: str | None = None) -> Version:
    """`bump` is the change since the last full release. `wanted` may be higher than that calls for, never lower."""
    full = [version.numbers for version in existing if not version.preview]
    if not full:
        least, usual = (0, 0, 1), (0, 1, 0) if preview else (1, 0, 0)
    else:
        major, minor, patch = full[-1]
        least = usual = {"major": (major + 1, 0, 0), "minor": (major, minor + 1, 0)}.get(
            bump, (major, minor, patch + 1)
        )
    latest = max((version.numbers for version in existing if version.preview), default=(0, 0, 0))
    if preview and latest >= least:
        least, usual = (latest[0], latest[1], latest[2] + 1), max(usual, (latest[0], latest[1] + 1, 0))
    usual = max(usual, latest)  # No preview may seem newer than the release that follows it.
    if wanted is None:
        return Version(usual, preview)
    if not (parsed := Version.parse(wanted)) or (parsed.preview and not preview):
        raise EditwrightError(
            f'"{wanted}" is not a version for this release. Write one such as {Version(usual, preview)}.'
        )
    if parsed.numbers < least:
        why = (
            _WHY.get(bump, "it must follow the releases before it") if full else "it must follow the releases before it"
        )
        raise EditwrightError(
            f"{wanted} is too low: {why}. Use {Version(least, preview)} or higher, or leave out --version."
        )
    return Version(parsed.numbers, preview)
