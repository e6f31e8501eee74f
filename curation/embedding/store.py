"""One model's embeddings in the workspace."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from ...core.formats.hashing import digest
from ...core.models.hub import pin
from ...core.project import OpenProject
from .networks import Model, Vectors
from .rows import RowFile
from .texts import embed_texts, has_text_tower

_TEXT = "text:"  # starts the name of a text's row, where an image's is its hash


class Embeddings:
    """The stored vectors of images, by their hashes, and of texts, for the project's embedder."""

    def __init__(self, project: OpenProject) -> None:
        self._db = project.db
        self.pinned = pin(project, project.settings.collect.embedder)
        self._key = digest(self.pinned.revision)[:16]
        self._rows = RowFile(project, self._key, "f32", np.float32)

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
        return self._rows.read(images)

    def of_texts(self, texts: Sequence[str]) -> Vectors | None:
        """Embed texts in the images' space. None if the model cannot read text."""
        if not self.reads_text:
            self._db.set_fact(f"reads_text:{self._key}", False)  # The next run need not look for the model's files.
            return None
        new = sorted({text for text in texts if _TEXT + text not in self._rows})
        if new:
            vectors = embed_texts(self.model(), new)
            self.add({_TEXT + text: vectors[text] for text in new})
        return self._rows.read([_TEXT + text for text in texts])

    def add(self, vectors: Mapping[str, Vectors]) -> None:
        self._rows.add(vectors)
