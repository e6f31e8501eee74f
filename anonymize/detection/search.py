"""Finding every face: detectors see only upright faces of middling size, so turn, scale, pad and tile."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from ...core.boxes import overlap
from ..backends.interface import Backend
from .faces import Face, Patch, Pixels

_TILE = 1408
_TILE_OVERLAP = 256
_SCALE_STEP = 2.5
_SMALLEST_VIEW = 128
_ENLARGE_UP_TO = 1400
_CHECK_SIDE = 192
_SMALLEST_FACE = 8  # pixels
_CHANGED = 0.85  # face sizes from its centre, within which a swap or a blur stays
_AGAIN_AT = 192  # pixels. A treated face is searched at no more than this size, which shows a tenth of it too.
_SURE = 0.75  # a detection this strong needs no second opinion
_LIKELY = 0.5


def find_faces(backend: Backend, image: Pixels, around: Sequence[Face] = ()) -> list[Face]:
    """Every face in an image, or in its part `around` some faces, of any size and any way up, from left to right."""
    left, top, right, bottom = _part(image, around)
    scale = float(np.clip(_ENLARGE_UP_TO / max(image.shape[:2]), 1, 2))
    if around:
        scale = min(scale, _AGAIN_AT / max(min(face.size for face in around), 1))
    back = np.array([[1, 0, left], [0, 1, top]])
    views = _views(image[top:bottom, left:right], scale)
    candidates = [face.moved(back) for view in views for face in _in_view(backend, *view)]
    confirmed: list[Face] = []
    for group in _groups(candidates):
        face = _confirmed(backend, image, group)
        if face and face.size >= _SMALLEST_FACE:
            confirmed.append(face)
    return sorted((group[0] for group in _groups(confirmed)), key=lambda face: face.box)


def look_again(backend: Backend, image: Pixels, face: Face) -> Face | None:
    """The face as the detector sees it upright and at its favourite size."""
    patch = Patch.around(image, face, _CHECK_SIDE, _CHECK_SIDE)
    nearby = [other for other in backend.detect(patch.pixels) if overlap(other.box, patch.face.box) > 0.3]
    if not nearby:
        return None
    best = max(nearby, key=lambda other: other.score)
    return best.moved(cv2.invertAffineTransform(patch.matrix))


def _part(image: Pixels, faces: Sequence[Face]) -> list[int]:
    """The box that holds all that a treatment of these faces may change. With none, the whole image."""
    size = np.array(image.shape[1::-1])
    if not faces:
        return [0, 0, *size.tolist()]
    start = np.clip(np.min([face.centre - _CHANGED * face.size for face in faces], axis=0), 0, size - 1).astype(int)
    end = np.clip(np.max([face.centre + _CHANGED * face.size for face in faces], axis=0), start + 1, size).astype(int)
    return [*start.tolist(), *end.tolist()]


def _views(image: Pixels, scale: float) -> Iterator[tuple[Pixels, float, int, int]]:
    """Tiles from this scale down, each with its scale and offset. The padding reveals frame-filling faces."""
    while True:
        size = max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale))
        scaled = cv2.resize(image, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
        pad = 16 if max(size) > 3 * _SMALLEST_VIEW else max(size) // 3
        for top in _starts(size[1]):
            for left in _starts(size[0]):
                tile = scaled[top : top + _TILE, left : left + _TILE]
                if np.ptp(tile[::2, ::2]) > 2:
                    sides = [(pad, pad + -(length + 2 * pad) % 32) for length in tile.shape[:2]]
                    yield np.pad(tile, [*sides, (0, 0)]), scale, left - pad, top - pad
        if max(size) <= _SMALLEST_VIEW * _SCALE_STEP * 0.6:
            return
        scale /= _SCALE_STEP


def _starts(length: int) -> range:
    return range(0, max(length - _TILE_OVERLAP, 1), _TILE - _TILE_OVERLAP)


def _in_view(backend: Backend, view: Pixels, scale: float, left: int, top: int) -> Iterator[Face]:
    """Detect in a tile turned each of four ways, and give the faces in the image's coordinates."""
    back = np.array([[1, 0, left], [0, 1, top], [0, 0, scale]]) / scale
    for _ in range(4):
        yield from (face.moved(back[:2]) for face in backend.detect(view))
        back = back @ [[0, -1, view.shape[1] - 1], [1, 0, 0], [0, 0, 1]]
        view = cv2.rotate(view, cv2.ROTATE_90_COUNTERCLOCKWISE)


def _groups(faces: Sequence[Face]) -> list[list[Face]]:
    """Detections of the same face, the strongest first."""
    groups: list[list[Face]] = []
    for face in sorted(faces, key=lambda face: -face.score):
        group = next((group for group in groups if _same(group[0], face)), None)
        if group:
            group.append(face)
        else:
            groups.append([face])
    return groups


def _same(first: Face, second: Face) -> bool:
    if abs(first.box[0] - second.box[0]) > first.size + second.size:
        return False
    inside = overlap(first.box, second.box, of_smaller=True) > 0.8
    return overlap(first.box, second.box) > 0.35 or (inside and 0.35 < first.size / second.size < 1 / 0.35)


def _confirmed(backend: Backend, image: Pixels, group: Sequence[Face]) -> Face | None:
    """The best detection of a group, if it holds up. Detectors also fire upside down, so each way up is checked."""
    ways: list[Face] = []
    for face in group:
        if all(np.cos(face.roll - other.roll) < 0.7 for other in ways):
            ways.append(face)
    judged = []
    for face in ways:
        again = look_again(backend, image, face)
        best = again or face
        agreed = backend.is_face(Patch.around(image, best, _CHECK_SIDE, _CHECK_SIDE))
        score = max(face.score, best.score)
        upright = np.cos(face.roll) > 0.5
        likely = again is not None and score >= _LIKELY and (agreed or (upright and again.score >= _LIKELY))
        if score >= _SURE or likely:
            merit = (face.score + best.score) / 2
            if agreed:
                merit += 1
            judged.append((merit, Face(best.box, best.points, score)))
    return max(judged, key=lambda pair: pair[0])[1] if judged else None
