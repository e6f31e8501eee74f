"""Building a release beside a bare `datasets` write of the same rows; ten times as many; and the gallery's speed."""

import io
import shutil
import sys
import tempfile
import time
from pathlib import Path

import datasets
import numpy as np
import pyarrow.parquet as pq
from measuring import report, run_measured, seconds
from PIL import Image
from projects import filled_project

from editwright.core.project import open_project
from editwright.evaluation.protocols import PROTOCOLS
from editwright.release.building.build import release
from editwright.release.contents.shards import features
from editwright.release.gallery import write_gallery
from support.curator import COMMAND
from support.studio import chromium

datasets.disable_progress_bars()


def photo_bytes(side: int) -> bytes:
    pixels = np.random.default_rng(0).integers(0, 256, (side // 8, side // 6, 3), np.uint8)
    Image.fromarray(pixels).resize((side * 4 // 3, side)).save(stream := io.BytesIO(), "JPEG", quality=90)
    return stream.getvalue()


def beside_datasets(root: Path) -> None:
    filled_project(root, 4000, photo_bytes(768), cleared=True)
    ours, bare = [], []
    for _ in range(3):
        shutil.rmtree(root / "releases", ignore_errors=True)
        with open_project(root, protocols=PROTOCOLS) as project:
            ours.append(seconds(lambda project=project: release(project, lambda _: [], preview=True)))
        rows = pq.read_table(root / "releases/v0.1.0-preview/data").to_pylist()
        bare.append(
            seconds(lambda rows=rows: datasets.Dataset.from_list(rows, features()).to_parquet(root / "bare.parquet"))
        )
    report(f"4,000 samples, {(root / 'bare.parquet').stat().st_size / 1e9:.1f} GB", min(ours), "datasets", min(bare))
    page = write_gallery(root / "releases/v0.1.0-preview", root / "gallery")
    with chromium() as browser:
        tab, start = browser.new_page(viewport={"width": 1440, "height": 900}), time.perf_counter()
        tab.goto(page.as_uri())
        loaded = time.perf_counter() - start
        work = "search.value = 'green 7'; filter(); grid.offsetHeight"
        typed = tab.evaluate(f"() => {{ const t = performance.now(); {work}; return performance.now() - t }}")
    print(f"Its gallery loads in {loaded:.2f} s, and a search takes {typed:.0f} ms", flush=True)


def growth(root: Path) -> None:
    each = []
    for count in (4000, 40_000):
        filled_project(root / str(count), count, photo_bytes(256), cleared=True)
        took, memory = run_measured([*COMMAND, "-C", root / str(count), "release", "--preview"])
        print(f"{count:,} small samples: {took:.1f} s and {memory:.2f} GB at the peak", flush=True)
        each.append(1000 * took / count)
    report("For each 1,000 samples of the larger", each[1], "of the smaller", each[0])


for measure in (beside_datasets, growth)[: 1 if sys.argv[1:] else 2]:
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch))
