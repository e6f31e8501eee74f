"""The learned measures and the detector. One that cannot be loaded is named, and nothing takes its place."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ...core.boxes import Box
from ...core.errors import EditwrightError, first_line
from ...core.formats.hashing import digest_bytes
from ...core.models.hub import pin, quiet_libraries
from ...core.models.weights import NEEDS_EXTRA
from ...core.progress import notice
from ...core.workspace.folder import Workspace
from .damage import Array

_SIDE = 224
_LPIPS_SIDE = 256
_SURE = 0.7
_RECENT_IMAGES = 12


@dataclass(frozen=True)
class NetworkNames:
    """The model for each job, as a hub id or a folder. "none" turns one off."""

    lpips: str = "timm/vgg16.tv_in1k"
    dino: str = "facebook/dinov2-small"
    depth: str = "depth-anything/Depth-Anything-V2-Small-hf"
    detector: str = "facebook/detr-resnet-50"


class Networks:
    """The models behind LPIPS, DINO features, depth and object detection. Each is loaded when first needed."""

    def __init__(self, workspace: Workspace, names: NetworkNames) -> None:
        self._workspace = workspace
        self._names = names
        self._loaded: dict[str, Any] = {}
        self._recent: dict[str, tuple[Array, Array]] = {}
        self.used: dict[str, str] = {}
        self.unavailable: dict[str, str] = {}

    def has(self, job: str) -> bool:
        """Load the model for a job if that has not been tried, and say whether it can be used."""
        if job not in self._loaded and job not in self.unavailable:
            self._load(job, getattr(self._names, job))
        return job in self._loaded

    def perceptual_distance(self, first: Array, second: Array) -> float:
        scale = min(1, _LPIPS_SIDE / min(first.shape[:2]))
        size = max(32, round(first.shape[1] * scale)), max(32, round(first.shape[0] * scale))
        both = (
            _tensor(Image.fromarray(image).resize(size, Image.Resampling.LANCZOS), 0.5, 0.5)
            for image in (first, second)
        )
        return float(self._loaded["lpips"](*both))

    def features(self, image: Array) -> tuple[Array, Array]:
        """Unit vectors: one for the whole picture, and a square grid for its patches."""
        # A source is compared with every candidate in turn.
        key = digest_bytes(image.tobytes()) + str(image.shape)
        features = self._recent.pop(key, None) or self._features(image)
        self._recent[key] = features
        if len(self._recent) > _RECENT_IMAGES:
            del self._recent[next(iter(self._recent))]
        return features

    def _features(self, image: Array) -> tuple[Array, Array]:
        processor, model = self._loaded["dino"]
        whole = Image.fromarray(image).resize((_SIDE, _SIDE), Image.Resampling.BICUBIC)
        tokens = model(pixel_values=_tensor(whole, processor.image_mean, processor.image_std)).last_hidden_state[0]
        tokens = (tokens / tokens.norm(dim=1, keepdim=True)).cpu().numpy().astype(float)
        side = _SIDE // model.config.patch_size
        return tokens[0], tokens[-(side**2) :].reshape(side, side, -1)

    def depth(self, image: Array) -> Array:
        """A depth map from 0 to 1, at the image's size."""
        processor, model = self._loaded["depth"]
        inputs = processor(images=Image.fromarray(image), return_tensors="pt").to(model.device)
        predicted = model(**inputs).predicted_depth[0].float().cpu().numpy()
        height, width = image.shape[:2]
        depth = np.asarray(Image.fromarray(predicted).resize((width, height), Image.Resampling.BILINEAR))
        return (depth - depth.min()) / max(float(np.ptp(depth)), 1e-9)

    def labels(self) -> list[str]:
        return [label for label in self._loaded["detector"][1].config.id2label.values() if label != "N/A"]

    def detect(self, image: Image.Image) -> list[tuple[str, Box]]:
        """Each object's label and box, as shares of the sides, the surest first."""
        processor, model = self._loaded["detector"]
        outputs = model(**processor(images=image, return_tensors="pt").to(model.device))
        (objects,) = processor.post_process_object_detection(outputs, threshold=_SURE)
        return [
            (model.config.id2label[int(objects["labels"][index])], tuple(objects["boxes"][index].clamp(0, 1).tolist()))
            for index in objects["scores"].argsort(descending=True)
        ]

    def _load(self, job: str, name: str) -> None:
        if name == "none":
            self.unavailable[job] = "It was turned off."
            return
        quiet_libraries()
        try:
            pinned = pin(self._workspace, name)
            self._loaded[job] = _LOADERS[job](pinned.folder())
            self.used[job] = pinned.identity
        except ImportError as error:
            self.unavailable[job] = f"{error.name} is not installed. {NEEDS_EXTRA}"
        except (EditwrightError, OSError, ValueError, RuntimeError, KeyError) as error:
            cause = (
                "cannot be downloaded" if "Cannot download" in str(error) else f"does not load ({first_line(error)})"
            )
            self.unavailable[job] = f"{name} {cause}. --{job} takes another hub id, or a folder."
        if job in self.unavailable:
            notice(f"Going on without {job}.")


def _device() -> str:
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


def _tensor(image: Image.Image, mean: Any, std: Any) -> Any:
    import torch

    pixels = ((np.asarray(image) / 255 - mean) / std).astype(np.float32)
    return torch.from_numpy(pixels).permute(2, 0, 1)[None].to(_device())


def _lpips(folder: Path) -> Any:
    """The library's own network and calibration, on VGG-16 weights from the Hub in place of its own download."""
    import lpips
    import torch
    from safetensors.torch import load_file

    # On the meta device, no time goes into 138 million random weights that would be replaced or dropped.
    with warnings.catch_warnings(action="ignore"), torch.device("meta"):
        network: Any = lpips.LPIPS(net="vgg", pretrained=False, pnet_rand=True, verbose=False)
    calibration = torch.load(Path(lpips.__file__).parent / "weights/v0.1/vgg.pth", map_location="cpu")
    network.load_state_dict(calibration, strict=False, assign=True)
    weights = load_file(folder / "model.safetensors")
    features = {name: weights[f"features.{name.partition('.')[2]}"].clone() for name in network.net.state_dict()}
    network.net.load_state_dict(features, assign=True)
    return network.to(_device(), torch.float32).eval().requires_grad_(False)


def _from_transformers(kind: str) -> Callable[[Path], Any]:
    def load(folder: Path) -> Any:
        import transformers

        if kind == "AutoModel":
            import ot  # noqa: F401  (its patch features are of no use without it)
        transformers.utils.logging.disable_progress_bar()
        model, report = getattr(transformers, kind).from_pretrained(folder, output_loading_info=True)
        if report["missing_keys"]:
            raise ValueError(f"its checkpoint lacks {min(report['missing_keys'])}")
        if kind == "AutoModel" and not isinstance(getattr(model.config, "patch_size", None), int):
            raise ValueError("it is no vision transformer")
        return transformers.AutoImageProcessor.from_pretrained(folder), model.to(_device()).eval().requires_grad_(False)

    return load


_LOADERS = {
    "lpips": _lpips,
    "dino": _from_transformers("AutoModel"),
    "depth": _from_transformers("AutoModelForDepthEstimation"),
    "detector": _from_transformers("AutoModelForObjectDetection"),
}
