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
from .measures import MEASURED_SIDE, Measures, measure, passes_any


@dataclass(frozen=True)
class Recipe:
    embedder: Model | None
    classifier: Model | None
    unsafe_labels: tuple[str, ...]
    limits: Sequence[Collect] | None  # only images that pass one of these go through the networks
    finished: frozenset[str]  # images about which all is known


@dataclass(frozen=True)
class Examined:
    image: str | None  # None if the file could not be read at all
    measures: Measures | None = None
    error: str | None = None
    vector: Vectors | None = None
    unsafe: float | None = None


class Loaded(NamedTuple):
    address: Address
    content: bytes | UnreadableImage | None  # None for a file of its own, which any thread can read


class Examiner:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._networks: dict[Model, Network] = {}
        self._lock = threading.Lock()

    def load(self, addresses: Sequence[Address], reader: Reader) -> list[Loaded]:
        """Containers are read by one thread, in order."""

        def content(address: Address) -> bytes | UnreadableImage | None:
            try:
                return reader.read(address) if address.part else None
            except UnreadableImage as error:
                return error

        return [Loaded(address, content(address)) for address in addresses]

    def examine(self, chunk: Sequence[Loaded]) -> list[Examined]:
        recipe, results = self._recipe, []
        models = [model for model in (recipe.embedder, recipe.classifier) if model]
        prepared: dict[int, list[Vectors]] = {}
        for address, content in chunk:
            image = None
            try:
                if isinstance(content, UnreadableImage):
                    raise content
                data = read_file(address.path) if content is None else content
                if (image := digest_bytes(data)) in recipe.finished:
                    results.append(Examined(image))
                    continue
                decoded = decode(data, MEASURED_SIDE)
            except UnreadableImage as error:
                results.append(Examined(image, error=error.reason))
                continue
            measures = measure(decoded, len(data))
            if recipe.limits is None or passes_any(measures, recipe.limits):
                prepared[len(results)] = [self.network(model).prepare(decoded.image) for model in models]
            results.append(Examined(image, measures))
        for column, model in enumerate(models if prepared else []):
            rows = self.network(model)([inputs[column] for inputs in prepared.values()])
            for index, row, vector in zip(prepared, rows, unit(rows), strict=True):
                found = (
                    {"vector": vector}
                    if model is recipe.embedder
                    else {"unsafe": float(row[self._unsafe(model)].sum())}
                )
                results[index] = replace(results[index], **found)
        return results

    def network(self, model: Model) -> Network:
        with self._lock:
            if model not in self._networks:
                self._networks[model] = Network(model)
            return self._networks[model]

    def _unsafe(self, model: Model) -> list[int]:
        labels = [label.lower() for label in self.network(model).inputs.labels]
        for wanted in self._recipe.unsafe_labels:
            if wanted.lower() not in labels:
                fix = suggest(wanted, labels) or f" Set `unsafe_labels` to some of: {', '.join(labels[:10])}."
                raise EditwrightError(f'{model.name} has no label "{wanted}".{fix}')
        return [labels.index(wanted.lower()) for wanted in self._recipe.unsafe_labels]
