"""Finding pool images like those on which a model failed, and never one of the benchmark's."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from ...core.formats.licenses import spdx_id
from ...core.project import OpenProject
from ...core.samples.records import Picture
from ...curation.screening.similarity import copies_of
from ...curation.selection.picks import copy_in, current_pools
from ...curation.withdrawal import index_of_picks
from ...release.building.licensing import conflict


def retrieve(
    project: OpenProject, failed: Mapping[str, Sequence[str]], size: int, dropped: Counter[str]
) -> dict[str, list[Picture]]:
    """Up to `size` for each task, from the ids of its failed samples, which take turns to choose their nearest.

    Every image that any sample has ever used counts as the benchmark's, the held-out part's too.
    """
    pools, tasks = current_pools(project), project.tasks()
    image_index, samples = index_of_picks(project), {sample.id: sample for sample in project.ledger.samples()}
    assert image_index.embeddings is not None
    used = {picture.image for sample in samples.values() for picture in sample.pictures}
    free = {id: [image for image in pools.of(tasks[id], whole=True) if image not in used] for id in failed}
    ranked = {}
    for id, own in failed.items():
        queries = [samples[sample].sources[0].image for sample in own if sample in samples]
        queries = [image for image in queries if image in image_index.embeddings]
        if not (queries and free[id]):
            continue
        cosines = image_index.embeddings.of_images(queries) @ image_index.embeddings.of_images(free[id]).T
        turns = np.argsort(-cosines, axis=1, kind="stable").T.ravel()
        ranked[id] = [free[id][row] for row in list(dict.fromkeys(turns.tolist()))[: 4 * size]]
    candidates = sorted({image for own in ranked.values() for image in own})
    barred = {
        copy: "a near-duplicate of a benchmark image"
        for image in used
        for copy in copies_of(project, image_index, image, candidates)
    }
    rules = project.settings.release
    for image in candidates:
        if not (terms := spdx_id(pools.files[image].license)) or conflict(terms, rules.license, rules.also_allow):
            barred.setdefault(image, "its licence is unknown, or would keep it out of a release")
    dropped.update(barred.values())
    chosen = {id: [image for image in own if image not in barred][:size] for id, own in ranked.items()}
    assets = copy_in(project, [pools.files[image] for image in sorted({i for own in chosen.values() for i in own})])
    return {id: [Picture(image, assets[image]) for image in own] for id, own in chosen.items()}
