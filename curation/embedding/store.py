"""One model's embeddings in the workspace: a memory-mapped float32 file, with row numbers in the database."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from ...core.formats.hashing import digest
from ...core.models.hub import pin
from ...core.project import OpenProject
from .networks import Model, Vectors
from .texts import embed_texts, has_text_tower

_TEXT = "text:"  # starts the name of a text's row, where an image's is its hash


class Embeddings:
    """The stored vectors of images, by their hashes, and of texts, for the project's embedder."""

    def __init__(self, project: OpenProject) -> None:
        self._db = project.db
        self.pinned = pin(project, project.settings.collect.embedder)
        self._key = digest(self.pinned.revision)[:16]
        self._path = project.writable(f"embeddings/{self._key}.f32")
        if not self._path.exists():
            self._db.run("DELETE FROM embeddings WHERE model = ?", self._key)
        self._rows: dict[str, int] = dict(self._db.rows("SELECT item, row FROM embeddings WHERE model = ?", self._key))

    def __contains__(self, item: str) -> bool:
        return item in self._rows

    def __len__(self) -> int:
        """The number of images."""
        return sum(not item.startswith(_TEXT) for item in self._rows)

    @cached_property
    def reads_text(self) -> bool:
        """Whether the model has a text tower. This loads no model.

        The fact `textless:KEY` of older workspaces is not asked: it was also set for models that can read text now.
        """
        if any(item.startswith(_TEXT) for item in self._rows):
            return True
        known = self._db.fact(f"reads_text:{self._key}")
        return has_text_tower(self.pinned.folder()) if known is None else known

    def model(self) -> Model:
        return Model("embedder", self.pinned.name, self.pinned.revision, self.pinned.folder())

    def of_images(self, images: Sequence[str]) -> Vectors:
        shape = len(self._rows), self._db.fact(f"width:{self._key}")
        return np.asarray(np.memmap(self._path, np.float32, "r", shape=shape)[[self._rows[image] for image in images]])

    def of_texts(self, texts: Sequence[str]) -> Vectors | None:
        """Embed texts in the images' space. None if the model cannot read text."""
        if not self.reads_text:
            self._db.set_fact(f"reads_text:{self._key}", False)  # The next run need not look for the model's files.
            return None
        if not texts:
            return np.empty((0, self._db.fact(f"width:{self._key}") or 0), np.float32)
        new = sorted({text for text in texts if _TEXT + text not in self._rows})
        if new:
            vectors = embed_texts(self.model(), new)
            self.add({_TEXT + text: vectors[text] for text in new})
        return self.of_images([_TEXT + text for text in texts])

    def add(self, vectors: Mapping[str, Vectors]) -> None:
        new = {item: vector for item, vector in vectors.items() if item not in self._rows}
        if not new:
            return
        self._path.parent.mkdir(exist_ok=True)
        first = len(self._rows)
        block = np.array(list(new.values()), dtype=np.float32)
        with self._path.open("ab") as stream:
            stream.truncate(first * block[0].nbytes)  # Rows that a killed run wrote but did not record.
            stream.write(block.tobytes())
            stream.flush()
            os.fsync(stream.fileno())
        rows = {item: first + offset for offset, item in enumerate(new)}
        with self._db.transaction():
            self._db.set_fact(f"width:{self._key}", block.shape[1])
            self._db.run_many("INSERT INTO embeddings VALUES (?, ?, ?)", [(self._key, *row) for row in rows.items()])
        self._rows |= rows
