"""A release of real photos whose right answers can be computed: one colour is to become another."""

import json

import numpy as np
from PIL import Image

from .curator import Curator, rows_of, task
from .scoring import source_of

HUES = {"red": 0, "orange": 20, "yellow": 36, "green": 72, "blue": 150, "purple": 198}  # of 255
# In the corpus's `photos`. What they show is model-labelled.
THINGS = {
    "208560": ("wall", "blue", "red"),
    "261045": ("water", "blue", "green"),
    "3571065": ("grass", "green", "purple"),
    "551991": ("food", "yellow", "blue"),
    "pexels-photo-4177747": ("fabric", "red", "green"),
    "pexels-photo-7078476": ("fruit", "orange", "blue"),
    "1200348": ("drink", "yellow", "red"),
    "64271": ("sky", "blue", "orange"),
    "2123337": ("wall", "red", "blue"),
    "pexels-photo-7263002": ("cake", "red", "green"),
}


def recoloured(image, old, new):
    hsv = np.array(image.convert("HSV"))
    near = (abs((hsv[..., 0].astype(int) - HUES[old] + 128) % 256 - 128) < 24) & (hsv[..., 1] > 60)
    hsv[..., 0] = HUES[new]
    return Image.fromarray(np.where(near[..., None], Image.fromarray(hsv, "HSV").convert("RGB"), image))


def imported_release(root, embedder, endpoint, rows, *tasks, preview=True, **settings):
    """`rows` are those of an import table. `endpoint` passes every image at stage 5."""
    curator = Curator(root, embedder, endpoint.url, photos=())
    curator.set_tasks(*tasks)
    curator.set(**settings)
    (root / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    curator.run("import", "rows.jsonl", "--license", "CC0-1.0")
    if not preview:
        curator.accept_all()
    return curator, curator.release(*["--preview"] * preview)


def recolouring_release(root, embedder, endpoint, things):
    """`things` maps a photo's path to what it shows and the two colours. The true edits are in `outputs`."""
    rows = [
        {
            "task": "recolour",
            "image": str(path),
            "instruction": f"Make the {thing} {new}.",
            "checklist": f"IF | 1 | yes | Is the {thing} {new}?\nIF | 1 | no | Is the {thing} {old}?\n"
            f"VC | 1 | yes | Do both images show the same {thing}?\nVQ | 1 | no | Is the image very blurry?",
        }
        for path, (thing, old, new) in things.items()
    ]
    curator, release = imported_release(root, embedder, endpoint, rows, task(quota=len(rows), protocol="checklist"))
    colours = {row["instruction"]: own[1:] for row, own in zip(rows, things.values(), strict=True)}
    (root / "outputs/recolour").mkdir(parents=True)
    for row in rows_of(release):
        recoloured(source_of(row), *colours[row["instruction"]]).save(root / f"outputs/recolour/{row['id']}.png")
    return curator
