"""Which samples stage 3 has work on, and the settings that their drafts depend on."""

import re
from collections.abc import Mapping, Sequence

from ...core.formats.hashing import digest
from ...core.models.prompting import Prompts
from ...core.project import OpenProject
from ...core.project.privacy import policy_of
from ...core.project.status import SampleStatus, State, vacancies
from ...core.samples.records import Content, Sample
from ...core.samples.tasks import Task
from .checklists import lacks_checklist
from .free_drafter import PROMPTS

EXCLUDED = ", so the exclude policy would hold it back"  # how the reason for such a skip ends
_WRITTEN_FROM = {"suitable", "guidance", "examples", "hints", "protocol", "implicit", "difficulty"}


def recipes_of(project: OpenProject, prompts: Prompts) -> dict[str, str]:
    """For each task, a hash of the settings that its drafts depend on. Its name and place are not among them."""
    settings = project.settings
    model = settings.vlm.model_dump(include={"model", "max_side", "max_tokens", "temperature"})
    model |= settings.vlm.request_options
    # False and {} hash differently, and stored recipes hold both.
    privacy_prompts = prompts.changed("person", "face") if policy_of(project) == "exclude" else False
    shared = model, settings.languages, settings.seed, privacy_prompts

    def of_task(task: Task) -> object:
        if settings.uses_templates:
            return task.model_dump(include={"template"}, exclude_defaults=True)
        written = task.model_dump(include=_WRITTEN_FROM, exclude_defaults=True), [role.name for role in task.roles]
        steps = settings.draft.model_dump(include={"reasks", "candidates", "verify"})
        steps |= settings.draft.model_dump(include={"critic"}, exclude_defaults=True)  # Stored recipes lack it.
        return written, steps, prompts.changed(*PROMPTS)

    return {id: digest(of_task(task), shared) for id, task in project.tasks().items()}


def imported_text(project: OpenProject, sample: Sample) -> Content | None:
    revision = project.ledger.revision(sample.imported) if sample.imported else None
    return revision.content if revision else None


def due_samples(project: OpenProject, statuses: Sequence[SampleStatus], recipes: Mapping[str, str]) -> list[Sample]:
    """New and failed samples; and, where no person has worked on them, those whose settings changed."""
    tasks = project.tasks()
    free = vacancies(statuses, tasks)
    can_complete = not project.settings.uses_templates
    due = []
    for status in statuses:
        sample = status.sample
        stale = not status.touched and sample.recipe != recipes.get(sample.task)
        if sample.imported:
            unfinished = status.not_completed or (stale and (status.live or status.state == State.SKIPPED))
            if unfinished and can_complete and is_incomplete(project, sample, tasks[sample.task]):
                due.append(sample)
        elif status.state == State.UNDRAFTED and sample.revision:  # A reviewer's wish, which `mending` fulfils.
            continue
        elif status.state in (State.UNDRAFTED, State.FAILED) or (stale and status.live):
            due.append(sample)
        elif status.state == State.SKIPPED and (stale or _is_declared_since(status)) and free[sample.task] > 0:
            free[sample.task] -= 1
            due.append(sample)
    return due


def _is_declared_since(status: SampleStatus) -> bool:
    """Whether it was skipped for a person in an image whose people are declared now."""
    if not status.sample.reason.endswith(EXCLUDED):
        return False
    named = re.search(r" in image (\d)$", status.sample.reason.removesuffix(EXCLUDED))
    return bool(status.declarations[int(named[1]) - 1 if named else -1])


def is_incomplete(project: OpenProject, sample: Sample, task: Task) -> bool:
    """Whether an imported sample lacks a language or a checklist."""
    text = imported_text(project, sample)
    if not text:
        return False
    untranslated = set(project.settings.languages) - text.instructions.keys()
    return bool(untranslated) or lacks_checklist(project, task, text)
