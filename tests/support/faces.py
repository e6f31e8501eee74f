"""The corpus's faces, and projects made of them."""

import csv
import io
import xml.etree.ElementTree as ElementTree
from dataclasses import replace

import numpy as np
from PIL import Image

from editwright.anonymize.backends.loading import load_backend
from editwright.core.formats.tables import write_csv
from editwright.core.images import encode, load_image
from editwright.core.samples.records import Picture

from .curator import task


def labelled_boxes(groups):
    """The boxes that dlib's authors drew, by file name."""
    images = (
        image for name in ("training", "testing") for image in ElementTree.parse(groups / f"{name}.xml").iter("image")
    )
    return {image.get("file"): [_box(box) for box in image.iter("box")] for image in images}


def _box(element):
    left, top, width, height = (int(element.get(key)) for key in ("left", "top", "width", "height"))
    return left, top, left + width, top + height


def portrait(shared, person, index=0):
    return sorted((shared / f"corpus/faces/identities/person-{person}").iterdir())[index]


def pixels_of(data):
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGB"))


def embedding_of(pixels):
    backend = load_backend("portable")

    from editwright.anonymize.detection.photos import detect

    (seen,) = detect(backend, pixels)
    return seen.embedding


def with_photos(curator, endpoint, paths, **task_options):
    """A project that swaps faces, with these photos and no others."""
    for old in (curator.root / "photos").iterdir():
        old.unlink()
    for number, path in enumerate(paths):
        load_image(path).save(curator.root / f"photos/{number}.png")
    endpoint.script = lambda call: None
    curator.set(anonymize={"policy": "portable"}, collect={"min_side": 64, "min_sharpness": 0})
    curator.set_tasks(task(**{"quota": len(paths)} | task_options))
    return curator


def with_red_squares(curator, endpoint, photos, **task_options):
    """The same for the tiny back end, drafted."""
    paths = [curator.root / f"square-{number}.png" for number in range(len(photos))]
    for path, image in zip(paths, photos, strict=True):
        image.save(path)
    with_photos(curator, endpoint, paths, **task_options)
    curator.set(anonymize={"policy": "insightface"}, collect={"near_duplicates": False})
    curator.draft()
    return curator


def checks(curator):
    with (curator.root / "faces.csv").open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def answer(curator, **cells):
    """Type into every row of faces.csv."""
    rows = [row | cells for row in checks(curator)]
    write_csv(curator.root / "faces.csv", list(rows[0]), rows)


def clearance_of(curator):
    return curator.sample_statuses()[0].clearance


def give_target(curator, image):
    """Make `image` the target of the project's first sample."""
    with curator.open(write=True) as project:
        sample = project.ledger.samples()[0]
        asset = project.assets.add(encode(image, lossless=True))
        project.ledger.save(replace(sample, target=Picture(sample.sources[0].image, asset)))
