"""`collect` on 10,000 and 100,000 small generated images with a tiny embedder, and a second run of each."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from measuring import report, run_measured
from PIL import Image

from support.curator import COMMAND, Curator, task
from support.embedder import write_tiny_embedder

times = []
for count in map(int, sys.argv[1:] or (10_000, 100_000)):
    with tempfile.TemporaryDirectory() as scratch:
        curator = Curator(Path(scratch, "bench"), write_tiny_embedder(Path(scratch, "model")), "", photos=())
        curator.set(collect={"min_side": 64, "duplicate_cosine": 0.999})
        curator.set_tasks(*(task(f"task-{n}", count // 1000) for n in range(10)))
        random = np.random.default_rng(0)
        for n in range(count):
            (folder := curator.root / f"photos/{n // 1000}").mkdir(exist_ok=True)
            Image.fromarray(random.integers(0, 256, (8, 8, 3), np.uint8)).resize((64, 64), 0).save(folder / f"{n}.jpg")
        (first, memory), (second, _) = (run_measured([*COMMAND, "-C", curator.root, "collect"]) for _ in range(2))
        print(f"{count:,} images: {first:.1f} s and {memory:.2f} GB at the peak; again: {second:.1f} s", flush=True)
        times.append(1000 * first / count)
report("For each 1,000 images of the larger run", times[-1], "of the smaller", times[0])
