"""Notices and progress. They go to the logger `editwright`, or to standard error while a command runs."""

import logging
import os
import threading
import time
from collections.abc import Callable, Collection, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from datetime import timedelta
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.console import Console

Item = TypeVar("Item")
Result = TypeVar("Result")

_SECONDS_BETWEEN_LINES = 20.0
_logger = logging.getLogger("editwright")
_console: "Console | None" = None


@contextmanager
def on_standard_error() -> Generator[None]:
    """Show notices and progress there, with bars if it is a terminal."""
    from rich.console import Console

    global _console
    _console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    try:
        yield
    finally:
        _console = None


def notice(text: str) -> None:
    if _console:
        _console.print(text)
    else:
        _logger.info(text)


@contextmanager
def progress(label: str, total: int) -> Generator[Callable[[int], None]]:
    """Yields a function that takes the number of items just finished."""
    if total == 0 or not (_console and _console.is_terminal):
        yield _as_notices(label, total)
        return
    from rich import progress as bars

    columns = (label, bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn(), "left")
    with bars.Progress(*columns, console=_console, transient=True, speed_estimate_period=600) as bar:
        task = bar.add_task(label, total=total)
        yield lambda count: bar.advance(task, count)


def _as_notices(label: str, total: int) -> Callable[[int], None]:
    start = last = time.monotonic()
    done = 0

    def advance(count: int) -> None:
        nonlocal done, last
        done += count
        if 0 < done < total and time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            left = timedelta(seconds=round((last - start) / done * (total - done)))
            notice(f"{label} {done}/{total}, {left} left")

    return advance


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(
    work: Callable[[Item], Result], items: Iterable[Item], workers: int, stop: threading.Event | None = None
) -> Generator[tuple[Item, Result]]:
    """Results as they finish, with a bounded number in flight. `stop` is set if the run ends early."""
    if workers == 1:
        yield from ((item, work(item)) for item in items)
        return
    waiting = iter(items)
    running: dict[Future[Result], Item] = {}
    pool = ThreadPoolExecutor(workers)
    try:
        while True:
            running |= {pool.submit(work, item): item for item in islice(waiting, 2 * workers - len(running))}
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    except BaseException:
        if stop:
            stop.set()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def gathered(
    label: str,
    work: Callable[[Item], Result],
    items: Collection[Item],
    workers: int,
    stop: threading.Event | None = None,
) -> dict[Item, Result]:
    """Each item's result, by `in_parallel` under a progress bar."""
    results = {}
    with progress(label, len(items)) as advance, closing(in_parallel(work, items, workers, stop)) as finished:
        for item, result in finished:
            results[item] = result
            advance(1)
    return results
