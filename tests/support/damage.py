"""Programmatic edits with planted damage of known strength, and a release of them."""

import json

import numpy as np
from PIL import Image, ImageOps

from .curator import rows_of, task
from .recolouring import imported_release
from .scoring import source_of

BOX = (0.3, 0.3, 0.7, 0.7)
KINDS = ("noise", "shift", "cast", "object")


def box_in(image):
    return [round(share * side) for share, side in zip(BOX, image.size * 2, strict=True)]


def tinted(image, amount=0.6):
    """The edit: the middle turns magenta, and keeps its shading."""
    part = image.crop(box_in(image))
    image = image.copy()
    image.paste(
        Image.blend(part, ImageOps.colorize(part.convert("L"), "#400040", "#ffb0ff", "#e020e0"), amount), box_in(image)
    )
    return image


def damaged(image, kind, strength):
    """Outside the box only. `strength` is from 0 to 3."""
    pixels, (width, height) = np.asarray(image).astype(float), image.size
    if kind == "noise":
        pixels = pixels + np.random.default_rng(0).normal(0, 9 * strength, pixels.shape)
    elif kind == "shift":
        step = int(strength**2 * width / 300)
        pixels = np.pad(pixels, [(0, 0), (step, 0), (0, 0)], "edge")[:, :width]
    elif kind == "cast":
        pixels = pixels + np.array([14, 0, -14]) * strength
    else:  # Something else stands in the background.
        pixels[: int(height * 0.08 * strength), : width // 2] = (
            255 - pixels[::-1, ::-1][: int(height * 0.08 * strength), : width // 2]
        )
    result = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    result.paste(image.crop(box_in(image)), box_in(image))
    return result


def altered_face(image, box, strength):
    """The face is squeezed and sheared within its box, as a model redraws one slightly wrong."""
    import cv2

    pixels = np.asarray(image)
    ys, xs = np.mgrid[: image.height, : image.width].astype(np.float32)
    centre, size = np.add(box[:2], box[2:]) / 2, max(box[2] - box[0], box[3] - box[1])
    dx, dy = (xs - centre[0]) / size, (ys - centre[1]) / size
    pull = 0.22 * strength * size * np.exp(-((dx**2 + dy**2) / 0.13))
    moved = (xs + pull * dx).astype(np.float32), (ys - 0.6 * pull * dy).astype(np.float32)
    return Image.fromarray(cv2.remap(pixels, *moved, cv2.INTER_CUBIC))


def damage_release(root, embedder, endpoint, paths, outputs, edit="local"):
    """`outputs` gives, for a source and its number, each model's output. The boxes are in boxes.jsonl."""
    rows = [
        {"task": "tint", "image": str(path), "instruction": f"Tint the middle of scene {n} magenta."}
        for n, path in enumerate(paths)
    ]
    curator, release = imported_release(
        root, embedder, endpoint, rows, task("tint", len(rows), protocol="pairwise", edit=edit)
    )
    boxes = []
    for row in rows_of(release):
        source = source_of(row)
        boxes.append(json.dumps({"id": row["id"], "boxes": [box_in(source)]}))
        for model, image in outputs(source, int(row["instruction"].split()[5])).items():
            (root / "outputs" / model).mkdir(parents=True, exist_ok=True)
            image.save(root / "outputs" / model / f"{row['id']}.png", compress_level=0)
    (root / "boxes.jsonl").write_text("\n".join(boxes))
    return curator


def face_release(root, embedder, endpoint, paths, more=lambda source, box: {}):
    """Portraits whose clothes are to change. As in `graded`, a model's name is the strength of its damage."""
    from editwright.anonymize.backends.loading import load_backend

    backend = load_backend("portable")
    from editwright.anonymize.detection.photos import detect

    root.parent.mkdir(exist_ok=True)
    rows = []
    for n, path in enumerate(paths):
        canvas = Image.new("RGB", (384, 448), "#8898a8")
        canvas.paste(Image.open(path).convert("RGB").resize((256, 256)), (64, 16))
        canvas.paste("#505860", (80, 272, 304, 448))
        canvas.save(file := root.parent / f"portrait-{n}.png")
        rows.append({"task": "dress", "image": str(file), "instruction": f"Make shirt {n} red."})
    curator, release = imported_release(
        root, embedder, endpoint, rows, task("dress", len(rows), protocol="pairwise", edit="person")
    )
    curator.set(anonymize={"policy": "portable"})
    for row in rows_of(release):
        source = source_of(row)
        box, outputs = max(detect(backend, np.asarray(source)), key=lambda seen: seen.face.size).face.box, {}
        for strength in range(4):
            outputs[str(strength)] = altered_face(source, box, strength)
            outputs[str(strength)].paste((230 - 30 * strength, 20, 20), (80, 290, 304, 448))
        for model, image in (outputs | more(outputs["0"], box)).items():
            (root / "outputs" / model).mkdir(parents=True, exist_ok=True)
            image.save(root / "outputs" / model / f"{row['id']}.png", compress_level=0)
    return curator


def graded(source, number):
    """A model's name is the strength of its damage. The less it damages, the more it edits."""
    return {
        str(strength): damaged(tinted(source, 0.95 - 0.2 * strength), KINDS[number % 4], strength)
        for strength in range(4)
    }


def pairs_in(folder):
    import polars as pl

    files = json.loads((folder / "preferences.json").read_text())["files"]
    return [
        row | {"split": split} for split, name in files.items() for row in pl.read_parquet(folder / name).to_dicts()
    ]


def winner_and_loser(row):
    return (row["model_a"], row["model_b"])[:: 1 if row["winner"] == "A" else -1]
