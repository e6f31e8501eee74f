"""Screening and duplicates for any folder or archive, with no project."""

import tempfile
from contextlib import closing
from pathlib import Path

from ..core.errors import EditwrightError
from ..core.project import OpenProject
from ..core.settings import Collect, Settings, Source
from ..core.workspace.catalog import SourceFile
from ..core.workspace.database import Database
from .embedding.store import Embeddings
from .screening.executors import EXECUTORS
from .screening.image_index import ImageIndex
from .screening.intake import take_in


def scan(path: Path, embedder: str | None, min_side: int | None, executor: str = "local") -> list[SourceFile]:
    """Give each file a status. With no embedder, copies are found by their hashes alone and nothing is downloaded."""
    if not path.exists():
        raise EditwrightError(f"{path} does not exist. Name a folder or an archive of images.")
    if embedder:
        folder = Path(embedder.removeprefix("local-dir:")).expanduser()
        if folder.is_dir():
            embedder = str(folder.resolve())
    given = {name: value for name, value in {"embedder": embedder, "min_side": min_side}.items() if value}
    settings = Settings(
        format=1, name="scan", sources=(Source(path=str(path.resolve())),), collect=Collect.model_validate(given)
    )
    with tempfile.TemporaryDirectory() as scratch, closing(Database(None)) as db:
        project = OpenProject(Path(scratch), Path(scratch, "work"), db, None, settings)
        project.work.mkdir()
        image_index = ImageIndex(project, Embeddings(project) if embedder else None, EXECUTORS[executor])
        return sorted(take_in(project, image_index), key=lambda file: file.path)
