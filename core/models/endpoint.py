"""Any OpenAI-compatible chat endpoint."""

import re
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from functools import lru_cache, partial
from itertools import cycle
from typing import Any

import openai

from ..errors import EditwrightError
from ..formats.hashing import digest
from ..progress import notice
from ..retrying import backoff, is_transient, retry_after
from ..settings import VARIABLE
from .messages import CallFailed, Moderated, Request
from .replies.errors import ServerError
from .replies.text import MOST_BYTES, excerpt
from .setup import ModelSetup

_LONGEST_WAIT = 900.0  # seconds
_RATE_LIMIT_PATIENCE = 120.0  # seconds; most limits are counted by the minute
_AZURE_OPENAI = re.compile(r"//[^/]*\.(openai\.azure\.|cognitiveservices\.azure\.|azure[^/]*/openai)")


class _Rejected(Exception):
    """The server answered with an error."""

    def __init__(self, error: ServerError, headers: Mapping[str, str]) -> None:
        self.error = error
        self.wait = retry_after(headers)


class Endpoint:
    """The back end that sends requests to a server with OpenAI's chat API."""

    def __init__(self, setup: ModelSetup, stop: threading.Event) -> None:
        settings = setup.settings
        self._settings = settings
        self.name = settings.public_name
        self._judging = setup.purpose.judging
        self._where = setup.purpose.where
        self.concurrency = settings.concurrency
        self._db = setup.workspace.db
        self._stop = stop
        self._renames_limit = _AZURE_OPENAI.search(settings.url) is not None
        self._limit_outlasts_patience = False  # until a request gets through again
        self._first_rate_limit = threading.Lock()  # taken by one thread, and never given back
        assets = setup.workspace.assets
        if self._judging:  # A judge gets images as its release prescribes, and they are stored so.
            data_url = assets.own_data_url
        else:
            data_url = partial(assets.data_url, max_side=settings.max_side, quality=90)
        # A sample's images are sent several times in a row.
        self._data_url = lru_cache(4 * settings.concurrency)(data_url)
        self._key = setup.workspace.secret(settings.api_key_env)
        if not (self._key.isascii() and self._key.isprintable()):
            raise EditwrightError(f"{settings.api_key_env} has characters that no key has. Copy it again.")
        headers, self._header_secrets = _filled_headers(setup)
        # Local servers need no key, but the client refuses an empty one.
        self.client = openai.OpenAI(
            base_url=settings.url,
            api_key=self._key or "none",
            timeout=settings.timeout,
            max_retries=0,
            default_headers=headers,
        )

    def describe(self, request: Request) -> dict[str, Any]:
        shown = {"images": request.images, "max_side": self._settings.max_side, "turns": request.turns}
        return shown | self._parameters() | self._settings.request_options

    def body(self, request: Request) -> dict[str, Any]:
        """The JSON that is sent, directly or in a batch."""
        return self._arguments(request) | self._settings.extra_body

    def _arguments(self, request: Request) -> dict[str, Any]:
        """The part of the body that OpenAI's client takes by name."""
        parameters = self._parameters()
        # Only here, since stored replies have the other name in their keys.
        if self._renames_limit and "max_tokens" in parameters:
            parameters["max_completion_tokens"] = parameters.pop("max_tokens")
        return {"messages": self._messages(request), **parameters}

    def send(self, request: Request) -> str:
        self.say_what_leaves()
        create = self.client.chat.completions.with_streaming_response.create
        body = self._arguments(request)
        extra = self._settings.extra_body or None
        try:
            return self.with_retries(lambda: create(**body, extra_body=extra), MOST_BYTES)
        except CallFailed as failure:
            if "max_tokens" not in body or "max_completion_tokens" not in str(failure):
                raise
        self._renames_limit = True  # It is a reasoning model behind an address that does not show so.
        return self.send(request)

    def with_retries(self, call: Callable[[], AbstractContextManager[Any]], most_bytes: int) -> str:
        """Call until it succeeds, and return the body, which is longer than `most_bytes` if it was not read whole.

        Raises `CallFailed`, or `EditwrightError` if no other call could succeed either.
        """
        attempt = 0
        waited = 0.0
        while not self._stop.is_set():
            asked_wait = None
            rate_limited = False
            try:
                body = _body_of(call, most_bytes)
            except _Rejected as rejected:
                cause = self.cause_of(rejected.error)
                if rejected.error.is_moderation:
                    raise Moderated(cause) from None
                if not is_transient(rejected.error.status):
                    raise CallFailed(cause) from None
                asked_wait = rejected.wait
                rate_limited = rejected.error.status == 429 and asked_wait != 0
            except openai.APIConnectionError as error:
                cause = self._cause_of_silence(error, attempt)
            else:
                self._limit_outlasts_patience = False
                return body
            if asked_wait is not None and asked_wait > _LONGEST_WAIT:
                raise EditwrightError(f"{cause}, and asks for a wait of {asked_wait:.0f} s. Run this again later.")
            wait = backoff(attempt) if asked_wait is None else asked_wait
            if attempt >= self._settings.retries:
                if not (rate_limited and self._waits_out_rate_limit(waited)):
                    raise CallFailed(f"{cause} (tried {attempt + 1} times)" if attempt else cause)
                wait = max(wait, backoff(attempt))
            self._stop.wait(wait)
            waited += wait
            attempt += 1
        raise CallFailed("the run was stopped")

    def _waits_out_rate_limit(self, waited: float) -> bool:
        """Whether to go on past `retries`. Once one request has waited in vain, the next ones need not."""
        if waited >= _RATE_LIMIT_PATIENCE:
            self._limit_outlasts_patience = True
        if self._limit_outlasts_patience or not self._settings.retries:
            return False
        if self._first_rate_limit.acquire(blocking=False):
            notice(f"Waiting for the rate limit of {self._settings.url} to pass. A lower `concurrency` may avoid it.")
        return True

    def say_what_leaves(self) -> None:
        """Tell the user what is sent: once for each endpoint, and again if `hide_faces` changes."""
        settings = self._settings
        told = "told:" + digest(settings.url, settings.hide_faces)
        with self._db.transaction():
            if not self._db.fact(told):
                notice(self._what_leaves())
                self._db.set_fact(told, True)

    def _what_leaves(self) -> str:
        settings = self._settings
        if self._judging:
            return f"Sending the samples' images and texts, and the models' outputs, to {settings.url}."
        if settings.hide_faces:
            faces = "Faces that the detector finds are blurred first."
        else:
            faces = "Faces are sent as they are; `hide_faces = true` under [vlm] blurs them first."
        return (
            f"Sending the picked images and any candidates for `needs` "
            f"(at most {settings.max_side} px, with no metadata or file names), "
            f"the tasks' texts and reviewers' reasons for rejection to {settings.url}. {faces}"
        )

    def _parameters(self) -> dict[str, Any]:
        """The request's parameters, but only those that are set: servers differ in which they refuse."""
        settings = self._settings
        limit = "max_completion_tokens" if "//api.openai.com" in settings.url else "max_tokens"
        given = {
            "model": settings.model,
            limit: settings.max_tokens,
            "temperature": settings.temperature,
            "reasoning_effort": settings.reasoning_effort,
        }
        return {name: value for name, value in given.items() if value is not None}

    def _messages(self, request: Request) -> list[dict[str, Any]]:
        parts: list[dict[str, Any]] = []
        for number, name in enumerate(request.images, 1):
            if len(request.images) > 1:
                parts.append({"type": "text", "text": f"Image {number}:"})
            image = {"url": self._data_url(name)}
            if self._settings.image_detail:
                image["detail"] = self._settings.image_detail
            parts.append({"type": "image_url", "image_url": image})
        first, *later = request.turns
        messages = [{"role": "user", "content": [*parts, {"type": "text", "text": first}]}]
        for role, text in zip(cycle(("assistant", "user")), later):
            messages.append({"role": role, "content": text})
        return messages

    def cause_of(self, error: ServerError) -> str:
        """Put an error into words. Raises at once for a fault that every other request would meet too."""
        settings = self._settings
        status = error.status
        cause = "an error from the endpoint" if status == 200 else f"HTTP {status} from the endpoint"
        if error.message:
            cause += f": {self.quoted(error)}"
        if error.is_moderation:
            return f"the provider's moderation turned it down ({cause})"
        if error.is_wrong_key:
            raise EditwrightError(
                f"{settings.url} refused {'the key' if self._key else 'a request with no key'} (HTTP {status}). "
                f"Set {settings.api_key_env} in .env to a key that may use {settings.model}."
            )
        if status in (404, 405):
            raise EditwrightError(f"{cause}. Check `url` (it usually ends in /v1) and `model` {self._where}.")
        if error.is_out_of_credit(settings.url):
            raise EditwrightError(f"{cause}. The account is out of credit: add some and run this again.")
        return cause

    def quoted(self, error: ServerError) -> str:
        """The server's own words on one line, without the key or a header's value."""
        message = error.message.replace(self._key, "[key]") if self._key else error.message
        for secret in self._header_secrets:
            message = re.sub(rf"(?<![A-Za-z0-9]){re.escape(secret)}(?![A-Za-z0-9])", "[header]", message)
        return excerpt(message, 200).rstrip(".")

    def _cause_of_silence(self, error: openai.APIConnectionError, attempt: int) -> str:
        if type(error.__cause__).__name__.startswith("Connect") and attempt >= min(2, self._settings.retries):
            raise EditwrightError(
                f"Cannot connect to {self._settings.url}. Start the server, or correct `url` {self._where}."
            )
        if isinstance(error, openai.APITimeoutError):
            return f"the endpoint did not answer within {self._settings.timeout:g} s"
        return "the endpoint closed the connection without a reply"


