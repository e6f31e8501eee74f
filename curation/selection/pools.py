"""Which images a task, or one role in it, may draw from."""

import json
import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...core.errors import EditwrightError, suggest
from ...core.formats.tables import column_name
from ...core.project import OpenProject
from ...core.samples.tasks import Role, Rules, Task
from ...core.workspace.catalog import SourceFile
from ..embedding.store import Embeddings
from ..screening.image_index import ImageIndex
from ..screening.measures import limits_of, why_rejected
from ..sources.targets import is_target, targets_by_image

BACKGROUND = "background"
TRAINED_ON = "trained-on"  # the fact that lists images which went into training data, and so can never be picked
_BUILT_IN = ("folder", "source", "license", "author")


class Pools:
    """The usable images, and the part of them from which each task may pick."""

    def __init__(self, project: OpenProject, image_index: ImageIndex, files: Sequence[SourceFile]) -> None:
        assert image_index.embeddings is not None
        self._project = project
        self._image_index = image_index
        self.embeddings: Embeddings = image_index.embeddings
        self.files = {file.image: file for file in files if file.status == "ok" and file.image and not is_target(file)}
        withdrawn = project.catalog.withdrawn()
        self.targets = {image: file for image, file in targets_by_image(files).items() if file.image not in withdrawn}
        # An image that was filed twice belongs to both folders.
        self._filed = [file for file in files if file.image in self.files]
        self._trained_on = set(project.db.fact(TRAINED_ON) or ())
        self._columns: dict[str, dict[str, str]] = {}

    def of(self, task: Task, role: Role | None = None, *, whole: bool = False) -> list[str]:
        """Images that pass the rules and screening: all if `whole`, else the nearest to the prompts and examples."""
        settings = self._project.settings.collect
        limits = limits_of(task, settings)
        measures = self._image_index.measures
        allowed = self._by_rules(task, task.pool) & self._by_rules(task, role or Rules())
        if not whole:
            allowed -= self._trained_on
        if task.target == "required" and (role is None or role is task.roles[0]):
            allowed &= self.targets.keys()
        images = sorted(image for image in allowed if not why_rejected(measures[image], limits))
        size = task.quota * (1 if role else task.images) * settings.pool_factor
        rules = role if role and (role.prompts or role.examples) else task.pool
        if whole or len(images) <= size:
            return images
        queries = self._queries(task, rules)
        if not queries:
            return images
        vectors = self.embeddings.of_images(images)
        # Texts and images score on different scales, so an image's better rank counts.
        ranks = [(-(vectors @ query.T).max(axis=1)).argsort(kind="stable").argsort() for query in queries]
        return sorted(images[row] for row in np.min(ranks, axis=0).argsort(kind="stable")[:size])

    def column(self, task: Task, name: str) -> dict[str, str]:
        """Each usable image's value in a column of the metadata."""
        name = column_name(name)
        if name not in self._columns:
            values = {image: _value(file, name) for image, file in self.files.items()}
            if name not in _BUILT_IN and not any(values.values()):
                known = {key for file in self.files.values() for key in json.loads(file.columns or "{}")}
                fix = (
                    suggest(name, known)
                    or f" Add it to the metadata, or use one of: {', '.join(sorted({*known, *_BUILT_IN}))}."
                )
                raise EditwrightError(f'Task "{task.id}" uses the column `{name}`, which no image has.{fix}')
            self._columns[name] = values
        return self._columns[name]

    def strata(self, task: Task, images: Sequence[str]) -> dict[str, tuple[str, ...]]:
        """Each image's value for everything that the task is balanced over."""
        values: dict[str, tuple[str, ...]] = defaultdict(tuple)
        for name in task.pool.balance:
            column = self._backgrounds(images) if name == BACKGROUND else self.column(task, name)
            for image in images:
                values[image] += (column[image],)
        return values

    def _backgrounds(self, images: Sequence[str]) -> dict[str, str]:
        ranked = sorted(images, key=lambda image: self._image_index.measures[image].clutter)
        return {image: ("plain", "middling", "busy")[3 * rank // len(ranked)] for rank, image in enumerate(ranked)}

    def _by_rules(self, task: Task, rules: Rules) -> set[str]:
        images = set(self.files)
        if rules.folders:
            folders = tuple(_plain(posixpath.normpath(folder.replace("\\", "/"))) + "/" for folder in rules.folders)
            images &= {file.image for file in self._filed if "./" in folders or _plain(file.path).startswith(folders)}
        for name, options in rules.where.items():
            column = self.column(task, name)
            wanted = {_plain(option) for option in options}
            images = {image for image in images if column[image] in wanted}
        return images

    def _queries(self, task: Task, rules: Rules) -> list[np.ndarray]:
        queries = []
        """What a pool should be near: the embeddings of its example images, and of its prompts."""
        if rules.examples:
            examples = self._image_index.references(rules.examples)
            if not examples:
                raise EditwrightError(
                    f'The `examples` of task "{task.id}" hold no image. Correct them in taxonomy.yaml.'
                )
            queries.append(self.embeddings.of_images([file.image or "" for file in examples]))
        prompts = rules.prompts
        if not prompts and not rules.examples:
            prompts = [task.suitable]
        texts = self.embeddings.of_texts(prompts) if prompts else None
        if texts is not None:
            queries.append(texts)
        return queries


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _value(file: SourceFile, name: str) -> str:
    given = json.loads(file.columns).get(name) if file.columns else None
    if given:
        return _plain(given)
    if name == "folder":
        return _plain(posixpath.dirname(file.path))
    return _plain(getattr(file, name)) if name in _BUILT_IN else ""
