"""Telling the curator, before anything is spent, what a taxonomy asks for that the project cannot give."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from ...core.errors import EditwrightError
from ...core.formats.words import count
from ...core.models.face_weights import best_installed, lacking
from ...core.progress import notice
from ...core.project import OpenProject
from ...core.project.privacy import policy_of
from ...core.samples.tasks import Task
from ...core.settings import DEFAULT_EMBEDDER, FALLBACK_EMBEDDER
from ...curation.fitting.queries import needs_of, prompts_of, query_of, wants_people, written_prompts
from ...evaluation.benchmarks.cases import Case, TaskRules
from ...evaluation.protocols import PROTOCOLS
from ...evaluation.protocols.interface import ScoringProtocol
from ...taxonomy.tree import load_taxonomy, presets

if TYPE_CHECKING:
    from ...curation.embedding.store import Embeddings

_TASKS_NAMED = 5
_PORTABLE_LIMITS = (
    "only reshapes and retextures frontal faces, and blurs profiles and covered or tiny faces. Many close-ups look "
    "odd, and nearly all do without generated portraits, as `donors` under [anonymize]."
)
# What presets once had, and projects therefore hold copies of.
_EARLIER_PROMPTS = frozenset(
    {
        "a bag or a hat",
        "a blurry photo",
        "a noisy dark photo",
        "a faded old photo",
        "a hazy photo",
        "a line drawing",
        "a chart",
        "a page of text",
        "a close-up of a material or pattern",
        "a logo or a drawing",
        "a painting or an illustration",
        "a person in a distinct pose",
        "a photo of a room, a street or a landscape",
        "a photo of one object on its own",
        "a photo of one object or animal",
        "a photo of one person",
        "a photo of one person or animal",
        "a piece of clothing",
        "a piece of clothing or an accessory",
        "a piece of furniture",
        "a portrait of a person",
        "shoes",
        "the inside of a room",
    }
)


def check_queries(project: OpenProject, embeddings: "Embeddings", *, warn: bool = True) -> None:
    """With an embedder that reads no text, the curator's own prompts are an error, and a preset's get a warning."""
    tasks = [task for task in _picking(project) if written_prompts(task) or _goes_by_suitable(task)]
    if tasks and not embeddings.reads_text:
        _without_text(tasks, embeddings.pinned.name, warn=warn)


def _picking(project: OpenProject) -> list[Task]:
    """The tasks that pick photos."""
    return [task for task in project.tasks().values() if task.quota and not task.families]


def _goes_by_suitable(task: Task) -> bool:
    return any(prompts_of(task, slot) for slot in range(task.images))


def _without_text(tasks: Sequence[Task], name: str, *, warn: bool) -> None:
    fix = f'Set `embedder = "{DEFAULT_EMBEDDER}"` under [collect]'
    for task in tasks:
        own = [text for text in written_prompts(task) if text not in _EARLIER_PROMPTS]
        if own and not any(set(own) <= prompts for prompts in _preset_prompts().get(task.suitable, [])):
            raise EditwrightError(
                f'Task "{task.id}" has the query "{own[0]}", but the embedder {name} reads no text. {fix}, '
                "or give the task `examples` in place of `prompts` and `avoid`."
            )
    if warn:
        notice(
            f"Warning: the embedder {name} reads no text, so picks go by variety alone, and those for "
            f"{_named(tasks)} may not suit. {fix}, then run `editwright collect` and `editwright picks redo TASK`."
        )


def warn_of_unchecked_needs(project: OpenProject) -> None:
    tasks = [task for task in _picking(project) if any(needs_of(task, slot) for slot in range(task.images))]
    if tasks and not project.settings.vlm.url and project.settings.collect.describe_factor:
        notice(f"With no endpoint under [vlm], the `needs` of {_named(tasks)} go unchecked, and queries alone decide.")


def unfillable(project: OpenProject) -> Iterator[str]:
    """Warnings of tasks that cannot fill, as far as settings and the last run of stage 2 show."""
    settings = project.settings
    yield from _of_rendered_tasks(project)
    tasks = _picking(project)
    imported = {sample.task for sample in project.ledger.samples() if sample.imported}
    tasks = [task for task in tasks if task.id not in imported]
    yield from _contradictions(project, tasks)
    of_people = [task for task in tasks if wants_people(task)]
    declared = [bool(source.people) for source in settings.sources]
    if of_people and policy_of(project) == "portable" and not (settings.anonymize.donors or all(declared)):
        yield f"People are in {_named(of_people)}, and `portable` {_PORTABLE_LIMITS} {_how_to_get_insightface()}"
    if of_people and policy_of(project) == "exclude" and not any(declared):
        cause = (
            '`policy = "exclude"` holds'
            if settings.anonymize.policy == "exclude"
            else "with no face weights, stage 5 holds"
        )
        yield (
            f"{_named(of_people)} cannot fill: {cause} back every image of a person. Remove or change them, or let "
            "stage 5 swap faces (`editwright models list`)."
        )
    without_template = [task for task in tasks if not task.template and task.by_hand < task.quota]
    if without_template and settings.uses_templates:
        yield f"{_named(without_template)} cannot be drafted without a `template`. Name an endpoint under [vlm]."
    usable = project.catalog.counts()["ok"]
    if not usable:
        return
    too_large = [task for task in tasks if task.quota * task.images > usable]
    wanted = sum(task.quota * task.images for task in tasks)
    if too_large:
        yield f"{_named(too_large)} cannot fill from {count(usable, 'usable image')}. Add photos, or lower the quotas."
    elif wanted > usable * settings.collect.max_uses:
        yield (
            f"The tasks want {count(wanted, 'image')}, and {usable:,} can each be used "
            f"{count(settings.collect.max_uses, 'time')}. "
            "Add photos, lower the quotas, or raise `max_uses` under [collect]."
        )


def face_advice(tasks: Sequence[Task]) -> list[str]:
    """What a new project will do about faces, if any of its tasks shows people."""
    of_people = [task for task in tasks if task.quota and not task.families and wants_people(task)]
    if not of_people:
        return []
    opening = f"People are in {count(len(of_people), 'task')}."
    backend = best_installed()
    if backend == "insightface":
        return [
            f"{opening} Stage 5 will swap their faces with `insightface`, which is for non-commercial research only."
        ]
    if backend:
        opening += f" Stage 5 will change their faces with `portable`, which {_PORTABLE_LIMITS}"
    else:
        opening += (
            " No face back end is installed, so images of people will be held back. "
            f"For `portable`, {lacking('portable')}. It {_PORTABLE_LIMITS}"
        )
    return [
        opening,
        _how_to_get_insightface(),
        "Generated people, and those who consented, need no swap: see `people` under [[sources]].",
    ]


def _how_to_get_insightface() -> str:
    steps = lacking("insightface").replace("fetch insightface", "fetch insightface --accept-licence")
    steps = steps or 'set `policy = "insightface"` under [anonymize]'
    return f"For a neural swap with `insightface` (non-commercial research only), {steps}."


def unscorable(project: OpenProject) -> Iterator[str]:
    """Warnings of tasks that lack what their protocol needs, or have what it would pass over."""
    samples = project.ledger.samples()
    imported = {sample.task for sample in samples if sample.imported}
    without_target = {sample.task for sample in samples if not sample.target}
    for task in _picking(project):
        protocol = PROTOCOLS[task.protocol].with_prompts(lambda name: "")
        may_lack_target = task.id in without_target or (
            task.target != "required" and not task.derive and task.id not in imported
        )
        if may_lack_target and not protocol.needs_judge:
            fix = "Import them with a `target`" if task.id in imported else "Set `target: required`"
            yield (
                f"{task.id} is scored by {task.protocol}, which cannot tell whether an edit is right in samples with "
                f"no target image. {fix}, or choose another protocol."
            )
        if task.rubric and not protocol.scores_checklist:
            yield from _unused_rubric(task, protocol)


def _of_rendered_tasks(project: OpenProject) -> Iterator[str]:
    tasks = [task for task in project.tasks().values() if task.quota and task.families]
    by_hand = [task for task in tasks if task.by_hand]
    if by_hand:
        yield f"Families write the samples of {_named(by_hand)}, so none is left for `by_hand`. Remove one of the two."
    others = [code for code in project.settings.languages if code not in ("en", "zh")]
    if tasks and others and project.settings.uses_templates:
        yield f"Families write en and zh. To have {', '.join(others)} too, name an endpoint under [vlm]."


def _unused_rubric(task: Task, protocol: ScoringProtocol) -> Iterator[str]:
    rules = TaskRules.model_validate(task, from_attributes=True)
    any_sample = Case(id="", task=task.id, protocol=task.protocol, instruction="", sources=())
    asked = {item.dimension: item for item in protocol.items(any_sample, rules)}
    unused = [name for name, text in task.rubric.items() if name not in asked or asked[name].text != text]
    fix = "or set `protocol: rubric`."
    if unused:
        yield f'{task.id} is scored by {task.protocol}, which ignores "{unused[0]}" in its `rubric`. Remove that, {fix}'
    elif any(asked[name].weight != weight for name, weight in task.rubric_weights.items()):
        yield f"{task.id} is scored by {task.protocol}, which ignores its `rubric_weights`. Remove them, {fix}"


def _contradictions(project: OpenProject, tasks: Sequence[Task]) -> Iterator[str]:
    if project.settings.collect.embedder == FALLBACK_EMBEDDER:  # Of any other, only its files would tell.
        try:
            _without_text(tasks, FALLBACK_EMBEDDER, warn=False)
        except EditwrightError as error:
            yield str(error)
    for task in tasks:
        queries = [query_of(task, slot, without_people=False) for slot in range(task.images)]
        needs = [set(needs_of(task, slot)) for slot in range(task.images)]
        if any(query.wanted and set(query.wanted) <= set(query.avoided) for query in queries):
            yield f"{task.id} cannot fill: its `avoid` covers all of its `prompts`. Change one of them."
        if any("no-people" in own and own & {"face", "one-person"} for own in needs):
            yield f"{task.id} cannot fill: it `needs` both a person and no people. Remove one."
        for path in dict.fromkeys(path for query in queries for path in query.examples):
            if not project.resolve(path).exists():
                yield f"The example {path} of {task.id} does not exist. Correct it under `pool`."


@cache
def _preset_prompts() -> dict[str, list[set[str]]]:
    """The queries of every preset's tasks, by their `suitable`, which a renamed task keeps."""
    prompts: dict[str, list[set[str]]] = {}
    for path in presets().values():
        for task in load_taxonomy(path, PROTOCOLS):
            prompts.setdefault(task.suitable, []).append(set(written_prompts(task)))
    return prompts


def _named(tasks: Sequence[Task]) -> str:
    names = ", ".join(task.id for task in tasks[:_TASKS_NAMED])
    return f"{names} and {len(tasks) - _TASKS_NAMED:,} more" if len(tasks) > _TASKS_NAMED else names
