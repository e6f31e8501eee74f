"""The faces in the workspace's images: those that the detector saw, as corrected by people's boxes."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import PurePath

import numpy as np

from ...core.boxes import Box, overlap
from ...core.samples.records import Mark
from ...core.workspace.folder import Workspace
from ..backends.interface import Backend
from .faces import Face, Pixels
from .photos import Detection, Photo, detect, embed_faces
from .search import look_again


def detections_in(workspace: Workspace, backend: Backend, asset: str) -> list[Detection]:
    """The faces that the detector finds in an asset. They are stored, so it runs once for each."""
    stored = workspace.db.rows("SELECT record FROM faces WHERE backend = ? AND asset = ?", backend.name, asset)
    if stored:
        record = stored[0][0]
    else:
        detections = detect(backend, np.asarray(workspace.assets.open(asset)))
        record = json.dumps([_as_json(detection) for detection in detections])
        workspace.db.run("INSERT OR REPLACE INTO faces VALUES (?, ?, ?)", backend.name, asset, record)
    return [
        Detection(Face(tuple(box), np.array(points), score), np.array(embedding, np.float32))
        for box, points, score, embedding in json.loads(record)
    ]


def photo_of(workspace: Workspace, backend: Backend, asset: str, marks: Sequence[Mark], edit_of: int | None) -> Photo:
    """An asset with its detected faces, plus those that people boxed, less those that they ruled out."""

    @cache
    def load() -> Pixels:
        return np.asarray(workspace.assets.open(asset))

    faces = detections_in(workspace, backend, asset)
    size = load().shape[1::-1]
    spared: list[Box] = []
    for mark in marks:
        if mark.asset != asset or not mark.box:
            continue
        box: Box = tuple(np.multiply(mark.box, size * 2).tolist())
        if mark.kind == "spare":
            # Only what lies mostly within the box, so that a loose one does not unmask a neighbour.
            spared += [detection.face.box for detection in faces if _within(detection.face.box, box)]
            faces = [detection for detection in faces if detection.face.box not in spared]
        else:
            spared = [other for other in spared if overlap(other, box, of_smaller=True) < 0.5]
            # If the detector finds nothing new there, the box itself is blurred.
            face = look_again(backend, load(), Face.drawn(box))
            if face is None or any(overlap(detection.face.box, face.box) >= 0.35 for detection in faces):
                face = Face.drawn(box)
            faces += embed_faces(backend, load(), [face])
    return Photo(asset, load, PurePath(asset).suffix == ".png", size, faces, spared, edit_of)


def _as_json(detection: Detection) -> list[object]:
    face = detection.face
    return [face.box, face.points.tolist(), face.score, detection.embedding.tolist()]


def _within(face: Box, box: Box) -> bool:
    return overlap(face, box, of_smaller=True) > 0.7 and overlap(face, box) > 0.15