def _filled_headers(setup: ModelSetup) -> tuple[dict[str, str], list[str]]:
    """The headers with each ${NAME} filled in, and the texts in them that no message may show, the longest first."""
    headers = {}
    secrets = set()
    for header, template in setup.settings.headers.items():
        value = template
        for name in VARIABLE.findall(template):
            secret = setup.workspace.secret(name)
            if not secret:
                raise EditwrightError(f"The header {header} needs {name}, which is not set. Set it in .env.")
            if not (secret.isascii() and secret.isprintable()):
                raise EditwrightError(f"{name} has characters that no header has. Copy it again.")
            value = value.replace(f"${{{name}}}", secret)
            secrets.add(secret)
        headers[header] = value.strip()
        secrets.update([value.strip(), *value.split()[-1:]])
    return headers, sorted(secrets - {""}, key=len, reverse=True)


def read_at_most(parts: Iterable[bytes], most_bytes: int) -> bytearray:
    """Join the parts of a body, and stop at the first that makes it longer than `most_bytes`."""
    data = bytearray()
    for part in parts:
        data += part
        if len(data) > most_bytes:
            break
    return data


def _body_of(call: Callable[[], AbstractContextManager[Any]], most_bytes: int) -> str:
    """Make one call. Raises `_Rejected`, also for an error inside an HTTP 200, or `openai.APIConnectionError`."""
    try:
        with call() as response:
            try:
                data = read_at_most(response.iter_bytes(), most_bytes)
            except MemoryError:
                raise
            except Exception as error:  # Once a body is streaming, the client lets its transport's errors through.
                if "Timeout" in type(error).__name__:
                    raise openai.APITimeoutError(response.http_request) from error
                raise openai.APIConnectionError(request=response.http_request) from error
    except openai.APIStatusError as error:
        raise _Rejected(ServerError.of(error.status_code, error.body), error.response.headers) from None
    if len(data) > most_bytes:
        return data.decode("latin-1")  # A character for each byte, so that it stays too long.
    body = data.decode("utf-8-sig", errors="replace")
    inside = ServerError.inside(body)
    if inside:
        raise _Rejected(inside, response.headers)
    return body
