"""The one step that touches pixels: decode, measure, screen, embed. It runs alike in a thread and on a cluster."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...core.errors import EditwrightError, suggest
from ...core.formats.hashing import digest_bytes
from ...core.images import UnreadableImage, decode
from ...core.settings import Collect
from ..embedding.networks import Model, Network, Vectors, unit
from ..sources.items import Address
from ..sources.reading import Reader, read_file
from .alignment import Thumbnail, thumbnail_of
from .measures import MEASURED_SIDE, Measures, measure, passes_any


@dataclass(frozen=True)
class Recipe:
    """What to find out about each image, in a form that can be sent to another process."""

    embedder: Model | None
    classifier: Model | None
    unsafe_labels: tuple[str, ...]
    limits: Sequence[Collect] | None  # only images that pass one of these go through the networks
    finished: frozenset[str]  # images about which all is known
    thumbnails: bool = False  # whether the embedded images get one


@dataclass(frozen=True)
class Examined:
    """What was found out about one file."""

    image: str | None  # None if the file could not be read at all
    measures: Measures | None = None
    error: str | None = None
    vector: Vectors | None = None
    unsafe: float | None = None
    thumbnail: Thumbnail | None = None


class Loaded(NamedTuple):
    """A file that is about to be examined, with its bytes if they lay in a container."""

    address: Address
    content: bytes | UnreadableImage | None  # None for a file of its own, which any thread can read


class Examiner:
    """Follows a recipe on chunks of files. Threads share it, and each network is loaded once."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._networks: dict[Model, Network] = {}
        self._lock = threading.Lock()

    def load(self, addresses: Sequence[Address], reader: Reader) -> list[Loaded]:
        """Read what lies in archives and Parquet files. One thread does this, in order."""

        def content(address: Address) -> bytes | UnreadableImage | None:
            try:
                return reader.read(address) if address.part else None
            except UnreadableImage as error:
                return error

        return [Loaded(address, content(address)) for address in addresses]

    def examine(self, chunk: Sequence[Loaded]) -> list[Examined]:
        recipe = self._recipe
        results = []
        models = [model for model in (recipe.embedder, recipe.classifier) if model]
        prepared: dict[int, list[Vectors]] = {}
        for address, content in chunk:
            image = None
            try:
                if isinstance(content, UnreadableImage):
                    raise content
                data = read_file(address.path) if content is None else content
                image = digest_bytes(data)
                if image in recipe.finished:
                    results.append(Examined(image))
                    continue
                decoded = decode(data, MEASURED_SIDE)
            except UnreadableImage as error:
                results.append(Examined(image, error=error.reason))
                continue
            measures = measure(decoded, len(data))
            thumbnail = None
            if recipe.limits is None or passes_any(measures, recipe.limits):
                prepared[len(results)] = [self.network(model).prepare(decoded.image) for model in models]
                if recipe.thumbnails:
                    thumbnail = thumbnail_of(decoded.image)
            results.append(Examined(image, measures, thumbnail=thumbnail))
        if not prepared:
            return results
        for column, model in enumerate(models):
            rows = self.network(model)([inputs[column] for inputs in prepared.values()])
            for index, row, vector in zip(prepared, rows, unit(rows), strict=True):
                if model is recipe.embedder:
                    results[index] = replace(results[index], vector=vector)
                else:
                    results[index] = replace(results[index], unsafe=float(row[self._unsafe_columns(model)].sum()))
        return results

    def network(self, model: Model) -> Network:
        with self._lock:
            if model not in self._networks:
                self._networks[model] = Network(model)
            return self._networks[model]

    def _unsafe_columns(self, model: Model) -> list[int]:
        labels = [label.lower() for label in self.network(model).inputs.labels]
        for wanted in self._recipe.unsafe_labels:
            if wanted.lower() not in labels:
                fix = suggest(wanted, labels) or f" Set `unsafe_labels` to some of: {', '.join(labels[:10])}."
                raise EditwrightError(f'{model.name} has no label "{wanted}".{fix}')
        return [labels.index(wanted.lower()) for wanted in self._recipe.unsafe_labels]
