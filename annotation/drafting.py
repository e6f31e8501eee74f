"""Stage 3: a first revision for each sample that needs one."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..core.errors import EditwrightError
from ..core.hashing import digest
from ..core.people import sign_of_person
from ..core.privacy import policy_of
from ..core.project import Project
from ..core.records import Content, Drafting, Origin, Revision, Sample
from ..core.settings import Settings
from ..core.standing import Standing, State, standings, vacancies
from ..core.tasks import Task
from ..core.vlm import CallFailed, Vlm
from .authoring import assign_authoring
from .drafts import Dropped
from .free_drafter import draft_freely
from .lessons import lessons_by_task
from .template_drafter import draft_from_template

_GIVE_UP_AFTER = 10


def draft_due(project: Project, vlm: Vlm, tried: dict[str, Drafting]) -> int:
    """Draft what is due and say how many that was. `tried` gathers one run's outcomes; none is tried twice."""
    settings, tasks = project.settings, project.tasks()
    excluding = policy_of(project) == "exclude"
    recipes = {id: _recipe(task, settings, excluding) for id, task in tasks.items()}
    assign_authoring(project)
    found = standings(project)
    due = [s for s in _due(found, tasks, recipes) if s.id not in tried or s.drafting == Drafting.PENDING]
    if _uses_templates(settings) and (drafted := [tasks[sample.task] for sample in due if not sample.by_hand]):
        _check_templates(drafted, settings)
    lessons = lessons_by_task(project, found)

    def draft(sample: Sample) -> Content | Dropped:
        task = tasks[sample.task]
        if excluding:
            for picture in sample.pictures:
                if sign := sign_of_person(vlm, picture.asset):
                    return Dropped(Drafting.SKIPPED, f"{sign}, so the exclude policy would hold it back")
        if sample.by_hand:
            return Dropped(Drafting.UNWRITTEN, "left for a person to write")
        if _uses_templates(settings) and task.template:
            return draft_from_template(vlm, sample, task.template, settings.seed)
        return draft_freely(vlm, sample, task, settings, lessons.get(task.id, ()))

    outcomes = Counter(tried.values())
    # Samples of one image go together, since the embedded model keeps only its latest images encoded.
    with vlm.each("Drafting", draft, sorted(due, key=lambda sample: sample.sources[0].asset)) as results:
        for sample, result in results:
            sample = _record(project, replace(sample, recipe=recipes[sample.task]), result, vlm.backend.name)
            outcomes[sample.drafting] += 1
            tried[sample.id] = sample.drafting
            if (unusable := outcomes[Drafting.UNUSABLE]) >= _GIVE_UP_AFTER and not outcomes[Drafting.DONE]:
                raise EditwrightError(
                    f"Stopped: {settings.vlm.model} gave no valid draft for {unusable} samples ({sample.reason}). "
                    'Use a stronger model, raise `max_tokens`, or set `mode = "templates"` under [draft].'
                )
    return len(due)


def skip_failed(project: Project) -> None:
    """Give up on samples for which no reply came, so that others take their places."""
    for sample in project.ledger.samples():
        if sample.drafting == Drafting.FAILED:
            _record(project, sample, Dropped(Drafting.SKIPPED, f"given up: {sample.reason}"), "")


def _uses_templates(settings: Settings) -> bool:
    return settings.draft.mode == "templates" or (settings.draft.mode == "auto" and not settings.vlm.url)


def _recipe(task: Task, settings: Settings, excluding: bool) -> str:
    """A hash of the settings that a draft of this task depends on."""
    if _uses_templates(settings):
        own = task.model_dump(include={"template"}, exclude_defaults=True), settings.seed
    else:
        own = task.model_dump(include={"name", "suitable", "guidance", "examples"}), settings.draft.reasks
    model = settings.vlm.model_dump(include={"model", "max_side", "max_tokens", "temperature"})
    return digest(own, model, settings.languages, excluding)


def _due(found: Sequence[Standing], tasks: Mapping[str, Task], recipes: Mapping[str, str]) -> list[Sample]:
    """New and failed samples; and, where no person has worked on them, those whose settings changed."""
    free, due = vacancies(found, tasks), []
    for standing in found:
        sample = standing.sample
        stale = not standing.touched and sample.recipe != recipes.get(sample.task)
        if standing.state in (State.UNDRAFTED, State.FAILED) or (stale and standing.live):
            due.append(sample)
        elif stale and standing.state == State.SKIPPED and free[sample.task] > 0:
            free[sample.task] -= 1
            due.append(sample)
    return due


def _check_templates(tasks: Sequence[Task], settings: Settings) -> None:
    fix = "or name a model that can write under [vlm] in editwright.toml."
    if settings.languages != ("en",):
        raise EditwrightError(f'Templates draft in English only. Set `languages = ["en"]`, {fix}')
    if bare := sorted({task.id for task in tasks if not task.template}):
        raise EditwrightError(f"These tasks have no `template`: {', '.join(bare)}. Add one in taxonomy.yaml, {fix}")


def _record(project: Project, sample: Sample, result: Content | Dropped | CallFailed, model: str) -> Sample:
    ledger = project.ledger
    with project.db.transaction():
        if isinstance(result, Content):
            origin = Origin.TEMPLATE if _uses_templates(project.settings) else Origin.MODEL
            id = ledger.add_revision(Revision(sample=sample.id, content=result, origin=origin, author=model))
            sample = replace(sample, drafting=Drafting.DONE, reason="", revision=id)
            ledger.log(sample.id, "draft", f"drafted revision {id}")
        else:
            dropped = result if isinstance(result, Dropped) else Dropped(Drafting.FAILED, str(result))
            reason = dropped.reason.encode(errors="replace").decode()
            sample = replace(sample, drafting=dropped.drafting, reason=reason, revision=None)
            ledger.log(sample.id, "draft", f"{dropped.drafting}: {reason}")
        ledger.save(sample)
    return sample
