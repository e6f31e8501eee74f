"""Image embedding models: open_clip, or any transformers vision model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..core.errors import EditwrightError
from ..core.hub import PinnedModel, quiet_libraries
from ..core.progress import notice

Vectors = NDArray[np.float32]


class Embedder(Protocol):
    def images(self, images: Sequence[Image.Image]) -> Vectors: ...

    def texts(self, texts: Sequence[str]) -> Vectors | None:
        """None if the model has no text tower."""
        ...


def load_embedder(model: PinnedModel) -> Embedder:
    folder = model.folder()
    notice(f"Loading {model.name}")
    quiet_libraries()
    try:
        return _OpenClip(folder) if (folder / "open_clip_config.json").exists() else _Transformers(folder)
    except (OSError, ValueError, RuntimeError) as error:
        raise EditwrightError(
            f'"{model.name}" does not load as an open_clip or transformers image model '
            f"({str(error).splitlines()[0]}). Correct `embedder` under [collect]."
        ) from error


class _OpenClip:
    def __init__(self, folder: Path) -> None:
        import open_clip

        # This call raises when weights are missing, where its siblings return random ones. The
        # default resizing would crop away the sides of the picture.
        name = f"local-dir:{folder}"
        loaded: Any = open_clip.create_model_from_pretrained(name, device=_device(), image_resize_mode="squash")
        self._model, self._prepare = loaded[0].eval(), loaded[1]
        self._tokenize: Any = open_clip.get_tokenizer(name)

    def images(self, images: Sequence[Image.Image]) -> Vectors:
        import torch

        with torch.inference_mode():
            batch = torch.stack([self._prepare(image) for image in images])
            return _unit(self._model.encode_image(batch.to(_device())))

    def texts(self, texts: Sequence[str]) -> Vectors:
        import torch

        with torch.inference_mode():
            return _unit(self._model.encode_text(self._tokenize(list(texts)).to(_device())))


class _Transformers:
    def __init__(self, folder: Path) -> None:
        import transformers

        transformers.utils.logging.disable_progress_bar()
        self._processor: Any = transformers.AutoImageProcessor.from_pretrained(folder)
        self._model: Any = transformers.AutoModel.from_pretrained(folder).float().to(_device()).eval()

    def images(self, images: Sequence[Image.Image]) -> Vectors:
        import torch

        crop = getattr(self._processor, "crop_size", None)
        whole = {"size": {"height": crop["height"], "width": crop["width"]}, "do_center_crop": False} if crop else {}
        squares = [image.resize((max(image.size), max(image.size))) for image in images]
        inputs = self._processor(images=squares, return_tensors="pt", **whole).to(_device())
        with torch.inference_mode():
            output = getattr(self._model, "get_image_features", self._model)(**inputs)
        # A classifier's checkpoint, such as ViT's, has no trained pooler.
        plain = self._model.config.model_type == "vit"
        return _unit(output.last_hidden_state[:, 0] if plain else output.pooler_output)

    def texts(self, texts: Sequence[str]) -> None:
        return None


def _device() -> str:
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


def _unit(features: Any) -> Vectors:
    rows = features.flatten(1).float().cpu().numpy()
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
