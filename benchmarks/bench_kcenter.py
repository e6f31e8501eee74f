"""`k_center` beside one NumPy pass for each pick, and on a million memory-mapped rows."""

import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
from measuring import seconds

from editwright.curation import k_center
from support.vectors import KINDS, embeddings

K, WIDTH = 1500, 512


def one_pass_per_pick(rows: np.ndarray) -> np.ndarray:
    picks, nearest = [int((rows @ rows.mean(axis=0)).argmax())], np.full(len(rows), -np.inf, np.float32)
    while len(picks) < K:
        np.maximum(nearest, rows @ rows[picks[-1]], out=nearest)
        picks.append(int(nearest.argmin()))
    return np.array(picks)


def radius(rows: np.ndarray, picks: np.ndarray) -> float:
    return 1 - min(float((part @ rows[picks].T).max(axis=1).min()) for part in np.array_split(rows, 20))


def compare(kind: str, folder: Path) -> None:
    rows, found = embeddings(kind, 100_000, WIDTH), {}
    plain = seconds(lambda: found.update(plain=one_pass_per_pick(rows)))
    ours = min(seconds(lambda: found.update(ours=k_center(rows, K))) for _ in range(3))
    radii = " and ".join(f"{radius(rows, picks):.5f}" for picks in found.values())
    print(f"{kind}, 100,000: {ours:.2f} s; plain loop: {plain:.1f} s; {plain / ours:.1f} times as fast; radii {radii}")
    embeddings(kind, 10**6, WIDTH, np.memmap(folder / kind, np.float32, "w+", shape=(10**6, WIDTH))).flush()
    mapped = np.memmap(folder / kind, np.float32, "r", shape=(10**6, WIDTH))
    large = min(seconds(lambda: k_center(mapped, K)) for _ in range(2))
    tracemalloc.start()
    k_center(mapped, K)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(
        f"  1,000,000: {large:.1f} s, {large / ours:.1f} times as long; {peak / 1e6:.0f} MB allocated",
        flush=True,
    )


for kind in KINDS:
    with tempfile.TemporaryDirectory() as scratch:
        compare(kind, Path(scratch))
