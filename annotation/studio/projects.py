"""Finding the Label Studio projects that belong to a board."""

import re
import secrets

from ...core.progress import notice
from ...core.project import OpenProject
from ...core.reviews.boards import Board
from .api import Refused, RemoteProject, Studio

_TITLE_LENGTH = 50
_UPLOADS = "(images)"
_UPLOADS_LAYOUT = '<View><Image name="image" value="$image"/></View>'


class BoardProjects:
    """The Label Studio projects that hold this workspace's boards.

    Titles are not unique, so a project carries a mark in its description; we also remember the mark.
    A board keeps its project, and so its link, for as long as Label Studio takes its layout there.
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
        """The board's latest project, with its present layout. A quorum needs no other: each task has its own."""
        remotes = self.of(board)
        current = remotes[-1] if remotes else None
        if current and not self._takes_layout(current, board):
            current = None
            if create:
                notice(f"Round {board.name} has a new link, since its form has changed. Send that to its reviewers.")
        if create and not current:
            current = self._create(board.name, board.layout, board.quorum)
        for earlier in self.of(board)[:-1]:
            title = f"(closed {earlier.id}) {self._title(board.name)}"[:_TITLE_LENGTH].strip()
            if earlier.title != title:
                self._studio.set_title(earlier.id, title)
        return current

    def for_uploads(self) -> RemoteProject:
        """The project that holds images. Label Studio takes uploads only into one whose layout has a single field."""
        existing = self._named(_UPLOADS)
        return existing[0] if existing else self._create(_UPLOADS, _UPLOADS_LAYOUT, 1)

    def _takes_layout(self, remote: RemoteProject, board: Board) -> bool:
        try:
            if remote.layout.split() != board.layout.split():
                self._studio.set_layout(remote.id, board.layout)
        except Refused:
            return False
        return True

    def _create(self, name: str, layout: str, overlap: int) -> RemoteProject:
        description = f"Managed by Editwright. {self._prefix(name)}"
        remote = self._studio.create_project(self._title(name), description, layout, overlap)
        self._marked[remote] = self._mark_of(remote)
        return remote

    def _title(self, name: str) -> str:
        return f"{name}: {self._project.settings.name}"[:_TITLE_LENGTH]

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
