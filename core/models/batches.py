"""OpenAI's Batch API. Each step is recorded before the next, so a restart neither loses a batch nor pays twice."""

import json
import re
import tempfile
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any

import openai

from ..errors import EditwrightError
from ..formats.hashing import digest
from ..progress import notice, progress
from .client import Vlm
from .endpoint import Endpoint
from .messages import CallFailed, Request, described_for
from .replies.errors import ServerError
from .replies.text import MOST_BYTES, loaded
from .spending import estimate

_ROUTE = "/v1/chat/completions"
_MOST_REQUESTS = 50_000
_ENDED = ("completed", "failed", "expired", "cancelled")
_STATED_CAP = re.compile(r"Limit: (\d[\d,]{0,14})")
_SHARE_OF_CAP = 0.9  # Tokens are only estimated.


class _FullQueue(Exception):
    """A batch was refused for the cap on enqueued tokens."""

    def __init__(self, error: ServerError) -> None:
        self.error = error


class Batches:
    """One model's batches: sending its queued requests, and collecting their replies.

    Providers cap the tokens in all open batches, and charge nothing for a batch that they refuse. After a refusal
    fewer tokens are kept open, and the other requests stay queued until there is room.
    """

    def __init__(self, vlm: Vlm) -> None:
        setup = vlm.setup
        endpoint = vlm.backend if setup.settings.url else None
        if not isinstance(endpoint, Endpoint):
            raise EditwrightError(f"Batches need an endpoint with OpenAI's Batch API. Set `url` {setup.purpose.where}.")
        self._db = setup.workspace.db
        self._settings = setup.settings
        self._vlm = vlm
        self._endpoint = endpoint
        self._client: Any = endpoint.client
        self._owner = digest(setup.settings.url, setup.settings.model) if setup.purpose.judging else ""
        self._cap_fact = "batch cap:" + digest(setup.settings.url, setup.settings.model)
        self._sent: dict[str, Request] = {}  # by this run, whose budget has been charged for them

    def submit(self) -> None:
        """Send the queued requests that there is room for, in as many files as their size calls for."""
        queue = self._vlm.queued
        if queue:
            self._endpoint.say_what_leaves()
        elif self._db.fact(self._cap_fact) and not self.waiting():
            self._db.set_fact(self._cap_fact, None)  # The next job may find more room.
        while keys := self._within_cap():
            self._pack(keys)
        if queue:
            notice(f"{len(queue):,} more requests will be sent when open batches have ended.")

    def waiting(self) -> int:
        """How many requests were sent and are not answered yet."""
        query = "SELECT count(*) FROM batched JOIN batches USING (file) WHERE owner = ?"
        return self._db.rows(query, self._owner)[0][0]

    def collect(self) -> None:
        """Store the replies of every batch that has ended."""
        refused: dict[str, ServerError] = {}
        for file, id in self._db.rows("SELECT file, id FROM batches WHERE owner = ?", self._owner):
            try:
                self._collect_batch(file, id)
            except _FullQueue as full:
                refused[file] = full.error
        if refused:
            self._take_back(refused)

    def _collect_batch(self, file: str, id: str | None) -> None:
        with self._explaining_errors():
            batch = self._client.batches.retrieve(id or self._start(file, maybe_started=True))
            if batch.status not in _ENDED:
                return
            waiting = dict(self._db.rows("SELECT key, request FROM batched WHERE file = ?", file))
            for result_file in (batch.output_file_id, batch.error_file_id):
                if result_file:
                    self._read_results(result_file, waiting)
        errors = []
        if batch.status == "failed":
            listed = getattr(batch.errors, "data", None) or []
            errors = [ServerError.of(400, getattr(error, "__dict__", error)) for error in listed]
        for error in errors:
            if error.is_full_queue:
                raise _FullQueue(error)
        self._vlm.unanswered |= dict.fromkeys(waiting, f"its batch ended as {batch.status} before it was answered")
        self._forget(file)
        if batch.status == "failed":
            said = "; ".join(self._endpoint.quoted(error) for error in errors[:3])
            raise EditwrightError(
                f"The endpoint refused batch {batch.id}: {said}. "
                "Fix that, or lower `batch_megabytes`, and run this again."
            )

    def _forget(self, file: str) -> None:
        with self._db.transaction():
            self._db.run("DELETE FROM batched WHERE file = ?", file)
            self._db.run("DELETE FROM batches WHERE file = ?", file)
        with suppress(openai.APIError):
            self._client.files.delete(file)  # It holds the images.

    def _take_back(self, refused: dict[str, ServerError]) -> None:
        """Lower the cap, and free the requests in these files to be sent again."""
        error = next(iter(refused.values()))
        was_alone = self.waiting() == 1
        cap = self._open_tokens() / 2
        stated = _STATED_CAP.search(error.message)
        if stated:
            cap = min(cap, _SHARE_OF_CAP * int(stated[1].replace(",", "")))
        self._db.set_fact(self._cap_fact, None if was_alone else max(cap, 1))
        for file in refused:
            for (key,) in self._db.rows("SELECT key FROM batched WHERE file = ?", file):
                if key in self._sent:
                    self._vlm.queued[key] = self._sent.pop(key)
            self._forget(file)
        if was_alone:
            raise EditwrightError(
                f"The endpoint has no room for a batch of one request: {self._endpoint.quoted(error)}. "
                "Run this again when the account's other batches have ended, or without --batch."
            )
        notice("A batch was refused, at no cost, for the cap on enqueued tokens. Its requests go in smaller batches.")

    def _open_tokens(self) -> int:
        rows = self._db.rows("SELECT request FROM batched JOIN batches USING (file) WHERE owner = ?", self._owner)
        described = (json.loads(text) for (text,) in rows)
        return sum(self._tokens(Request(entry["images"], entry["turns"])) for entry in described)

    def _tokens(self, request: Request) -> int:
        return estimate(self._settings, request).input_tokens

    def _within_cap(self) -> list[str]:
        """The keys of the queued requests that may be sent now: at least one, if no batch is open."""
        queue = self._vlm.queued
        cap = self._db.fact(self._cap_fact)
        if cap is None or not queue:
            return sorted(queue)
        room = cap - self._open_tokens()
        keys = []
        for key in sorted(queue):
            room -= self._tokens(queue[key])
            if room < 0:
                break
            keys.append(key)
        return keys if keys or self.waiting() else [min(queue)]

    def _pack(self, keys: Sequence[str]) -> None:
        """Send these queued requests, up to the first file that is refused."""
        limit = self._settings.batch_megabytes * 1e6
        with tempfile.TemporaryFile() as stream, progress("Packing requests", len(keys)) as advance:
            described: dict[str, str] = {}
            for key in keys:
                request = self._vlm.queued[key]
                line = json.dumps(
                    {"custom_id": key, "method": "POST", "url": _ROUTE, "body": self._endpoint.body(request)}
                )
                if described and (stream.tell() + len(line) >= limit or len(described) == _MOST_REQUESTS):
                    if not self._send(stream, described):
                        return
                    described = {}
                stream.write(line.encode() + b"\n")
                described[key] = json.dumps(described_for(self._endpoint, request))
                advance(1)
            self._send(stream, described)

    def _send(self, stream: IO[bytes], described: dict[str, str]) -> bool:
        """Upload a file and start its batch. False if the queue has no room for it."""
        stream.seek(0)
        with self._explaining_errors():
            file = self._client.files.create(file=("editwright.jsonl", stream), purpose="batch").id
            with self._db.transaction():
                self._db.run("INSERT INTO batches VALUES (?, NULL, ?)", file, self._owner)
                rows = [(key, file, request) for key, request in described.items()]
                self._db.run_many("INSERT INTO batched VALUES (?, ?, ?)", rows)
            self._sent |= {key: self._vlm.queued.pop(key) for key in described}
            try:
                id = self._start(file, maybe_started=False)
            except _FullQueue as full:
                self._take_back({file: full.error})
                return False
        notice(f"Sent {len(described):,} requests as batch {id}.")
        stream.seek(0)
        stream.truncate()
        return True

    def _start(self, file: str, *, maybe_started: bool) -> str:
        """Start a batch on an uploaded file, unless an interrupted run did so already. Returns its id."""
        batch = None
        if maybe_started:
            listed = self._client.batches.list(limit=100)
            batch = next((earlier for earlier in listed if earlier.input_file_id == file), None)
        if batch is None:
            try:
                batch = self._client.batches.create(input_file_id=file, endpoint=_ROUTE, completion_window="24h")
            except openai.APIStatusError as rejection:
                error = ServerError.of(rejection.status_code, rejection.body)
                if error.is_full_queue:
                    raise _FullQueue(error) from rejection
                raise
        self._db.run("UPDATE batches SET id = ? WHERE file = ?", batch.id, file)
        return batch.id

    def _read_results(self, file: str, waiting: dict[str, str]) -> None:
        with self._client.files.with_streaming_response.content(file) as content:
            for line in _lines(content.iter_bytes()):
                result = loaded(line.decode(errors="replace"))
                if isinstance(result, dict):  # A line that cannot be read leaves its request unanswered.
                    self._keep_result(result, waiting)

    def _keep_result(self, line: dict[str, Any], waiting: dict[str, str]) -> None:
        """Store one request's reply or note its failure, and take it out of `waiting`."""
        key = line.get("custom_id")
        if not isinstance(key, str) or key not in waiting:
            return
        described = waiting.pop(key)
        try:
            self._vlm.keep(key, described, self._reply_in(line), batch=True)
        except CallFailed as failure:
            self._vlm.unanswered[key] = str(failure)

    def _reply_in(self, line: dict[str, Any]) -> str:
        """The body of the reply in one line of results. Raises `CallFailed` if it holds an error."""
        response = line.get("response")
        if not isinstance(response, dict):
            response = {}
        status = response.get("status_code")
        if status == 200:
            try:
                raw = json.dumps(response.get("body"))
            except RecursionError:
                raise CallFailed("its batch gave a reply that is nested too deeply") from None
            error = ServerError.inside(raw)
            if not error:
                return raw
        else:
            error = ServerError.of(status if isinstance(status, int) else 0, line.get("error") or response.get("body"))
        raise CallFailed(f"its batch gave an error: {self._endpoint.quoted(error) or str(error.status)[:20]}")

    @contextmanager
    def _explaining_errors(self) -> Generator[None]:
        try:
            yield
        except openai.APIStatusError as error:
            if error.status_code in (404, 405):
                raise EditwrightError(
                    f"{self._settings.url} has no Batch API, or no longer knows this project's batch. "
                    "Run this with --forget-batches, and without --batch, to ask it directly."
                ) from error
            cause = self._endpoint.cause_of(ServerError.of(error.status_code, error.body))
            raise EditwrightError(f"{cause}. Run this again; no request is sent twice.") from error
        except openai.APIConnectionError as error:
            raise EditwrightError(
                f"{self._settings.url} did not answer. Run this again; no request is sent twice."
            ) from error


def _lines(parts: Iterable[bytes]) -> Iterator[bytearray]:
    """Split a file at line feeds alone, since a reply may hold other line breaks. Overlong lines are cut short."""
    line = bytearray()
    for part in parts:
        for index, piece in enumerate(part.split(b"\n")):
            if index:
                yield line
                line = bytearray()
            if len(line) <= MOST_BYTES:
                line += piece
    yield line


def await_replies(batches: Sequence[Batches], pause: float) -> bool:
    """Wait until some batch has ended. False if none is open."""
    waiting = sum(model_batches.waiting() for model_batches in batches)
    if not waiting:
        return False
    notice(f"Waiting for {waiting:,} requests in batches.")
    while sum(model_batches.waiting() for model_batches in batches) == waiting:
        time.sleep(pause)
        for model_batches in batches:
            model_batches.collect()
    return True
