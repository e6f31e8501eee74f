"""Editing models that `generate` can run: what each provides, an image-edit endpoint, and a Python function."""

import base64
import gc
import importlib
import importlib.util
import inspect
import io
import sys
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

import httpx  # Not on first use: the endpoint's client, in another thread, would find it half imported.
from PIL import Image
from pydantic import ValidationError

from ...core.errors import EditwrightError, describe, first_line
from ...core.formats.hashing import digest, digest_file
from ...core.images import UnreadableImage, decode, encode
from ...core.models import CallFailed
from ...core.models.replies.text import loaded, storable
from ...core.models.setup import ModelSetup, Purpose
from ...core.progress import notice
from ...core.settings import Client
from ...core.workspace.database import Database
from ...core.workspace.folder import Workspace
from .options import Options
from .uploads import opened, uploads

EditFunction = Callable[..., Image.Image]  # of a list of images, an instruction and any options

_MOST_BYTES = 64_000_000  # in a reply with an image, or in a download
_MOST_UPLOAD_BYTES = 20_000_000  # for each source image
_HOSTED_CONCURRENCY = 4
_SET_BY_US = ("model", "prompt", "image", "images", "stream")


class Editor(Protocol):
    """A model that edits images as an instruction says."""

    name: str
    identity: str  # changes when its outputs may
    options: Options
    concurrency: int
    stop: threading.Event  # set when the run ends early

    def close(self) -> None:
        """Free its memory."""
        ...

    def edit(self, sources: Sequence[bytes], instruction: str) -> bytes:
        """Return the edited image's file. Raises `CallFailed` if there is none for this sample."""
        ...


def editor_for(
    editor: EditFunction | str,
    url: str | None = None,
    concurrency: int | None = None,
    key_env: str = "OPENAI_API_KEY",
    *,
    options: Options | None = None,
    root: Path = Path(),
) -> Editor:
    """`editor` is a model at `url`, diffusers:ORG/NAME, gemini:MODEL, a function, FILE.py:NAME or MODULE:NAME.

    A model's key is in the variable `key_env`, in the environment or in the .env of `root`.
    """
    options = options or {}
    if not isinstance(editor, str):
        if url or not callable(editor):
            raise EditwrightError("The editor must be a function, or the name of a model with its `url`.")
        return FunctionEditor(editor, options, concurrency or 1)
    kind, _, model = editor.partition(":")
    if kind == "diffusers":
        from .pipelines import PipelineEditor

        if url or (concurrency or 1) > 1:
            raise EditwrightError(
                "A diffusers pipeline runs in this process, one edit at a time. Leave out --url and --concurrency; "
                "--shard splits a run over GPUs."
            )
        return PipelineEditor(model, options, root)
    if kind == "gemini":
        from .gemini import GeminiEditor

        return GeminiEditor(_client(model, url, concurrency, key_env), options, root)
    if not url:
        return FileEditor(editor, options, concurrency or 1)
    return HostedEditor(_client(editor, url, concurrency, key_env), options, root)


def _client(model: str, url: str | None, concurrency: int | None, key_env: str) -> Client:
    try:
        slots = concurrency or _HOSTED_CONCURRENCY
        return Client(url=url or "", model=model, concurrency=slots, api_key_env=key_env, timeout=600)
    except ValidationError as error:
        raise EditwrightError(describe(error.errors()[0])) from error


class FunctionEditor:
    """A user's function from a list of PIL images and an instruction to a PIL image."""

    def __init__(self, function: EditFunction, options: Options, concurrency: int = 1) -> None:
        self._function = function
        self.options = options
        self.concurrency = concurrency
        self.stop = threading.Event()
        self.name = getattr(function, "__name__", type(function).__name__)
        self.identity = digest(self.name, *options.items())
        if options:
            self._check_options()

    def close(self) -> None:
        """The function is the caller's, and so is its memory."""

    def edit(self, sources: Sequence[bytes], instruction: str) -> bytes:
        images = opened(sources)
        try:
            result: object = self._function(images, instruction, **self.options)
        except Exception as error:  # The function is the user's own, and may raise anything.
            raise CallFailed(f"{type(error).__name__}: {storable(first_line(error)[:300])}") from error
        if not isinstance(result, Image.Image):
            raise CallFailed(f"{self.name} returned {type(result).__name__}, not a PIL image")
        # By way of a file, so that transparency and other modes are treated as in any saved output.
        stream = io.BytesIO()
        result.save(stream, "TIFF")
        return encode(decode(stream.getvalue()).image, lossless=True)

    def _check_options(self) -> None:
        try:
            inspect.signature(self._function).bind([], "", **self.options)
        except TypeError as error:
            raise EditwrightError(
                f"{self.name} does not take these options ({error}). Give it a keyword parameter for each, or leave "
                "them out."
            ) from None
        except ValueError:  # It has no signature, so the first call will tell.
            return


