"""One model's embeddings in the workspace: a flat float32 file, with row numbers in the database."""

import os
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..core.catalog import SourceFile
from ..core.hashing import digest
from ..core.hub import pin
from ..core.images import decode
from ..core.progress import progress
from ..core.project import Project
from .embedders import Embedder, Vectors, load_embedder
from .intake import original_of

_BATCH = 16
_DECODED_SIDE = 512


class Embeddings:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.model = pin(project, project.settings.collect.embedder)
        self._key = digest(self.model.revision)[:16]
        self._path = project.work / "embeddings" / f"{self._key}.f32"
        if not self._path.exists():
            project.db.run("DELETE FROM embeddings WHERE model = ?", self._key)
        self._rows: dict[str, int] = dict(
            project.db.rows("SELECT item, row FROM embeddings WHERE model = ?", self._key)
        )

    def add(self, files: Sequence[SourceFile]) -> int:
        """Embed the images that are new, and say how many those were."""
        # Whole batches are stored in a fixed order, so a resumed run computes the very same numbers.
        new = sorted((file.image, file) for file in files if file.image and file.image not in self._rows)
        embedder = self._embedder if new else None
        with progress("Embedding", len(new)) as advance:
            for start in range(0, len(new) if embedder else 0, _BATCH):
                batch = dict(new[start : start + _BATCH])
                images = [decode(original_of(self._project, f), _DECODED_SIDE).image for f in batch.values()]
                self._append(list(batch), self._embedder.images(images))
                advance(len(batch))
        return len(new)

    def of_images(self, images: Sequence[str]) -> Vectors:
        shape = len(self._rows), self._project.db.fact(f"width:{self._key}")
        return np.memmap(self._path, np.float32, "r", shape=shape)[[self._rows[image] for image in images]]

    def of_texts(self, texts: Sequence[str]) -> Vectors | None:
        """None if the model has no text tower."""
        db = self._project.db
        for text in texts:
            if f"text:{text}" not in self._rows:
                if db.fact(f"textless:{self._key}") or (vectors := self._embedder.texts([text])) is None:
                    db.set_fact(f"textless:{self._key}", True)
                    return None
                self._append([f"text:{text}"], vectors)
        return self.of_images([f"text:{text}" for text in texts])

    @cached_property
    def _embedder(self) -> Embedder:
        return load_embedder(self.model)

    def _append(self, items: Sequence[str], vectors: Vectors) -> None:
        self._path.parent.mkdir(exist_ok=True)
        first, db = len(self._rows), self._project.db
        with self._path.open("ab") as stream:
            stream.truncate(first * vectors[0].nbytes)  # Rows that a killed run wrote but did not record.
            stream.write(vectors.tobytes())
            stream.flush()
            os.fsync(stream.fileno())
        rows = {item: first + offset for offset, item in enumerate(items)}
        with db.transaction():
            db.set_fact(f"width:{self._key}", vectors.shape[1])
            db.run_many("INSERT INTO embeddings VALUES (?, ?, ?)", [(self._key, *row) for row in rows.items()])
        self._rows |= rows
