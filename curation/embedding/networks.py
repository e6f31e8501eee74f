"""Image networks, from open_clip or transformers: on a GPU in PyTorch, and otherwise in ONNX Runtime."""

import io
import json
import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...core.errors import EditwrightError, first_line
from ...core.formats.files import shared_cache, write_atomically
from ...core.formats.hashing import digest
from ...core.models.hub import quiet_libraries
from ...core.progress import notice

Vectors = NDArray[np.float32]
Job = Literal["embedder", "unsafe_model"]  # as the settings name them
LOAD_ERRORS = (OSError, ValueError, RuntimeError, KeyError, TypeError)


@dataclass(frozen=True)
class Model:
    """An image model's job and files: enough for another process to load it."""

    job: Job
    name: str
    revision: str
    folder: Path


@dataclass(frozen=True)
class Inputs:
    """The size and normalisation that a network expects of its images."""

    size: Sequence[int]  # height, width
    mean: Sequence[float]
    std: Sequence[float]
    labels: Sequence[str] = ()  # of a classifier


class Network:
    """A loaded image model, which is safe to call from many threads.

    On a CPU each call uses one core and takes images singly, so that an image's result does not depend on what it
    was batched with.
    """

    def __init__(self, model: Model) -> None:
        self._run: Callable[[Vectors], Vectors]
        self.inputs, self._run = _on_gpu(model) or _on_cpu(model)
        mean, std = np.array([self.inputs.mean, self.inputs.std], np.float32)
        self._scale = 1 / (255 * std)
        self._shift = mean / std

    def prepare(self, image: Image.Image) -> Vectors:
        """Resize and normalise. The whole picture is squeezed in: the usual centre crop would cut its sides away."""
        height, width = self.inputs.size
        pixels = np.asarray(image.resize((width, height), Image.Resampling.BICUBIC), dtype=np.float32)
        return np.ascontiguousarray((pixels * self._scale - self._shift).transpose(2, 0, 1))

    def __call__(self, prepared: Sequence[Vectors]) -> Vectors:
        return self._run(np.stack(prepared))


def unit(rows: Vectors) -> Vectors:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)


def is_open_clip(folder: Path) -> bool:
    return (folder / "open_clip_config.json").exists()


def in_torch(model: Model) -> tuple[Inputs, Any]:
    """Load a model as a PyTorch module that takes prepared images and gives one row for each."""
    notice(f"Loading {model.name}")
    quiet_libraries()
    import torch

    try:
        inputs, network, forward = _open_clip_tower(model) if is_open_clip(model.folder) else _transformers_tower(model)
    except LOAD_ERRORS as error:
        raise EditwrightError(
            f'"{model.name}" does not load as an open_clip or transformers image model '
            f"({first_line(error)}). Correct `{model.job}` under [collect]."
        ) from error

    class Tower(torch.nn.Module):
        """The part of a network that reads images, with a flat output."""

        def __init__(self) -> None:
            super().__init__()
            self.network = network

        def forward(self, pixels: Any) -> Any:
            return forward(pixels).flatten(1)

    return inputs, Tower().float().eval()


def export_of(model: Model) -> Path:
    return shared_cache() / "onnx" / f"{digest(model.job, model.revision)[:24]}.onnx"


def has_gpu() -> bool:
    """Whether there is a GPU. Where there is plainly none, this saves the seconds that importing PyTorch takes."""
    if not any(map(os.path.exists, ("/dev/nvidiactl", "/dev/dxg", "/dev/kfd", "C:/Windows/System32/nvcuda.dll"))):
        return False
    import torch

    return torch.cuda.is_available()


def load_open_clip(model: Model) -> Any:
    """The whole model, and the configuration of its image inputs."""
    import open_clip

    # This call raises when weights are missing, where its siblings return random ones.
    loaded: Any = open_clip.create_model_from_pretrained(f"local-dir:{model.folder}")
    return loaded[0].eval(), open_clip.get_model_preprocess_cfg(loaded[0])


