"""Cutting a large import to its quotas, by K-center on image and instruction together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.models.sentences import embed_sentences
from ...core.project import OpenProject
from ...core.project.status import sample_statuses, vacancies
from ...core.samples.records import Sample
from ...core.workspace.catalog import SourceFile
from ..embedding.store import Embeddings
from ..screening.examining import Recipe
from ..screening.executors import in_threads
from ..selection.kcenter import k_center
from ..sources.items import Address
from ..sources.listing import addresser
from ..sources.reading import order


class Choice(NamedTuple):
    """A sample as K-center compares it: by its first image and its instruction."""

    task: str
    image: str
    address: Address
    text: str


def varied(project: OpenProject, choices: Sequence[Choice]) -> list[int]:
    """Indices that fill each task's free places, in pick order, differing also from the samples that it has."""
    statuses = sample_statuses(project)
    free = vacancies(statuses, project.tasks())
    files = project.catalog.picked()
    wanted = {choice.task for choice in choices if free[choice.task]}
    kept = [
        status.sample for status in statuses if status.live and status.sample.revision and status.sample.task in wanted
    ]
    indices = [index for index, choice in enumerate(choices) if choice.task in wanted]
    if not indices:
        return []
    everything = [_choice_of(project, sample, files[sample.sources[0].image]) for sample in kept]
    everything += [choices[index] for index in indices]
    embeddings = Embeddings(project)
    new = sorted({choice.address for choice in everything if choice.image not in embeddings}, key=order)
    if new:
        for _, results in in_threads(Recipe(embeddings.model(), None, (), None, frozenset()), new):
            embeddings.add(
                {result.image: result.vector for result in results if result.image and result.vector is not None}
            )
    # Two unit vectors side by side, so that each counts for half of the cosine.
    rows = np.hstack(
        [
            embeddings.of_images([choice.image for choice in everything]),
            embed_sentences(project, project.settings.text_model, [choice.text for choice in everything]),
        ]
    )
    picks = []
    for task in sorted(wanted):
        of_task = [row for row, choice in enumerate(everything) if choice.task == task]
        earlier = sum(row < len(kept) for row in of_task)
        chosen = k_center(rows[of_task], min(free[task], len(of_task) - earlier), selected=range(earlier))
        picks += [indices[of_task[row] - len(kept)] for row in chosen]
    return picks


def _choice_of(project: OpenProject, sample: Sample, file: SourceFile) -> Choice:
    text = project.ledger.current(sample).content.instruction
    return Choice(sample.task, sample.sources[0].image, addresser(project)(file), text)
