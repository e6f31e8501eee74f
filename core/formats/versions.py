"""Release versions, and the releases that a project has."""

import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Version:
    """A release's version, such as v1.2.0 or v0.1.0-preview."""

    numbers: tuple[int, int, int]
    preview: bool = False

    @classmethod
    def parse(cls, text: str) -> "Version | None":
        match = re.fullmatch(r"v?(\d+)\.(\d+)\.(\d+)(-preview)?", text)
        if not match:
            return None
        return cls((int(match[1]), int(match[2]), int(match[3])), preview=bool(match[4]))

    @property
    def order(self) -> tuple[tuple[int, int, int], bool]:
        """A preview comes before the full release of the same number."""
        return self.numbers, not self.preview

    def __str__(self) -> str:
        major, minor, patch = self.numbers
        suffix = "-preview" if self.preview else ""
        return f"v{major}.{minor}.{patch}{suffix}"


def released_versions(releases: Path) -> list[Version]:
    """The versions that have a folder in `releases`, oldest first."""
    versions = []
    for path in releases.glob("v*"):
        version = Version.parse(path.name)
        if version and str(version) == path.name and path.is_dir():
            versions.append(version)
    return sorted(versions, key=lambda version: version.order)
