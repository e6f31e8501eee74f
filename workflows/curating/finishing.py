"""Lending stage 5 and `faces` an editor of `generate`, with the registration that scoring uses."""

from collections.abc import Generator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ...anonymize.finishing.editing import FaceEditor
from ...core.errors import EditwrightError
from ...core.formats.hashing import digest, digest_file
from ...core.settings import Anonymize

if TYPE_CHECKING:
    from ...evaluation.measures.registration import Pixels


@contextmanager
def face_editor(settings: Anonymize, root: Path) -> Generator[FaceEditor | None]:
    """The editor that `finish` names, if any. Its file or folder is relative to `root`, which holds .env."""
    if not settings.finish:
        yield None
        return
    from ...evaluation.editing.editors import editor_for
    from ...evaluation.editing.generate import folder_name
    from ...evaluation.editing.options import recordable

    address, code = _located(settings, root)
    options = recordable(settings.finish_options)
    editor = editor_for(
        address, settings.finish_url or None, 1, settings.finish_api_key_env, options=options, root=root
    )
    # The editor's own identity holds its full path, so a project that is moved would pay again.
    identity = digest(settings.finish, settings.finish_url, options, code)
    with closing(editor):
        yield FaceEditor(folder_name(editor), identity, lambda crop, text: editor.edit([crop], text), _registered)


def _located(settings: Anonymize, root: Path) -> tuple[str, str]:
    """The editor's address from any working directory, and the hash of its file if it has one."""
    kind, _, model = settings.finish.partition(":")
    if kind == "diffusers" and model and (root / model).is_dir():
        return f"diffusers:{root / model}", ""
    location, _, function = settings.finish.rpartition(":")
    if settings.finish_url or not location.endswith(".py"):
        return settings.finish, ""
    file = root / Path(location).expanduser()
    if not file.is_file():
        raise EditwrightError(f"{file}, which is to finish the faces, does not exist. Correct its name.")
    return f"{file}:{function}", digest_file(file)


def _registered(sent: "Pixels", reply: "Pixels") -> "Pixels":
    from ...evaluation.measures.registration import register, resized

    return register(sent, resized(reply, (sent.shape[1], sent.shape[0])), sharp=True).pixels
