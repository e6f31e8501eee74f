"""The usable images with what is slow to work out about them. It may outlive the run that made it."""

import json
import posixpath
import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...core.errors import EditwrightError, suggest
from ...core.formats.tables import column_name
from ...core.project import OpenProject
from ...core.samples.tasks import Rules, Task
from ...core.settings import Collect
from ...core.workspace.catalog import SourceFile
from ..embedding.store import Embeddings
from ..fitting.scorer import FitScorer
from ..screening.image_index import ImageIndex
from ..screening.measures import all_limits, why_rejected
from ..sources.targets import is_target, targets_by_image

Mask = NDArray[np.bool_]

_BUILT_IN = ("folder", "source", "license", "author")


class Stock:
    """All images that passed screening, in order of their hashes, with their files, measures and scores."""

    def __init__(self, project: OpenProject, image_index: ImageIndex, files: Sequence[SourceFile]) -> None:
        assert image_index.embeddings is not None
        self.measures = image_index.measures
        self.files = {file.image: file for file in files if file.status == "ok" and file.image and not is_target(file)}
        self.images = sorted(self.files)
        self.rows = {image: row for row, image in enumerate(self.images)}
        withdrawn = project.catalog.withdrawn()
        self.targets = {image: file for image, file in targets_by_image(files).items() if file.image not in withdrawn}
        self.scorer = FitScorer(image_index.embeddings, self.images)
        # An image that was filed twice belongs to both folders.
        self._filed = [file for file in files if file.image in self.files]
        self._columns: dict[str, dict[str, str]] = {}
        self._screened: dict[Collect, Mask] = {}

    @classmethod
    def of(cls, project: OpenProject, *, only: str | None = None) -> "Stock":
        """From the catalogue as stage 2 left it. If the embedder has changed since, images are embedded anew.

        A dry run would throw that work away, so there the stock lacks them. `only` names a single image to hold.
        """
        embeddings = Embeddings(project)
        withdrawn = project.catalog.withdrawn()
        files = [file for file in project.catalog.files() if file.is_collected and file.image not in withdrawn]
        image_index = ImageIndex(project, embeddings)
        limits = all_limits(project.tasks().values(), project.settings.collect)
        if project.scratch is None:
            image_index.examine([file for file in files if not is_target(file)], limits)
        usable = [file for file in files if is_target(file) or (file.image and file.image in embeddings)]
        return cls(project, image_index, [file for file in usable if only in (None, file.image)])

    def mask(self, images: Sequence[str] | set[str]) -> Mask:
        mask = np.zeros(len(self.images), bool)
        mask[[self.rows[image] for image in images if image in self.rows]] = True
        return mask

    def screened(self, limits: Collect) -> Mask:
        if limits not in self._screened:
            passes = [not why_rejected(self.measures[image], limits) for image in self.images]
            self._screened[limits] = np.array(passes, bool)
        return self._screened[limits]

    def filtered(self, task: Task, rules: Rules) -> Mask:
        """The images in the rules' `folders` that have their `where` values."""
        mask = np.ones(len(self.images), bool)
        if rules.folders:
            folders = tuple(_plain(posixpath.normpath(folder.replace("\\", "/"))) + "/" for folder in rules.folders)
            inside = [file for file in self._filed if "./" in folders or _plain(file.path).startswith(folders)]
            mask &= self.mask([file.image or "" for file in inside])
        for name, options in rules.where.items():
            wanted = {_plain(option) for option in options}
            mask &= self.mask([image for image, value in self.column(task, name).items() if value in wanted])
        return mask

    def column(self, task: Task, name: str) -> dict[str, str]:
        """Each usable image's value in a column of the metadata."""
        name = column_name(name)
        if name not in self._columns:
            values = {image: _value(file, name) for image, file in self.files.items()}
            if name not in _BUILT_IN and not any(values.values()):
                known = {key for file in self.files.values() for key in json.loads(file.columns or "{}")} - {name}
                fix = (
                    suggest(name, known)
                    or f" Add it to the metadata, or use one of: {', '.join(sorted({*known, *_BUILT_IN}))}."
                )
                raise EditwrightError(f'Task "{task.id}" uses the column `{name}`, which no image has.{fix}')
            self._columns[name] = values
        return self._columns[name]


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _value(file: SourceFile, name: str) -> str:
    given = json.loads(file.columns).get(name) if file.columns else None
    if given:
        return _plain(given)
    if name == "folder":
        return _plain(posixpath.dirname(file.path))
    return _plain(getattr(file, name)) if name in _BUILT_IN else ""