class FileEditor:
    """Such a function in a file or a module, which is loaded on first use."""

    def __init__(self, address: str, options: Options, concurrency: int = 1) -> None:
        self.options = options
        self.concurrency = concurrency
        self._loading = threading.Lock()
        self._location, _, self._function = address.rpartition(":")
        if not (self._location and self._function.isidentifier()):
            raise EditwrightError(
                f'"{address}" names no editor. Write diffusers:ORG/NAME, gemini:MODEL, FILE.py:FUNCTION, or a model '
                "with its URL."
            )
        self.name = f"{Path(self._location).name.removesuffix('.py')}-{self._function}".removesuffix("-edit")
        self._loaded: FunctionEditor | None = None
        self.stop = threading.Event()
        if self._location.endswith(".py"):
            self._module = f"editor_{Path(self._location).stem}"
            file = Path(self._location)
        else:
            self._module = self._location
            file = Path(self._location.replace(".", "/") + ".py")
        self.identity = digest(address, digest_file(file) if file.is_file() else "", *options.items())

    def close(self) -> None:
        self._loaded = None
        sys.modules.pop(self._module, None)
        free_memory()

    def edit(self, sources: Sequence[bytes], instruction: str) -> bytes:
        with self._loading:
            if self._loaded is None:
                self._loaded = FunctionEditor(self._load(), self.options)
        return self._loaded.edit(sources, instruction)

    def _load(self) -> EditFunction:
        path = Path(self._location)
        sys.path.insert(0, str(path.resolve().parent if path.suffix == ".py" else Path.cwd()))
        try:
            if path.suffix == ".py":
                spec = importlib.util.spec_from_file_location(self._module, path)
                assert spec and spec.loader
                module = importlib.util.module_from_spec(spec)
                sys.modules[spec.name] = module
                spec.loader.exec_module(module)
            else:
                module = importlib.import_module(self._location)
            return getattr(module, self._function)
        except Exception as error:
            raise EditwrightError(
                f"Cannot load {self._function} from {self._location} ({type(error).__name__}: {first_line(error)}). "
                "Check the name, and that the file runs."
            ) from error


class HostedEditor:
    """A model behind OpenAI's `images/edits` route."""

    def __init__(self, settings: Client, options: Options, root: Path) -> None:
        from ...core.models.endpoint import Endpoint

        for name in _SET_BY_US:
            if name in options:
                raise EditwrightError(f"`{name}` cannot be an option, since `generate` sets it. Leave it out.")
        self.options = options
        self.name = settings.public_name
        self.concurrency = settings.concurrency
        self._settings = settings
        purpose = Purpose("in --url and --editor, or --teacher-url and --teacher", judging=True)
        # An editor's images go straight to their folder, so its workspace serves only for the key in .env.
        setup = ModelSetup.of(Workspace(root, root, Database(None), None), settings, 1024, purpose)
        self.stop = threading.Event()
        self._endpoint = Endpoint(setup, self.stop)
        self._first_call = threading.Lock()  # taken by one thread, and never given back
        self.identity = digest(settings.url, settings.model, *options.items())

    def close(self) -> None:
        self._endpoint.client.close()

    def edit(self, sources: Sequence[bytes], instruction: str) -> bytes:
        if self._first_call.acquire(blocking=False):
            notice(f"Sending source images and instructions to {self._settings.url}.")
        files = [
            (f"image-{number}{upload.suffix}", upload.data, upload.media_type)
            for number, upload in enumerate(uploads(sources, _MOST_UPLOAD_BYTES), 1)
        ]
        create = self._endpoint.client.images.with_streaming_response.edit
        fields = {"model": self._settings.model, "prompt": instruction, "image": files if len(files) > 1 else files[0]}
        raw = self._endpoint.with_retries(lambda: create(**fields, extra_body=self.options or None), _MOST_BYTES)
        _check_size(len(raw))
        try:
            first = loaded(raw)["data"][0]
            data = base64.b64decode(first["b64_json"]) if first.get("b64_json") else _download(first["url"])
            decoded = decode(data)
        except (ValueError, LookupError, TypeError, AttributeError, UnreadableImage):
            raise CallFailed(f"the endpoint sent no image: {raw[:120]!r}") from None
        return encode(decoded.image, lossless=True)


def free_memory() -> None:
    gc.collect()
    if "torch" in sys.modules:
        sys.modules["torch"].cuda.empty_cache()


def _check_size(length: int) -> None:
    if length > _MOST_BYTES:
        raise CallFailed(f"the reply is larger than {_MOST_BYTES // 10**6} MB")


def _download(url: str) -> bytes:
    from ...core.models.endpoint import read_at_most

    if url.startswith("data:"):
        return base64.b64decode(url.partition(",")[2])
    try:
        with httpx.stream("GET", url, timeout=120, follow_redirects=True) as response:
            data = read_at_most(response.raise_for_status().iter_bytes(), _MOST_BYTES)
    except (httpx.HTTPError, httpx.InvalidURL, OverflowError) as error:
        raise CallFailed(
            f"the image at the address that the endpoint gave cannot be fetched ({type(error).__name__})"
        ) from error
    _check_size(len(data))
    return bytes(data)
