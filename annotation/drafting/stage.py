"""Stage 3: a first revision for each sample that needs one."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...core.errors import EditwrightError
from ...core.formats.words import count
from ...core.models import CallFailed, Postponed, Vlm
from ...core.models.people import sign_of_person
from ...core.progress import notice
from ...core.project import OpenProject
from ...core.project.privacy import policy_of
from ...core.project.status import SampleStatus, sample_statuses
from ...core.samples.records import Drafting, Origin, Sample
from ...core.samples.tasks import Task
from ...core.settings import Settings
from .attempts import attempt_at, set_attempt
from .authoring import assign_authoring
from .choosing import NOT_RATED, Chooser, chosen
from .drafts import Draft, Dropped
from .due import EXCLUDED, due_samples, imported_text, recipes_of
from .free_drafter import complete, draft_freely, or_dropped
from .lessons import lessons_by_task
from .template_drafter import draft_from_template
from .wordings import Wordings

_ORDER = "drafting-order"
_GIVE_UP_AFTER = 10
_LONGEST_REASON = 2000  # characters


def draft_due(project: OpenProject, vlm: Vlm, tried: dict[str, Drafting]) -> int:
    """Draft what is due and say how many that was. `tried` gathers one run's outcomes; none is tried twice.

    Raises `Postponed` at the end if some had to wait for a batch or for money.
    """
    settings = project.settings
    tasks = project.tasks()
    recipes = recipes_of(project, vlm.prompts)
    assign_authoring(project)
    statuses = sample_statuses(project)
    due = [
        sample
        for sample in due_samples(project, statuses, recipes)
        if sample.id not in tried or sample.drafting == Drafting.PENDING
    ]
    if not due:
        return 0
    # Samples of one image go together, since the embedded model keeps only its latest images encoded.
    # Imports that failed before go last, and do not stop the run, so that they never keep others waiting.
    failed_before = {status.sample.id for status in statuses if status.not_completed}
    due.sort(key=lambda sample: (sample.id in failed_before, sample.sources[0].asset))
    to_draft = [tasks[sample.task] for sample in due if not sample.by_hand]
    if to_draft and settings.uses_templates:
        _check_templates(to_draft, settings)
    # A run that was cut short goes on in its order, and so asks what it would have asked.
    cut_short = project.db.fact(_ORDER) or []
    if set(cut_short).isdisjoint(sample.id for sample in due):
        cut_short = []
    turn_of = {id: turn for turn, id in enumerate(dict.fromkeys([*cut_short, *(sample.id for sample in due)]))}
    due.sort(key=lambda sample: turn_of[sample.id])
    choosers = choosers_for(project, vlm, statuses, due, recipes, cut_short)
    excluding = policy_of(project) == "exclude"
    declared = {status.sample.id: status.declared_assets for status in statuses}

    def draft(sample: Sample) -> Draft | Dropped:
        chooser = choosers[sample.task]
        with chooser.wordings.taking_part(sample.id):
            if excluding and not sample.imported:
                for number, picture in enumerate(sample.pictures, 1):
                    sign = None if picture.asset in declared[sample.id] else sign_of_person(vlm, picture.asset)
                    if (
                        sign and len(sample.sources) > 1 and picture in sample.sources
                    ):  # Stage 2 then keeps the other members.
                        sign += f" in image {number}"
                    if sign:
                        return Dropped(Drafting.SKIPPED, sign + EXCLUDED)
            if sample.by_hand:
                return Dropped(Drafting.UNWRITTEN, "left for a person to write")
            if settings.uses_templates and chooser.task.template:
                return draft_from_template(vlm, sample, chooser.task.template, settings.seed)
            given = imported_text(project, sample)
            return or_dropped(lambda: complete(chooser, sample, given) if given else draft_freely(chooser, sample))

    outcomes = Counter(tried.values())
    postponed = None
    unrated = 0
    project.db.set_fact(_ORDER, list(turn_of))
    with vlm.each("Drafting", draft, due) as results:
        for sample, result in results:
            if isinstance(result, Postponed):
                postponed = result
                continue
            if isinstance(result, Draft) and result.flag == NOT_RATED:
                unrated += 1
            outcome, reason = _record(project, sample, recipes[sample.task], result, vlm.backend.name)
            tried[sample.id] = Drafting.FAILED if sample.imported and outcome != Drafting.DONE else outcome
            if sample.id not in failed_before or outcome == Drafting.DONE:
                outcomes[outcome] += 1
            unusable = outcomes[Drafting.UNUSABLE]
            if unusable >= _GIVE_UP_AFTER and not outcomes[Drafting.DONE]:
                raise EditwrightError(
                    f"Stopped: {settings.vlm.model} gave no valid draft for {unusable} samples ({reason}). "
                    'Use a stronger model, raise `max_tokens`, or set `mode = "templates"` under [draft].'
                )
    project.db.set_fact(_ORDER, None)
    if unrated:
        notice(
            f"Warning: the critic gave no valid reply for {count(unrated, 'sample')}, which reviewers are told. "
            "Raise `max_tokens`, use a stronger model, or set `critic = false` under [draft]."
        )
    if postponed:
        raise postponed
    return len(due)


def choosers_for(
    project: OpenProject,
    vlm: Vlm,
    statuses: Sequence[SampleStatus],
    due: Sequence[Sample],
    recipes: Mapping[str, str],
    cut_short: Sequence[str] = (),
) -> dict[str, Chooser]:
    """A chooser for each task with samples due, which knows the instructions that the task has already.

    `cut_short` holds the ids of an unfinished run's samples, which keep their turns.
    """
    lessons = lessons_by_task(project, statuses)
    due_ids = {sample.id for sample in due}
    kept = {
        status.sample.id: status.sample
        for status in statuses
        if status.live and status.sample.revision and status.sample.id not in due_ids
    }
    everyone = {status.sample.id: status.sample for status in statuses} | {sample.id: sample for sample in due}
    order = [everyone[id] for id in dict.fromkeys([*cut_short, *(sample.id for sample in due)]) if id in everyone]
    choosers = {}
    for id, task in project.tasks().items():
        if not any(sample.task == id for sample in due):
            continue
        turns = [sample for sample in order if sample.task == id]
        choices = {
            sample.id: choice
            for sample in turns
            if (sample.id in kept or sample.id in due_ids) and (choice := chosen(project, sample, recipes[id]))
        }
        earlier = [sample for sample in kept.values() if sample.task == id and sample.id not in choices]
        wordings = Wordings(
            [project.ledger.current(sample).content.proposal for sample in earlier], [sample.id for sample in turns]
        )
        for sample in turns:
            if sample.id in choices:
                wordings.add(sample.id, choices[sample.id], known_to_all=not cut_short)
            if sample.id not in due_ids:
                wordings.let_pass(sample.id)
        choosers[id] = Chooser(project, vlm, task, recipes[id], lessons.get(id, ()), wordings)
    return choosers


def skip_failed(project: OpenProject) -> None:
    """Give up on samples for which no usable reply came, so that others take their places."""
    for status in sample_statuses(project):
        sample = status.sample
        if sample.drafting == Drafting.FAILED or status.not_completed:
            reason = f"given up: {sample.reason or status.reason}"
            with project.db.transaction():
                project.ledger.save(replace(sample, drafting=Drafting.SKIPPED, reason=reason))
                project.ledger.log(sample.id, "draft", f"{Drafting.SKIPPED}: {reason}")


def _check_templates(tasks: Sequence[Task], settings: Settings) -> None:
    fix = "Name a model that can write, with `url` and `model` under [vlm] in editwright.toml"
    if settings.languages != ("en",):
        raise EditwrightError(f'The embedded model drafts in English only. {fix}, or set `languages = ["en"]`.')
    lacking = sorted({task.id for task in tasks if not task.template})
    if lacking:
        names = ", ".join(lacking[:5])
        if len(lacking) > 5:
            names += " and others"
        raise EditwrightError(f"These tasks have no `template`: {names}. {fix}, or add templates in taxonomy.yaml.")


def _record(
    project: OpenProject, sample: Sample, recipe: str, result: Draft | Dropped | CallFailed, model: str
) -> tuple[Drafting, str]:
    """Store how a sample's drafting ended, and return its new state with the reason."""
    ledger = project.ledger
    with project.db.transaction():
        if isinstance(result, Draft):
            origin = Origin.TEMPLATE if project.settings.uses_templates else Origin.MODEL
            id = ledger.add_revision(result.revision(sample, origin, model, parent=sample.imported))
            ledger.save(replace(sample, drafting=Drafting.DONE, reason="", recipe=recipe, revision=id))
            ledger.log(sample.id, "draft", f"drafted revision {id}")
            return Drafting.DONE, ""
        dropped = result if isinstance(result, Dropped) else Dropped(Drafting.FAILED, str(result))
        reason = dropped.reason[:_LONGEST_REASON]
        if sample.imported:  # It keeps its imported text, for the next run or a reviewer to complete.
            attempt = attempt_at(project, sample)
            set_attempt(project, sample, attempt if dropped.drafting == Drafting.FAILED else attempt + 1)
            ledger.save(replace(sample, drafting=Drafting.DONE, reason=reason, recipe=recipe))
        else:
            ledger.save(replace(sample, drafting=dropped.drafting, reason=reason, recipe=recipe, revision=None))
        ledger.log(sample.id, "draft", f"{dropped.drafting}: {reason}")
        return dropped.drafting, reason
