"""The files that each face back end needs, and where they are kept."""

import os
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from ..formats.files import shared_cache

ACCEPTED = "LICENCE-ACCEPTED"


@dataclass(frozen=True)
class Weights:
    """One file of a model's weights, and where it is published."""

    file: str
    sha256: str
    url: str  # its maker's; may be a zip or bz2 archive


@dataclass(frozen=True)
class Kit:
    """All that a face back end needs: its weights, and the Python modules that run them."""

    weights: tuple[Weights, ...]
    modules: tuple[str, ...]
    terms: str = ""  # that a user must accept first


_INSIGHTFACE = "https://github.com/deepinsight/insightface/releases/download/model-zoo"
# In order of preference.
KITS = {
    "insightface": Kit(
        (
            Weights(
                "det_10g.onnx",
                "5838f7fe053675b1c7a08b633df49e7af5495cee0493c7dcf6697200b85b5b91",
                f"{_INSIGHTFACE}/buffalo_l.zip",
            ),
            Weights(
                "w600k_r50.onnx",
                "4c06341c33c2ca1f86781dab0e829f88ad5b64be9fba56e56bc9ebdefc619e43",
                f"{_INSIGHTFACE}/buffalo_l.zip",
            ),
            Weights(
                "inswapper_128.onnx",
                "e4a3f08c753cb72d04e10aa0f7dbe3deebbf39567d4ead6dce08e98aa49e16af",
                f"{_INSIGHTFACE}/inswapper_128.onnx",
            ),
        ),
        ("insightface", "onnxruntime", "cv2"),
        "InsightFace's models are for non-commercial research only (https://github.com/deepinsight/insightface#license).",
    ),
    "portable": Kit(
        (
            Weights(
                "centerface.onnx",
                "09189deaaf8646c5c51a68447e3c744ea1e211798155d4728c20507b9f5aefbc",
                "https://raw.githubusercontent.com/Star-Clouds/CenterFace/"
                "b82ec0c4844e89fd5a0305986aed9bdf33c72585/models/onnx/centerface_bnmerged.onnx",
            ),
            Weights(
                "face_landmark.tflite",
                "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814",
                "https://storage.googleapis.com/mediapipe-assets/face_landmark.tflite?generation=1676323214951585",
            ),
            Weights(
                "dlib_face_recognition_resnet_model_v1.dat",
                "55533b28a95800a551ba546ba62fe69625c7e95a7061c338adffead08719da30",
                "https://dlib.net/files/dlib_face_recognition_resnet_model_v1.dat.bz2",
            ),
            Weights(
                "shape_predictor_5_face_landmarks.dat",
                "c4b1e9804792707d3a405c2c16a80a20269e6675021f64a41d30fffafbc41888",
                "https://dlib.net/files/shape_predictor_5_face_landmarks.dat.bz2",
            ),
        ),
        ("onnx", "onnxruntime", "ai_edge_litert", "dlib", "cv2"),
    ),
}


def model_folders() -> list[Path]:
    """The folders that may hold weights, in the order in which they are searched. Downloads go to the first."""
    chosen = os.environ.get("EDITWRIGHT_MODELS")
    if chosen:
        return [Path(chosen).expanduser()]
    return [shared_cache() / "models", Path(sys.prefix) / "share" / "editwright" / "models"]


def folder_of(backend: str) -> Path | None:
    """The first folder that holds all of a back end's weights."""
    kit = KITS[backend]
    names = [weights.file for weights in kit.weights]
    if kit.terms:
        names.append(ACCEPTED)
    folders = (root / backend for root in model_folders())
    return next((folder for folder in folders if all((folder / name).is_file() for name in names)), None)


def lacking(backend: str) -> str:
    """What to do before this back end can run, or nothing."""
    steps = []
    if not all(map(find_spec, KITS[backend].modules)):
        steps.append(f"`pip install '.[{backend}]'` in Editwright's folder")
    if not folder_of(backend):
        steps.append(f"`editwright models fetch {backend}`")
    return f"run {' and '.join(steps)}" if steps else ""


def best_installed() -> str | None:
    return next((backend for backend in KITS if not lacking(backend)), None)
