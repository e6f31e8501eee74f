"""Stage 2 from end to end."""

from collections import Counter
from dataclasses import dataclass

from ..core.errors import EditwrightError
from ..core.licenses import spdx_id
from ..core.project import Project
from .embeddings import Embeddings
from .intake import take_in
from .selection import restore_copies, select


@dataclass(frozen=True)
class Collected:
    files: dict[str, int]
    rejections: dict[str, int]
    unlicensed: int
    embedded: int
    added: int


def collect(project: Project) -> Collected:
    files = take_in(project)
    usable = [file for file in files if file.status == "ok"]
    rejections = Counter(file.reason.split(":")[0].split(" (")[0] for file in files if file.status == "rejected")
    if not usable:
        causes = ", ".join(f"{count} {reason}" for reason, count in rejections.most_common())
        raise EditwrightError(
            f"No image passed screening ({causes}). Add photos, or relax the limits under [collect]."
            if rejections
            else "The source folders hold no images. Add photos, or correct [[sources]] in editwright.toml."
        )
    embedded = Embeddings(project).add(usable)
    restore_copies(project)
    unlicensed = sum(not spdx_id(file.license) for file in usable)
    return Collected(project.catalog.counts(), dict(rejections.most_common()), unlicensed, embedded, select(project))
