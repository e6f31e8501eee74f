"""Reading and checking taxonomy.yaml."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from string import Formatter
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationError

from ..core.errors import EditwrightError, check_format, describe, keys_of, suggest
from ..core.samples.image_numbers import highest_image_number
from ..core.samples.records import Record, Text
from ..core.samples.tasks import Slug, Task, TaskEntry, Template, Texts
from .yaml_lines import Location, read_yaml

FORMAT = 1
FILE_NAME = "taxonomy.yaml"

Problem = tuple[Location, str]


class Category(Record):
    name: Text
    tasks: tuple[TaskEntry, ...] = Field(min_length=1)


class Subset(Record):
    name: Slug
    categories: tuple[Category, ...] = Field(min_length=1)


class Extension(Record):
    """Tasks taken from a preset or another file."""

    source: Text = Field(alias="from")
    scale: float = Field(default=1, ge=0)
    only: Texts = ()
    change: dict[Text, dict[Text, Any]] = Field(default_factory=dict)


class Tree(Record):
    format: Literal[1]
    extends: tuple[Annotated[Extension, BeforeValidator(lambda v: {"from": v} if isinstance(v, str) else v)], ...] = ()
    subsets: tuple[Subset, ...] = ()


def load_taxonomy(path: Path, protocols: Collection[str]) -> list[Task]:
    """Raises one error that lists every problem with its line. Tasks come grouped by subset and category.

    `protocols` are the names that a task may give.
    """
    tasks = _load(path, (), protocols)
    order = list(dict.fromkeys(key for task in tasks for key in (task.subset, (task.subset, task.category))))
    return sorted(tasks, key=lambda task: (order.index(task.subset), order.index((task.subset, task.category))))


def presets() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).with_name("presets").glob("*.yaml"))}


def preset_text(name: str) -> str:
    if name not in presets():
        raise EditwrightError(f'There is no preset "{name}". Choose from: {", ".join(presets())}.')
    return presets()[name].read_text(encoding="utf-8")


def _load(path: Path, extended_by: tuple[Path, ...], protocols: Collection[str]) -> list[Task]:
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
    placed: list[tuple[Location, Task]] = []
    for index, extension in enumerate(tree.extends):
        here, file = ("extends", index), presets().get(extension.source) or path.parent / extension.source
        if not file.is_file() or file.resolve() in (*extended_by, path.resolve()):
            problem = (
                "extends this file in turn. Remove one of the two"
                if file.is_file()
                else f"is neither a file nor one of the presets {', '.join(presets())}"
            )
            raise EditwrightError(f'{document.at(here)}: "{extension.source}" {problem}.')
        placed += [
            (here, task)
            for task in _extended(_load(file, (*extended_by, path.resolve()), protocols), extension, document.at(here))
        ]
    placed += _tasks(tree)
    problems = list(_problems(tree, placed, protocols))
    if problems:
        raise EditwrightError("\n".join(f"{document.at(location)}: {text}" for location, text in problems))
    return [task for _, task in placed]


def _extended(tasks: list[Task], extension: Extension, where: str) -> Iterator[Task]:
    ids = {task.id for task in tasks}
    for names, known in (
        (extension.only, ids | {name for t in tasks for name in (t.subset, t.category)}),
        (extension.change, ids),
    ):
        for name in set(names) - known:
            raise EditwrightError(
                f'{where}: {extension.source} has no "{name}".{suggest(name, known) or " Remove it."}'
            )
    for task in tasks:
        if not extension.only or {task.id, task.subset, task.category} & set(extension.only):
            # Scaling down keeps every task, unless the scale is 0.
            scaled = {
                key: max(round(n * extension.scale), int(n * extension.scale > 0))
                for key in ("quota", "by_hand")
                for n in [getattr(task, key)]
            }
            try:
                yield Task.model_validate(task.model_dump() | scaled | extension.change.get(task.id, {}))
            except ValidationError as error:
                raise EditwrightError(
                    f"{where}: {task.id}: {describe(error.errors()[0], Task.model_fields)}"
                ) from error


def _tasks(tree: Tree) -> Iterator[tuple[Location, Task]]:
    for s, subset in enumerate(tree.subsets):
        for c, category in enumerate(subset.categories):
            for t, entry in enumerate(category.tasks):
                task = Task(**dict(entry), subset=subset.name, category=category.name)
                yield ("subsets", s, "categories", c, "tasks", t), task


def _problems(tree: Tree, placed: Sequence[tuple[Location, Task]], protocols: Collection[str]) -> Iterator[Problem]:
    if not placed:
        yield (), "there are no tasks. Add `subsets` or `extends`."
    subsets = {"default"}
    for s, subset in enumerate(tree.subsets):
        if subset.name.lower() in subsets:
            yield ("subsets", s, "name"), f'the subset name "{subset.name}" is taken. Choose another.'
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
