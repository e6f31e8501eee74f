"""Every file seen in the sources, and what became of it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from .database import Database

# Where the originals of imported samples are kept. It is the source of their files.
IMPORTED = "work/imported"
# The source of rendered figures, which have no original but the workspace's copy.
RENDERED = "work/images"
_EDITION = "catalogue edition"


class SourceFile(NamedTuple):
    """One file in a source: where it is, whether it can be used, and whom to credit."""

    source: str  # the source's path as the settings give it
    path: str  # within the source, for display
    location: bytes  # the file, whose name need not be valid text; a zero byte; and the place within it
    stamp: str  # size and change times
    image: str | None  # hash of the file
    status: Literal["ok", "duplicate", "rejected", "skipped"]
    reason: str = ""
    duplicate_of: str | None = None
    license: str = ""  # an SPDX id, or else the words that could not be mapped to one
    author: str = ""
    url: str = ""
    columns: str = ""  # other metadata, as a JSON object
    score: float | None = None  # of its match, if it is a copy

    @property
    def is_collected(self) -> bool:
        """Whether it is from one of the project's [[sources]], and so neither imported nor rendered."""
        return self.source not in (IMPORTED, RENDERED)


@dataclass(frozen=True)
class Catalog:
    """The tables of source files and of withdrawn images."""

    db: Database

    def files(self) -> list[SourceFile]:
        return [SourceFile(*row) for row in self.db.rows("SELECT * FROM files ORDER BY source, path")]

    def picked(self) -> dict[str, SourceFile]:
        """The file that stands for each image that a sample uses. Gone images are absent.

        Of a source's file and an import with the same bytes, the source's credits hold if it has any.
        """
        rows = self.db.rows(
            "SELECT * FROM files WHERE status != 'duplicate' AND image IN ("
            " SELECT json_extract(value, '$[0]') FROM samples, json_each(samples.sources)"
            " UNION SELECT json_extract(target, '$[0]') FROM samples) "
            " ORDER BY status = 'ok', license != '', source != ?",
            IMPORTED,
        )
        return {file.image: file for file in map(SourceFile._make, rows) if file.image}

    def rendered(self) -> set[str]:
        """The images that families drew."""
        return {image for (image,) in self.db.rows("SELECT image FROM files WHERE source = ?", RENDERED)}

    def imported(self) -> set[str]:
        """The images that came with imported samples."""
        return {image for (image,) in self.db.rows("SELECT image FROM files WHERE source = ?", IMPORTED)}

    def withdrawn(self) -> dict[str, str]:
        """Each image that was taken down, with the reason."""
        return dict(self.db.rows("SELECT image, reason FROM withdrawn"))

    def withdrawn_originals(self) -> dict[str, str]:
        """The images that a takedown named itself, without their copies."""
        return dict(self.db.rows("SELECT image, reason FROM withdrawn WHERE image = original"))

    def withdrawn_with(self, originals: Collection[str]) -> set[str]:
        """These withdrawn images, and the copies that went on their account."""
        return {
            image for image, original in self.db.rows("SELECT image, original FROM withdrawn") if original in originals
        }

    def withdraw(self, image: str, reason: str) -> None:
        self.db.run("INSERT OR REPLACE INTO withdrawn VALUES (?, ?, ?)", image, image, reason)

    def withdraw_copy(self, image: str, original: str, reason: str) -> None:
        """An image that is withdrawn already keeps its reason."""
        self.db.run("INSERT OR IGNORE INTO withdrawn VALUES (?, ?, ?)", image, original, reason)

    def reinstate(self, original: str) -> None:
        self.db.run("DELETE FROM withdrawn WHERE original = ?", original)

    def counts(self) -> dict[str, int]:
        query = "SELECT status, count(*) FROM files WHERE source NOT IN (?, ?) GROUP BY status"
        counts = dict(self.db.rows(query, IMPORTED, RENDERED))
        return {status: counts.get(status, 0) for status in ("ok", "duplicate", "rejected", "skipped")}

    def replace(self, files: Iterable[SourceFile]) -> None:
        with self.db.transaction():
            self.db.run("DELETE FROM files WHERE source NOT IN (?, ?)", IMPORTED, RENDERED)
            self.add(files)

    def add(self, files: Iterable[SourceFile]) -> None:
        with self.db.transaction():
            self.db.run_many("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", files)
            self.db.set_fact(_EDITION, self.edition() + 1)

    def edition(self) -> int:
        """A number that changes whenever the files may have, for whoever keeps them in memory."""
        return self.db.fact(_EDITION) or 0
