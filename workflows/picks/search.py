"""Finding the images that are nearest to some words or to an example."""

import threading
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from ...core.errors import EditwrightError
from ...core.images import decode
from ...core.progress import cores
from ...core.samples.tasks import Task
from ...core.settings import DEFAULT_EMBEDDER
from ...curation.embedding.networks import Network, Vectors, unit
from ...curation.embedding.texts import TextReader
from ...curation.screening.measures import MEASURED_SIDE
from .cards import Card, Page, Stretch, best_slot, task_card
from .following import Snapshot
from .library import Library
from .pictures import original_of

_TEXTS_KEPT = 256


class Encoders:
    """Turns words and pictures into vectors. Each tower of the embedder is loaded when first needed, and stays."""

    def __init__(self) -> None:
        self._loading = threading.Lock()
        self._readers: dict[str, Callable[[str], Vectors]] = {}  # by the embedder's revision
        self._networks: dict[str, Network] = {}

    def of_text(self, library: Library, text: str) -> Vectors:
        return self.text_tower(library)(text)

    def text_tower(self, library: Library) -> Callable[[str], Vectors]:
        why_not = why_no_text_search(library)
        if why_not:
            raise EditwrightError(why_not)
        revision = library.embeddings.pinned.revision
        with self._loading:
            if revision not in self._readers:
                reader = TextReader(library.embeddings.model())
                self._readers = {revision: lru_cache(_TEXTS_KEPT)(partial(_read, reader))}
            return self._readers[revision]

    def of_image(self, library: Library, image: str) -> Vectors:
        """Any image that the board shows. One that screening rejected has no stored vector."""
        if image in library.stock.rows:
            return library.vectors[library.stock.rows[image]]
        return self.of_file(library, original_of(library, image))

    def of_file(self, library: Library, data: bytes) -> Vectors:
        picture = decode(data, MEASURED_SIDE).image
        revision = library.embeddings.pinned.revision
        with self._loading:
            if revision not in self._networks:
                self._networks = {revision: Network(library.embeddings.model())}
            network = self._networks[revision]
        return unit(network([network.prepare(picture)]))[0]


def why_no_text_search(library: Library) -> str:
    if library.embeddings.reads_text:
        return ""
    return (
        f"The embedder {library.embeddings.pinned.name} reads no text. Search by example, or set "
        f'`embedder = "{DEFAULT_EMBEDDER}"` under [collect] and run `make stage-2`.'
    )


def nearest(snapshot: Snapshot, vector: Vectors, task: Task, slot: int | None, stretch: Stretch) -> Page[Card]:
    """The usable images by their cosine to `vector`, each with its fit in this role of the task, or in its best."""
    library = snapshot.library
    # Not `@`: the threads of BLAS spin on afterwards, and take the cores from the text tower.
    distances = -np.einsum("ij,j->i", library.vectors, vector)
    last = min(stretch.start + stretch.count, len(distances)) - 1
    rows = np.flatnonzero(distances <= np.partition(distances, last)[last])
    cards = []
    for row in rows[np.argsort(distances[rows], kind="stable")][stretch.slice]:
        image = library.stock.images[row]
        cards.append(task_card(snapshot, image, task, best_slot(snapshot, image, task) if slot is None else slot))
    return Page(cards, len(distances))


def _read(reader: TextReader, text: str) -> Vectors:
    """On half the cores. With all, each step waits for whichever one the browser or a stage has taken."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(max(1, min(threads, cores() // 2)))
    try:
        return reader([text])[0]
    finally:
        torch.set_num_threads(threads)
