"""The figures of the `similarity` protocol."""

import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np
from PIL import Image

from ...core.errors import EditwrightError, first_line
from ...core.images import decode
from ...core.models.hub import PinnedModel
from ...curation.embedding.networks import Model, Network, Vectors, unit
from ...curation.embedding.texts import TextReader
from ..benchmarks.benchmark import Originals
from ..benchmarks.cases import Case
from ..protocols.scores import Score
from .registration import Floats, register

Loaded = TypeVar("Loaded")

_DINO_CROP = 224 / 256  # the share of the shorter side that DINO is shown, by its authors and by MagicBrush
_NO_CHANGE = 1e-5  # between two unit vectors; less is rounding, and has no direction


class Encoder:
    """One network. Each of its towers is loaded once, when it is first needed, and threads may share it."""

    def __init__(self, role: str, pinned: PinnedModel, crop: float = 1) -> None:
        self._role = role
        self._pinned = pinned
        self._crop = crop
        self._lock = threading.Lock()

    def image(self, image: Image.Image) -> Vectors:
        with self._lock:
            network = self._network
        return unit(network([network.prepare(_middle(image, network.inputs.size[0], self._crop))]))[0]

    def text(self, text: str) -> Vectors:
        with self._lock:
            reader = self._reader
        return reader([text])[0]

    @cached_property
    def _network(self) -> Network:
        return self._load(Network, "images")

    @cached_property
    def _reader(self) -> TextReader:
        return self._load(TextReader, "captions")

    def _load(self, tower: Callable[[Model], Loaded], reads: str) -> Loaded:
        pinned = self._pinned
        model = Model("embedder", pinned.name, pinned.revision, pinned.folder())
        try:
            return tower(model)
        except EditwrightError as error:  # Its own words are about a project's embedder.
            cause = f" ({first_line(error.__cause__)})" if isinstance(error.__cause__, Exception) else ""
            raise EditwrightError(
                f'"{pinned.name}" cannot read {reads}{cause}. Name another with --similarity-model {self._role}=NAME.'
            ) from error


class Likeness:
    """Compares outputs with their sample's target, source and captions."""

    def __init__(self, clip: PinnedModel, dino: PinnedModel, headline: str) -> None:
        self._clip = Encoder("clip", clip)
        self._dino = Encoder("dino", dino, _DINO_CROP)
        self._headline = headline

    def scores(self, case: Case, sample: Originals, outputs: Sequence[bytes], *, registered: bool) -> list[Score]:
        """L1, L2, CLIP and DINO are as the benchmarks publish them. The registered L1 and L2 stand beside them."""
        against = "target" if sample.target else "source"
        reference = decode(sample.target or sample.source).image
        reference_clip = self._clip.image(reference)
        reference_dino = self._dino.image(reference)
        captions = {name: self._clip.text(text) for name, text in case.notes.items() if name.endswith("_caption")}
        source_clip = self._clip.image(decode(sample.source).image) if captions and sample.target else reference_clip
        scores = []
        for output in outputs:
            image = decode(output).image
            clip = self._clip.image(image)
            resized = image.resize(reference.size, Image.Resampling.BICUBIC)
            difference = (np.asarray(resized, np.float32) - np.asarray(reference, np.float32)) / 255
            figures = {
                f"L1 to {against} ↓": float(np.abs(difference).mean(dtype=float)),
                f"L2 to {against} ↓": float(np.square(difference).mean(dtype=float)),
                f"CLIP to {against}": float(clip @ reference_clip),
                f"DINO to {against}": float(self._dino.image(image) @ reference_dino),
                **_by_captions(captions, source_clip, clip),
            }
            if registered:
                difference = _registered_difference(reference, resized)
            figures["registered L1 ↓"] = float(np.abs(difference).mean(dtype=float))
            figures["registered L2 ↓"] = float(np.square(difference).mean(dtype=float))
            scores.append(Score(figures[self._headline], figures))
        return scores


def _registered_difference(reference: Image.Image, output: Image.Image) -> Floats:
    wanted = np.asarray(reference)
    laid = register(wanted, np.asarray(output), sharp=True)
    return ((laid.retoned().astype(float) - wanted)[laid.covered] / 255).astype(np.float32)


def _by_captions(captions: dict[str, Vectors], source: Vectors, output: Vectors) -> dict[str, float]:
    after = captions.get("target_caption")
    if after is None:
        return {}
    figures = {"CLIP to caption": float(output @ after), "CLIP caption gain": float((output - source) @ after)}
    if "source_caption" in captions:
        figures["CLIP direction"] = _cosine(output - source, after - captions["source_caption"])
    return figures


def _cosine(first: Vectors, second: Vectors) -> float:
    lengths = np.linalg.norm([first, second], axis=1)
    return float(first @ second / lengths.prod()) if lengths.min() > _NO_CHANGE else 0.0


def _middle(image: Image.Image, side: int, crop: float) -> Image.Image:
    """The square in the middle, rounded as torchvision does, since a shift by one pixel shows in the figures."""
    shorter = round(side / crop)
    width, height = (length * shorter // min(image.size) for length in image.size)
    left = round((width - side) / 2)
    top = round((height - side) / 2)
    return image.resize((width, height), Image.Resampling.BICUBIC).crop((left, top, left + side, top + side))
