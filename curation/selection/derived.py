"""The sources of a task that names a derivation. The picked photo is the sample's target."""

from ...core.formats.hashing import draw
from ...core.project import OpenProject
from ...core.samples.records import Derivation, Picture
from ...core.samples.tasks import Task


def derive_source(project: OpenProject, task: Task, photo: Picture, rank: int) -> tuple[Picture, Derivation]:
    """The source keeps the photo's hash, and with it the photo's credits, its takedown and its part of a release."""
    from ...core.samples.deriving import derived, plan

    image = project.assets.open(photo.asset)
    seed = int(2**32 * draw(project.settings.seed, "derive", photo.image))
    derivation = plan(image, photo.asset, task.derive, rank, seed)
    return Picture(photo.image, project.assets.add(derived(image, derivation))), derivation
