"""A curator's project: its settings, its secrets and its workspace."""

import os
from collections.abc import Generator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..errors import EditwrightError
from ..samples.tasks import Task
from ..settings import FILE_NAME, Settings, load_settings
from ..workspace.assets import Assets
from ..workspace.catalog import Catalog
from ..workspace.database import Database
from ..workspace.ledger import Ledger


class Busy(EditwrightError):
    """Another command holds the workspace."""


@dataclass(frozen=True)
class OpenProject:
    root: Path
    settings: Settings
    db: Database
    store: Path | None = None  # a workspace elsewhere, as an evaluation has
    vlm_settings: str = "under [vlm]"  # where a user corrects the model's settings

    @property
    def work(self) -> Path:
        return self.store or self.root / "work"

    @property
    def releases(self) -> Path:
        return self.root / "releases"

    @property
    def held_out(self) -> Path:
        """The private parts of releases, kept apart so that no copy of `releases` takes them along."""
        return self.root / "held-out"

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def assets(self) -> Assets:
        return Assets(self.work / "images")

    @property
    def catalog(self) -> Catalog:
        return Catalog(self.db)

    @property
    def ledger(self) -> Ledger:
        return Ledger(self.db)

    def tasks(self) -> dict[str, Task]:
        """As stage 1 last stored them, in the taxonomy's order."""
        return {task["id"]: Task.model_validate(task) for task in self.db.fact("tasks") or []}

    def set_tasks(self, tasks: Sequence[Task]) -> None:
        self.db.set_fact("tasks", [task.model_dump(mode="json") for task in tasks])

    def resolve(self, path: str) -> Path:
        """A path from the settings, which is relative to the project."""
        return self.root / Path(path).expanduser()

    def secret(self, name: str) -> str:
        return secret_in(self.root, name)


def secret_in(root: Path, name: str) -> str:
    """From the folder's .env, or else from the environment."""
    from dotenv import dotenv_values

    stored = dotenv_values(root / ".env", interpolate=False, encoding="utf-8-sig")
    return (stored.get(name) or os.environ.get(name) or "").strip()


@contextmanager
def open_project(root: Path, *, write: bool = True) -> Generator[OpenProject]:
    root = root.resolve()
    if not (root / FILE_NAME).is_file():
        raise EditwrightError(
            f"{root} is not a project: it has no {FILE_NAME}. "
            "Name one with `editwright -C DIR`, or create one with `editwright init DIR`."
        )
    settings = load_settings(root / FILE_NAME)
    with open_workspace(root / "work", write=write) as db:
        yield OpenProject(root, settings, db)


@contextmanager
def open_workspace(work: Path, *, write: bool = True) -> Generator[Database]:
    """A writer holds the workspace's lock, which the system frees if the process dies."""
    state = work / "state.db"
    with ExitStack() as stack:
        if write:
            from filelock import FileLock, Timeout

            work.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(FileLock(work / "lock", blocking=False))
            except Timeout:
                raise Busy(
                    f"Another Editwright command is writing to {work.parent}. Wait for it to finish, or stop it."
                ) from None
        db = Database(state if write or state.exists() else None)
        stack.callback(db.close)
        yield db
