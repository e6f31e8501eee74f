"""Image networks, from open_clip or transformers: on a GPU in PyTorch, and otherwise in ONNX Runtime."""

import io
import json
import os
import platform
import sys
import threading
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
Device = Literal["cpu", "cuda", "mps"]
# Takes a batch of prepared images, and gives a row for each.
Run = Callable[[Vectors], Vectors]

_GPU_DRIVERS = ("/dev/nvidiactl", "/dev/dxg", "/dev/kfd", "C:/Windows/System32/nvcuda.dll")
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
    was batched with. A GPU takes whole batches, and CUDA takes them in half precision.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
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
        rows = self._run(np.stack(prepared))
        if not np.isfinite(rows).all():
            raise EditwrightError(
                f'"{self._model.name}" gives numbers that are not finite, so its weights may be damaged. '
                f"Download it again, or correct `{self._model.job}` under [collect]."
            )
        return rows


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


def gpu() -> Device | None:
    """The GPU's kind. Where there is plainly none, this saves the seconds that importing PyTorch takes."""
    if sys.platform == "darwin" and platform.machine() == "arm64":
        import torch

        return "mps" if torch.backends.mps.is_available() else None
    if not any(map(os.path.exists, _GPU_DRIVERS)):
        return None
    import torch

    return "cuda" if torch.cuda.is_available() else None


def in_half_precision(tower: Any, device: Device) -> Run:
    """Run in float16. A batch that overflows it is run again in float32."""
    import torch

    in_full = _running(tower, device)

    def run(batch: Vectors) -> Vectors:
        with torch.autocast(device, torch.float16):
            rows = in_full(batch)
        return rows if np.isfinite(rows).all() else in_full(batch)

    return run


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
    if hasattr(encoder, "text_model"):
        del encoder.text_model  # It is three quarters of SigLIP 2, and would be moved to the GPU with the rest.

    def features(pixels: Any) -> Any:
        output = getattr(encoder, "get_image_features", encoder)(pixel_values=pixels)
        # A classifier's checkpoint, such as ViT's, has no trained pooler.
        return output.last_hidden_state[:, 0] if encoder.config.model_type == "vit" else output.pooler_output

    return Inputs(*shape), encoder, features


def _running(tower: Any, device: Device) -> Run:
    import torch

    def run(batch: Vectors) -> Vectors:
        with torch.inference_mode():
            return tower(torch.from_numpy(batch).to(device)).float().cpu().numpy()

    return run


def _singly(run: Run) -> Run:
    return lambda batch: np.concatenate([run(image[None]) for image in batch])


def _in_turns(run: Run) -> Run:
    """Let one thread at a time use the GPU: MPS is not safe for more, and each batch in flight takes memory."""
    lock = threading.Lock()

    def locked(batch: Vectors) -> Vectors:
        with lock:
            return run(batch)

    return locked


def _on_gpu(model: Model) -> tuple[Inputs, Run] | None:
    """None if there is no GPU, or if the model fails on it, as one with an operation that MPS lacks does."""
    device = gpu()
    if device is None:
        return None
    inputs, tower = in_torch(model)
    try:
        tower.to(device)
        run = in_half_precision(tower, device) if device == "cuda" else _running(tower, device)
        run(np.zeros((2, 3, *inputs.size), np.float32))
    except RuntimeError as error:
        notice(f"{model.name} does not run on the GPU ({first_line(error)}), so it runs on the CPU.")
        return None
    return inputs, _in_turns(run)


def _on_cpu(model: Model) -> tuple[Inputs, Run]:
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


def _session(model: str | bytes) -> Run:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session: Any = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    return lambda batch: session.run(None, {"pixels": batch})[0]
