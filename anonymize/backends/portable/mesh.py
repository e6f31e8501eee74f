"""MediaPipe's 468 three-dimensional landmarks, and the names of those that we use."""

import os
import sys
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ...detection.faces import Patch, Pixels, Vector, resample, similarity

_SIDE = 192

# Rings of landmarks. Of each pair, the one on the picture's left comes first.
EYES = (
    [33, 246, 161, 160, 159, 158, 157, 173, 133, 155, 154, 153, 145, 144, 163, 7],
    [263, 466, 388, 387, 386, 385, 384, 398, 362, 382, 381, 380, 374, 373, 390, 249],
)
BROWS = ([70, 63, 105, 66, 107, 55, 65, 52, 53, 46], [300, 293, 334, 296, 336, 285, 295, 282, 283, 276])
LIPS = [61, 185, 40, 39, 37, 0, 267, 269, 270, 409, 291, 375, 321, 405, 314, 17, 84, 181, 91, 146]
MOUTH = [78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308, 324, 318, 402, 317, 14, 87, 178, 88, 95]
NOSE_BASE = 2
CHIN = 152
FOREHEAD = 10
CHEEKS = [234, 454]
JAW = [172, 397]
# Landmarks that expressions hardly move.
_RIGID = [10, 151, 9, 168, 6, 197, 33, 133, 263, 362, 234, 454, 127, 356, 21, 251, 116, 345, 67, 297]


@dataclass(frozen=True, eq=False)
class Fit:
    """The landmarks of one face, and the pose that they give."""

    points: Vector  # 468 × 3, in the patch's pixels
    presence: float  # log-odds that there is a face
    rotation: Vector  # from the mean face
    unit: float  # the distance between the eyes, were the face turned to the front

    @property
    def turn(self) -> float:
        """Degrees between where the face looks and the camera."""
        return float(np.degrees(np.arccos(np.clip(self.rotation[2, 2], -1, 1))))


class Mesh:
    """The network that fits landmarks to a face. `mean` is its average face, in eye distances."""

    def __init__(self, path: Path) -> None:
        from ai_edge_litert.interpreter import Interpreter

        with _silenced():
            self._model: Any = Interpreter(model_path=str(path))
            self._model.allocate_tensors()
        # Shown nothing, the network answers with the mean of the faces that it learnt from.
        mean = self._run(np.full((_SIDE, _SIDE, 3), 128))[0]
        left, right = (mean[eye].mean(axis=0) for eye in EYES)
        across = (right - left) / np.linalg.norm(right - left)
        down = mean[CHIN] - mean[FOREHEAD]
        down -= across * (down @ across)
        down /= np.linalg.norm(down)
        axes = np.array([across, down, np.cross(across, down)])
        self.mean: Vector = (mean - (left + right) / 2) @ axes.T / np.linalg.norm(right - left)

    def fit(self, patch: Patch) -> Fit:
        centre = patch.face.centre
        span = 1.45 * patch.face.size
        roll = 0.0
        points = self.mean
        presence = 0.0
        for _ in range(3):  # Each pass frames the face better for the next.
            matrix = similarity(centre, span, roll, _SIDE)
            points, presence = self._run(resample(patch.pixels, matrix, (_SIDE, _SIDE)))
            flat = points[:, :2]
            back = cv2.invertAffineTransform(matrix)
            centre = back @ [*(flat.min(axis=0) + flat.max(axis=0)) / 2, 1]
            points = np.column_stack([flat @ back[:, :2].T + back[:, 2], points[:, 2] * span / _SIDE])
            span *= 1.5 * float(np.ptp(flat, axis=0).max()) / _SIDE
            across, down, _ = points[EYES[1][0]] - points[EYES[0][0]]
            roll = float(np.arctan2(down, across))
        # Procrustes analysis: the rotation and scale that best take the mean face to this one.
        fitted = points[_RIGID] - points[_RIGID].mean(axis=0)
        mean = self.mean[_RIGID] - self.mean[_RIGID].mean(axis=0)
        left, stretch, right = np.linalg.svd(fitted.T @ mean)
        return Fit(points, presence, left @ right, float(stretch.sum() / (mean**2).sum()))

    def _run(self, pixels: Pixels) -> tuple[Vector, float]:
        self._model.set_tensor(self._model.get_input_details()[0]["index"], (pixels[None] / 255).astype(np.float32))
        self._model.invoke()
        points, presence = (self._model.get_tensor(output["index"]) for output in self._model.get_output_details())
        return points.reshape(468, 3).astype(float), float(presence.item())


@contextmanager
def _silenced() -> Generator[None]:
    """Discard standard error: LiteRT announces its delegate from C++, with no setting against it."""
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
