"""Running the examiner over many files: in threads here, or on Ray Data."""

import logging
import os
import pickle
import sys
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, contextmanager, redirect_stdout
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from ...core.errors import EditwrightError
from ...core.formats.files import shared_cache, write_atomically
from ...core.progress import cores, in_parallel
from ..embedding.networks import gpu
from ..sources.items import Address
from ..sources.reading import Reader
from .examining import Examined, Examiner, Recipe

# For each chunk as it finishes: the index of its first address, and its results.
Results = Generator[tuple[int, list[Examined]]]
Executor = Callable[[Recipe, Sequence[Address]], Results]

_MOST_THREADS = 16  # Beyond this Python's lock is the limit, and Ray does better.
_GPU_BATCH = 32
_RAY_CHUNK = 32


def in_threads(recipe: Recipe, addresses: Sequence[Address]) -> Results:
    """Examine files on this machine. Each thread decodes and then infers, so the two overlap across threads."""
    examiner = Examiner(recipe)
    workers = min(cores(), _MOST_THREADS)
    size = max(1, min(16, len(addresses) // (16 * workers)))
    if (recipe.embedder or recipe.classifier) and gpu():
        size = _GPU_BATCH
    with Reader() as reader:
        chunks = (
            (start, examiner.load(addresses[start : start + size], reader)) for start in range(0, len(addresses), size)
        )
        with closing(in_parallel(lambda chunk: examiner.examine(chunk[1]), chunks, workers)) as finished:
            yield from ((start, results) for (start, _), results in finished)


def on_ray(recipe: Recipe, addresses: Sequence[Address]) -> Results:
    """Examine files on Ray. Every node needs Editwright, and the sources and models at the same paths."""
    if not find_spec("ray"):
        raise EditwrightError(
            "Ray is not installed. Run `pip install '.[ray]'` in Editwright's folder, or leave out --executor."
        )
    for model in filter(None, (recipe.embedder, recipe.classifier)):
        Examiner(recipe).network(model)  # Fail here on a wrong model, and export it once.
    with redirect_stdout(sys.stderr):  # Ray prints, and standard output may be JSON.
        ray, started = _connect()
        try:
            yield from _mapped(ray, recipe, addresses)
        finally:
            if started:
                ray.shutdown()


EXECUTORS: dict[str, Executor] = {"local": in_threads, "ray": on_ray}


def _connect() -> tuple[Any, bool]:
    """Ray, joined to the cluster at RAY_ADDRESS or to a new local one, and whether this call made the connection."""
    with quiet_ray() as ray:
        if ray.is_initialized():
            return ray, False
        address = os.environ.get("RAY_ADDRESS")
        options = {} if address else {"include_dashboard": False, "num_cpus": cores()}
        try:
            ray.init(address or "local", logging_level=logging.ERROR, log_to_driver=False, **options)
        except ConnectionError as error:
            raise EditwrightError(f"Cannot reach Ray at {address}. Start it, or correct RAY_ADDRESS.") from error
        return ray, True


@contextmanager
def quiet_ray() -> Generator[Any]:
    """Ray, set so that a cluster started in this block stays on loopback and calls nobody.

    With usage statistics off, a new head node still reports that they are off, unless the address for reports is
    none. It also asks the clouds' metadata addresses where it runs, unless its home folder has a launcher's file.
    """
    os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_USAGE_STATS_REPORT_URL="none")
    if os.environ.get("RAY_ADDRESS"):
        yield import_module("ray")
        return
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # On any system, this means loopback only.
    os.environ.setdefault("EDITWRIGHT_CACHE", str(shared_cache()))
    home = shared_cache() / "ray-home"
    real_home = os.environ.get("HOME")
    write_atomically(home / "ray_bootstrap_config.yaml", "{}\n")
    os.environ["HOME"] = str(home)
    try:
        yield import_module("ray")
    finally:
        os.environ.pop("HOME")
        if real_home:
            os.environ["HOME"] = real_home


def _mapped(ray: Any, recipe: Recipe, addresses: Sequence[Address]) -> Results:
    import ray.data as data

    context = data.DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    starts = range(0, len(addresses), _RAY_CHUNK)
    chunks = [{"start": start, "chunk": pickle.dumps(addresses[start : start + _RAY_CHUNK])} for start in starts]
    resources = ray.cluster_resources()
    gpus = int(resources.get("GPU", 0))
    cpus = int(resources.get("CPU", 1))
    workers = min(len(chunks), cpus)
    if gpus:
        workers = min(workers, 4 * gpus)
    results = data.from_items(chunks, override_num_blocks=min(len(chunks), 2000)).map(
        _Worker,
        fn_constructor_args=(recipe,),
        compute=data.ActorPoolStrategy(min_size=1, max_size=workers, initial_size=workers),
        num_cpus=1,
        num_gpus=0.25 if gpus else 0,
    )
    batches: Any = results.iter_batches(batch_size=None, batch_format="pyarrow")
    for batch in batches:
        for row in batch.to_pylist():
            examined = pickle.loads(row["examined"])
            if isinstance(examined, str):  # A worker's error message.
                raise EditwrightError(examined)
            yield row["start"], examined


class _Worker:
    """An examiner in a Ray process. Ray starts it again if it dies, and gives its chunk to another."""

    def __init__(self, recipe: Recipe) -> None:
        self._examiner = Examiner(recipe)
        self._reader = Reader()

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        addresses: list[Address] = pickle.loads(row["chunk"])
        try:
            if not os.path.exists(addresses[0].path) and not os.path.isdir(os.path.dirname(addresses[0].path)):
                raise EditwrightError(f"A Ray worker cannot see {addresses[0].path}. Mount the sources on every node.")
            examined: object = self._examiner.examine(self._examiner.load(addresses, self._reader))
        except EditwrightError as error:
            examined = str(error)
        return {"start": row["start"], "examined": pickle.dumps(examined)}
