"""What the benchmarks share: timing, a table, and the tests' project builders."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

CHECKOUT = Path(__file__).parents[1]
SHARED = Path(os.environ.get("EDITWRIGHT_TEST_DATA", CHECKOUT.parent / "shared"))
sys.path.insert(0, str(CHECKOUT / "tests"))


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def report(title: str, ours: float, baseline_name: str, baseline: float) -> None:
    print(f"{title}: {ours:.2f} s; {baseline_name}: {baseline:.2f} s; ratio {ours / baseline:.3g}", flush=True)


def corpus(folder: str) -> Path:
    if not (SHARED / "corpus" / folder).is_dir():
        print(f"Skipped: no corpus in {SHARED}. Set EDITWRIGHT_TEST_DATA.")
        sys.exit(0)
    return SHARED / "corpus" / folder


def run_measured(command: Sequence[object]) -> tuple[float, float]:
    """Seconds, and the peak of resident memory in GB. The system's own peak would include this process's."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([*map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.03)
    assert process.returncode == 0
    return time.perf_counter() - start, peak / 1e9
