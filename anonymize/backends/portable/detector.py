"""CenterFace, on ONNX Runtime."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnx

from ...detection.faces import Face, Pixels
from .sessions import open_session

_STRIDE = 4
_WEAKEST = 0.3


class Detector:
    """Finds upright faces, each with five landmarks and a score."""

    def __init__(self, path: Path) -> None:
        self._session = open_session(_for_any_size(path))

    def __call__(self, pixels: Pixels) -> list[Face]:
        batch = np.ascontiguousarray(pixels.transpose(2, 0, 1)[None], dtype=np.float32)
        outputs: Any = self._session.run(None, {"input.1": batch})
        (heat,), sizes, offsets, marks = (output[0] for output in outputs)
        faces = []
        for y, x in np.argwhere((heat >= _WEAKEST) & (heat == cv2.dilate(heat, np.ones((3, 3))))):
            # The network gives every pair as (y, x).
            size = np.exp(sizes[::-1, y, x]) * _STRIDE
            corner = ((x, y) + offsets[::-1, y, x] + 0.5) * _STRIDE - size / 2
            points = corner + marks[:, y, x].reshape(5, 2)[:, ::-1] * size
            faces.append(Face((*corner, *(corner + size)), points, float(heat[y, x])))
        return faces


def _for_any_size(path: Path) -> bytes:
    """Rewrite the published graph, which declares one fixed size and is slowed by listing its weights as inputs."""
    model = onnx.load(path)
    (image,) = (entry for entry in model.graph.input if entry.name == "input.1")
    del model.graph.input[:]
    model.graph.input.append(image)
    model.ir_version = max(model.ir_version, 4)
    for entry in (*model.graph.input, *model.graph.output):
        for axis in (0, 2, 3):
            entry.type.tensor_type.shape.dim[axis].dim_param = f"{entry.name}-{axis}"
    return model.SerializeToString()
