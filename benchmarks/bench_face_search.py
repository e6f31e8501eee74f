"""Finding the corpus's faces, beside `deface`."""

from typing import Any

import numpy as np
from measuring import CHECKOUT, corpus

from editwright.anonymize.backends.loading import load_backend
from editwright.anonymize.detection.faces import Face, Pixels
from editwright.anonymize.detection.search import find_faces
from editwright.core.boxes import Box, overlap
from editwright.core.images import load_image
from support.faces import labelled_boxes

CARRIERS = CHECKOUT / ".venv/carriers"
backend: Any = load_backend("portable")
groups = corpus("faces") / "groups"
labels = {groups / name: boxes for name, boxes in sorted(labelled_boxes(groups).items())}
close_ups = sorted(corpus("faces").glob("identities/*/*"))
images = {path: np.array(load_image(path)) for path in (*labels, *close_ups)}
labels |= {path: [(20, 20, 130, 130)] for path in close_ups}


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


finding()
