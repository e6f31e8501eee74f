"""Finding a model's files, and pinning them so that a project never switches silently."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from ..errors import EditwrightError, first_line
from ..formats.files import shared_cache, write_atomically
from ..formats.hashing import digest, digest_file
from ..progress import notice
from ..workspace.folder import Workspace
from .setup import DRAFTING, Purpose

_SMALL_FILES = ["*.json", "*.txt", "*.jinja", "*.model"]
_WEIGHTS = (["open_clip_model.safetensors"], ["model*.safetensors"], ["*pytorch_model*.bin"])


@dataclass(frozen=True)
class PinnedModel:
    """A model at one fixed revision, on the Hugging Face Hub or in a local folder."""

    name: str  # safe to publish: a hub id, or a folder's last part
    revision: str
    local: Path | None = None

    @property
    def identity(self) -> str:
        return f"{self.name}@{self.revision[:12]}"

    def folder(self) -> Path:
        return self.local or _download(self.name, self.revision)


def pin(workspace: Workspace, name: str, purpose: Purpose = DRAFTING) -> PinnedModel:
    """Fix a model's revision on first use. `name` is a hub id, optionally with `@revision`, or a folder."""
    name = re.sub(r"^(hf-hub|local-dir):", "", name)
    stored = workspace.db.fact(f"pin:{name}")
    folder = workspace.resolve(name)
    if folder.is_dir():
        return _pin_folder(workspace, name, folder, stored)
    repository, _, wanted = name.partition("@")
    if not re.fullmatch(r"\w[\w.-]*/[\w.-]+", repository):
        raise EditwrightError(
            f'The model "{name}" is neither a folder nor a Hugging Face id such as "org/name". Correct it; '
            f"for a hosted model, also set `url` {purpose.where}."
        )
    if not isinstance(stored, str):
        stored = _download(repository, wanted or None).name
        workspace.db.set_fact(f"pin:{name}", stored)
    return PinnedModel(repository, stored)


def can_download(repository: str, file: str) -> bool:
    quiet_libraries()
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download(repository, file)
    except Exception:
        return False
    return True


def quiet_libraries() -> None:
    """Turn off the Hugging Face libraries' telemetry and chatter. Call this before importing one."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    if not os.isatty(2):
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")


def _pin_folder(workspace: Workspace, name: str, folder: Path, stored: dict[str, str] | None) -> PinnedModel:
    files = sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))
    stamp = digest([(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files])
    if stored is None or stored["stamp"] != stamp:
        content = digest([(path.name, digest_file(path)) for path in files])
        if stored and stored["content"] != content:
            raise EditwrightError(
                f"The model in {folder} has changed since this project first used it. "
                "Restore it, or put the new model in another folder and name that."
            )
        stored = {"stamp": stamp, "content": content}
        workspace.db.set_fact(f"pin:{name}", stored)
    return PinnedModel(folder.name, stored["content"], folder)


def _download(repository: str, revision: str | None) -> Path:
    quiet_libraries()
    try:
        folder = _cached_or_downloaded(repository, revision)
    except Exception as error:
        raise EditwrightError(
            f'Cannot download the model "{repository}" ({first_line(error)}). '
            "Check the name and the network, or name a folder that holds the model."
        ) from error
    if folder is None:
        raise EditwrightError(f'"{repository}" has no PyTorch weights. Name another model.')
    return folder


def _cached_or_downloaded(repository: str, revision: str | None) -> Path | None:
    cached = _snapshot(repository, revision, offline=True)
    # Another library may have cached the weights alone, so only a download of ours counts as whole.
    if cached and _download_marker(cached).exists():
        return cached
    notice(f"Checking {repository}" if cached else f"Downloading {repository}")
    try:
        cached = _snapshot(repository, revision, offline=False)
        if cached:
            write_atomically(_download_marker(cached), repository)
    except Exception:
        # With no network, a cached copy that has its configuration will do.
        if not (cached and any(cached.glob("*config.json"))):
            raise
    return cached


def _snapshot(repository: str, revision: str | None, *, offline: bool) -> Path | None:
    """The repository's folder, with weights in the first format that it has. None if it has none."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import LocalEntryNotFoundError

    for weights in _WEIGHTS:
        try:
            folder = snapshot_download(
                repository, revision=revision, allow_patterns=_SMALL_FILES + weights, local_files_only=offline
            )
        except LocalEntryNotFoundError:
            if offline:
                continue
            raise
        if any(Path(folder).glob(weights[0])):
            return Path(folder)
    return None


def _download_marker(folder: Path) -> Path:
    return shared_cache() / "downloaded" / digest(str(folder))[:24]
