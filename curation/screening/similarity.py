"""Which images are copies of one another: by perceptual hash, and by embedding where there is one."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...core.project import OpenProject
from ..embedding.neighbours import similar_hashes, similar_pairs
from ..embedding.networks import Vectors, unit
from ..embedding.rows import RowFile
from .confirming import HASH_BITS, PROPOSING_COSINES, Link, Links, confirmed_copies, confirmed_links
from .image_index import ImageIndex

# A cosine means something else in each model. These are measured; see `benchmarks/bench_copies.py`.
_COSINES = {"facebook/dinov2-small": 0.89}
_UNCALIBRATED = 0.97
_CALIBRATED_ON = 30
_MOST_LINKS = 64
_SKETCH_CORRELATION = 0.9


def links_among(project: OpenProject, image_index: ImageIndex, images: Sequence[str]) -> Links:
    if len(images) < 2:
        return {}
    if image_index.embeddings is None:
        return _links(image_index, images, None, 1)
    vectors = image_index.embeddings.of_images(images)
    thumbnails = _confirming_thumbnails(project, image_index)
    if thumbnails is None:
        return _links(image_index, images, vectors, _threshold(project, image_index, vectors))
    least_cosine = PROPOSING_COSINES[image_index.embeddings.pinned.name]
    links = confirmed_links(project, thumbnails, images, vectors, _hashes(image_index, images), least_cosine)
    # Images that were embedded before thumbnails were kept go by their hashes and cosines, as they always did.
    older = {row for row, image in enumerate(images) if image not in thumbnails}
    if older:
        for later, near in _links(image_index, images, vectors, _threshold(project, image_index, vectors)).items():
            links[later] |= {earlier: link for earlier, link in near.items() if later in older or earlier in older}
    return links


def copies_of(project: OpenProject, image_index: ImageIndex, original: str, images: Sequence[str]) -> dict[str, str]:
    """The copies of `original` among `images`, each with the evidence. Every image's hash and cosine is compared."""
    if original not in image_index.measures:
        return {}
    embeddings = image_index.embeddings
    thumbnails = _confirming_thumbnails(project, image_index)
    if embeddings is None or thumbnails is None or original not in thumbnails or original not in embeddings:
        return _unconfirmed_copies(project, image_index, original, images)
    complete = [image for image in images if image in thumbnails and image in embeddings]
    copies = _unconfirmed_copies(project, image_index, original, sorted(set(images) - set(complete)))
    if not complete:
        return copies
    cosines = embeddings.of_images(complete) @ embeddings.of_images([original])[0]
    bits_apart = np.bitwise_count(_hashes(image_index, complete) ^ _hashes(image_index, [original]))
    for proposed in (cosines >= PROPOSING_COSINES[embeddings.pinned.name], bits_apart <= HASH_BITS):
        candidates = {complete[row]: float(cosines[row]) for row in np.flatnonzero(proposed)}
        copies |= {image: link.evidence for image, link in confirmed_copies(thumbnails, original, candidates).items()}
    return copies


def _confirming_thumbnails(project: OpenProject, image_index: ImageIndex) -> RowFile | None:
    """None if cosines decide alone: the embedder needs no second step, or the curator has set a threshold."""
    return None if project.settings.collect.duplicate_cosine else image_index.thumbnails


def _hashes(image_index: ImageIndex, images: Sequence[str]) -> NDArray[np.uint64]:
    return np.array([int(image_index.measures[image].phash, 16) for image in images], np.uint64)


def _unconfirmed_copies(
    project: OpenProject, image_index: ImageIndex, original: str, images: Sequence[str]
) -> dict[str, str]:
    phash = int(image_index.measures[original].phash, 16)
    copies = {}
    for image in images:
        bits_apart = (phash ^ int(image_index.measures[image].phash, 16)).bit_count()
        if bits_apart <= HASH_BITS:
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
    hashes = _hashes(image_index, images)
    greys = bytes.fromhex("".join(measured.sketch for measured in measures))
    sketches = np.frombuffer(greys, np.uint8).reshape(len(images), -1).astype(np.float32)
    sketches = unit(sketches - sketches.mean(axis=1, keepdims=True))
    links: Links = defaultdict(dict)
    # Plain images share hashes by chance, so a hash needs the sketch, and the model if there is one, to agree.
    for later, earlier in similar_hashes(hashes, HASH_BITS).tolist():
        alike = vectors is None or 1 - vectors[later] @ vectors[earlier] <= max(3 * (1 - threshold), 0.05)
        if alike and sketches[later] @ sketches[earlier] >= _SKETCH_CORRELATION:
            bits = int(hashes[later] ^ hashes[earlier]).bit_count()
            links[later][earlier] = Link(1 - bits / 64, f"perceptual hashes {bits} bits apart")
    if vectors is not None:
        pairs = similar_pairs(vectors, threshold)
        # The earliest rows are the best copies, so a few of them are enough to choose from.
        nth_link = np.arange(len(pairs)) - np.searchsorted(pairs[:, 0], pairs[:, 0])
        for later, earlier in pairs[nth_link < _MOST_LINKS].tolist():
            cosine = float(vectors[later] @ vectors[earlier])
            links[later][earlier] = Link(cosine, f"cosine {cosine:.3f}")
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
