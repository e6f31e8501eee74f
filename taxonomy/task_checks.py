"""Checks that one task's keys agree with each other."""

from collections.abc import Collection, Iterator
from string import Formatter

from ..core.errors import suggest
from ..core.formats.words import count
from ..core.samples.image_numbers import highest_image_number
from ..core.samples.tasks import Task, Template, family_name
from .changes import Problem
from .yaml_lines import Location


def task_problems(task: Task, protocols: Collection[str]) -> Iterator[Problem]:
    """Each problem, with its location within the task."""
    if task.protocol not in protocols:
        *others, last = map(repr, protocols)
        yield ("protocol",), f"`protocol` is {task.protocol!r}: input should be {', '.join(others)} or {last}."
    if task.by_hand > task.quota:
        yield ("by_hand",), f"`by_hand` is part of the quota, which is {task.quota}. Raise the quota."
    names = [family_name(entry) for entry in task.families]
    if len(set(names)) < len(names):
        yield ("families",), "two of its `families` have the same name. Remove one."
    if task.derive and (task.families or task.images != 1 or task.target == "none"):
        yield (
            ("derive",),
            "`derive` makes one source from a photo, which is the target. Remove it, or else `families`, "
            "`images` and `target: none`.",
        )
    if task.difficulty and task.families:
        yield ("difficulty",), "`families` draw every difficulty in turn, whatever `difficulty` says. Remove one."
    if task.difficulty and not any(task.difficulty.values()):
        yield ("difficulty",), "every share under `difficulty` is 0. Raise one, as in `{medium: 1, hard: 3}`."
    if task.rubric_weights:
        yield from _weight_problems(task)
    if task.roles and len(task.roles) != task.images:
        yield (
            ("roles",),
            f"there are {len(task.roles)} roles for {task.images} image(s). Set `images: {len(task.roles)}`.",
        )
    for index, example in enumerate(task.examples):
        yield from _missing_image(task, ("examples", index), "example", highest_image_number(example))
    if task.template:
        yield from _template_problems(task, task.template, ("template",))


def _weight_problems(task: Task) -> Iterator[Problem]:
    rule = "`rubric_weights` must name just the dimensions of `rubric`."
    unknown = [name for name in task.rubric_weights if name not in task.rubric]
    for name in unknown:
        yield ("rubric_weights", name), f'{rule} "{name}" is not one.{suggest(name, task.rubric)}'
    unweighted = [name for name in task.rubric if name not in task.rubric_weights]
    if unweighted and not unknown:
        yield ("rubric_weights",), f"{rule} Add a weight for: {', '.join(unweighted)}."


def _missing_image(task: Task, location: Location, part: str, number: int) -> Iterator[Problem]:
    if number > task.images:
        takes = f'task "{task.id}" takes {count(task.images, "image")}'
        yield (
            location,
            f"{takes}, but its {part} mentions image {number}. Set `images: {number}` or change the {part}.",
        )


def _template_problems(task: Task, template: Template, here: Location) -> Iterator[Problem]:
    filled: set[str] = set()

    def check(text: str, *location: str | int, image: int = 0) -> Iterator[Problem]:
        at = (*here, *location)
        yield from _missing_image(task, at, "template", max(image, highest_image_number(text)))
        try:
            slots = [(slot, spec or kind) for _, slot, spec, kind in Formatter().parse(text) if slot is not None]
        except ValueError:
            yield at, "a brace has no partner. Write {name} for a slot, or {{ and }} for braces."
            return
        for slot, extra in slots:
            if slot in filled and extra:
                yield at, f"the slot `{slot}` takes no format or conversion. Remove what follows its name."
            elif slot not in filled:
                fix = suggest(slot, filled) or " Add it under `ask` or `choose`, before its first use."
                yield at, f'task "{task.id}" uses {{{slot}}}, which nothing fills.{fix}'

    for index, ask in enumerate(template.ask):
        yield from check(ask.question, "ask", index, image=ask.image)
        filled.add(ask.name)
    for index, condition in enumerate(template.require):
        yield from check(condition.question, "require", index, image=condition.image)
    for index, choice in enumerate(template.choose):
        filled.add(choice.name)
        yield from check(choice.unless or "", "choose", index, "unless")
    for index, instruction in enumerate(template.instructions):
        yield from check(instruction, "instructions", index)
    for index, question in enumerate(template.checklist):
        yield from check(question.question, "checklist", index)
