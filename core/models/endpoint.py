"""Any OpenAI-compatible chat endpoint."""

import threading
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import cycle
from typing import Any

import openai

from ..errors import EditwrightError
from ..formats.hashing import digest
from ..progress import notice
from ..retrying import backoff, is_transient, retry_after
from .messages import CallFailed, Request
from .setup import ModelSetup

_LONGEST_WAIT = 900.0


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
        # Local servers need no key, but the client refuses an empty one.
        self.client = openai.OpenAI(
            base_url=settings.url, api_key=self._key or "none", timeout=settings.timeout, max_retries=0
        )

    def describe(self, request: Request) -> dict[str, Any]:
        shown = {"images": request.images, "max_side": self._settings.max_side, "turns": request.turns}
        return shown | self._parameters()

    def body(self, request: Request) -> dict[str, Any]:
        return {"messages": self._messages(request), **self._parameters()}

    def send(self, request: Request) -> str:
        body = self.body(request)
        self.say_what_leaves()
        return self.with_retries(lambda: self.client.chat.completions.with_raw_response.create(**body).text)

    def with_retries(self, call: Callable[[], str]) -> str:
        """Call until it succeeds. Raises `CallFailed`, or `EditwrightError` if no other call could succeed either."""
        attempt = 0
        while not self._stop.is_set():
            try:
                return call()
            except openai.APIStatusError as error:
                cause = self.cause_of(error)
                asked_wait = retry_after(error.response.headers)
                may_pass = is_transient(error.status_code)
            except openai.APIConnectionError as error:
                cause = self._cause_of_silence(error, attempt)
                asked_wait = None
                may_pass = True
            if asked_wait is not None and asked_wait > _LONGEST_WAIT:
                raise EditwrightError(f"{cause}, and asks for a wait of {asked_wait:.0f} s. Run this again later.")
            if not may_pass or attempt == self._settings.retries:
                raise CallFailed(f"{cause} (tried {attempt + 1} times)" if attempt else cause)
            self._stop.wait(backoff(attempt) if asked_wait is None else asked_wait)
            attempt += 1
        raise CallFailed("the run was stopped")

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
            return f"Sending the release's images and texts, and the models' outputs, to {settings.url}."
        if settings.hide_faces:
            faces = "Faces that the detector finds are blurred first."
        else:
            faces = "Faces are sent as they are; `hide_faces = true` under [vlm] blurs them first."
        return (
            f"Sending the picked images (at most {settings.max_side} px, with no metadata or file names), "
            f"the tasks' texts and reviewers' reasons for rejection to {settings.url}. {faces}"
        )

    def _parameters(self) -> dict[str, Any]:
        """The request's parameters, but only those that are set: servers differ in which they refuse."""
        settings = self._settings
        limit = "max_completion_tokens" if "//api.openai.com" in settings.url else "max_tokens"
        given = {"model": settings.model, limit: settings.max_tokens, "temperature": settings.temperature}
        return {name: value for name, value in given.items() if value is not None}

    def _messages(self, request: Request) -> list[dict[str, Any]]:
        parts: list[dict[str, Any]] = []
        for number, name in enumerate(request.images, 1):
            if len(request.images) > 1:
                parts.append({"type": "text", "text": f"Image {number}:"})
            url = self._data_url(name)
            parts.append({"type": "image_url", "image_url": {"url": url}})
        first, *later = request.turns
        messages = [{"role": "user", "content": [*parts, {"type": "text", "text": first}]}]
        for role, text in zip(cycle(("assistant", "user")), later):
            messages.append({"role": role, "content": text})
        return messages

    def cause_of(self, error: openai.APIStatusError) -> str:
        """Put an HTTP error into words. Raises at once for a fault that every other request would meet too."""
        settings = self._settings
        status = error.status_code
        detail = self._detail_of(error)
        cause = f"HTTP {status} from the endpoint"
        if detail:
            cause += f": {detail[:200].rstrip('.')}"
        # Gemini reports a wrong key as a bad request.
        if status in (401, 403) or (status == 400 and "api key" in detail.lower()):
            raise EditwrightError(
                f"{settings.url} refused {'the key' if self._key else 'a request with no key'} (HTTP {status}). "
                f"Set {settings.api_key_env} in .env to a key that may use {settings.model}."
            )
        if status in (404, 405):
            raise EditwrightError(f"{cause}. Check `url` (it usually ends in /v1) and `model` {self._where}.")
        if status == 402 or error.code == "insufficient_quota":
            raise EditwrightError(f"{cause}. The account is out of credit: add some and run this again.")
        return cause

    def _detail_of(self, error: openai.APIStatusError) -> str:
        """The server's own words on one line, without the key."""
        said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        text = str(said or "")
        if self._key:
            text = text.replace(self._key, "[key]")
        return " ".join(text.split())

    def _cause_of_silence(self, error: openai.APIConnectionError, attempt: int) -> str:
        if type(error.__cause__).__name__.startswith("Connect") and attempt >= min(2, self._settings.retries):
            raise EditwrightError(
                f"Cannot connect to {self._settings.url}. Start the server, or correct `url` {self._where}."
            )
        if isinstance(error, openai.APITimeoutError):
            return f"the endpoint did not answer within {self._settings.timeout:g} s"
        return "the endpoint closed the connection without a reply"
