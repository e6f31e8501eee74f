"""Whether `exact` tells right outputs from near misses, once both have been through a simulated editor.

With PAINTBENCH set to a clone of github.com/PaintBench/PaintBench, it is timed beside that scorer, and the two IoUs
are compared. `python bench_exact.py [FIGURES OF EACH KIND]`
"""

import importlib
import os
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from measuring import corpus
from PIL import Image

import editwright
from editwright.core.images import encode, load_image
from editwright.evaluation.benchmarks.benchmark import Originals
from editwright.evaluation.measures.overlap import overlaps
from support.drifting import through_an_editor
from support.figures import KINDS, figure

FIRST_SEED = 1000  # The tolerances were chosen on seeds below 100.


def measure_passes(figures: int) -> None:
    passes = defaultdict(list)
    for kind in KINDS:
        for seed in range(FIRST_SEED, FIRST_SEED + figures):
            drawn = figure(kind, seed)
            outputs = [("right", drawn.target)] * 2 + [("source", drawn.source), *drawn.near_misses.items()]
            for number, (name, image) in enumerate(outputs):
                output = through_an_editor(image, 10 * seed + number)
                passed = editwright.score_exact(drawn.source, drawn.target, output).passed
                passes[kind, name].append(passed)
                passes["all", "right" if name == "right" else "sources and near misses"].append(passed)
    for (kind, name), passed in sorted(passes.items()):
        print(f"{kind}, {name}: {sum(passed)} of {len(passed)} pass", flush=True)


def measure_no_ops(folder: Path) -> None:
    photos = [load_image(path) for path in sorted(corpus("photos").glob("*.jpg"))[24:]]
    drawings = [figure(kind, FIRST_SEED + seed).source for kind in KINDS for seed in range(25)]
    rows = ["id,image,instruction,task"]
    (folder / "outputs/idle").mkdir(parents=True)
    for number, image in enumerate(photos + drawings):
        image.save(folder / f"{number}.png", compress_level=1)
        through_an_editor(image, FIRST_SEED + number).save(folder / f"outputs/idle/{number}.png", compress_level=1)
        rows.append(f"{number},{number}.png,Add a hat.,{'photos' if number < len(photos) else 'figures'}")
    (folder / "samples.csv").write_text("\n".join(rows))
    samples = editwright.evaluate(folder / "samples.csv", folder / "outputs", protocol="exact", project=folder).samples
    for (task,), part in samples.group_by("task", maintain_order=True):
        changes = part["change"].to_numpy()
        print(
            f"No-ops of {len(part)} {task}: change under 0.03 in {(changes < 0.03).sum()}, with a median of "
            f"{np.median(changes):.3f} and at most {changes.max():.3f}; flagged {(part['flag'] == 'no-op').sum()}"
        )


def measure_speed(clone: Path) -> None:
    """From decoded images to figures, on one thread. Ours prepares the source and the target anew each time."""
    sys.path.insert(0, str(clone / "src"))
    theirs = importlib.import_module("eval")
    cv2.setNumThreads(1)
    drawings = [figure(kind, FIRST_SEED + seed) for kind in KINDS for seed in range(30)]
    seconds = np.zeros(2)
    gaps = []
    for number, drawn in enumerate(one for one in drawings if one.target.size == (1024, 1024)):
        for image in (drawn.target, *drawn.near_misses.values()):
            output = through_an_editor(image, number).resize((1024, 1024), Image.Resampling.LANCZOS)
            start = time.perf_counter()
            editwright.score_exact(drawn.source, drawn.target, output)
            middle = time.perf_counter()
            arrays = map(np.array, (drawn.source, drawn.target, theirs.normalize_output(output, drawn.target)))
            iou = theirs.compute_problem_stats(*arrays)[0]["cie76_mean"]["iou"]
            seconds += middle - start, time.perf_counter() - middle
            source, target, file = (encode(one, lossless=True) for one in (drawn.source, drawn.target, output))
            gaps.append(abs(overlaps(Originals("", source, target), [file], range(11))[0].value / 100 - iou))
    ours, baseline = 1000 * seconds / len(gaps)
    print(
        f"{len(gaps)} outputs: {ours:.0f} ms each; PaintBench: {baseline:.0f} ms, {baseline / ours:.1f} times as long"
    )
    print(f"The two IoUs differ by at most {max(gaps):.2g}")


if os.environ.get("PAINTBENCH"):
    measure_speed(Path(os.environ["PAINTBENCH"]))
measure_passes(int(sys.argv[1]) if sys.argv[1:] else 100)
with tempfile.TemporaryDirectory() as scratch:
    measure_no_ops(Path(scratch))
