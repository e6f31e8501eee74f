"""Whether `exact` decides rendered samples rightly after a simulated editor, and how long rendering takes.

`python bench_render.py [speed|passes] [SEEDS FOR EACH FAMILY] [FAMILY]...`
"""

import hashlib
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2
from measuring import report, seconds
from PIL import Image

import editwright
from editwright.curation.rendering.families import built_in, family_named
from editwright.curation.rendering.samples import render_sample
from editwright.evaluation.measures.exactness import PinnedEdit
from support.drifting import through_an_editor
from support.lettering import relettered

FIRST_SEED = 1000  # Families were written with seeds below 100.


def passes_of(name: str, seeds: int) -> Counter[tuple[str, bool]]:
    cv2.setNumThreads(1)
    verdicts: Counter[tuple[str, bool]] = Counter()
    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        sample = render_sample(family_named(name), seed, seed)
        edit = PinnedEdit(sample.sources[0], sample.target, readings=sample.readings)
        outputs = [("targets", sample.target), ("sources", sample.sources[0])]
        outputs += [("near misses", image) for image in sample.near_misses]
        if sample.readings:
            outputs.append(("targets in another font", relettered(sample.target, sample.readings, seed)))
        for number, (kind, image) in enumerate(outputs):
            verdicts[kind, edit.score(through_an_editor(image, 10 * seed + number)).passed] += 1
    return verdicts


def in_words(verdicts: Counter[tuple[str, bool]]) -> str:
    kinds = dict.fromkeys(kind for kind, _ in verdicts)
    return "; ".join(
        f"{kind} {verdicts[kind, True]} of {verdicts[kind, True] + verdicts[kind, False]}" for kind in kinds
    )


def measure_passes(seeds: int, names: list[str]) -> None:
    names = names or [name for name in built_in() if family_named(name).protocol == "exact"]
    total: Counter[tuple[str, bool]] = Counter()
    with ProcessPoolExecutor() as pool:
        for name, verdicts in zip(names, pool.map(passes_of, names, [seeds] * len(names)), strict=True):
            print(f"{name}: {in_words(verdicts)}", flush=True)
            total += verdicts
    print(f"All {len(names)} families: {in_words(total)}")


def measure_speed(folder: Path) -> None:
    count = -(-1000 // len(built_in()))
    ours = seconds(lambda: editwright.render(folder / "first", count=count, seed=1))
    paths = sorted((folder / "first").rglob("*.png"))
    saving = seconds(lambda: [Image.open(path).save(folder / "copy.png") for path in paths[::20]]) * 20
    report(f"{count * len(built_in()):,} samples", ours, "Pillow saving as many pictures again", saving)
    editwright.render(folder / "second", count=count, seed=2)
    first, second = (
        {hashlib.sha256(path.read_bytes()).digest() for path in (folder / name / "images").iterdir()}
        for name in ("first", "second")
    )
    print(f"Source images that two seeds share: {len(first & second)}")


if __name__ == "__main__":
    if sys.argv[1:2] != ["passes"]:
        with tempfile.TemporaryDirectory() as scratch:
            measure_speed(Path(scratch))
    if sys.argv[1:2] != ["speed"]:
        measure_passes(int(sys.argv[2]) if sys.argv[2:] else 50, sys.argv[3:])
