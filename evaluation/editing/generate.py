"""Running an editor over a benchmark. Each output is saved as it comes, and none is made twice."""

import re
import threading
from collections.abc import Generator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ...core.errors import EditwrightError
from ...core.formats.files import write_atomically
from ...core.formats.hashing import digest_bytes, digest_file
from ...core.models import CallFailed
from ...core.progress import in_parallel, progress
from ...core.workspace.room import require_room, try_writing
from ..benchmarks.benchmark import Benchmark, Job
from ..benchmarks.finding import in_model_folder
from ..benchmarks.generation_log import LogEntry, append_to_log, read_log
from ..benchmarks.parts import named_part, spread
from .editors import Editor

_GIVE_UP_AFTER = 10
_IMAGE_MEGABYTES = 20  # kept free for each output in flight


@dataclass
class Generated:
    """How far an editor has got with a benchmark."""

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
    benchmark: Benchmark, editor: Editor, folder: Path, *, only: Sequence[str] = (), limit: int | None = None
) -> Generated:
    """Make the outputs that `folder` lacks, of all samples or of those that `only` names."""
    samples = {listing.id: listing for listing in spread(named_part(benchmark.listings, only))}
    given = benchmark.given
    maker = f"{editor.name} with {given}" if given else editor.name
    present = in_model_folder(folder, benchmark.names) if folder.is_dir() else ()
    files = {found.sample: found.image for found in present if found.sample and found.image}
    log = {id: entry for id, entry in read_log(folder).items() if id in files}
    others = {entry.editor for entry in log.values()} - {maker}
    if others:
        raise EditwrightError(f'{folder} holds outputs of "{min(others)}", not of "{maker}". Choose another --name.')
    outdated = {id for id in log if id in samples and log[id].is_outdated(samples[id].asked, files[id])}
    lacking = [id for id in samples if id not in files or id in outdated]
    due = set(lacking[:limit])
    result = Generated(folder, kept=len(samples) - len(lacking))
    saving = threading.Lock()

    def edit_and_save(job: Job) -> CallFailed | None:
        """Both happen in the worker, so that an image which arrives while the run is being stopped is not lost."""
        id = job.id
        path = samples[id].path
        if editor.stop.is_set():
            return CallFailed("the run was stopped")
        require_room(folder, _IMAGE_MEGABYTES * editor.concurrency)
        try:
            data = editor.edit(job.sources, job.instruction)
        except CallFailed as failure:
            return failure
        with saving, _stopping_on_failure(editor):
            if id in outdated:
                write_atomically(
                    folder / ".earlier" / f"{path}-{digest_file(files[id])[:8]}.png", files[id].read_bytes()
                )
            write_atomically(folder / f"{path}.png", data)
            append_to_log(folder, LogEntry(id, samples[id].asked, maker, given, digest_bytes(data)))
            result.made += 1
        return None

    if due:
        try_writing(folder)
    editor.stop.clear()
    edited = in_parallel(edit_and_save, benchmark.jobs(due), editor.concurrency, editor.stop)
    with progress("Editing", len(due)) as advance, closing(edited):
        for job, failure in edited:
            advance(1)
            if failure and not editor.stop.is_set():
                result.failed[job.id] = str(failure)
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
