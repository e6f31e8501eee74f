"""Text towers, which put a text in the same space as the images, and the cache of their vectors."""

import io
import json
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ...core.errors import EditwrightError, first_line
from ...core.formats.files import shared_cache, write_atomically
from ...core.formats.hashing import digest
from ...core.models.hub import quiet_libraries
from ...core.progress import notice, progress
from .networks import LOAD_ERRORS, Model, Vectors, is_open_clip, load_open_clip, unit

_BATCH = 16
_DUAL_ENCODERS = ("clip", "siglip")  # as transformers names them; SigLIP 2 at a fixed size is a "siglip"
_TOKENIZER_FILES = ("tokenizer.json", "tokenizer.model", "spiece.model", "vocab.json")

# Takes texts, and gives a tensor with one row for each.
Tower = Callable[[list[str]], Any]


def has_text_tower(folder: Path) -> bool:
    """Whether the model in this folder reads text, judged from its files without loading it."""
    if is_open_clip(folder):
        return True
    try:
        config = json.loads((folder / "config.json").read_bytes())
    except (OSError, ValueError):
        return False
    is_dual_encoder = isinstance(config, dict) and config.get("model_type") in _DUAL_ENCODERS
    return is_dual_encoder and any((folder / name).exists() for name in _TOKENIZER_FILES)


class TextReader:
    """A loaded text tower. Calling it with texts gives a unit row for each, and threads may share it.

    Every text is padded to the model's full length, so what it is batched with changes its row only by rounding.
    """

    def __init__(self, model: Model) -> None:
        if not has_text_tower(model.folder):
            raise EditwrightError(
                f'"{model.name}" reads no text. Set `embedder` under [collect] to a CLIP or SigLIP model.'
            )
        notice(f"Loading the text tower of {model.name}")
        quiet_libraries()
        self._lock = threading.Lock()  # A tokenizer keeps its padding as state, so two calls must not overlap.
        try:
            self._tower = _open_clip_tower(model) if is_open_clip(model.folder) else _transformers_tower(model)
        except (*LOAD_ERRORS, ImportError) as error:
            raise EditwrightError(
                f'The text tower of "{model.name}" does not load ({first_line(error)}). '
                "Correct `embedder` under [collect]."
            ) from error

    def __call__(self, texts: Sequence[str]) -> Vectors:
        import torch

        if not texts:
            return np.empty((0, 0), np.float32)
        with self._lock, torch.inference_mode():
            return unit(np.concatenate([self._tower(batch).numpy() for batch in _batches(texts)]))


def embed_texts(model: Model, texts: Sequence[str]) -> dict[str, Vectors]:
    """Each text's unit vector. The model is loaded only for texts that none of this user's projects has embedded."""
    vectors = {}
    for text in texts:
        with suppress(OSError, ValueError, EOFError):  # Not cached, or damaged.
            vectors[text] = np.load(_cache_file(model, text))
    missing = sorted(set(texts) - vectors.keys())
    if not missing:
        return vectors
    reader = TextReader(model)
    with progress("Reading queries", len(missing)) as advance:
        for batch in _batches(missing):
            for text, vector in zip(batch, reader(batch), strict=True):
                vectors[text] = vector
                _keep(_cache_file(model, text), vector)
            advance(len(batch))
    return vectors


def _batches(texts: Sequence[str]) -> list[list[str]]:
    return [list(texts[start : start + _BATCH]) for start in range(0, len(texts), _BATCH)]


def _cache_file(model: Model, text: str) -> Path:
    """One file a text, so that projects which run at once need no lock."""
    return shared_cache() / "texts" / digest(model.revision)[:24] / f"{digest(text)[:32]}.npy"


def _keep(path: Path, vector: Vectors) -> None:
    stream = io.BytesIO()
    np.save(stream, vector)
    with suppress(OSError):  # A cache that cannot be written only costs time.
        write_atomically(path, stream.getvalue())


def _open_clip_tower(model: Model) -> Tower:
    import open_clip

    clip, _ = load_open_clip(model)
    del clip.visual
    tokenize = open_clip.get_tokenizer(f"local-dir:{model.folder}")
    return lambda texts: clip.encode_text(tokenize(texts))


def _transformers_tower(model: Model) -> Tower:
    import transformers

    transformers.utils.logging.disable_progress_bar()
    tokenize: Any = transformers.AutoTokenizer.from_pretrained(model.folder)
    encoder, report = transformers.AutoModel.from_pretrained(model.folder, output_loading_info=True)
    if any(name.startswith("text_") for name in report["missing_keys"]):
        raise ValueError("its weights are missing")
    del encoder.vision_model
    encoder = encoder.float().eval()
    length = encoder.config.text_config.max_position_embeddings

    def features(texts: list[str]) -> Any:
        # SigLIP was trained on lower case, padded to its full length and with no mask. CLIP minds none of it.
        tokens = tokenize([text.lower() for text in texts], padding="max_length", max_length=length, truncation=True)
        return encoder.get_text_features(input_ids=tokens.convert_to_tensors("pt")["input_ids"]).pooler_output

    return features
