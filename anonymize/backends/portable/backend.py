"""CenterFace to find, MediaPipe's mesh to swap, and dlib to recognise."""

from pathlib import Path

import numpy as np

from ....core.boxes import overlap
from ...detection.faces import Face, Patch, Pixels, Vector
from ..interface import Donor
from .atlas import Atlas
from .canvas import MeshCanvas
from .detector import Detector
from .mesh import Fit, Mesh
from .painted import painted_face
from .recogniser import Recogniser
from .reshaping import Limits
from .zones import Zones

_MOST_TURNED = 52.0  # degrees; the mesh takes a full profile for about 55


class Portable:
    """The face back end that runs on small, freely licensed models."""

    name = "portable"
    match = 0.6  # dlib's own threshold
    same = 0.52
    margin = 0.72  # from what MobileFaceNet matches at each distance; see docs/measurements.md
    candidates = 16

    def __init__(self, folder: Path) -> None:
        self._detector = Detector(folder / "centerface.onnx")
        self.mesh = Mesh(folder / "face_landmark.tflite")
        self._atlas = Atlas(self.mesh.mean)
        self._zones = Zones(self._atlas)
        self._limits = Limits(self._atlas)
        self.recogniser = Recogniser(
            folder / "shape_predictor_5_face_landmarks.dat", folder / "dlib_face_recognition_resnet_model_v1.dat"
        )

    def detect(self, pixels: Pixels) -> list[Face]:
        return self._detector(pixels)

    def is_face(self, patch: Patch) -> bool:
        return _fits_the_face(self.mesh.fit(patch), patch)

    def embed(self, patch: Patch) -> Vector:
        return self.recogniser(patch)

    def canvas(self, patch: Patch) -> MeshCanvas | None:
        fit = self.mesh.fit(patch)
        usable = _fits_the_face(fit, patch) and fit.turn <= _MOST_TURNED
        return MeshCanvas(patch, fit, self._atlas, self._zones, self._limits) if usable else None

    def invent(self, random: np.random.Generator) -> Donor:
        return Donor(np.empty(0), painted_face(self._atlas, random).packed())


def _fits_the_face(fit: Fit, patch: Patch) -> bool:
    """Whether the mesh found a face, and the one that was meant."""
    flat = fit.points[:, :2]
    return fit.presence > 0 and overlap((*flat.min(axis=0), *flat.max(axis=0)), patch.face.box) > 0.45
