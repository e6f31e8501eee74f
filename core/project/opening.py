"""Opening a curator's project: its settings and its workspace."""

from collections.abc import Generator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import EditwrightError
from ..models.setup import ModelSetup
from ..samples.protocols import Protocol, Protocols
from ..samples.tasks import Task
from ..settings import FILE_NAME, Settings, load_settings
from ..workspace.assets import Assets
from ..workspace.catalog import Catalog
from ..workspace.folder import Access, Workspace, open_workspace
from ..workspace.ledger import Ledger


@dataclass(frozen=True)
class OpenProject(Workspace):
    """A project for as long as a stage works on it. The `Project` of the Python API opens one for each call."""

    settings: Settings
    protocols: Protocols = field(default_factory=dict)

    @property
    def assets(self) -> Assets:
        remedy = "run `editwright collect` for a photo, its `import` again for an imported one, or else `anonymize`"
        return replace(super().assets, remedy=remedy)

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
    def catalog(self) -> Catalog:
        return Catalog(self.db)

    @property
    def ledger(self) -> Ledger:
        return Ledger(self.db)

    @property
    def drafter(self) -> ModelSetup:
        """The model under [vlm]."""
        return ModelSetup(self, self.settings.vlm)

    def tasks(self) -> dict[str, Task]:
        """As stage 1 last stored them, in the taxonomy's order."""
        return {task["id"]: Task.model_validate(task) for task in self.db.fact("tasks") or []}

    def protocol_of(self, task: Task) -> type[Protocol]:
        return self.protocols[task.protocol]

    def takes_photos(self) -> bool:
        """False if families fill every task and no sample has a photo from the sources. No embedder is needed then."""
        tasks = self.tasks().values()
        if not any(task.families for task in tasks) or any(task.quota and not task.families for task in tasks):
            return True
        return any(file.is_collected for file in self.catalog.picked().values())

    def set_tasks(self, tasks: Sequence[Task]) -> None:
        self.db.set_fact("tasks", [task.model_dump(mode="json") for task in tasks])


def is_project(root: Path) -> bool:
    return (root / FILE_NAME).is_file()


def settings_in(root: Path) -> Settings | None:
    """None if the folder is no project."""
    return load_settings(root / FILE_NAME) if is_project(root) else None


@contextmanager
def open_project(root: Path, access: Access = "write", *, protocols: Protocols) -> Generator[OpenProject]:
    """`protocols` is `evaluation.protocols.PROTOCOLS`, which neither core nor the stages may import."""
    root = root.resolve()
    settings = settings_in(root)
    if settings is None:
        raise EditwrightError(
            f"{root} is not a project: it has no {FILE_NAME}. "
            "Name one with `editwright -C DIR`, or create one with `editwright init DIR`."
        )
    with open_workspace(root, root / "work", access) as workspace:
        yield OpenProject(root, workspace.work, workspace.db, workspace.scratch, settings, protocols)
