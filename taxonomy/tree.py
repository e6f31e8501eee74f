"""Reading and checking taxonomy.yaml."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from string import Formatter
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationError

from ..core.errors import EditwrightError, check_format, describe, keys_of, suggest
from ..core.formats.words import count
from ..core.samples.image_numbers import highest_image_number
from ..core.samples.records import Record, Text
from ..core.samples.tasks import Slug, Task, TaskEntry, Template, Texts
from .yaml_lines import Document, Location, read_yaml

FORMAT = 1
FILE_NAME = "taxonomy.yaml"
_PROBLEMS_LISTED = 50

Problem = tuple[Location, str]


class Category(Record):
    """A named group of tasks within a subset."""

    name: Text
    tasks: tuple[TaskEntry, ...] = Field(min_length=1)


class Subset(Record):
    """A part of the benchmark that is released and scored under its own name."""

    name: Slug
    categories: tuple[Category, ...] = Field(min_length=1)


class Extension(Record):
    """Tasks taken from a preset or another file."""

    source: Text = Field(alias="from")
    scale: float = Field(default=1, ge=0)
    only: Texts = ()
    change: dict[Text, dict[Text, Any]] = Field(default_factory=dict)


def _as_extension(entry: object) -> object:
    """A bare name is short for `from: NAME`."""
    return {"from": entry} if isinstance(entry, str) else entry


class Tree(Record):
    """The contents of one taxonomy file."""

    format: Literal[1]
    extends: tuple[Annotated[Extension, BeforeValidator(_as_extension)], ...] = ()
    subsets: tuple[Subset, ...] = ()


def load_taxonomy(path: Path, protocols: Collection[str]) -> list[Task]:
    """Read the tasks, grouped by subset and category, or raise one error that lists every problem with its line.

    `protocols` are the names that a task may give.
    """
    tasks = _load(path, (), protocols)
    subsets = list(dict.fromkeys(task.subset for task in tasks))
    categories = list(dict.fromkeys((task.subset, task.category) for task in tasks))
    return sorted(tasks, key=lambda task: (subsets.index(task.subset), categories.index((task.subset, task.category))))


def presets() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).with_name("presets").glob("*.yaml"))}


def preset_text(name: str) -> str:
    if name not in presets():
        raise EditwrightError(f'There is no preset "{name}". Choose from: {", ".join(presets())}.')
    return presets()[name].read_text(encoding="utf-8")


def _load(path: Path, extended_by: tuple[Path, ...], protocols: Collection[str]) -> list[Task]:
    document = read_yaml(path)
    tree = _validated(document)
    being_read = (*extended_by, path.resolve())
    placed: list[tuple[Location, Task]] = []
    for index, extension in enumerate(tree.extends):
        here = ("extends", index)
        where = document.at(here)
        file = presets().get(extension.source) or path.parent / extension.source
        if not file.is_file():
            raise EditwrightError(
                f'{where}: "{extension.source}" is neither a file nor one of the presets {", ".join(presets())}.'
            )
        if file.resolve() in being_read:
            raise EditwrightError(f'{where}: "{extension.source}" extends this file in turn. Remove one of the two.')
        inherited = _load(file, being_read, protocols)
        placed += [(here, task) for task in _extended(inherited, extension, where)]
    placed += _tasks(tree)
    problems = list(_problems(tree, placed, protocols))
    if problems:
        raise EditwrightError("\n".join(f"{document.at(location)}: {text}" for location, text in problems))
    return [task for _, task in placed]


def _validated(document: Document) -> Tree:
    if isinstance(document.values, dict):
        check_format(document.name, document.values.get("format"), FORMAT)
    try:
        return Tree.model_validate(document.values)
    except ValidationError as error:
        keys = keys_of(Tree.model_json_schema())
        # A list whose only item is wrong is also reported as too short.
        problems = [problem for problem in error.errors() if problem["type"] != "too_short" or not problem["input"]]
        lines = [f"{document.at(problem['loc'])}: {describe(problem, keys)}" for problem in problems[:_PROBLEMS_LISTED]]
        if len(problems) > len(lines):
            lines.append(f"There are {count(len(problems) - len(lines), 'more problem')}.")
        raise EditwrightError("\n".join(lines)) from error


def _extended(tasks: list[Task], extension: Extension, where: str) -> Iterator[Task]:
    """Apply an extension's `only`, `scale` and `change` to the tasks of its source."""
    ids = {task.id for task in tasks}
    groups = {name for task in tasks for name in (task.subset, task.category)}
    for names, known in ((extension.only, ids | groups), (extension.change, ids)):
        for name in names:
            if name not in known:
                fix = suggest(name, known) or " Remove it."
                raise EditwrightError(f'{where}: {extension.source} has no "{name}".{fix}')
    for task in tasks:
        if extension.only and {task.id, task.subset, task.category}.isdisjoint(extension.only):
            continue
        scaled = {"quota": _scaled(task.quota, extension.scale), "by_hand": _scaled(task.by_hand, extension.scale)}
        try:
            yield Task.model_validate({**task.model_dump(), **scaled, **extension.change.get(task.id, {})})
        except ValidationError as error:
            raise EditwrightError(f"{where}: {task.id}: {describe(error.errors()[0], Task.model_fields)}") from error


def _scaled(number: int, scale: float) -> int:
    """Scaling down keeps every task, unless the scale is 0."""
    exact = number * scale
    return max(1, round(exact)) if exact > 0 else 0


def _tasks(tree: Tree) -> Iterator[tuple[Location, Task]]:
    for subset_index, subset in enumerate(tree.subsets):
        for category_index, category in enumerate(subset.categories):
            for task_index, entry in enumerate(category.tasks):
                task = Task(**dict(entry), subset=subset.name, category=category.name)
                yield ("subsets", subset_index, "categories", category_index, "tasks", task_index), task


def _problems(tree: Tree, placed: Sequence[tuple[Location, Task]], protocols: Collection[str]) -> Iterator[Problem]:
    if not placed:
        yield (), "there are no tasks. Add `subsets` or `extends`."
    subsets = {"default"}
    for index, subset in enumerate(tree.subsets):
        if subset.name.lower() in subsets:
            yield ("subsets", index, "name"), f'the subset name "{subset.name}" is taken. Choose another.'
        subsets.add(subset.name.lower())
    ids = set()
    for here, task in placed:
        if task.id in ids:
            yield (*here, "id"), f'two tasks have the id "{task.id}". Give each its own.'
        ids.add(task.id)
        if task.protocol not in protocols:
            *others, last = map(repr, protocols)
            yield (
                (*here, "protocol"),
                f"`protocol` is {task.protocol!r}: input should be {', '.join(others)} or {last}.",
            )
        if task.by_hand > task.quota:
            yield (*here, "by_hand"), f"`by_hand` is part of the quota, which is {task.quota}. Raise the quota."
        if task.rubric_weights and task.rubric_weights.keys() != task.rubric.keys():
            yield (*here, "rubric_weights"), "`rubric_weights` must name just the dimensions of `rubric`."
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
