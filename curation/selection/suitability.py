"""The optional check of picks by the VLM, for tasks with `pool.check`."""

from collections.abc import Mapping, Sequence

from ...core.errors import EditwrightError
from ...core.formats.hashing import digest
from ...core.models import CallFailed, Postponed, Vlm
from ...core.models.prompting import Prompts
from ...core.project import OpenProject
from ...core.samples.tasks import Task
from .experience import Bundle


def passed_over(project: OpenProject, task: Task) -> list[str]:
    """Images that the present model turned down for the task as it is now worded."""
    rows = project.db.rows("SELECT image FROM passed_over WHERE task = ? AND rule = ?", task.id, _rule(project, task))
    return [image for (image,) in rows] if task.pool.check else []


def check_bundles(vlm: Vlm, task: Task, bundles: Sequence[Bundle], assets: Mapping[str, str]) -> dict[str, str]:
    """The images that do not suit, with the reason. Only a clear no counts, since people review the rest."""
    asked = [pair for bundle in bundles for pair in zip(bundle, _descriptions(task), strict=True)]

    def suits(pair: tuple[str, str]) -> bool:
        image, description = pair
        question = vlm.prompts.render("suitable", description=description)
        return vlm.ask_short(assets[image], question).yes_or_no(0.6) != "no"

    unsuitable = {}
    postponed = None
    with vlm.each("Checking picks", suits, asked) as results:
        for (image, description), result in results:
            if isinstance(result, Postponed):
                postponed = result
            elif isinstance(result, CallFailed):
                raise EditwrightError(
                    f"Cannot check the picks for {task.id}: {result}. Run this again; replies are kept."
                )
            elif not result:
                unsuitable[image] = f'the model says that it is not "{description}"'
    if postponed:
        raise postponed
    return unsuitable


def pass_over(project: OpenProject, task: Task, reasons: Mapping[str, str]) -> None:
    rows = [(task.id, image, _rule(project, task), reason) for image, reason in reasons.items()]
    project.db.run_many("INSERT OR REPLACE INTO passed_over VALUES (?, ?, ?, ?)", rows)


def _descriptions(task: Task) -> list[str]:
    return [role.suitable or task.suitable for role in task.roles] or [task.suitable] * task.images


def _rule(project: OpenProject, task: Task) -> str:
    return digest(_descriptions(task), project.settings.vlm.model, Prompts.of(project.root).changed("suitable"))[:16]


def reasons_passed_over(project: OpenProject, image: str) -> dict[str, str]:
    """Why each task that turned this image down did so."""
    return dict(project.db.rows("SELECT task, reason FROM passed_over WHERE image = ?", image))
