"""The portable back end on the corpus's faces, beside a Gaussian blur and `deface`.

Each photo is treated alone, so the gate never sees the other photos with which it is then compared.
Arguments: the methods to run, out of find, donors, invented, blur and deface. Contact sheets go to a temporary folder.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import Mock

import cv2
import dlib
import numpy as np
from measuring import CHECKOUT, corpus
from PIL import Image
from scipy.spatial.transform import Rotation

from editwright.anonymize.backends.loading import load_backend
from editwright.anonymize.detection.faces import Face, Pixels
from editwright.anonymize.detection.photos import Photo, detect, small_patch
from editwright.anonymize.detection.search import find_faces
from editwright.anonymize.swapping import treatment
from editwright.anonymize.swapping.gate import Gate
from editwright.core.boxes import Box, overlap
from editwright.core.images import encode, load_image
from support.faces import labelled_boxes, pixels_of

CARRIERS = CHECKOUT / ".venv/carriers"
backend: Any = load_backend("portable")
groups = corpus("faces") / "groups"
labels = {groups / name: boxes for name, boxes in sorted(labelled_boxes(groups).items())}
close_ups = sorted(corpus("faces").glob("identities/*/*"))
images = {path: np.array(load_image(path)) for path in (*labels, *close_ups)}
labels |= {path: [(20, 20, 130, 130)] for path in close_ups}
# A second landmark model, which the swap does not use.
landmarks = dlib.shape_predictor(str(next(CARRIERS.rglob("shape_predictor_68_face_landmarks.dat"))))

# A method gives an image before encoding, and the boxes of the faces that it swapped.
Method = Callable[[Path], tuple[Pixels, list[Box]]]


def at(faces: list[Face], box: Box) -> Face | None:
    return max((f for f in faces if overlap(f.box, box) > 0.3), key=lambda f: overlap(f.box, box), default=None)


def finding() -> None:
    def turned(image: Pixels, boxes: list[Box], turns: int) -> tuple[Pixels, list[Box]]:
        for _ in range(turns):
            boxes = [(y0, image.shape[1] - x1, y1, image.shape[1] - x0) for x0, y0, x1, y1 in boxes]
            image = np.ascontiguousarray(np.rot90(image))
        return image, boxes

    def on_canvas(image: Pixels, boxes: list[Box]) -> tuple[Pixels, list[Box]]:
        canvas = np.full((3000, 3000, 3), 127, np.uint8)
        canvas[1100 : 1100 + image.shape[0], 900 : 900 + image.shape[1]] = image
        return canvas, [tuple(np.add(box, (900, 1100) * 2)) for box in boxes]

    grouped = [(images[path], labels[path]) for path in labels if path not in close_ups]
    cases = {f"at {90 * n}°": [turned(*case, n) for case in grouped] for n in range(4)}
    cases["on a 3,000 px canvas"] = [on_canvas(*case) for case in grouped]
    cases["in close-ups"] = [(images[path], labels[path]) for path in close_ups]
    single = deface_detector()
    for name, photos in cases.items():
        counts = []
        for find in (
            lambda image: find_faces(backend, image),
            lambda image: [Face.drawn(tuple(row[:4])) for row in single(image, 0.2)[0]],
        ):
            found = [(find(image), boxes) for image, boxes in photos]
            counts.append(sum(bool(at(faces, box)) for faces, boxes in found for box in boxes))
        print(f"Found {name}: {counts[0]} of {sum(len(boxes) for _, boxes in photos)}; deface: {counts[1]}", flush=True)


def deface_detector() -> Any:
    """Loaded from its file, since the package is unpacked and not installed."""
    import importlib.util

    spec = importlib.util.spec_from_file_location("centerface", CARRIERS / "deface/centerface.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module.CenterFace(backend="onnxrt", override_execution_provider="CPUExecutionProvider")


def portable(donors: Path | None) -> Method:
    swapper = treatment.Swapper(backend, donors, "blur")
    raw: list[Pixels] = []

    def noting(image: Image.Image, **options: Any) -> bytes:
        raw[:] = [np.asarray(image)]
        return encode(image, **options)

    treatment.encode = noting

    def method(path: Path) -> tuple[Pixels, list[Box]]:
        image = images[path]
        photo = Photo(path.name, lambda: image, False, image.shape[1::-1], detect(backend, image))
        (outcome,) = swapper.treat([photo], Gate(backend, [seen.embedding for seen in photo.faces]), 0, lambda _: "-")
        detected[path] = [*detected[path], *(Face.drawn(face.box) for face in outcome.faces[len(photo.faces) :])]
        return raw[0], [face.box for face in outcome.faces if face.action == "swapped"]

    return method


def gaussian(path: Path) -> tuple[Pixels, list[Box]]:
    image = images[path].copy()
    for face in find_faces(backend, image):
        x0, y0, x1, y1 = np.maximum(face.box, 0).astype(int)
        image[y0:y1, x0:x1] = cv2.GaussianBlur(image[y0:y1, x0:x1], (0, 0), face.size / 20)
    return image, []


def deface() -> Method:
    sys.path.append(str(CARRIERS))
    sys.modules["imageio_ffmpeg"] = Mock()  # Only for videos.
    from deface.deface import anonymize_frame

    find_boxes = deface_detector()

    def method(path: Path) -> tuple[Pixels, list[Box]]:
        image = images[path].copy()
        anonymize_frame(find_boxes(image, 0.2)[0], image, 1.3, "blur", True, False, None, 20)
        return image, []

    return method


def pose_and_mouth(image: Pixels, face: Face) -> tuple[Any, float, float]:
    patch = small_patch(image, face)
    fit = backend.mesh.fit(patch)
    points = np.array([(p.x, p.y) for p in landmarks(patch.pixels, dlib.rectangle(74, 84, 182, 192)).parts()])
    by_mesh = np.linalg.norm(fit.points[13] - fit.points[14]) / fit.unit
    return Rotation.from_matrix(fit.rotation), float(by_mesh), float(np.linalg.norm(points[62] - points[66]))


def judge(name: str, method: Method) -> None:
    start = time.perf_counter()
    results = {path: method(path) for path in images}
    took = (time.perf_counter() - start) / len(originals)
    rows, tiles, moved = [], [], 0
    for path, (raw, swapped) in results.items():
        image = pixels_of(encode(Image.fromarray(raw), lossless=False))
        again, near = find_faces(backend, image), np.zeros(raw.shape[:2], np.uint8)
        for face in detected[path]:
            cv2.circle(near, face.centre.round().astype(int), round(face.size), 1, -1)
        moved += int((raw != images[path]).any(axis=2)[near == 0].sum())
        for index, (where, face, _) in enumerate(originals):
            if where == path:
                now = at(again, face.box)
                distances = np.linalg.norm(gallery - backend.embed(small_patch(image, now or face)), axis=1)
                before, after = pose_and_mouth(images[path], face), pose_and_mouth(image, face)
                drift = np.degrees((before[0].inv() * after[0]).magnitude())
                is_swapped = any(overlap(box, face.box) > 0.5 for box in swapped)
                rows.append((index, is_swapped, bool(now), distances, drift, before[1:], after[1:]))
                tiles += [small_patch(pixels, face).pixels[43:-43, 43:-43] for pixels in (images[path], image)]
    kept = [row for row in rows if row[1]] or rows
    mouths = [np.corrcoef([row[5][n] for row in kept], [row[6][n] for row in kept])[0, 1] for n in (0, 1)]
    print(
        f"{name}: {sum(row[1] for row in rows)} of {len(rows)} swapped; {sum(row[2] for row in kept)} of {len(kept)} "
        f"still detected; {sum(row[3][row[0]] < backend.match for row in rows)} match their original; "
        f"median pose drift {np.median([row[4] for row in kept]):.1f}°; mouth opening r = {mouths[0]:.2f} "
        f"(by dlib's landmarks {mouths[1]:.2f}); {moved} pixels changed away from faces; {took:.2f} s a face"
    )
    unseen({row[0]: row[3] for row in rows})
    tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % 14)
    sheet = np.vstack([np.hstack(tiles[start : start + 14]) for start in range(0, len(tiles), 14)])
    Image.fromarray(sheet).save(path := Path(tempfile.gettempdir(), f"editwright-faces-{name}.png"))
    print(f"  contact sheet: {path}", flush=True)


def unseen(distances: dict[int, Any]) -> None:
    who = np.array([path.parent.name if path in close_ups else "" for path, _, _ in originals])
    probes = np.flatnonzero(who != "")
    table = np.array([distances[probe] for probe in probes])
    table[np.arange(len(probes)), probes] = np.inf
    same = (who[probes, None] == who) & np.isfinite(table)
    matched = same & (table < backend.match)
    print(
        f"  match another photo: {matched.any(axis=1).sum()} of {len(probes)} ({matched.sum()} of {same.sum()} pairs)"
    )
    for among, columns in (("all faces", np.ones(len(who), bool)), ("the five people", who != "")):
        first = np.mean(who[columns][table[:, columns].argmin(axis=1)] == who[probes])
        chance = same.sum(axis=1).mean() / (columns.sum() - 1)
        print(f"  rank-1 among {among}: {first:.1%}; chance {chance:.1%}; ratio {first / chance:.2f}")


detected = {path: find_faces(backend, image) for path, image in images.items()}
originals = [(path, face, box) for path in images for box in labels[path] if (face := at(detected[path], box))]
gallery = np.array([backend.embed(small_patch(images[path], face)) for path, face, _ in originals])
methods = {
    "donors": lambda: portable(corpus("donors")),
    "invented": lambda: portable(None),
    "blur": lambda: gaussian,
    "deface": deface,
}
for name in sys.argv[1:] or ["find", *methods]:
    finding() if name == "find" else judge(name, methods[name]())
