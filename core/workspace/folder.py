"""A `work` folder, opened: a project has one, and so has a folder of results."""

import io
import os
import shutil
import tempfile
from collections.abc import Generator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..errors import EditwrightError
from ..formats.files import read_text
from ..progress import notice
from .assets import Assets
from .database import Database

# A dry run may do all that a writer does, but on copies that are thrown away.
Access = Literal["read", "write", "dry-run"]


class Busy(EditwrightError):
    """Another command holds the workspace."""


@dataclass(frozen=True)
class Workspace:
    """Where images and model replies are kept. It is all that a model client needs."""

    root: Path  # holds .env; the paths in settings are relative to it
    work: Path
    db: Database
    scratch: Path | None  # in a dry run, the temporary folder that takes every write

    @property
    def assets(self) -> Assets:
        return Assets(self.work / "images", self.scratch / "images" if self.scratch else None)

    def writable(self, name: str) -> Path:
        """A file under `work` that is about to be changed. A dry run gets a copy."""
        if self.scratch is None:
            return self.work / name
        copy = self.scratch / name
        if (self.work / name).is_file() and not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.work / name, copy)
        return copy

    def resolve(self, path: str) -> Path:
        """A path as the settings give it."""
        return self.root / Path(path).expanduser()

    def secret(self, name: str) -> str:
        return secret_in(self.root, name)

    def set_secrets(self, values: Mapping[str, str]) -> None:
        """Write them to .env, which only its owner may read."""
        from dotenv import set_key

        path = self.root / ".env"
        path.touch(0o600)
        for name, value in values.items():
            set_key(path, name, value, quote_mode="never")
        path.chmod(0o600)


def secret_in(root: Path, name: str) -> str:
    """Read a key or token from the folder's .env, or else from the environment."""
    from dotenv import dotenv_values

    path = root / ".env"
    stored = dotenv_values(stream=io.StringIO(read_text(path) if path.is_file() else ""), interpolate=False)
    return (stored.get(name) or os.environ.get(name) or "").strip()


@contextmanager
def open_workspace(root: Path, work: Path, access: Access = "write") -> Generator[Workspace]:
    """Only a writer creates the folder, and it holds a lock that the system frees if the process dies."""
    state = work / "state.db"
    with ExitStack() as stack:
        scratch = None
        if access == "write":
            stack.enter_context(_locked(work))
        elif access == "dry-run":
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="editwright-")))
        is_stored = state.is_file() and state.stat().st_size > 0
        if not is_stored and any((work / name).is_dir() for name in ("images", "embeddings", "imported")):
            notice(
                f"Warning: {state} is gone, and with it the decisions and the paid model replies. Restore it from a "
                "backup. Without it, people must review again and models are asked again."
            )
        on_disk = access == "write" or is_stored
        db = stack.enter_context(closing(Database(state if on_disk else None, reader=access != "write")))
        if scratch:
            db = stack.enter_context(closing(db.copy_in_memory()))
        yield Workspace(root, work, db, scratch)


@contextmanager
def _locked(work: Path) -> Generator[None]:
    from filelock import FileLock, Timeout

    work.mkdir(parents=True, exist_ok=True)
    lock = FileLock(work / "lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise Busy(
            f"Another Editwright command is writing to {work.parent}. Wait for it to finish, or stop it."
        ) from None
    try:
        yield
    finally:
        lock.release()
