"""Gemini's image models as editors, through Google's SDK. Its OpenAI-compatible API cannot edit images."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import httpx
from pydantic import ValidationError

from ...core.errors import EditwrightError, first_line, suggest
from ...core.formats.hashing import digest
from ...core.images import UnreadableImage, decode, encode
from ...core.models import CallFailed
from ...core.models.replies.text import excerpt
from ...core.progress import notice
from ...core.retrying import backoff, is_transient, retry_after
from ...core.settings import Client
from ...core.workspace.folder import secret_in
from .options import Options
from .uploads import uploads

try:
    from google import genai
    from google.genai import errors, types
except ImportError as missing:
    raise EditwrightError(
        "This editor needs the `gemini` extra: run `pip install '.[gemini]'` in Editwright's folder."
    ) from missing

_KEY_NAMES = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
_MOST_UPLOAD_BYTES = 14_000_000  # for all of a request's images, which in base64 stay under 20 MB
_LONGEST_WAIT = 120.0  # seconds


class GeminiEditor:
    """A Gemini model that answers with images. `settings.url` is empty for Google's own address."""

    def __init__(self, settings: Client, options: Options, root: Path) -> None:
        self.name = settings.model
        self.options = options
        self.concurrency = settings.concurrency
        self.identity = digest("gemini", settings.url, settings.model, options)
        self.stop = threading.Event()
        self._settings = settings
        self._where = settings.url or "Google's Gemini API"
        self._config = _config(options)
        self._first_call = threading.Lock()  # taken by one thread, and never given back
        # The usual variable holds OpenAI's key, which must not go to Google.
        names = _KEY_NAMES if settings.api_key_env == "OPENAI_API_KEY" else (settings.api_key_env,)
        self._key_name = next((name for name in names if secret_in(root, name)), names[0])
        self._key = secret_in(root, self._key_name)
        if not (self._key and self._key.isascii() and self._key.isprintable()):
            raise EditwrightError(f"Gemini needs a key. Set {self._key_name} in .env.")
        http = types.HttpOptions(
            base_url=settings.url or None,
            timeout=round(1000 * settings.timeout),
            retry_options=types.HttpRetryOptions(attempts=1),  # Ours end when the run is stopped.
        )
        self._client = genai.Client(vertexai=False, api_key=self._key, http_options=http)

    def close(self) -> None:
        self._client.close()

    def edit(self, sources: Sequence[bytes], instruction: str) -> bytes:
        if self._first_call.acquire(blocking=False):
            notice(f"Sending source images and instructions to {self._where}.")
        files = uploads(sources, _MOST_UPLOAD_BYTES // len(sources))
        parts = [types.Part.from_bytes(data=file.data, mime_type=file.media_type) for file in files]
        response = self._with_retries(types.Content(role="user", parts=[*parts, types.Part(text=instruction)]))
        # A model that thinks sends its drafts too.
        final = [part for part in response.parts or () if not part.thought]
        images = [part.inline_data.data for part in final if part.inline_data and part.inline_data.data]
        if not images:
            raise CallFailed(f"Gemini sent no image ({_why_no_image(response, final)})")
        try:
            return encode(decode(images[-1]).image, lossless=True)
        except UnreadableImage as error:
            raise CallFailed(f"Gemini's image cannot be read ({error.reason})") from None

    def _with_retries(self, content: types.Content) -> types.GenerateContentResponse:
        attempt = 0
        while not self.stop.is_set():
            wait = backoff(attempt)
            try:
                return self._client.models.generate_content(model=self.name, contents=content, config=self._config)
            except errors.APIError as error:
                cause = self._cause_of(error)
                if not is_transient(error.code):
                    raise CallFailed(cause) from None
                wait = max(wait, _asked_wait(error))
            except (ValueError, TypeError, AttributeError) as error:  # The SDK raises these for an odd reply.
                raise CallFailed(f"Gemini's reply cannot be read ({excerpt(first_line(error), 120)})") from None
            except Exception as error:
                if not isinstance(error, httpx.HTTPError) and not type(error).__module__.startswith("httpx"):
                    raise
                if type(error).__name__.startswith("Connect") and attempt >= 2:
                    raise EditwrightError(f"Cannot connect to {self._where}. Check the network.") from None
                cause = f"Gemini did not answer ({type(error).__name__})"
            if attempt >= self._settings.retries or wait > _LONGEST_WAIT:
                raise CallFailed(f"{cause} (tried {attempt + 1} times)" if attempt else cause)
            self.stop.wait(wait)
            attempt += 1
        raise CallFailed("the run was stopped")

    def _cause_of(self, error: errors.APIError) -> str:
        """Put an error into words. Raises at once for a fault that every other request would meet too."""
        said = excerpt(str(error.message or "").replace(self._key, "[key]"), 200).rstrip(".")
        cause = f"HTTP {error.code} from Gemini: {said}"
        if error.code in (401, 403) or "API key" in said:
            raise EditwrightError(f"{cause}. Set {self._key_name} in .env to a key that may use {self.name}.")
        if error.code == 404:
            raise EditwrightError(f"{cause}. Check the model's name in --editor.")
        return cause


def _config(options: Options) -> types.GenerateContentConfig:
    """Options about the image, such as `aspect_ratio`, go into `image_config`."""
    of_image = types.ImageConfig.model_fields.keys()
    known = (of_image | types.GenerateContentConfig.model_fields.keys()) - {"http_options", "image_config"}
    fields: dict[str, Any] = {
        "response_modalities": ["TEXT", "IMAGE"],
        "automatic_function_calling": {"disable": True},
    }
    for name, value in options.items():
        if name not in known:
            fix = suggest(name, known) or " It takes aspect_ratio, image_size, seed and temperature, among others."
            raise EditwrightError(f"Gemini takes no option `{name}`.{fix}")
        if name in of_image:
            fields.setdefault("image_config", {})[name] = value
        else:
            fields[name] = value
    try:
        return types.GenerateContentConfig.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        raise EditwrightError(f"Gemini's option `{problem['loc'][-1]}`: {problem['msg']}.") from None


def _asked_wait(error: errors.APIError) -> float:
    """In seconds. Google gives it in the body, as in "retryDelay": "31s"."""
    match error.details:
        case {"error": {"details": list() as details}}:
            for detail in details:
                if isinstance(detail, dict) and "retryDelay" in detail:
                    return retry_after({"retry-after": str(detail["retryDelay"]).removesuffix("s")}) or 0
    return retry_after(getattr(error.response, "headers", {})) or 0


def _why_no_image(response: types.GenerateContentResponse, parts: Sequence[types.Part]) -> str:
    feedback = response.prompt_feedback
    if feedback and feedback.block_reason:
        return f"it blocked the request: {feedback.block_reason.value}"
    said = "".join(part.text or "" for part in parts)
    if said:
        return f"it said: {excerpt(said, 200)}"
    finish = response.candidates[0].finish_reason if response.candidates else None
    return f"it ended with {finish.value}" if finish else "it gave no reason"
