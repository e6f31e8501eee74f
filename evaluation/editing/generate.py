"""Running an editor over a release. Each output is saved as it comes, and none is made twice."""

import re
import threading
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ...core.errors import EditwrightError
from ...core.formats.files import write_atomically
from ...core.formats.folders import kind_by_name
from ...core.formats.hashing import digest_bytes, digest_file
from ...core.models import CallFailed
from ...core.progress import in_parallel, progress
from ...core.workspace.room import require_room, try_writing
from ...release.contents.manifest import Manifest
from ...release.contents.rows import Row
from ...release.reading import rows_of
from ..benchmarks.generation_log import LogEntry, append_to_log, read_log
from .editors import Editor

_GIVE_UP_AFTER = 10
_IMAGE_MEGABYTES = 20  # kept free for each output in flight


@dataclass
class Generated:
    """How far an editor has got with a release."""

    folder: Path
    made: int = 0
    kept: int = 0
    """Outputs from earlier runs."""
    left: int = 0
    """Samples that this run did not try."""
    failed: dict[str, str] = field(default_factory=dict)
    """Why there is no output, by sample. The next run tries them again."""


def folder_name(editor: Editor) -> str:
    return re.sub(r"[^\w.+-]+", "-", editor.name).strip(".-") or "model"


def generate(
    release: Path,
    manifest: Manifest,
    editor: Editor,
    folder: Path,
    *,
    language: str | None = None,
    explicit: bool = False,
    limit: int | None = None,
) -> Generated:
    """Make the outputs that `folder` lacks. With `explicit`, an implicit instruction is spelt out."""
    if language:
        _check_language(manifest, language)
    samples = {sample.id: sample for sample in manifest.samples}
    given = _departure(manifest, language, explicit=explicit)
    maker = f"{editor.name} with {given}" if given else editor.name
    files = {path.stem: path for path in folder.glob("*") if kind_by_name(path.name) == "image"}
    log = {id: entry for id, entry in read_log(folder).items() if id in files}
    others = {entry.editor for entry in log.values()} - {maker}
    if others:
        raise EditwrightError(f'{folder} holds outputs of "{min(others)}", not of "{maker}". Choose another --name.')
    outdated = {id for id in log if id in samples and log[id].is_outdated(samples[id].editor_input_hash, files[id])}
    lacking = [id for id in samples if id not in files or id in outdated]
    due = set(lacking[:limit])
    result = Generated(folder, kept=len(samples) - len(lacking))
    saving = threading.Lock()

    def edit_and_save(row: Row) -> CallFailed | None:
        """Both happen in the worker, so that an image which arrives while the run is being stopped is not lost."""
        id = row["id"]
        sample = samples[id]
        texts = sample.instructions | sample.explicit_instructions if explicit else sample.instructions
        instruction = texts.get(language or manifest.languages[0]) or row["instruction"]
        if editor.stop.is_set():
            return CallFailed("the run was stopped")
        require_room(folder, _IMAGE_MEGABYTES * editor.concurrency)
        try:
            data = editor.edit([image["bytes"] for image in row["source_images"]], instruction)
        except CallFailed as failure:
            return failure
        with saving, _stopping_on_failure(editor):
            if id in outdated:
                write_atomically(folder / ".earlier" / f"{id}-{digest_file(files[id])[:8]}.png", files[id].read_bytes())
            _save(folder, data, LogEntry(id, sample.editor_input_hash, maker, given, digest_bytes(data)))
            result.made += 1
        return None

    if due:
        try_writing(folder)
    editor.stop.clear()
    edited = in_parallel(edit_and_save, _rows(release, manifest, due), editor.concurrency, editor.stop)
    with progress("Editing", len(due)) as advance, closing(edited):
        for row, failure in edited:
            advance(1)
            if failure and not editor.stop.is_set():
                result.failed[row["id"]] = str(failure)
                # Samples that a model always refuses must not keep a later run from the others.
                if len(result.failed) >= _GIVE_UP_AFTER and not (result.made or result.kept):
                    break
    if result.failed and not (result.made or result.kept):
        id, reason = next(iter(result.failed.items()))
        raise EditwrightError(f"{editor.name} made no output. For sample {id}: {reason}. Fix that and run this again.")
    result.left = len(samples) - result.kept - result.made - len(result.failed)
    return result


@contextmanager
def _stopping_on_failure(editor: Editor) -> Generator[None]:
    """An output that cannot be saved must keep the other threads from paying for more."""
    try:
        yield
    except OSError:
        editor.stop.set()
        raise


def _check_language(manifest: Manifest, language: str) -> None:
    for sample in manifest.samples:
        if language not in sample.instructions:
            raise EditwrightError(
                f'Sample {sample.id} has no instruction in "{language}". '
                f"The release has: {', '.join(manifest.languages)}."
            )


def _departure(manifest: Manifest, language: str | None, *, explicit: bool) -> str:
    """Say which instructions the editor gets, if they are not the release's usual ones."""
    instructions = "the explicit instructions" if explicit else "the instructions"
    if language not in (None, manifest.languages[0]):
        return f"{instructions} in {language}"
    return instructions if explicit else ""


def _rows(release: Path, manifest: Manifest, ids: set[str]) -> Iterator[Row]:
    if ids:
        yield from (
            row for row in rows_of(release, manifest, ["id", "instruction", "source_images"]) if row["id"] in ids
        )


def _save(folder: Path, data: bytes, entry: LogEntry) -> None:
    if not re.fullmatch(r"\w[\w.-]*", entry.id):
        raise EditwrightError(
            f"The sample id {entry.id!r} cannot be a file's name. Check the release with `editwright verify`."
        )
    write_atomically(folder / f"{entry.id}.png", data)
    append_to_log(folder, entry)
