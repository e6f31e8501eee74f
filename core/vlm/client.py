"""The reply store in front of a model: no request is ever sent twice once it has been answered."""

import json
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import TypeVar
from weakref import WeakValueDictionary

from ..database import Database
from ..errors import EditwrightError
from ..hashing import digest
from ..progress import in_parallel, progress
from ..project import Project
from .messages import Backend, CallFailed, Reply, Request

Item = TypeVar("Item")
Result = TypeVar("Result")

_GIVE_UP_AFTER = 10


class Vlm:
    def __init__(
        self, db: Database, connect: Callable[[threading.Event], Backend], shown_as: Callable[[str], str]
    ) -> None:
        self.calls = 0
        self.shown_as = shown_as  # from an asset to the one that the model gets in its place
        self._db, self._connect = db, connect
        self._backend: Backend | None = None
        self._stop = threading.Event()
        self._lock = threading.Lock()
        self._in_flight: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()

    @property
    def backend(self) -> Backend:
        with self._lock:
            self._backend = self._backend or self._connect(self._stop)
            return self._backend

    def ask(self, request: Request) -> Reply:
        request = replace(request, images=tuple(map(self.shown_as, request.images)))
        described = self.backend.describe(request)
        key = digest(described)
        with self._lock:
            turn = self._in_flight.setdefault(key, threading.Semaphore())
        with turn:
            if stored := self._db.rows("SELECT raw FROM replies WHERE key = ?", key):
                return Reply.parse(stored[0][0])
            with self._lock:
                self.calls += 1
            raw = self.backend.send(request)
            reply = Reply.parse(raw)
            self._db.run("INSERT INTO replies VALUES (?, ?, ?, ?)", key, self.backend.name, json.dumps(described), raw)
            return reply

    def ask_short(self, image: str, question: str) -> Reply:
        return self.ask(Request((image,), (question,), short=True))

    @contextmanager
    def each(
        self, label: str, work: Callable[[Item], Result], items: Sequence[Item]
    ) -> Generator[Iterator[tuple[Item, Result | CallFailed]]]:
        """Run `work`, which asks this model, on every item at the model's concurrency."""

        def attempt(item: Item) -> Result | CallFailed:
            try:
                return work(item)
            except CallFailed as failure:
                return failure

        def results() -> Generator[tuple[Item, Result | CallFailed]]:
            failures = 0
            workers = self.backend.concurrency if items else 1
            with closing(in_parallel(attempt, items, workers, self._stop)) as finished:
                for item, result in finished:
                    yield item, result
                    advance(1)
                    failures = failures + 1 if isinstance(result, CallFailed) else 0
                    if failures >= _GIVE_UP_AFTER:
                        raise EditwrightError(
                            f"Stopped after {failures} failed requests in a row. The last: {result}. "
                            "Check the endpoint and run the command again; stored replies are kept."
                        )

        with progress(label, len(items)) as advance, closing(results()) as stream:
            yield stream


def open_vlm(project: Project, hide_faces: Callable[[str], str]) -> Vlm:
    """Nothing is downloaded, loaded or contacted before the first request."""

    def connect(stop: threading.Event) -> Backend:
        if project.settings.vlm.url:
            from .endpoint import Endpoint

            return Endpoint(project, stop)
        from .embedded import Embedded

        return Embedded(project)

    settings = project.settings.vlm
    return Vlm(project.db, connect, hide_faces if settings.url and settings.hide_faces else lambda asset: asset)
