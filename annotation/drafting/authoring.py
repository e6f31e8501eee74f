"""Choosing the samples that people write by hand."""

from dataclasses import replace

from ...core.project import OpenProject
from ...core.project.status import sample_statuses
from ...core.samples.records import Drafting


def assign_authoring(project: OpenProject) -> None:
    """Give each task `by_hand` such samples, out of those that no person has worked on."""
    statuses = sample_statuses(project)
    with project.db.transaction():
        for task in project.tasks().values():
            live = [status for status in statuses if status.live and status.sample.task == task.id]
            wanted = task.by_hand - sum(status.touched and status.sample.by_hand for status in live)
            free = [status.sample for status in live if not (status.touched or status.sample.imported)]
            free.sort(key=lambda sample: (not sample.by_hand, sample.revision is not None, -sample.rank))
            for index, sample in enumerate(free):
                by_hand = index < wanted
                if sample.by_hand != by_hand:
                    project.ledger.save(replace(sample, by_hand=by_hand, drafting=Drafting.PENDING, revision=None))
