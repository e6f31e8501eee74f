"""Stage 3: a first revision for each sample that needs one."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...core.errors import EditwrightError
from ...core.models import CallFailed, Postponed, Vlm
from ...core.models.people import sign_of_person
from ...core.project import OpenProject
from ...core.project.privacy import policy_of
from ...core.project.status import SampleStatus, sample_statuses
from ...core.samples.records import Content, Drafting, Origin, Revision, Sample
from ...core.samples.tasks import Task
from ...core.settings import Settings
from .authoring import assign_authoring
from .drafts import Dropped
from .due import due_samples, imported_text, recipes_of, uses_templates
from .free_drafter import FreeDrafter, chosen
from .lessons import lessons_by_task
from .template_drafter import draft_from_template
from .wordings import Wordings

_GIVE_UP_AFTER = 10


def draft_due(project: OpenProject, vlm: Vlm, tried: dict[str, Drafting]) -> int:
    """Draft what is due and say how many that was. `tried` gathers one run's outcomes; none is tried twice.

    Raises `Postponed` at the end if some had to wait for a batch or for money.
    """
    settings, tasks, recipes = project.settings, project.tasks(), recipes_of(project, vlm.prompts)
    assign_authoring(project)
    found = sample_statuses(project)
    due = [s for s in due_samples(project, found, recipes) if s.id not in tried or s.drafting == Drafting.PENDING]
    if not due:
        return 0
    # Samples of one image go together, since the embedded model keeps only its latest images encoded.
    due.sort(key=lambda sample: sample.sources[0].asset)
    if uses_templates(settings) and (drafted := [tasks[sample.task] for sample in due if not sample.by_hand]):
        _check_templates(drafted, settings)
    drafters, excluding = drafters_for(project, vlm, found, due, recipes), policy_of(project) == "exclude"

    def draft(sample: Sample) -> Content | Dropped:
        drafter = drafters[sample.task]
        with drafter.wordings.taking_part(sample.id):
            for picture in sample.pictures if excluding and not sample.imported else ():
                if sign := sign_of_person(vlm, picture.asset):
                    return Dropped(Drafting.SKIPPED, f"{sign}, so the exclude policy would hold it back")
            if sample.by_hand:
                return Dropped(Drafting.UNWRITTEN, "left for a person to write")
            if uses_templates(settings) and drafter.task.template:
                return draft_from_template(vlm, sample, drafter.task.template, settings.seed)
            return drafter.draft(sample, imported_text(project, sample))

    outcomes, postponed = Counter(tried.values()), None
    with vlm.each("Drafting", draft, due) as results:
        for sample, result in results:
            if isinstance(result, Postponed):
                postponed = result
                continue
            tried[sample.id], reason = _record(project, sample, recipes[sample.task], result, vlm.backend.name)
            outcomes[tried[sample.id]] += 1
            if (unusable := outcomes[Drafting.UNUSABLE]) >= _GIVE_UP_AFTER and not outcomes[Drafting.DONE]:
                raise EditwrightError(
                    f"Stopped: {settings.vlm.model} gave no valid draft for {unusable} samples ({reason}). "
                    'Use a stronger model, raise `max_tokens`, or set `mode = "templates"` under [draft].'
                )
    if postponed:
        raise postponed
    return len(due)


def drafters_for(
    project: OpenProject, vlm: Vlm, found: Sequence[SampleStatus], due: Sequence[Sample], recipes: Mapping[str, str]
) -> dict[str, FreeDrafter]:
    lessons, ids, drafters = lessons_by_task(project, found), {sample.id for sample in due}, {}
    for id, task in project.tasks().items():
        if own := [sample for sample in due if sample.task == id]:
            kept = (
                s.sample
                for s in found
                if s.sample.task == id and s.live and s.sample.revision and s.sample.id not in ids
            )
            texts = [project.ledger.current(sample).content.instruction for sample in kept]
            texts += [candidate.text for sample in own if (candidate := chosen(project, sample, recipes[id]))]
            wordings = Wordings(texts, [sample.id for sample in own])
            drafters[id] = FreeDrafter(project, vlm, task, recipes[id], lessons.get(id, ()), wordings)
    return drafters


def skip_failed(project: OpenProject) -> None:
    """Give up on samples for which no reply came, so that others take their places."""
    for sample in project.ledger.samples():
        if sample.drafting == Drafting.FAILED:
            _record(project, sample, sample.recipe, Dropped(Drafting.SKIPPED, f"given up: {sample.reason}"), "")


def _check_templates(tasks: Sequence[Task], settings: Settings) -> None:
    fix = "Name a model that can write, with `url` and `model` under [vlm] in editwright.toml"
    if settings.languages != ("en",):
        raise EditwrightError(f'The embedded model drafts in English only. {fix}, or set `languages = ["en"]`.')
    if bare := sorted({task.id for task in tasks if not task.template}):
        names = ", ".join(bare[:5]) + " and others" * (len(bare) > 5)
        raise EditwrightError(f"These tasks have no `template`: {names}. {fix}, or add templates in taxonomy.yaml.")


def _record(
    project: OpenProject, sample: Sample, recipe: str, result: Content | Dropped | CallFailed, model: str
) -> tuple[Drafting, str]:
    ledger = project.ledger
    with project.db.transaction():
        if isinstance(result, Content):
            origin = Origin.TEMPLATE if uses_templates(project.settings) else Origin.MODEL
            id = ledger.add_revision(
                Revision(sample=sample.id, content=result, origin=origin, author=model, parent=sample.imported)
            )
            ledger.save(replace(sample, drafting=Drafting.DONE, reason="", recipe=recipe, revision=id))
            ledger.log(sample.id, "draft", f"drafted revision {id}")
            return Drafting.DONE, ""
        dropped = result if isinstance(result, Dropped) else Dropped(Drafting.FAILED, str(result))
        reason = dropped.reason.encode(errors="replace").decode()
        if not sample.imported:
            ledger.save(replace(sample, drafting=dropped.drafting, reason=reason, recipe=recipe, revision=None))
        elif dropped.drafting != Drafting.FAILED:  # It keeps its imported text, for a reviewer to complete.
            ledger.save(replace(sample, recipe=recipe))
        ledger.log(sample.id, "draft", f"{dropped.drafting}: {reason}")
        return dropped.drafting, reason
