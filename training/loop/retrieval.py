"""Finding pool images like those on which a model failed, and never one of the benchmark's."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from ...core.formats.licenses import spdx_id
from ...core.project import OpenProject
from ...core.samples.records import Picture
from ...curation.screening.similarity import copies_of
from ...curation.selection.copies import copy_in
from ...curation.selection.pools import Pools
from ...curation.withdrawal import index_of_picks
from ...release.building.licensing import conflict


def retrieve(
    project: OpenProject, failed: Mapping[str, Sequence[str]], size: int, dropped: Counter[str]
) -> dict[str, list[Picture]]:
    """Find up to `size` images for each task in `failed`, which holds the ids of its failed samples.

    Every image that any sample has ever used counts as the benchmark's, the held-out part's too.
    """
    pools = Pools(project)
    tasks = project.tasks()
    image_index = index_of_picks(project)
    embeddings = image_index.embeddings
    assert embeddings is not None
    samples = {sample.id: sample for sample in project.ledger.samples()}
    used = {picture.image for sample in samples.values() for picture in sample.pictures}
    ranked = {}
    for task, sample_ids in failed.items():
        allowed = [pools.stock.images[row] for row in pools.allowed(tasks[task]).nonzero()[0]]
        unused = [image for image in allowed if image not in used]
        queries = [samples[id].sources[0].image for id in sample_ids if id in samples]
        queries = [image for image in queries if image in embeddings]
        if queries and unused:
            order = _nearest_by_turns(embeddings.of_images(queries) @ embeddings.of_images(unused).T)
            ranked[task] = [unused[column] for column in order[: 4 * size]]

    candidates = sorted({image for images in ranked.values() for image in images})
    barred = {}
    for image in used:
        for copy in copies_of(project, image_index, image, candidates):
            barred[copy] = "a near-duplicate of a benchmark image"
    rules = project.settings.release
    for image in candidates:
        license = spdx_id(pools.files[image].license)
        if not license or conflict(license, rules.license, rules.also_allow):
            barred.setdefault(image, "its licence is unknown, or would keep it out of a release")
    dropped.update(barred.values())

    chosen = {task: [image for image in images if image not in barred][:size] for task, images in ranked.items()}
    needed = sorted({image for images in chosen.values() for image in images})
    assets = copy_in(project, [pools.files[image] for image in needed])
    return {task: [Picture(image, assets[image]) for image in images] for task, images in chosen.items()}


def _nearest_by_turns(cosines: np.ndarray) -> list[int]:
    """Order the columns: each row's nearest, then each row's second nearest, and so on, with none twice."""
    turns = np.argsort(-cosines, axis=1, kind="stable").T.ravel()
    return list(dict.fromkeys(turns.tolist()))
