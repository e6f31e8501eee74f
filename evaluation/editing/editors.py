"""Editing models that `generate` can run: an image-edit endpoint, or a Python function."""

import base64
import gc
import importlib
import importlib.util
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
from ...core.workspace.assets import suffix_of
from ...core.workspace.database import Database
from ...core.workspace.folder import Workspace

EditFunction = Callable[[list[Image.Image], str], Image.Image]

_MOST_BYTES = 64_000_000  # in a reply with an image, or in a download


class Editor(Protocol):
    """A model that edits images as an instruction says."""

    name: str
    identity: str  # changes when its outputs may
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
    concurrency: int = 4,
    key_env: str = "OPENAI_API_KEY",
    *,
    root: Path = Path(),
) -> Editor:
    """`editor` is a model at `url`, or else a function, itself or as FILE.py:NAME or MODULE:NAME.

    A model's key is in the variable `key_env`, in the environment or in the .env of `root`.
    """
    if not isinstance(editor, str):
        if url or not callable(editor):
            raise EditwrightError("The editor must be a function, or the name of a model with its `url`.")
        return FunctionEditor(editor)
    if not url:
        return FileEditor(editor)
    try:
        return HostedEditor(
            Client(url=url, model=editor, concurrency=concurrency, api_key_env=key_env, timeout=600), root
        )
    except ValidationError as error:
        raise EditwrightError(describe(error.errors()[0])) from error


class FunctionEditor:
    """A user's function from a list of PIL images and an instruction to a PIL image."""

    concurrency = 1

    def __init__(self, function: EditFunction) -> None:
        self._function = function
        self.stop = threading.Event()
        self.name = getattr(function, "__name__", type(function).__name__)
        self.identity = digest(self.name)

    def close(self) -> None:
        """The function is the caller's, and so is its memory."""

    def edit(self, sources: Sequence[bytes], instruction: str) -> bytes:
        try:
            result: object = self._function([decode(source).image for source in sources], instruction)
        except Exception as error:  # The function is the user's own, and may raise anything.
            raise CallFailed(f"{type(error).__name__}: {storable(first_line(error)[:300])}") from error
        if not isinstance(result, Image.Image):
            raise CallFailed(f"{self.name} returned {type(result).__name__}, not a PIL image")
        # By way of a file, so that transparency and other modes are treated as in any saved output.
        stream = io.BytesIO()
        result.save(stream, "TIFF")
        return encode(decode(stream.getvalue()).image, lossless=True)


class FileEditor:
    """Such a function in a file or a module, which is loaded on first use."""

    concurrency = 1

    def __init__(self, address: str) -> None:
        self._location, _, self._function = address.rpartition(":")
        if not (self._location and self._function.isidentifier()):
            raise EditwrightError(f'"{address}" names no editor. Write FILE.py:FUNCTION, or a model with its URL.')
        self.name = f"{Path(self._location).name.removesuffix('.py')}-{self._function}".removesuffix("-edit")
        self._loaded: FunctionEditor | None = None
        self.stop = threading.Event()
        if self._location.endswith(".py"):
            self._module = f"editor_{Path(self._location).stem}"
            file = Path(self._location)
        else:
            self._module = self._location
            file = Path(self._location.replace(".", "/") + ".py")
        self.identity = digest(address, digest_file(file) if file.is_file() else "")

    def close(self) -> None:
        self._loaded = None
        sys.modules.pop(self._module, None)
        gc.collect()
        if "torch" in sys.modules:
            sys.modules["torch"].cuda.empty_cache()

    def edit(self, sources: Sequence[bytes], instruction: str) -> bytes:
        if self._loaded is None:
            self._loaded = FunctionEditor(self._load())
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

    def __init__(self, settings: Client, root: Path) -> None:
        from ...core.models.endpoint import Endpoint

        self.name = settings.public_name
        self.concurrency = settings.concurrency
        self._settings = settings
        purpose = Purpose("in --url and --editor, or --teacher-url and --teacher", judging=True)
        # An editor's images go straight to their folder, so its workspace serves only for the key in .env.
        setup = ModelSetup.of(Workspace(root, root, Database(None), None), settings, 1024, purpose)
        self.stop = threading.Event()
        self._endpoint = Endpoint(setup, self.stop)
        self._first_call = threading.Lock()  # taken by one thread, and never given back
        self.identity = digest(settings.url, settings.model)

    def close(self) -> None:
        self._endpoint.client.close()

    def edit(self, sources: Sequence[bytes], instruction: str) -> bytes:
        if self._first_call.acquire(blocking=False):
            notice(f"Sending source images and instructions to {self._settings.url}.")
        files = [
            (f"image-{n}{suffix_of(data)}", data, "image/png" if suffix_of(data) == ".png" else "image/jpeg")
            for n, data in enumerate(sources, 1)
        ]
        create = self._endpoint.client.images.with_streaming_response.edit
        options = {"model": self._settings.model, "prompt": instruction, "image": files if len(files) > 1 else files[0]}
        raw = self._endpoint.with_retries(lambda: create(**options), _MOST_BYTES)
        _check_size(len(raw))
        try:
            first = loaded(raw)["data"][0]
            data = base64.b64decode(first["b64_json"]) if first.get("b64_json") else _download(first["url"])
            decoded = decode(data)
        except (ValueError, LookupError, TypeError, AttributeError, UnreadableImage):
            raise CallFailed(f"the endpoint sent no image: {raw[:120]!r}") from None
        return encode(decoded.image, lossless=True)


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
