"""The reply store in front of a model: no request is ever sent twice once it has been answered."""

import json
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import TypeVar
from weakref import WeakValueDictionary

from ..errors import EditwrightError
from ..formats.hashing import digest
from ..progress import in_parallel, progress
from .messages import Backend, CallFailed, Postponed, Reply, Request, described_for
from .prompting import Prompts
from .setup import ModelSetup
from .spending import Budget, Usage, estimate, reported

Item = TypeVar("Item")
Result = TypeVar("Result")

_GIVE_UP_AFTER = 10


class Vlm:
    """Nothing is downloaded, loaded or contacted before the first request."""

    def __init__(
        self,
        setup: ModelSetup,
        hide_faces: Callable[[str], str] = str,
        *,
        budget: Budget | None = None,
        batch: bool = False,
        prompts: Prompts | None = None,
    ) -> None:
        self.setup, self._settings = setup, setup.settings
        # From an asset to the one that the model gets in its place.
        self.shown_as = hide_faces if self._settings.url and self._settings.hide_faces else lambda asset: asset
        self.prompts, self.budget = prompts or Prompts.of(setup.workspace.root), budget or Budget(None)
        self.calls, self.usage = 0, Usage()
        # For the Batch API: requests to send, and those that a finished batch did not answer.
        self.queued: dict[str, Request] = {}
        self.unanswered: dict[str, str] = {}
        self._batch = batch
        self.refusing: CallFailed | None = None  # raised for every request that has no stored reply
        self._backend: Backend | None = None
        self.stop, self._lock = threading.Event(), threading.Lock()
        self._slots = threading.Semaphore(self._settings.concurrency)
        self._in_flight: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()
        if (
            self.budget.limit is not None
            and not self.budget.in_calls
            and estimate(self._settings, Request((), ())).cost is None
        ):
            raise EditwrightError("A budget needs prices. Set `input_price` and `output_price` under [vlm].")

    @property
    def backend(self) -> Backend:
        with self._lock:
            if self._backend is None and self._settings.url:
                from .endpoint import Endpoint

                self._backend = Endpoint(self.setup, self.stop)
            elif self._backend is None:
                from .embedded import Embedded

                self._backend = Embedded(self.setup)
            return self._backend

    def ask(self, request: Request) -> Reply:
        """Raises `CallFailed`, which is `Postponed` if the request waits for a batch or for money."""
        request, db = replace(request, images=tuple(map(self.shown_as, request.images))), self.setup.workspace.db
        described = described_for(self.backend, request)
        key = digest(described)
        with self._lock:
            turn = self._in_flight.setdefault(key, threading.Semaphore())
        with turn:
            if stored := db.rows("SELECT raw FROM replies WHERE key = ?", key):
                return Reply.parse(stored[0][0])
            if key in self.unanswered:
                raise CallFailed(self.unanswered[key])
            if key in self.queued or db.rows("SELECT 1 FROM batched WHERE key = ?", key):
                raise Postponed("it waits for a batch")
            if self.refusing:
                raise type(self.refusing)(*self.refusing.args)
            guess = estimate(self._settings, request, batch=self._batch)
            with self._slots, self.budget.reserving(self.budget.price(guess)) as costs:
                if self._batch:
                    costs.append(self.budget.price(guess))
                    self.queued[key] = request
                    raise Postponed("it waits for a batch")
                with self._lock:
                    self.calls += 1
                raw = self.backend.send(request)
                costs.append(self.budget.price(reported(self._settings, raw) or guess))
            return self.keep(key, json.dumps(described), raw)

    def keep(self, key: str, described: str, raw: str, *, batch: bool = False) -> Reply:
        """Store a reply with what it cost. Raises `CallFailed` if it is none."""
        reply, usage = Reply.parse(raw), reported(self._settings, raw, batch=batch)
        counts = (usage.input_tokens, usage.output_tokens, usage.cost) if usage else (None, None, None)
        self.setup.workspace.db.run(
            "INSERT OR IGNORE INTO replies VALUES (?, ?, ?, ?, ?, ?, ?)",
            key,
            self.backend.name,
            described,
            raw,
            *counts,
        )
        with self._lock:
            self.usage += usage or Usage(1, cost=None if self._settings.url else 0)
        return reply

    def ask_short(self, image: str, question: str) -> Reply:
        return self.ask(Request((image,), (question,), short=True))

    @contextmanager
    def each(
        self, label: str, work: Callable[[Item], Result], items: Sequence[Item]
    ) -> Generator[Iterator[tuple[Item, Result | CallFailed]]]:
        """Run `work`, which asks this model, on every item. Items are started in order."""

        def attempt(item: Item) -> Result | CallFailed:
            try:
                return work(item)
            except CallFailed as failure:
                return failure

        def results() -> Generator[tuple[Item, Result | CallFailed]]:
            failures, slots = 0, self.backend.concurrency if items else 1
            # Spare threads keep the slots full while others parse or wait their turn.
            with closing(in_parallel(attempt, items, 2 * slots if slots > 1 else 1, self.stop)) as finished:
                for item, result in finished:
                    yield item, result
                    advance(1)
                    failures = failures + 1 if type(result) is CallFailed else 0
                    if failures >= _GIVE_UP_AFTER:
                        raise EditwrightError(
                            f"Stopped after {failures} failed requests in a row. The last: {result}. "
                            "Check the endpoint and run the command again; stored replies are kept."
                        )

        with progress(label, len(items)) as advance, closing(results()) as stream:
            yield stream
