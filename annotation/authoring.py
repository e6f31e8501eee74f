"""Choosing the samples that people write by hand."""

from dataclasses import replace

from ..core.project import Project
from ..core.records import Drafting
from ..core.standing import standings


def assign_authoring(project: Project) -> None:
    """Give each task `by_hand` such samples, out of those that no person has worked on."""
    found = standings(project)
    with project.db.transaction():
        for task in project.tasks().values():
            live = [standing for standing in found if standing.live and standing.sample.task == task.id]
            places = task.by_hand - sum(standing.touched and standing.sample.by_hand for standing in live)
            free = [standing.sample for standing in live if not (standing.touched or standing.sample.imported)]
            free.sort(key=lambda sample: (not sample.by_hand, sample.revision is not None, -sample.rank))
            for place, sample in enumerate(free):
                if sample.by_hand != (place < places):
                    changed = replace(sample, by_hand=place < places, drafting=Drafting.PENDING, revision=None)
                    project.ledger.save(changed)
