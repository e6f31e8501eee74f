"""Reading and checking taxonomy.yaml."""

from collections.abc import Iterator
from pathlib import Path
from string import Formatter
from typing import Literal

from pydantic import Field, ValidationError

from ..core.errors import EditwrightError, check_format, describe, keys_of, suggest
from ..core.instructions import highest_image_number
from ..core.records import Record, Text
from ..core.tasks import Slug, Task, TaskEntry, Template
from .located import Location, read_yaml

FORMAT = 1
FILE_NAME = "taxonomy.yaml"

Problem = tuple[Location, str]


class Category(Record):
    name: Text
    tasks: tuple[TaskEntry, ...] = Field(min_length=1)


class Subset(Record):
    name: Slug
    categories: tuple[Category, ...] = Field(min_length=1)


class Tree(Record):
    format: Literal[1]
    subsets: tuple[Subset, ...] = Field(min_length=1)


def load_taxonomy(path: Path) -> list[Task]:
    """Raises one error that lists every problem with its line."""
    document = read_yaml(path)
    if isinstance(document.values, dict):
        check_format(path.name, document.values.get("format"), FORMAT)
    try:
        tree = Tree.model_validate(document.values)
    except ValidationError as error:
        keys = keys_of(Tree.model_json_schema())
        # A list whose only item is wrong is also reported as too short.
        found = [p for p in error.errors() if p["type"] != "too_short" or not p["input"]]
        raise EditwrightError("\n".join(f"{document.at(p['loc'])}: {describe(p, keys)}" for p in found)) from error
    if problems := list(_problems(tree)):
        raise EditwrightError("\n".join(f"{document.at(location)}: {text}" for location, text in problems))
    return [task for _, task in _tasks(tree)]


def preset_text(name: str) -> str:
    presets = {path.stem: path for path in Path(__file__).with_name("presets").glob("*.yaml")}
    if name not in presets:
        raise EditwrightError(f'There is no preset "{name}". Choose from: {", ".join(sorted(presets))}.')
    return presets[name].read_text(encoding="utf-8")


def _tasks(tree: Tree) -> Iterator[tuple[Location, Task]]:
    for s, subset in enumerate(tree.subsets):
        for c, category in enumerate(subset.categories):
            for t, entry in enumerate(category.tasks):
                task = Task(**dict(entry), subset=subset.name, category=category.name)
                yield ("subsets", s, "categories", c, "tasks", t), task


def _problems(tree: Tree) -> Iterator[Problem]:
    subsets = {"default"}
    for s, subset in enumerate(tree.subsets):
        if subset.name.lower() in subsets:
            yield ("subsets", s, "name"), f'the subset name "{subset.name}" is taken. Choose another.'
        subsets.add(subset.name.lower())
    ids = set()
    for here, task in _tasks(tree):
        if task.id in ids:
            yield (*here, "id"), f'two tasks have the id "{task.id}". Give each its own.'
        ids.add(task.id)
        if task.by_hand > task.quota:
            yield (*here, "by_hand"), f"`by_hand` is part of the quota, which is {task.quota}. Raise the quota."
        if task.roles and len(task.roles) != task.images:
            yield (
                (*here, "roles"),
                f"there are {len(task.roles)} roles for {task.images} image(s). Set `images: {len(task.roles)}`.",
            )
        for index, example in enumerate(task.examples):
            yield from _missing_image(task, (*here, "examples", index), "example", highest_image_number(example))
        if task.template:
            yield from _template_problems(task, task.template, (*here, "template"))


def _missing_image(task: Task, location: Location, part: str, number: int) -> Iterator[Problem]:
    if number > task.images:
        takes = f'task "{task.id}" takes {task.images} image{"s" * (task.images > 1)}'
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
            if extra or slot not in filled:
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
