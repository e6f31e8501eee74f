"""Reading, screening and embedding 12-megapixel JPEGs, beside a plain loop and the bare forward pass; and what
int8 would do to neighbours."""

import logging
import tempfile
from pathlib import Path

import numpy as np
import torch
import transformers
from huggingface_hub import snapshot_download
from measuring import corpus, report, seconds
from onnxruntime.quantization import quantize_dynamic
from PIL import Image

from editwright.core.images import load_image
from editwright.core.progress import cores, in_parallel
from editwright.curation.embedding import networks
from editwright.curation.screening.examining import Recipe
from editwright.curation.screening.executors import in_threads
from editwright.curation.sources.items import Address

NAME, COUNT = "facebook/dinov2-small", 96
photos = sorted(corpus("photos").glob("*.jpg"))
folder = Path(snapshot_download(NAME, allow_patterns=["*.json", "*.safetensors"]))
model = networks.Model("embedder", NAME, folder.name, folder)
network = networks.Network(model)
processor, plain_model = (
    kind.from_pretrained(folder) for kind in (transformers.AutoImageProcessor, transformers.AutoModel)
)


@torch.inference_mode()
def plain(paths: list[Path]) -> None:
    for start in range(0, len(paths), 16):
        images = [Image.open(path).convert("RGB") for path in paths[start : start + 16]]
        plain_model(**processor(images=images, return_tensors="pt"))


@torch.inference_mode()
def bare(prepared: np.ndarray) -> None:
    for batch in torch.from_numpy(prepared).split(16):
        plain_model(batch)


with tempfile.TemporaryDirectory() as scratch:
    paths = [Path(scratch, f"{n}.jpg") for n in range(COUNT)]
    grain = np.random.default_rng(0).integers(-6, 7, (3000, 4000, 1), np.int16)  # for files of a camera's size
    for path, photo in zip(paths, photos, strict=False):
        pixels = np.asarray(load_image(photo).resize((4000, 3000))) + grain
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(path, quality=90)
    prepared = np.array([network.prepare(load_image(photo)) for photo in photos])
    bare(prepared[:16])
    ours = seconds(
        lambda: list(in_threads(Recipe(model, None, (), None, frozenset()), [Address(str(p)) for p in paths]))
    )
    loop = seconds(lambda: plain(paths))
    print(f"{COUNT} photos: {ours:.1f} s; plain loop: {loop:.1f} s; {loop / ours:.2f} times as fast")
    report("The same", ours, "bare forward pass in PyTorch", seconds(lambda: bare(prepared[:COUNT])))
    exported = seconds(lambda: list(in_parallel(lambda image: network([image]), prepared[:COUNT], cores())))
    report("The same", ours, "bare forward pass in ONNX Runtime", exported)

    logging.disable(logging.WARNING)
    quantize_dynamic(
        networks.export_of(model), Path(scratch, "int8.onnx"), ["MatMul"], per_channel=True, reduce_range=True
    )
    small = networks._session(str(Path(scratch, "int8.onnx")))
    took = seconds(lambda: list(in_parallel(lambda image: small(image[None]), prepared[:COUNT], cores())))
    report("int8 forward pass", took, "float32", exported)
    exact, rough = (
        networks.unit(rows) for rows in (network(list(prepared)), np.vstack([small(image[None]) for image in prepared]))
    )
    nearest = [(rows @ rows.T - 2 * np.eye(len(rows))).argmax(axis=1) for rows in (exact, rough)]
    shift = np.abs(exact @ exact.T - rough @ rough.T).max()
    print(f"int8 keeps {np.mean(nearest[0] == nearest[1]):.0%} of nearest neighbours; cosines move by {shift:.3f}")
