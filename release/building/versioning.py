"""The version that a release's content calls for."""

from collections.abc import Sequence

from ...core.errors import EditwrightError
from ...core.formats.versions import Version
from .changes import Bump

Numbers = tuple[int, int, int]

_WHY = {
    "major": "samples or scoring changed, so old scores no longer compare",
    "minor": "samples were added",
}


def next_version(existing: Sequence[Version], bump: Bump, *, preview: bool, wanted: str | None = None) -> Version:
    """`bump` is the change since the last full release. `wanted` may be higher than that calls for, never lower."""
    full = [version.numbers for version in existing if not version.preview]
    if full:
        least = usual = _bumped(full[-1], bump)
    else:
        least = (0, 0, 1)
        usual = (0, 1, 0) if preview else (1, 0, 0)
    latest_preview = max((version.numbers for version in existing if version.preview), default=(0, 0, 0))
    if preview and latest_preview >= least:
        least = _bumped(latest_preview, "patch")
        usual = max(usual, _bumped(latest_preview, "minor"))
    usual = max(usual, latest_preview)  # No preview may seem newer than the release that follows it.
    if wanted is None:
        return Version(usual, preview)

    parsed = Version.parse(wanted)
    if not parsed or (parsed.preview and not preview):
        raise EditwrightError(
            f'"{wanted}" is not a version for this release. Write one such as {Version(usual, preview)}.'
        )
    if parsed.numbers < least:
        why = _WHY[bump] if full and bump in _WHY else "it must follow the releases before it"
        raise EditwrightError(
            f"{wanted} is too low: {why}. Use {Version(least, preview)} or higher, or leave out --version."
        )
    return Version(parsed.numbers, preview)


def _bumped(numbers: Numbers, bump: Bump) -> Numbers:
    major, minor, patch = numbers
    if bump == "major":
        return major + 1, 0, 0
    if bump == "minor":
        return major, minor + 1, 0
    return major, minor, patch + 1
