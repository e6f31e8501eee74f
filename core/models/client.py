"""The reply store in front of a model: no request is ever sent twice once it has been answered."""

import json
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import TypeVar
from weakref import WeakValueDictionary

from ..errors import EditwrightError
from ..formats.hashing import digest
from ..progress import in_parallel, progress
from ..workspace.room import require_room
from .messages import Backend, CallFailed, Moderated, NotStored, Postponed, Reply, Request, described_for
from .prompting import Prompts
from .replies.text import MOST_BYTES
from .setup import ModelSetup
from .spending import Budget, Usage, estimate, reported

Item = TypeVar("Item")
Result = TypeVar("Result")

_GIVE_UP_AFTER = 10
_TRIAL_WRITE = 250_000  # characters; more than the replies that are usually in flight


class Vlm:
    """A vision-language model whose replies are stored. Nothing is loaded or contacted before the first request."""

    def __init__(
        self,
        setup: ModelSetup,
        hide_faces: Callable[[str], str] = str,
        *,
        budget: Budget | None = None,
        batch: bool = False,
        prompts: Prompts | None = None,
    ) -> None:
        self.setup = setup
        self._settings = setup.settings
        # From an asset to the one that the model gets in its place.
        self.shown_as: Callable[[str], str] = lambda asset: asset
        if self._settings.url and self._settings.hide_faces:
            self.shown_as = hide_faces
        self.prompts = prompts or Prompts.of(setup.workspace.root)
        self.budget = budget or Budget(None)
        self.calls = 0
        self.usage = Usage()
        # For the Batch API: requests to send, and those that a finished batch did not answer.
        self.queued: dict[str, Request] = {}
        self.unanswered: dict[str, str] = {}
        self._batch = batch
        self.refusing: CallFailed | None = None  # raised for every request that has no stored reply
        self._backend: Backend | None = None
        self.stop = threading.Event()
        self._lock = threading.Lock()
        self._slots = threading.Semaphore(self._settings.concurrency)
        self._in_flight: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()
        self._reasks: dict[str, list[list[str]]] | None = None
        self._has_written = False
        self._cannot_store = ""  # why, once storing has failed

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
        """Get the stored reply, or else send the request.

        Raises `CallFailed`, which is `Postponed` if the request waits for a batch or for money.
        """
        db = self.setup.workspace.db
        request = self._as_shown(request)
        described = described_for(self.backend, request)
        key = digest(described)
        with self._lock:
            turn = self._in_flight.setdefault(key, threading.Semaphore())
        with turn:
            stored = db.rows("SELECT raw FROM replies WHERE key = ?", key)
            if stored:
                return Reply.parse(stored[0][0])
            if request.stored_only:
                raise NotStored
            if key in self.unanswered:
                raise CallFailed(self.unanswered[key])
            if self._is_batched(key):
                raise Postponed("it waits for a batch")
            if self.refusing:
                raise type(self.refusing)(*self.refusing.args)
            if not self._settings.url or threading.current_thread() is not threading.main_thread():
                return self._send(key, json.dumps(described), request)
            # An interrupt strikes the main thread, and would lose a reply that is paid for.
            with ThreadPoolExecutor(1) as aside:
                try:
                    sending = aside.submit(self._send, key, json.dumps(described), request)
                    return sending.result()
                except KeyboardInterrupt:
                    self.stop.set()
                    raise

    def awaits_batch(self, request: Request) -> bool:
        return self._is_batched(digest(described_for(self.backend, self._as_shown(request))))

    def _is_batched(self, key: str) -> bool:
        return key in self.queued or bool(self.setup.workspace.db.rows("SELECT 1 FROM batched WHERE key = ?", key))

    def earlier_reasks(self, request: Request) -> list[Request]:
        """The requests with which earlier runs sent this one's reply back, the latest first."""
        with self._lock:
            if self._reasks is None:
                self._reasks = self._read_reasks()
        if not self._reasks:
            return []
        key = digest(described_for(self.backend, self._as_shown(request)))
        return [replace(request, turns=tuple(turns)) for turns in reversed(self._reasks.get(key, []))]

    def keep(self, key: str, described: str, raw: str, *, batch: bool = False) -> Reply:
        """Store a reply with what it cost. Raises `CallFailed` if `raw` is not a reply."""
        if len(raw) > MOST_BYTES:
            raise CallFailed(f"the reply is larger than {MOST_BYTES // 10**6} MB")
        reply = Reply.parse(raw)
        usage = reported(self._settings, raw, batch=batch)
        counts = (usage.input_tokens, usage.output_tokens, usage.cost) if usage else (None, None, None)
        with self._storing():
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

    def _as_shown(self, request: Request) -> Request:
        return replace(request, images=tuple(self.shown_as(image) for image in request.images))

    def _read_reasks(self) -> dict[str, list[list[str]]]:
        """The turns of every stored or batched re-ask, by the key of the request that it follows."""
        db = self.setup.workspace.db
        rows = db.rows("SELECT request FROM replies WHERE json_array_length(request, '$.turns') > 1 ORDER BY rowid")
        rows += db.rows("SELECT request FROM batched WHERE json_array_length(request, '$.turns') > 1")
        reasks = defaultdict(list)
        for (text,) in rows:
            described = json.loads(text)
            reasks[digest(described | {"turns": described["turns"][:-2]})].append(described["turns"])
        return reasks

    def _send(self, key: str, described: str, request: Request) -> Reply:
        """Pay for a reply and store it, or queue the request for a batch."""
        guess = estimate(self._settings, request, batch=self._batch)
        with self._slots, self.budget.reserving(self.budget.price(guess)) as costs:
            if self._settings.url:
                self._check_that_replies_can_be_stored()
            if self._batch:
                costs.append(self.budget.price(guess))
                self.queued[key] = request
                raise Postponed("it waits for a batch")
            with self._lock:
                self.calls += 1
            raw = self.backend.send(request)
            costs.append(self.budget.price(reported(self._settings, raw) or guess))
            return self.keep(key, described, raw)

    def _check_that_replies_can_be_stored(self) -> None:
        """A trial write before the first call shows what the free space does not, such as a user's quota."""
        workspace = self.setup.workspace
        require_room(workspace.work)
        with self._lock:
            if self._cannot_store:
                raise EditwrightError(self._cannot_store)
            if not self._has_written:
                with self._storing():
                    workspace.db.set_fact("trial write", "-" * _TRIAL_WRITE)
                    workspace.db.set_fact("trial write", "")
                self._has_written = True

    @contextmanager
    def _storing(self) -> Generator[None]:
        try:
            yield
        except (sqlite3.OperationalError, EditwrightError) as error:
            self._cannot_store = (
                f"Replies cannot be stored in {self.setup.workspace.work}, so no more are asked for. "
                f"Check the free space there, and run this again. The cause: {error}"
            )
            raise EditwrightError(self._cannot_store) from error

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
            failures = 0
            slots = self.backend.concurrency if items else 1
            # Spare threads keep the slots full while others parse or wait their turn.
            threads = 2 * slots if slots > 1 else 1
            with closing(in_parallel(attempt, items, threads, self.stop)) as finished:
                for item, result in finished:
                    yield item, result
                    advance(1)
                    if isinstance(result, CallFailed) and not isinstance(result, Postponed | Moderated):
                        failures += 1
                    else:
                        failures = 0
                    if failures >= _GIVE_UP_AFTER:
                        raise EditwrightError(
                            f"Stopped after {failures} failed requests in a row. The last: {result}. "
                            "Check the endpoint and run the command again; stored replies are kept."
                        )

        with progress(label, len(items)) as advance, closing(results()) as stream:
            yield stream
