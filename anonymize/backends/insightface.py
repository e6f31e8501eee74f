"""The insightface back end: SCRFD to find, inswapper to swap, and ArcFace to recognise."""

import io
import warnings
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnxruntime
from insightface.app.common import Face as Subject
from insightface.model_zoo.arcface_onnx import ArcFaceONNX
from insightface.model_zoo.inswapper import INSwapper
from insightface.model_zoo.onnxruntime_utils import get_default_providers
from insightface.model_zoo.scrfd import SCRFD

from ...core.progress import notice
from ..detection.faces import Face, Patch, Pixels, Vector, ramp, resample
from ..swapping.tone import tone_of
from .interface import Donor, Identity

_WEAKEST = 0.3
_WIDTH = 512
_CPU = "CPUExecutionProvider"
# By default CUDA times every algorithm for each new input size, and the detector's tiles come in many.
_PROVIDER_OPTIONS = {"CUDAExecutionProvider": {"cudnn_conv_algo_search": "HEURISTIC"}}


class Insight:
    """The face back end that runs InsightFace's models."""

    name = "insightface"
    # Distances between unit vectors: cosines of 0.3 and 0.2.
    match = same = 1.183
    margin = 1.265
    candidates = 4

    def __init__(self, folder: Path) -> None:
        warnings.filterwarnings("ignore", category=FutureWarning, module=r"insightface\.")
        onnxruntime.set_default_logger_severity(3)
        with redirect_stdout(io.StringIO()):  # It prints as it loads.
            providers = get_default_providers()  # A GPU if ONNX Runtime offers one, and then the CPU.
            files = [str(folder / name) for name in ("det_10g.onnx", "w600k_r50.onnx", "inswapper_128.onnx")]
            options = [_PROVIDER_OPTIONS.get(provider, {}) for provider in providers]
            sessions = [
                onnxruntime.InferenceSession(file, providers=providers, provider_options=options) for file in files
            ]
            # By default it would keep a session for every size of tile.
            self._detector: Any = SCRFD(files[0], sessions[0], static_shape_sessions=False)
            self._recogniser: Any = ArcFaceONNX(files[1], sessions[1])
            self.swapper: Any = INSwapper(files[2], sessions[2])
        notice(_where_it_runs(providers[0], {session.get_providers()[0] for session in sessions}))

    def detect(self, pixels: Pixels) -> list[Face]:
        boxes, points = self._detector.detect(_flipped(pixels), input_size=pixels.shape[1::-1], det_thresh=_WEAKEST)
        return [Face(tuple(row[:4].tolist()), five, float(row[4])) for row, five in zip(boxes, points, strict=True)]

    def is_face(self, patch: Patch) -> bool:
        return True  # It has no second model, and a doubt must count as a face.

    def embed(self, patch: Patch) -> Vector:
        return _unit(self._recogniser.get(_flipped(patch.pixels), Subject(kps=patch.face.points.astype(np.float32))))

    def canvas(self, patch: Patch) -> "InsightCanvas":
        return InsightCanvas(self, patch)

    def invent(self, random: np.random.Generator) -> Donor:
        return Donor(np.empty(0), _unit(random.normal(size=_WIDTH)))


class InsightCanvas:
    """One face, ready for inswapper."""

    def __init__(self, backend: Insight, patch: Patch) -> None:
        self._backend = backend
        self._patch = patch
        x0, y0, x1, y1 = patch.face.box
        self.traits = np.array([*tone_of(patch), (x1 - x0) / (y1 - y0) / 0.08])

    def as_donor(self) -> Donor:
        return Donor(self.traits, self._backend.embed(self._patch))

    def wear(self, identity: Identity) -> tuple[Pixels, Pixels]:
        patch = self._patch
        size = patch.pixels.shape[1::-1]
        target = Subject(kps=patch.face.points.astype(np.float32))
        source = Subject(embedding=identity.look)
        face, matrix = self._backend.swapper.get(_flipped(patch.pixels), target, source, paste_back=False)
        edge = ramp(1 - abs(np.linspace(-1, 1, len(face))), 0.03, 0.2)
        back = cv2.invertAffineTransform(matrix)
        alpha = np.clip(resample(np.outer(edge, edge).astype(np.float32), back, size, cv2.BORDER_CONSTANT), 0, 1)
        new = resample(_flipped(face), back, size)
        return np.where(alpha[..., None] > 0, new, patch.pixels), alpha


def _where_it_runs(offered: str, used: set[str]) -> str:
    """ONNX Runtime falls back to the CPU if a provider does not start, so only the sessions can tell."""
    name = offered.removesuffix("ExecutionProvider")
    if offered == _CPU:
        return "insightface runs on the CPU. For an NVIDIA GPU, install onnxruntime-gpu in place of onnxruntime."
    if _CPU in used:
        return f"Warning: insightface runs on the CPU, since {name} did not start. Check its driver and libraries."
    return f"insightface runs on the GPU, through {name}."


def _flipped(pixels: Pixels) -> Pixels:
    """Convert RGB to BGR, or back."""
    return np.ascontiguousarray(pixels[..., ::-1], dtype=np.uint8)


def _unit(vector: Vector) -> Vector:
    return (vector / max(float(np.linalg.norm(vector)), 1e-12)).astype(np.float32)
