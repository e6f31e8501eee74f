"""A text-and-image space that a test lays out: each photo is placed by the phrases that it shows."""

import hashlib

import numpy as np

from editwright.curation.embedding.networks import unit
from editwright.curation.embedding.store import Embeddings
from editwright.curation.fitting.kinds import common_phrases

from .curator import task
from .photos import write_photos

_WIDTH = 512


def direction(name):
    return np.random.default_rng(list(hashlib.sha256(name.encode()).digest())).normal(size=_WIDTH) / _WIDTH**0.5


def plant(curator, shows, phrases=()):
    """`shows` has each photo's phrases by its number, each with its strength. 0.3 is a sure fit and 0.18 a fair one.

    A name that is no phrase makes photos alike without a query seeing it. `phrases` are further ones that tasks use.
    """
    for old in (curator.root / "photos").glob("*.jpg"):
        old.unlink()
    write_photos(curator.root / "photos", shows)
    curator.set(collect={"near_duplicates": False})
    curator.set_tasks(task(quota=0))
    curator.run("collect")
    with curator.open(write=True) as project:
        next((project.work / "embeddings").iterdir()).unlink()
        texts = dict.fromkeys([*common_phrases(), "a shape", *phrases])
        vectors = {f"text:{text}": direction(text) for text in texts}
        for file in project.catalog.files():
            parts = shows[int(file.path[6:-4])]
            rest = max(0, 1 - sum(strength**2 for strength in parts.values())) ** 0.5
            vectors[file.image] = rest * direction(file.path) + sum(s * direction(name) for name, s in parts.items())
        rows = unit(np.array(list(vectors.values()), np.float32))
        Embeddings(project).add(dict(zip(vectors, rows, strict=True)))


def showing(phrase, numbers, strength=0.4, **more):
    return {number: {phrase: strength, **more} for number in numbers}


def picked(curator, task_id="recolour"):
    """The numbers of a task's present picks: a number for each, or a tuple for a bundle."""
    bundles = [
        tuple(int(name[6:-4]) for name in pick["files"]) for pick in curator.run("picks", "--task", task_id)["picks"]
    ]
    return [bundle[0] if len(bundle) == 1 else bundle for bundle in bundles]
