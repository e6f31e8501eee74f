"""Screening and duplicates for any folder or archive, with no project."""

import tempfile
from contextlib import closing
from pathlib import Path

from ..core.catalog import SourceFile
from ..core.database import Database
from ..core.errors import EditwrightError
from ..core.project import Project
from ..core.settings import Collect, Settings, Source
from .embeddings import Embeddings
from .executors import EXECUTORS
from .intake import take_in
from .knowledge import Knowledge


def scan(path: Path, embedder: str | None, min_side: int | None, executor: str = "local") -> list[SourceFile]:
    """With no embedder, copies are found by their hashes alone and nothing is downloaded."""
    if not path.exists():
        raise EditwrightError(f"{path} does not exist. Name a folder or an archive of images.")
    if embedder and (folder := Path(embedder.removeprefix("local-dir:")).expanduser()).is_dir():
        embedder = str(folder.resolve())
    given = {name: value for name, value in {"embedder": embedder, "min_side": min_side}.items() if value}
    settings = Settings(
        format=1, name="scan", sources=(Source(path=str(path.resolve())),), collect=Collect.model_validate(given)
    )
    with tempfile.TemporaryDirectory() as scratch, closing(Database(None)) as db:
        project = Project(Path(scratch), settings, db)
        project.work.mkdir()
        knowledge = Knowledge(project, Embeddings(project) if embedder else None, EXECUTORS[executor])
        return sorted(take_in(project, knowledge), key=lambda file: file.path)
