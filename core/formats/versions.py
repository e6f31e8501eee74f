"""Release versions, and the releases that a project has."""

import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Version:
    numbers: tuple[int, int, int]
    preview: bool = False

    @classmethod
    def parse(cls, text: str) -> "Version | None":
        match = re.fullmatch(r"v?(\d+)\.(\d+)\.(\d+)(-preview)?", text)
        return cls((int(match[1]), int(match[2]), int(match[3])), bool(match[4])) if match else None

    @property
    def order(self) -> tuple[tuple[int, int, int], bool]:
        """A preview comes before the full release of the same number."""
        return self.numbers, not self.preview

    def __str__(self) -> str:
        return "v" + ".".join(map(str, self.numbers)) + "-preview" * self.preview


def released_versions(releases: Path) -> list[Version]:
    """Oldest first."""
    named = ((path.name, Version.parse(path.name)) for path in releases.glob("v*") if path.is_dir())
    return sorted((version for name, version in named if version and str(version) == name), key=lambda v: v.order)
