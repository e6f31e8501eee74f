"""OpenAI's Batch API. Each step is recorded before the next, so a restart neither loses a batch nor pays twice."""

import json
import tempfile
import time
from collections.abc import Generator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any

import openai

from ..errors import EditwrightError
from ..formats.hashing import digest
from ..progress import notice, progress
from .client import Vlm
from .endpoint import Endpoint
from .messages import CallFailed, described_for

_ROUTE = "/v1/chat/completions"
_MOST_REQUESTS = 50_000
_ENDED = ("completed", "failed", "expired", "cancelled")


class Batches:
    """One model's batches: sending its queued requests, and collecting their replies."""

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

    def submit(self) -> None:
        """Send the queued requests, in as many files as their size calls for."""
        limit = self._settings.batch_megabytes * 1e6
        queue = self._vlm.queued
        if queue:
            self._endpoint.say_what_leaves()
        with tempfile.TemporaryFile() as stream, progress("Packing requests", len(queue)) as advance:
            described: dict[str, str] = {}
            for key, request in sorted(queue.items()):
                line = json.dumps(
                    {"custom_id": key, "method": "POST", "url": _ROUTE, "body": self._endpoint.body(request)}
                )
                if described and (stream.tell() + len(line) >= limit or len(described) == _MOST_REQUESTS):
                    self._send(stream, described)
                    described = {}
                stream.write(line.encode() + b"\n")
                described[key] = json.dumps(described_for(self._endpoint, request))
                advance(1)
            if described:
                self._send(stream, described)
        queue.clear()

    def waiting(self) -> int:
        """How many requests were sent and are not answered yet."""
        query = "SELECT count(*) FROM batched JOIN batches USING (file) WHERE owner = ?"
        return self._db.rows(query, self._owner)[0][0]

    def collect(self) -> None:
        """Store the replies of every batch that has ended."""
        for file, id in self._db.rows("SELECT file, id FROM batches WHERE owner = ?", self._owner):
            with self._explaining_errors():
                batch = self._client.batches.retrieve(id or self._start(file, maybe_started=True))
                if batch.status not in _ENDED:
                    continue
                waiting = dict(self._db.rows("SELECT key, request FROM batched WHERE file = ?", file))
                for result_file in (batch.output_file_id, batch.error_file_id):
                    if result_file:
                        self._read_results(result_file, waiting)
            self._vlm.unanswered |= dict.fromkeys(waiting, f"its batch ended as {batch.status} before it was answered")
            with self._db.transaction():
                self._db.run("DELETE FROM batched WHERE file = ?", file)
                self._db.run("DELETE FROM batches WHERE file = ?", file)
            with suppress(openai.APIError):
                self._client.files.delete(file)  # It holds the images.
            if batch.status == "failed":
                errors = batch.errors.data if batch.errors else None
                said = "; ".join(error.message or "" for error in errors or [])
                raise EditwrightError(
                    f"The endpoint refused batch {batch.id}: {said[:300]}. "
                    "Fix that, or lower `batch_megabytes`, and run this again."
                )

    def _send(self, stream: IO[bytes], described: dict[str, str]) -> None:
        stream.seek(0)
        with self._explaining_errors():
            file = self._client.files.create(file=("editwright.jsonl", stream), purpose="batch").id
            with self._db.transaction():
                self._db.run("INSERT INTO batches VALUES (?, NULL, ?)", file, self._owner)
                rows = [(key, file, request) for key, request in described.items()]
                self._db.run_many("INSERT INTO batched VALUES (?, ?, ?)", rows)
            id = self._start(file, maybe_started=False)
            notice(f"Sent {len(described):,} requests as batch {id}.")
        stream.seek(0)
        stream.truncate()

    def _start(self, file: str, *, maybe_started: bool) -> str:
        """Start a batch on an uploaded file, unless an interrupted run did so already. Returns its id."""
        batch = None
        if maybe_started:
            listed = self._client.batches.list(limit=100)
            batch = next((earlier for earlier in listed if earlier.input_file_id == file), None)
        if batch is None:
            batch = self._client.batches.create(input_file_id=file, endpoint=_ROUTE, completion_window="24h")
        self._db.run("UPDATE batches SET id = ? WHERE file = ?", batch.id, file)
        return batch.id

    def _read_results(self, file: str, waiting: dict[str, str]) -> None:
        with self._client.files.with_streaming_response.content(file) as content:
            for line in content.iter_lines():
                if line:
                    self._keep_result(json.loads(line), waiting)

    def _keep_result(self, line: dict[str, Any], waiting: dict[str, str]) -> None:
        """Store one request's reply or note its failure, and take it out of `waiting`."""
        key = line.get("custom_id", "")
        if key not in waiting:
            return
        response = line.get("response") or {}
        described = waiting.pop(key)
        try:
            if response.get("status_code") != 200:
                error = line.get("error") or (response.get("body") or {}).get("error") or {}
                raise CallFailed(
                    f"its batch gave an error: {str(error.get('message', response.get('status_code')))[:200]}"
                )
            self._vlm.keep(key, described, json.dumps(response.get("body")), batch=True)
        except CallFailed as failure:
            self._vlm.unanswered[key] = str(failure)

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
            raise EditwrightError(
                f"{self._endpoint.cause_of(error)}. Run this again; no request is sent twice."
            ) from error
        except openai.APIConnectionError as error:
            raise EditwrightError(
                f"{self._settings.url} did not answer. Run this again; no request is sent twice."
            ) from error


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
