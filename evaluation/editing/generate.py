"""Running an editor over a benchmark. Each output is saved as it comes, and none is made twice."""

import math
import re
import threading
import time
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ...core.errors import EditwrightError
from ...core.formats.files import write_atomically
from ...core.formats.hashing import digest_bytes, digest_file
from ...core.models import CallFailed
from ...core.progress import in_parallel, notice, progress
from ...core.workspace.room import require_room, try_writing
from ..benchmarks.benchmark import Benchmark, Job
from ..benchmarks.finding import check_no_shared_key, in_model_folder
from ..benchmarks.generation_log import LogEntry, append_to_log, options_in_words, read_log
from ..benchmarks.parts import named_part, spread
from .editors import Editor
from .options import Options
from .shards import Shard
from .uploads import UnreadableSource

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
    cost: float | None = None
    """Of the outputs that this run made, if it was given a price."""
    over_budget: bool = False
    """Whether the budget kept this run from some samples."""


@dataclass(frozen=True)
class Allowance:
    """What a run may spend: money if there is a price for an image, and otherwise calls."""

    budget: float | None = None
    price: float | None = None

    @property
    def calls(self) -> int | None:
        """None is no limit. A call that fails counts too, since a provider may charge for it."""
        if self.budget is None or self.price == 0:
            return None
        return math.floor(self.budget / (self.price or 1) + 1e-9)


_UNLIMITED = Allowance()


def folder_name(editor: Editor) -> str:
    return re.sub(r"[^\w.+-]+", "-", editor.name).strip(".-") or "model"


def generate(
    benchmark: Benchmark,
    editor: Editor,
    folder: Path,
    *,
    only: Sequence[str] = (),
    limit: int | None = None,
    shard: Shard | None = None,
    allowance: Allowance = _UNLIMITED,
) -> Generated:
    """Make the outputs that `folder` lacks, of all samples or of those that `only` names."""
    samples = {listing.id: listing for listing in spread(named_part(benchmark.listings, only))}
    if shard:
        share = shard.ids_in(benchmark.listings)
        samples = {id: listing for id, listing in samples.items() if id in share}
    given = benchmark.given
    maker = f"{editor.name} with {given}" if given else editor.name
    present = list(in_model_folder(folder, benchmark.names)) if folder.is_dir() else []
    check_no_shared_key(present, benchmark.names)
    files = {found.sample: found.image for found in present if found.sample and found.image}
    log = {id: entry for id, entry in read_log(folder).items() if id in files}
    _refuse_mixing(folder, log.values(), maker, editor.options)
    outdated = {id for id in log if id in samples and log[id].is_outdated(samples[id].asked, files[id])}
    lacking = [id for id in samples if id not in files or id in outdated]
    wanted = lacking[:limit]
    due = set(wanted[: allowance.calls])
    result = Generated(folder, kept=len(samples) - len(lacking), over_budget=len(due) < len(wanted))
    if due and len(log) < len(files):
        notice(
            f"{len(files) - len(log):,} outputs in {folder} have no record of their editor or options. They are kept."
        )
    saving = threading.Lock()

    def edit_and_save(job: Job) -> CallFailed | None:
        """Both happen in the worker, so that an image which arrives while the run is being stopped is not lost."""
        id = job.id
        path = samples[id].path
        if editor.stop.is_set():
            return CallFailed("the run was stopped")
        if job.unreadable:
            return UnreadableSource(job.unreadable)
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
            entry = LogEntry(
                id=id,
                asked=samples[id].asked,
                editor=maker,
                given=given,
                sha256=digest_bytes(data),
                options=dict(editor.options),
                concurrency=editor.concurrency,
                budget=allowance.budget,
                price=allowance.price,
                time=time.time(),
            )
            append_to_log(folder, entry, str(shard) if shard else "")
            result.made += 1
        return None

    if due:
        try_writing(folder)
    editor.stop.clear()
    started = time.time()
    editor_failures = 0
    edited = in_parallel(edit_and_save, benchmark.jobs(due), editor.concurrency, editor.stop)
    with progress("Editing", len(due)) as advance, closing(edited):
        for job, failure in edited:
            advance(1)
            if failure and not editor.stop.is_set():
                result.failed[job.id] = str(failure)
                if not isinstance(failure, UnreadableSource):
                    editor_failures += 1
                # Samples that a model always refuses must not keep a later run from the others.
                if editor_failures >= _GIVE_UP_AFTER and not (result.made or result.kept):
                    break
    if result.failed and not (result.made or result.kept):
        id, reason = next(iter(result.failed.items()))
        raise EditwrightError(f"{editor.name} made no output. For sample {id}: {reason}. Fix that and run this again.")
    result.left = len(samples) - result.kept - result.made - len(result.failed)
    if allowance.price is not None:
        result.cost = round(result.made * allowance.price, 10)
    # Another shard may have begun at the same time, with other options.
    meanwhile = [entry for entry in read_log(folder).values() if entry.time >= started]
    _refuse_mixing(folder, meanwhile, maker, editor.options)
    return result


def _refuse_mixing(folder: Path, entries: Iterable[LogEntry], maker: str, options: Options) -> None:
    for entry in entries:
        if entry.editor != maker:
            raise EditwrightError(
                f'{folder} holds outputs of "{entry.editor}", not of "{maker}". Choose another --name.'
            )
        if entry.options != options:
            raise EditwrightError(
                f"{folder} holds outputs that were made with {options_in_words(entry.options)}, and this run has "
                f"{options_in_words(options)}. Give the same options, or choose another --name."
            )


@contextmanager
def _stopping_on_failure(editor: Editor) -> Generator[None]:
    """An output that cannot be saved must keep the other threads from paying for more."""
    try:
        yield
    except OSError:
        editor.stop.set()
        raise
