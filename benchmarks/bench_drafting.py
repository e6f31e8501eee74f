"""How busy drafting keeps an endpoint with 32 slots and 1 s of latency, and its memory at two sizes."""

import tempfile
import threading
import time
from pathlib import Path

import numpy as np
from measuring import run_measured
from PIL import Image

from support.curator import COMMAND, Curator, task
from support.embedder import write_tiny_embedder
from support.endpoint import Call, FakeEndpoint, Response, draft_json, says

SLOTS = 32


def measure(count: int, folder: Path) -> None:
    endpoint, slots, spans = FakeEndpoint(), threading.Semaphore(SLOTS), []

    def slowly(call: Call) -> Response | None:
        with slots:
            start = time.perf_counter()
            time.sleep(1)
            spans.append((start, time.perf_counter()))
        endpoint.calls.clear()
        return says(draft_json(hash(str(call.body)))) if call.is_draft else None

    curator = Curator(folder / "bench", write_tiny_embedder(folder / "model"), endpoint.url, photos=())
    random = np.random.default_rng(0)
    for n in range(count):
        Image.fromarray(random.integers(0, 256, (24, 32, 3), np.uint8)).resize((1024, 768), 0).save(
            curator.root / f"photos/{n}.jpg"
        )
    curator.set(vlm={"concurrency": SLOTS}, collect={"outliers": 0}, anonymize={"policy": "portable"})
    curator.set_tasks(*(task(f"task-{n}", count // 10) for n in range(10)))
    curator.run("collect")
    endpoint.script = slowly
    whole, memory = run_measured([*COMMAND, "-C", curator.root, "draft"])
    busy = sum(end - begin for begin, end in spans) / SLOTS / whole
    print(
        f"{count:,} samples: {len(spans):,} calls in {whole:.0f} s; slots {busy:.1%} busy; {memory:.2f} GB", flush=True
    )
    endpoint.close()


for count in (250, 1000):
    with tempfile.TemporaryDirectory() as scratch:
        measure(count, Path(scratch))
