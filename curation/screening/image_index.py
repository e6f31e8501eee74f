"""What the workspace knows about each image, and finding out the rest. A file is read once, unless it changes."""

import json
import time
from collections.abc import Sequence
from contextlib import closing

import numpy as np

from ...core.formats.hashing import digest
from ...core.models.hub import pin
from ...core.progress import progress
from ...core.project import OpenProject
from ...core.settings import Collect, Source
from ...core.workspace.catalog import SourceFile
from ..embedding.networks import Model
from ..embedding.rows import RowFile
from ..embedding.store import Embeddings
from ..sources.listing import addresser, list_source
from ..sources.reading import order
from .confirming import PROPOSING_COSINES
from .examining import Examined, Recipe
from .executors import Executor, in_threads
from .measures import Measures, passes_any

_SAVE_EVERY = 2.0  # seconds


# Older workspaces hold this for an image whose decoding ran out of memory. It is examined again.
_OUT_OF_MEMORY = "the image data is damaged ()"


class ImageIndex:
    """Each image's measures, read error, unsafe score, embedding and thumbnail, by the hash of its file."""

    def __init__(self, project: OpenProject, embeddings: Embeddings | None, executor: Executor = in_threads) -> None:
        self._project = project
        self.embeddings = embeddings
        self.thumbnails: RowFile | None = None  # only for an embedder whose matches they confirm
        if embeddings is not None and embeddings.pinned.name in PROPOSING_COSINES:
            self.thumbnails = RowFile(project, "thumbnails", "u8", np.uint8)
        self._executor = executor
        settings = project.settings.collect
        db = project.db
        self.measures: dict[str, Measures] = {}
        self.errors: dict[str, str] = {}
        for id, measures, error in db.rows("SELECT * FROM images"):
            if error == _OUT_OF_MEMORY:
                continue
            if error:
                self.errors[id] = error
            else:
                self.measures[id] = Measures(*json.loads(measures))
        self._classifier = pin(project, settings.unsafe_model) if settings.unsafe_model else None
        self._rule = digest(self._classifier.revision if self._classifier else None, settings.unsafe_labels)[:16]
        self.unsafe: dict[str, float] = dict(db.rows("SELECT image, score FROM safety WHERE rule = ?", self._rule))

    def examine(self, files: Sequence[SourceFile], limits: Sequence[Collect] | None) -> list[SourceFile]:
        """The files with their hashes. Those that pass any of `limits`, or all with none, are embedded."""
        files = self._with_stored_hashes(files)
        finished = frozenset(self.errors) | {image for image in self.measures if self._is_finished(image, limits)}
        due = [index for index, file in enumerate(files) if file.status == "ok" and file.image not in finished]
        if not due:
            return files
        address_of = addresser(self._project)
        addresses = {index: address_of(files[index]) for index in due}
        due.sort(key=lambda index: order(addresses[index]))
        results = self._executor(self._recipe(limits, finished), [addresses[index] for index in due])
        unsaved: list[tuple[SourceFile, Examined]] = []
        saved_at = time.monotonic()
        with progress("Reading images", len(due)) as advance, closing(results):
            for start, chunk in results:
                for index, result in zip(due[start : start + len(chunk)], chunk, strict=True):
                    file = files[index]._replace(image=result.image)
                    if result.image is None:  # It may be readable next time, so nothing is stored.
                        files[index] = file._replace(status="rejected", reason=result.error)
                    else:
                        files[index] = file
                        unsaved.append((file, result))
                advance(len(chunk))
                if time.monotonic() - saved_at > _SAVE_EVERY:
                    self._save(unsaved)
                    unsaved = []
                    saved_at = time.monotonic()
        self._save(unsaved)
        return files

    def references(self, paths: Sequence[str]) -> list[SourceFile]:
        """The readable images at these paths, which are compared with and never picked."""
        listed = [file for path in paths for file in list_source(self._project, Source(path=path))]
        return [file for file in self.examine(listed, None) if file.image in self.measures] if listed else []

    def _with_stored_hashes(self, files: Sequence[SourceFile]) -> list[SourceFile]:
        """Give each usable file the hash that it had before, if it has not changed since."""
        rows = self._project.db.rows("SELECT * FROM hashes")
        known = {(source, location, stamp): image for source, location, stamp, image in rows}
        return [
            file._replace(image=known.get((file.source, file.location, file.stamp))) if file.status == "ok" else file
            for file in files
        ]

    def _is_finished(self, image: str, limits: Sequence[Collect] | None) -> bool:
        embedded = self.embeddings is None or image in self.embeddings
        classified = self._classifier is None or limits is None or image in self.unsafe
        return (embedded and classified) or (limits is not None and not passes_any(self.measures[image], limits))

    def _recipe(self, limits: Sequence[Collect] | None, finished: frozenset[str]) -> Recipe:
        pinned = self._classifier
        classifier = None
        if pinned and limits is not None:
            classifier = Model("unsafe_model", pinned.name, pinned.revision, pinned.folder())
        embedder = None if self.embeddings is None else self.embeddings.model()
        labels = self._project.settings.collect.unsafe_labels
        return Recipe(embedder, classifier, labels, limits, finished, thumbnails=self.thumbnails is not None)

    def _save(self, results: Sequence[tuple[SourceFile, Examined]]) -> None:
        db = self._project.db
        examined = {result.image: result for _, result in results if result.image and (result.measures or result.error)}
        measures = {image: result.measures for image, result in examined.items() if result.measures}
        errors = {image: result.error for image, result in examined.items() if result.error}
        unsafe = {image: result.unsafe for image, result in examined.items() if result.unsafe is not None}
        if self.thumbnails is not None:  # These go first, since an image with an embedding is not read again.
            self.thumbnails.add(
                {image: result.thumbnail for image, result in examined.items() if result.thumbnail is not None}
            )
        if self.embeddings is not None:
            self.embeddings.add(
                {image: result.vector for image, result in examined.items() if result.vector is not None}
            )
        measure_rows = [(image, json.dumps(values)) for image, values in measures.items()]
        safety_rows = [(self._rule, image, score) for image, score in unsafe.items()]
        hash_rows = [(file.source, file.location, file.stamp, file.image) for file, _ in results]
        with db.transaction():
            db.run_many("INSERT OR REPLACE INTO images VALUES (?, ?, NULL)", measure_rows)
            db.run_many("INSERT OR REPLACE INTO images VALUES (?, NULL, ?)", errors.items())
            db.run_many("INSERT OR REPLACE INTO safety VALUES (?, ?, ?)", safety_rows)
            db.run_many("INSERT OR REPLACE INTO hashes VALUES (?, ?, ?, ?)", hash_rows)
        self.measures |= measures
        self.errors |= errors
        self.unsafe |= unsafe


def was_examined(project: OpenProject, image: str) -> bool:
    """Whether a file with this hash was ever among the project's, even if it is gone now."""
    return bool(project.db.rows("SELECT 1 FROM images WHERE id = ?", image))
