"""Finding the Label Studio projects that belong to a board."""

import re
import secrets

from ...core.formats.hashing import digest
from ...core.project import OpenProject
from ...core.reviews.boards import Board
from .api import RemoteProject, Studio

_TITLE_LENGTH = 50
_UPLOADS_LAYOUT = '<View><Image name="image" value="$image"/></View>'


class BoardProjects:
    """The Label Studio projects that hold this workspace's boards.

    Titles are not unique, so a project carries a mark in its description; we also remember the mark.
    A new layout gets a new project, because Label Studio refuses to change one that has answers.
    """

    def __init__(self, project: OpenProject, studio: Studio) -> None:
        self._project = project
        self._studio = studio
        if not project.db.fact("workspace"):
            project.db.set_fact("workspace", secrets.token_hex(6))
        self._marked = {remote: self._mark_of(remote) for remote in studio.projects()}

    def of(self, board: Board) -> list[RemoteProject]:
        """Every project that the board has had, the oldest first."""
        return self._named(board.name)

    def current(self, board: Board, *, create: bool) -> RemoteProject | None:
        """The project for the board's present layout and quorum."""
        # Tasks point at uploads, so a deleted project of uploads calls for a new one of tasks too.
        uploads = None if self._studio.managed else self.for_uploads(create=create)
        variant = digest(board.layout, board.quorum, uploads.created if uploads else None)[:8]
        return self._find(board.name, variant, board.layout, board.quorum, create=create)

    def for_uploads(self, *, create: bool) -> RemoteProject | None:
        """The project that holds images. Label Studio takes uploads only into one whose layout has a single field."""
        return self._find("(images)", "", _UPLOADS_LAYOUT, 1, create=create)

    def _find(self, name: str, variant: str, layout: str, overlap: int, *, create: bool) -> RemoteProject | None:
        mark = self._prefix(name) + variant
        existing = next((remote for remote in self._named(name) if self._marked[remote] == mark), None)
        if existing or not create:
            return existing
        title = f"{name}: {self._project.settings.name}"[:_TITLE_LENGTH]
        remote = self._studio.create_project(title, f"Managed by Editwright. {mark}", layout, overlap)
        self._marked[remote] = self._mark_of(remote)
        return remote

    def _named(self, name: str) -> list[RemoteProject]:
        named = (remote for remote, mark in self._marked.items() if mark.startswith(self._prefix(name)))
        return sorted(named, key=lambda remote: remote.id)

    def _prefix(self, name: str) -> str:
        return f"editwright:{self._project.db.fact('workspace')}:{name}:"

    def _mark_of(self, remote: RemoteProject) -> str:
        db = self._project.db
        name = f"studio:{remote.id}:{remote.created}"
        mark = re.search(r"editwright:\S+", remote.description)
        if mark and not db.fact(name):
            db.set_fact(name, mark[0])
        return db.fact(name) or ""
