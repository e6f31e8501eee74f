"""Reading, screening and embedding 12-megapixel JPEGs, beside a plain loop and the bare forward pass; and what
int8 would do to neighbours. An argument names another transformers model than the default."""

import logging
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import transformers
from huggingface_hub import snapshot_download
from measuring import corpus, seconds
from onnxruntime.quantization import quantize_dynamic
from PIL import Image

from editwright.core.images import load_image
from editwright.core.progress import cores, in_parallel
from editwright.core.settings import DEFAULT_EMBEDDER
from editwright.curation.embedding import networks
from editwright.curation.screening.confirming import PROPOSING_COSINES
from editwright.curation.screening.examining import Recipe
from editwright.curation.screening.executors import in_threads
from editwright.curation.sources.items import Address

NAME = sys.argv[1] if len(sys.argv) > 1 else DEFAULT_EMBEDDER
COUNT = 96
BATCH = 16

photos = sorted(corpus("photos").glob("*.jpg"))[:COUNT]
folder = Path(snapshot_download(NAME, allow_patterns=["*.json", "*.safetensors"]))
model = networks.Model("embedder", NAME, folder.name, folder)
network = networks.Network(model)
processor = transformers.AutoImageProcessor.from_pretrained(folder)
_, tower = networks.in_torch(model)
prepared = np.array([network.prepare(load_image(photo)) for photo in photos])


class Cost(NamedTuple):
    """Seconds on the clock, and of all cores together. The second is the steadier on a busy machine."""

    wall: float
    cpu: float


def cost(title: str, work: Callable[[], object]) -> Cost:
    start = time.process_time()
    wall = seconds(work)
    spent = Cost(wall, time.process_time() - start)
    print(f"{title}: {spent.wall:.1f} s, {spent.cpu:.1f} CPU s", flush=True)
    return spent


def compare(title: str, ours: Cost, baseline: Cost) -> None:
    print(f"  {title}: {ours.wall / baseline.wall:.2f} times in wall time, {ours.cpu / baseline.cpu:.2f} in CPU time")


def examine(paths: list[Path]) -> None:
    recipe = Recipe(model, None, (), None, frozenset(), thumbnails=NAME in PROPOSING_COSINES)
    list(in_threads(recipe, [Address(str(path)) for path in paths]))


@torch.inference_mode()
def plain_loop(paths: list[Path]) -> None:
    for start in range(0, len(paths), BATCH):
        images = [Image.open(path).convert("RGB") for path in paths[start : start + BATCH]]
        tower(processor(images=images, return_tensors="pt").pixel_values)


@torch.inference_mode()
def in_pytorch(images: np.ndarray) -> None:
    for batch in torch.from_numpy(images).split(BATCH):
        tower(batch)


def in_onnx(run: networks.Run, rows: np.ndarray) -> None:
    for number, row in in_parallel(lambda number: run(prepared[number][None]), range(COUNT), cores()):
        rows[number] = networks.unit(row)[0]


def write_camera_files(scratch: Path) -> list[Path]:
    grain = np.random.default_rng(0).integers(-6, 7, (3000, 4000, 1), np.int16)  # for files of a camera's size
    for photo in photos:
        pixels = np.asarray(load_image(photo).resize((4000, 3000))) + grain
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(scratch / photo.name, quality=90)
    return [scratch / photo.name for photo in photos]


with tempfile.TemporaryDirectory() as scratch:
    large = write_camera_files(Path(scratch))
    exact = np.empty((COUNT, network(prepared[:1]).shape[1]), np.float32)
    in_pytorch(prepared[:2])
    pytorch = cost(f"{NAME} on {COUNT} images, bare in PyTorch", lambda: in_pytorch(prepared))
    onnx = cost("Bare in ONNX Runtime", lambda: in_onnx(network, exact))
    loading = cost("Loading the export", lambda: networks.Network(model))
    for title, paths in (("12-megapixel JPEGs", large), ("512-pixel JPEGs", photos)):
        ours = cost(f"Loading, then reading, screening and embedding {title}", lambda paths=paths: examine(paths))
        loaded = Cost(ours.wall - loading.wall, ours.cpu - loading.cpu)
        compare("against PyTorch", ours, pytorch)
        compare("against ONNX Runtime", ours, onnx)
        compare("against ONNX Runtime, without the loading", loaded, onnx)
    cost("A plain loop on the 12-megapixel JPEGs", lambda: plain_loop(large))

    logging.disable(logging.WARNING)
    int8 = Path(scratch, "int8.onnx")
    quantize_dynamic(networks.export_of(model), int8, ["MatMul"], per_channel=True, reduce_range=True)
    quantised = networks._session(str(int8))
    rough = np.empty_like(exact)
    compare("against float32", cost("Bare in int8", lambda: in_onnx(quantised, rough)), onnx)
    nearest = [(rows @ rows.T - 2 * np.eye(COUNT)).argmax(axis=1) for rows in (exact, rough)]
    shift = np.abs(exact @ exact.T - rough @ rough.T).max()
    print(f"int8 keeps {np.mean(nearest[0] == nearest[1]):.0%} of nearest neighbours; cosines move by {shift:.3f}")
