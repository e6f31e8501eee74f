"""The board on 100,000 planted images with the real SigLIP 2 text tower, through HTTP. `bench_board.py N` plants N."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import psutil
import torch
from measuring import seconds

from editwright.core.formats.hashing import digest_bytes
from editwright.core.progress import cores
from editwright.core.workspace.catalog import SourceFile
from editwright.curation.embedding.networks import Model, unit
from editwright.curation.embedding.store import Embeddings
from editwright.curation.embedding.texts import TextReader, embed_texts
from editwright.curation.fitting.kinds import common_phrases
from editwright.curation.screening.examining import Examined
from editwright.curation.screening.image_index import ImageIndex
from editwright.curation.screening.measures import Measures
from editwright.curation.selection.picks import select
from editwright.workflows.curating.drafting import drafter_of
from editwright.workflows.opening import working
from support.curator import COMMAND, Curator, task
from support.photos import jpeg

EMBEDDER = "google/siglip2-base-patch16-224"
TASKS = 10
QUOTA = 50
SEARCHES = ["a red bicycle", "ein Hund im Schnee", "柱状图", "una cocina", "ночной город", "une plage", "楽譜"]


def plant(curator: Curator, count: int) -> tuple[Model, np.ndarray]:
    """Each row lies near one of the common phrases. The files are one JPEG, made distinct by bytes after its end."""
    phrases = common_phrases()
    prompts = [phrases[number :: 3 * TASKS] for number in range(TASKS)]
    curator.set(collect={"embedder": EMBEDDER})
    curator.set_tasks(*(task(f"task-{n}", QUOTA, pool={"prompts": list(prompts[n])}) for n in range(TASKS)))
    random = np.random.default_rng(0)
    with working(curator.root) as project:
        embeddings = Embeddings(project)
        themes = np.array(list(embed_texts(embeddings.model(), phrases).values()))
        vectors = unit(themes - themes.mean(axis=0))[random.integers(len(themes), size=count)]
        vectors = unit(vectors + 0.03 * random.standard_normal(vectors.shape, np.float32))
        examined = []
        for number, vector in enumerate(vectors):
            data = jpeg(1) + b"%d" % number
            name = f"{number}.jpg"
            (curator.root / "photos" / name).write_bytes(data)
            file = SourceFile("photos", name, name.encode(), "-", digest_bytes(data), "ok", license="CC0-1.0")
            measures = Measures(320, 256, len(data), 50, 500, 0, 255, 0, number % 97, "0" * 16, "0" * 288)
            examined.append((file, Examined(file.image, measures, vector=vector)))
        ImageIndex(project, embeddings)._save(examined)
        project.catalog.replace(file for file, _ in examined)
        select(project, drafter_of(project))
        return embeddings.model(), vectors


def timed(title: str, work: Callable[[Any], object], inputs: Sequence[Any]) -> float:
    times = [1000 * seconds(lambda each=each: work(each)) for each in inputs]
    print(f"{title}: median {statistics.median(times):,.0f} ms, slowest {max(times):,.0f} ms", flush=True)
    return statistics.median(times)


def measure(client: httpx.Client, board: psutil.Process, model: Model, vectors: np.ndarray) -> None:
    def get(name: str, **parameters: object) -> Any:
        return client.get(name, params=parameters).raise_for_status().json()

    def open_task(id: str) -> Any:
        get("board")
        view = get("task", task=id)
        get("candidates", task=id)
        return view

    def veto(image: str) -> None:
        client.post("act", json={"kind": "veto", "task": "task-0", "image": image}).raise_for_status()

    start = time.perf_counter()
    first = open_task("task-0")
    print(f"The first task's page: {time.perf_counter() - start:.1f} s; it has {first['supply']['picked']} picks")
    print(f"The first search, with loading: {seconds(lambda: get('search', task='task-0', text='a cat')):.1f} s")
    images = [pick["cards"][0]["image"] for pick in first["picks"]["items"]]
    texts = [f"{text} {number}" for number in range(3) for text in SEARCHES]  # No text comes twice: they are cached.
    used = sum(board.cpu_times()[:2])
    ours = timed("A search by text", lambda text: get("search", task="task-0", text=text), texts)
    used = sum(board.cpu_times()[:2]) - used
    print(f"  The board's CPU time for each: {1000 * used / len(texts):.0f} ms; load {psutil.getloadavg()[0]:.1f}")
    reader = TextReader(model)
    torch.set_num_threads(max(1, cores() // 2))  # as on the board
    reader(["a cat"])
    bare = timed("Baseline: the tower, a product and a sort", lambda t: np.argsort(vectors @ reader([t])[0]), texts)
    print(f"Ratio: {ours / bare:.2f}")
    timed("A search by example", lambda image: get("search", task="task-0", image=image), images)
    timed("Another task's page", open_task, [f"task-{n}" for n in range(1, TASKS)])
    timed("A file by name", lambda name: get("files", text=name), ["1", "12", "123", "1234", "12345"])
    timed("Why, for one file", lambda n: get("file", source="photos", path=f"{n}.jpg"), range(5))
    timed("A veto", veto, images[:5])
    timed("A veto and the page after it", lambda image: (veto(image), open_task("task-0")), images[5:10])


with tempfile.TemporaryDirectory() as scratch:
    curator = Curator(Path(scratch, "bench"), EMBEDDER, "", photos=())
    model, vectors = plant(curator, int(sys.argv[1]) if sys.argv[1:] else 100_000)
    print(f"{len(vectors):,} images × {vectors.shape[1]}, {TASKS} tasks of {QUOTA}", flush=True)
    started = time.perf_counter()
    command = [*COMMAND, "-C", curator.root, "picks", "board", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as board:
        try:
            url = board.stdout.readline().split()[-1]
            print(f"Start: {time.perf_counter() - started:.1f} s", flush=True)
            with httpx.Client(base_url=f"{url}api/", timeout=300, trust_env=False) as client:
                measure(client, psutil.Process(board.pid), model, vectors)
            print(f"The board's memory: {psutil.Process(board.pid).memory_info().rss / 1e9:.1f} GB")
        finally:
            board.terminate()
