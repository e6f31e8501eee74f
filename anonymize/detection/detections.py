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
from .photos import Photo, Seen, see
from .search import look_again


def seen_in(workspace: Workspace, backend: Backend, asset: str) -> list[Seen]:
    found = workspace.db.rows("SELECT record FROM faces WHERE backend = ? AND asset = ?", backend.name, asset)
    if not found:
        faces = see(backend, np.asarray(workspace.assets.open(asset)))
        record = [[s.face.box, s.face.points.tolist(), s.face.score, s.embedding.tolist()] for s in faces]
        found = [(json.dumps(record),)]
        workspace.db.run("INSERT OR REPLACE INTO faces VALUES (?, ?, ?)", backend.name, asset, *found[0])
    return [
        Seen(Face(tuple(box), np.array(points), score), np.array(embedding, np.float32))
        for box, points, score, embedding in json.loads(found[0][0])
    ]


def photo_of(workspace: Workspace, backend: Backend, asset: str, marks: Sequence[Mark], edit_of: int | None) -> Photo:
    @cache
    def load() -> Pixels:
        return np.asarray(workspace.assets.open(asset))

    faces, size = seen_in(workspace, backend, asset), load().shape[1::-1]
    spared: list[Box] = []
    for mark in marks:
        if mark.asset != asset or not mark.box:
            continue
        box: Box = tuple(np.multiply(mark.box, size * 2).tolist())
        if mark.kind == "spare":
            # Only what lies mostly within the box, so that a loose one does not unmask a neighbour.
            spared += [seen.face.box for seen in faces if _within(seen.face.box, box)]
            faces = [seen for seen in faces if seen.face.box not in spared]
        else:
            spared = [other for other in spared if overlap(other, box, of_smaller=True) < 0.5]
            # If the detector finds nothing new there, the box itself is blurred.
            found = look_again(backend, load(), Face.drawn(box))
            is_new = found and all(overlap(seen.face.box, found.box) < 0.35 for seen in faces)
            faces += see(backend, load(), [found if found and is_new else Face.drawn(box)])
    return Photo(asset, load, PurePath(asset).suffix == ".png", size, faces, spared, edit_of)


def _within(face: Box, box: Box) -> bool:
    return overlap(face, box, of_smaller=True) > 0.7 and overlap(face, box) > 0.15
