"""Which images are copies of one another: by perceptual hash, and by embedding where there is one."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...core.project import OpenProject
from ..embedding.neighbours import similar_hashes, similar_pairs
from ..embedding.networks import Vectors, unit
from .image_index import ImageIndex

# A cosine means something else in each model. These are measured; see `benchmarks/bench_copies.py`.
_COSINES = {"facebook/dinov2-small": 0.89}
_UNCALIBRATED = 0.97
_CALIBRATED_ON = 30
_MOST_LINKS = 64
_HASH_BITS = 7
_SKETCH_CORRELATION = 0.9

# For each row, the earlier ones that it resembles, with a score and its meaning.
Links = dict[int, dict[int, tuple[float, str]]]


def links_among(project: OpenProject, image_index: ImageIndex, images: Sequence[str]) -> Links:
    if len(images) < 2:
        return {}
    if image_index.embeddings is None:
        return _links(image_index, images, None, 1)
    vectors = image_index.embeddings.of_images(images)
    return _links(image_index, images, vectors, _threshold(project, image_index, vectors))


def copies_of(project: OpenProject, image_index: ImageIndex, original: str, images: Sequence[str]) -> dict[str, str]:
    """The copies of `original` among `images`, each with the evidence. Every image is compared, so none is missed."""
    if original not in image_index.measures:
        return {}
    phash = int(image_index.measures[original].phash, 16)
    copies = {}
    for image in images:
        bits_apart = (phash ^ int(image_index.measures[image].phash, 16)).bit_count()
        if bits_apart <= _HASH_BITS:
            links = _links(image_index, [original, image], None, 1)
            if links:
                _, copies[image] = links[1][0]
    embeddings = image_index.embeddings
    if embeddings is None or original not in embeddings:
        return copies
    embedded = [image for image in images if image in embeddings]
    if embedded:
        vectors = embeddings.of_images(embedded)
        cosines = vectors @ embeddings.of_images([original])[0]
        for row in np.flatnonzero(cosines >= _threshold(project, image_index, vectors)):
            copies[embedded[row]] = f"cosine {cosines[row]:.3f}"
    return copies


def _links(image_index: ImageIndex, images: Sequence[str], vectors: Vectors | None, threshold: float) -> Links:
    measures = [image_index.measures[image] for image in images]
    hashes = np.array([int(measured.phash, 16) for measured in measures], np.uint64)
    greys = bytes.fromhex("".join(measured.sketch for measured in measures))
    sketches = np.frombuffer(greys, np.uint8).reshape(len(images), -1).astype(np.float32)
    sketches = unit(sketches - sketches.mean(axis=1, keepdims=True))
    links: Links = defaultdict(dict)
    # Plain images share hashes by chance, so a hash needs the sketch, and the model if there is one, to agree.
    for later, earlier in similar_hashes(hashes, _HASH_BITS).tolist():
        alike = vectors is None or 1 - vectors[later] @ vectors[earlier] <= max(3 * (1 - threshold), 0.05)
        if alike and sketches[later] @ sketches[earlier] >= _SKETCH_CORRELATION:
            bits = int(hashes[later] ^ hashes[earlier]).bit_count()
            links[later][earlier] = 1 - bits / 64, f"perceptual hashes {bits} bits apart"
    if vectors is not None:
        pairs = similar_pairs(vectors, threshold)
        # The earliest rows are the best copies, so a few of them are enough to choose from.
        nth_link = np.arange(len(pairs)) - np.searchsorted(pairs[:, 0], pairs[:, 0])
        for later, earlier in pairs[nth_link < _MOST_LINKS].tolist():
            cosine = float(vectors[later] @ vectors[earlier])
            links[later][earlier] = cosine, f"cosine {cosine:.3f}"
    return links


def _threshold(project: OpenProject, image_index: ImageIndex, vectors: Vectors) -> float:
    """The cosine from which two images are copies.

    For an unmeasured model it allows a small share of the usual distance between two of this project's images.
    """
    assert image_index.embeddings is not None
    model = image_index.embeddings.pinned
    known = (
        project.settings.collect.duplicate_cosine
        or _COSINES.get(model.name)
        or project.db.fact(f"cosine:{model.revision}")
    )
    if known:
        return known
    sample = vectors[:: max(1, len(vectors) // 1000)]
    if len(sample) < 3:
        return _UNCALIBRATED
    usual = float(np.quantile(1 - (sample @ sample.T)[np.triu_indices(len(sample), 1)], 0.6))
    if len(sample) >= _CALIBRATED_ON:
        project.db.set_fact(f"cosine:{model.revision}", 1 - 0.08 * usual)
    return 1 - 0.08 * usual
