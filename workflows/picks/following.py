"""Following a project that others change: the board looks at a snapshot, and takes the lock only to steer."""

import threading
from collections import defaultdict
from collections.abc import Generator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from ...core.errors import EditwrightError
from ...core.formats.hashing import digest
from ...core.project import OpenProject, open_project
from ...core.project.status import SampleStatus, sample_statuses
from ...core.samples.tasks import Task
from ...core.settings import FILE_NAME as SETTINGS
from ...core.workspace.steering import Steering
from ...curation.selection.filling import past_of
from ...curation.selection.pools import Pools, Ranking
from ...curation.selection.steering import PickControls
from ...evaluation.protocols import PROTOCOLS
from ...taxonomy.renames import adopt_tasks
from ...taxonomy.tree import FILE_NAME as TAXONOMY
from ...taxonomy.tree import load_taxonomy
from ..opening import reading, working
from .library import Basis, Library
from .steering import controls_of, pools_of


class Snapshot:
    """The project at one moment, with the tasks that taxonomy.yaml has then. What is worked out from it is kept."""

    def __init__(self, project: OpenProject, library: Library, version: str) -> None:
        self.project = project
        self.library = library
        self.version = version
        self.problem = ""
        try:
            adopt_tasks(project, load_taxonomy(project.root / TAXONOMY, PROTOCOLS))
        except EditwrightError as error:
            self.problem = (
                f"{error}\nUntil that is mended, the board shows the tasks as they last ran, and cannot steer."
            )
        self.tasks = project.tasks()
        self.statuses = sample_statuses(project)
        self.steering = Steering(project.db)
        self.samples_with: dict[str, list[SampleStatus]] = defaultdict(list)  # by image
        for status in self.statuses:
            for picture in status.sample.sources:
                self.samples_with[picture.image].append(status)
        self._rankings: dict[tuple[str, int], Ranking] = {}

    @cached_property
    def pools(self) -> Pools:
        return pools_of(self.project, self.library.stock, self.library.embeddings)

    def ranking(self, task: Task, slot: int) -> Ranking:
        if (task.id, slot) not in self._rankings:
            past = past_of(self.project, self.pools, task, self.statuses, self.steering)
            self._rankings[task.id, slot] = self.pools.ranking(task, slot, past)
        return self._rankings[task.id, slot]

    def users_of(self, image: str) -> list[str]:
        """The tasks that have this image among their picks."""
        return [status.sample.task for status in self.samples_with.get(image, ()) if status.live]


class FollowedProject:
    """A project for as long as the board is open. Threads take turns with it."""

    def __init__(self, root: Path) -> None:
        self._root = root.resolve()
        self._turn = threading.RLock()
        self._library = Library(self._root)
        self._snapshot: Snapshot | None = None
        self._snapshot_stack = ExitStack()

    def close(self) -> None:
        with self._turn:
            self._snapshot_stack.close()
            self._library.close()

    def version(self) -> str:
        """Changes whenever the settings, a taxonomy or the workspace's database is written."""
        names = (SETTINGS, "work/state.db", "work/state.db-wal")
        stamps = []
        for path in [*(self._root / name for name in names), *sorted(self._root.glob("*.yaml"))]:
            with suppress(OSError):
                stat = path.stat()
                if stat.st_size:  # Readers, too, leave an empty log while they are there.
                    stamps.append((str(path), stat.st_size, stat.st_mtime_ns))
        return digest(stamps)[:16]

    def library(self) -> Library:
        """It waits for no other thread, unless the library is out of date."""
        with reading(self._root) as project:
            return self._library_for(project)

    @contextmanager
    def looking(self) -> Generator[Snapshot]:
        with self._turn:
            version = self.version()
            if self._snapshot is None or self._snapshot.version != version:
                self._snapshot = None
                self._snapshot_stack.close()
                project = self._snapshot_stack.enter_context(open_project(self._root, "dry-run", protocols=PROTOCOLS))
                self._snapshot = Snapshot(project, self._library_for(project), version)
            yield self._snapshot

    @contextmanager
    def steering(self) -> Generator[PickControls]:
        """Raises `Busy` while a stage runs."""
        with self._turn, working(self._root) as project:
            library = self._library_for(project)
            self._snapshot = None
            yield controls_of(project, library.stock, library.embeddings)

    def _library_for(self, project: OpenProject) -> Library:
        basis = Basis.of(project)
        if self._library.basis != basis:
            with self._turn:
                if self._library.basis != basis:  # Another thread may have renewed it meanwhile.
                    outdated = self._library
                    self._library = Library(self._root)
                    self._snapshot = None
                    outdated.close()
        return self._library