def _open_clip_tower(model: Model) -> tuple[Inputs, Any, Callable[[Any], Any]]:
    clip, config = load_open_clip(model)
    size = config["size"] if isinstance(config["size"], Sequence) else [config["size"]] * 2
    return Inputs(size, config["mean"], config["std"]), clip, clip.encode_image


def _transformers_tower(model: Model) -> tuple[Inputs, Any, Callable[[Any], Any]]:
    import transformers

    transformers.utils.logging.disable_progress_bar()
    processor: Any = transformers.AutoImageProcessor.from_pretrained(model.folder)
    timm = getattr(processor, "data_config", None)
    if timm:
        shape = timm["input_size"][1:], timm["mean"], timm["std"]
    else:
        crops = getattr(processor, "do_center_crop", False) and processor.crop_size
        size = processor.crop_size if crops else processor.size
        sides = [size.get(side) or size.get("shortest_edge") for side in ("height", "width")]
        shape = sides, processor.image_mean, processor.image_std
    if model.job == "unsafe_model":
        network, report = transformers.AutoModelForImageClassification.from_pretrained(
            model.folder, output_loading_info=True
        )
        if report["missing_keys"]:
            raise ValueError("it has no trained classifier")
        labels = [label for _, label in sorted(network.config.id2label.items())]
        return Inputs(*shape, labels), network, lambda pixels: network(pixel_values=pixels).logits.softmax(-1)
    encoder: Any = transformers.AutoModel.from_pretrained(model.folder)

    def features(pixels: Any) -> Any:
        output = getattr(encoder, "get_image_features", encoder)(pixel_values=pixels)
        # A classifier's checkpoint, such as ViT's, has no trained pooler.
        return output.last_hidden_state[:, 0] if encoder.config.model_type == "vit" else output.pooler_output

    return Inputs(*shape), encoder, features


def _running(tower: Any, device: str) -> Callable[[Vectors], Vectors]:
    import torch

    def run(batch: Vectors) -> Vectors:
        with torch.inference_mode():
            return tower(torch.from_numpy(batch).to(device)).float().cpu().numpy()

    return run


def _singly(run: Callable[[Vectors], Vectors]) -> Callable[[Vectors], Vectors]:
    return lambda batch: np.concatenate([run(image[None]) for image in batch])


def _on_gpu(model: Model) -> tuple[Inputs, Callable[[Vectors], Vectors]] | None:
    if not has_gpu():
        return None
    inputs, tower = in_torch(model)
    return inputs, _running(tower.to("cuda"), "cuda")


def _on_cpu(model: Model) -> tuple[Inputs, Callable[[Vectors], Vectors]]:
    """Run in ONNX Runtime. The export is kept for all projects, once it has given the same numbers as PyTorch."""
    path = export_of(model)
    if path.exists() and path.with_suffix(".json").exists():
        return Inputs(**json.loads(path.with_suffix(".json").read_bytes())), _singly(_session(str(path)))
    import torch

    inputs, tower = in_torch(model)
    samples = np.random.default_rng(0).normal(size=(2, 1, 3, *inputs.size)).astype(np.float32)
    try:
        with warnings.catch_warnings(action="ignore"):
            stream = io.BytesIO()
            torch.onnx.export(tower, (torch.from_numpy(samples[0]),), stream, input_names=["pixels"], dynamo=False)  # pyright: ignore[reportArgumentType]
        run = _session(stream.getvalue())
        np.testing.assert_allclose(unit(run(samples[1])), unit(_running(tower, "cpu")(samples[1])), atol=1e-4)
    except Exception:  # Exporters fail in many ways, and PyTorch gives the same result more slowly.
        notice(f"{model.name} does not export to ONNX, so it runs in PyTorch.")
        return inputs, _singly(_running(tower, "cpu"))
    write_atomically(path.with_suffix(".json"), json.dumps(asdict(inputs)))
    write_atomically(path, stream.getvalue())
    return inputs, _singly(run)


def _session(model: str | bytes) -> Callable[[Vectors], Vectors]:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session: Any = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    return lambda batch: session.run(None, {"pixels": batch})[0]
