"""The image editor as the finishing pass sees it, and the replies that it has been paid for."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.errors import EditwrightError
from ...core.formats.files import read_text, write_atomically
from ...core.formats.hashing import digest, digest_bytes
from ...core.models.messages import CallFailed, Moderated
from ...core.progress import notice
from ...core.workspace.room import require_room

if TYPE_CHECKING:
    from ..detection.faces import Pixels

_INSTRUCTION = Path(__file__).with_name("prompts") / "instruction.txt"
_GIVE_UP_AFTER = 10
_REPLY_MEGABYTES = 20


@dataclass(frozen=True)
class FaceEditor:
    """What a workflow lends from `evaluation`, which stages may not import."""

    name: str
    identity: str  # changes when its replies may
    edit: Callable[[bytes, str], bytes]  # from an image's file and an instruction to a PNG. Raises `CallFailed`.
    register: Callable[["Pixels", "Pixels"], "Pixels"]  # lays a reply of any size over the image that was sent


class Replies:
    """Asks an editor once for each crop. Its pictures and its refusals are kept in a folder."""

    def __init__(self, editor: FaceEditor, folder: Path) -> None:
        self._editor = editor
        self._folder = folder / digest(editor.identity)[:16]
        self._instruction = read_text(_INSTRUCTION).strip()
        self._failures: dict[str, CallFailed] = {}  # These last for one run.
        self._has_asked = False

    def to(self, crop: bytes) -> bytes:
        """Raises `Moderated` for a refusal, and `CallFailed` if no reply came."""
        key = digest(digest_bytes(crop), self._instruction)
        picture = self._folder / f"{key}.png"
        refusal = self._folder / f"{key}.txt"
        if picture.exists():
            return picture.read_bytes()
        if refusal.exists():
            raise Moderated(read_text(refusal))
        if key in self._failures:
            raise self._failures[key]
        try:
            reply = self._ask(crop)
        except Moderated as error:
            write_atomically(refusal, str(error))
            raise
        except CallFailed as error:
            self._failures[key] = error
            self._give_up_if_it_never_replied(error)
            raise
        write_atomically(picture, reply)
        return reply

    def _ask(self, crop: bytes) -> bytes:
        if not self._has_asked:
            notice(f"{self._editor.name} finishes the faces. It gets each swapped face alone, and no original.")
            self._has_asked = True
        self._folder.mkdir(parents=True, exist_ok=True)
        require_room(self._folder, _REPLY_MEGABYTES)
        return self._editor.edit(crop, self._instruction)

    def _give_up_if_it_never_replied(self, error: CallFailed) -> None:
        if len(self._failures) >= _GIVE_UP_AFTER and not any(self._folder.glob("*.png")):
            raise EditwrightError(
                f"{self._editor.name} failed on all of {len(self._failures)} faces, last with: {error}. Fix that and "
                "run this again, or do without the finishing pass."
            ) from error
