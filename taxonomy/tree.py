"""Reading and checking taxonomy.yaml."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationError

from ..core.errors import EditwrightError, check_format, describe, suggest
from ..core.formats.words import count
from ..core.known_keys import KnownKeys, Table
from ..core.samples.records import Record, Text
from ..core.samples.tasks import Slug, Task, TaskEntry
from .changes import FaultyChange, PlacedTask, Problem, place_in_task, task_keys, worth_reporting
from .extending import Extension, extended, misplaced_in_change
from .task_checks import task_problems
from .yaml_lines import Document, read_yaml

FORMAT = 1
FILE_NAME = "taxonomy.yaml"
_PROBLEMS_LISTED = 50

FamilyFault = Callable[[str], str]


class Category(Record):
    """A named group of tasks within a subset."""

    name: Text
    tasks: tuple[TaskEntry, ...] = Field(min_length=1)


class Subset(Record):
    """A part of the benchmark that is released and scored under its own name."""

    name: Slug
    categories: tuple[Category, ...] = Field(min_length=1)


def _as_extension(entry: object) -> object:
    """A bare name is short for `from: NAME`."""
    return {"from": entry} if isinstance(entry, str) else entry


class Tree(Record):
    """The contents of one taxonomy file."""

    format: Literal[1]
    extends: tuple[Annotated[Extension, BeforeValidator(_as_extension)], ...] = ()
    subsets: tuple[Subset, ...] = ()


def load_taxonomy(path: Path, protocols: Collection[str], family_fault: FamilyFault | None = None) -> list[Task]:
    """Read the tasks, grouped by subset and category, or raise one error that lists every problem with its line.

    `protocols` are the names that a task may give. `family_fault` says what is wrong with an entry of `families`.
    """
    tasks = _load(path, (), protocols, family_fault)
    subsets = list(dict.fromkeys(task.subset for task in tasks))
    categories = list(dict.fromkeys((task.subset, task.category) for task in tasks))
    return sorted(tasks, key=lambda task: (subsets.index(task.subset), categories.index((task.subset, task.category))))


def presets() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).with_name("presets").glob("*.yaml"))}


def preset_file(name: str) -> Path:
    if name not in presets():
        raise EditwrightError(
            f'There is no preset "{name}".{suggest(name, presets())} Choose from: {", ".join(presets())}.'
        )
    return presets()[name]


def preset_text(name: str) -> str:
    return preset_file(name).read_text(encoding="utf-8")


def _load(
    path: Path, extended_by: tuple[Path, ...], protocols: Collection[str], family_fault: FamilyFault | None = None
) -> list[Task]:
    document = read_yaml(path)
    tree = _validated(document)
    being_read = (*extended_by, path.resolve())
    placed: list[PlacedTask] = []
    problems: list[Problem] = []
    for index, extension in enumerate(tree.extends):
        here = ("extends", index)
        where = document.at((*here, "from"))
        file = presets().get(extension.source) or path.parent / extension.source
        if not file.is_file():
            raise EditwrightError(
                f'{where}: "{extension.source}" is neither a file nor one of the presets {", ".join(presets())}.'
                + suggest(extension.source, presets())
            )
        if file.resolve() in being_read:
            raise EditwrightError(f'{where}: "{extension.source}" extends this file in turn. Remove one of the two.')
        try:
            placed += extended(_load(file, being_read, protocols), extension, here)
        except FaultyChange as error:
            problems += error.problems
    placed += _own_tasks(tree)
    problems = problems or list(_problems(tree, placed, protocols))
    if family_fault:
        problems += _family_problems(placed, family_fault)
    if problems:
        raise _error(document, problems)
    return [entry.task for entry in placed]


def _validated(document: Document) -> Tree:
    if isinstance(document.values, dict):
        check_format(document.name, document.values.get("format"), FORMAT)
    try:
        return Tree.model_validate(document.values)
    except ValidationError as error:
        keys = KnownKeys.of(Tree.model_json_schema(), _place)
        problems = list(worth_reporting(error))
        described = [(problem["loc"], _described(problem, keys)) for problem in problems[:_PROBLEMS_LISTED]]
        raise _error(document, described, total=len(problems)) from error


def _described(problem: Mapping[str, Any], keys: KnownKeys) -> str:
    match problem["type"], problem["loc"]:
        case "dict_type", ("extends", _, "change"):
            return "`change` must hold task ids, each with its new values, as in `change: {TASK: {quota: 5}}`."
        case "dict_type", ("extends", _, "change", name):
            return misplaced_in_change(name) or f"`{name}` must hold keys with values, as in `{name}: {{quota: 5}}`."
        case "tuple_type", ("extends",):
            return "`extends` must be a list. Start each entry with a dash, as in `- from: starter`."
        case "extra_forbidden", ("extends", _, name) if name in task_keys().tables[()]:
            return f"`{name}` is not a key here. It belongs to one task: write `change: {{TASK: {{{name}: ...}}}}`."
        case "extra_forbidden", ("extends", _, name) if name in presets():
            return f"`{name}` is a preset, not a key. Write `from: {name}`, with the entry's other keys beside it."
    return describe(problem, keys)


def _place(table: Table) -> str:
    match table:
        case ():
            return "at the top level"
        case ("subsets", "categories", "tasks", *within_task):
            return place_in_task(tuple(within_task))
    return f"in an entry of `{table[-1]}`"


def _error(document: Document, problems: Sequence[Problem], total: int = 0) -> EditwrightError:
    """One error with a line for each problem. `total` counts them, if only the first are given."""
    lines = [f"{document.at(location)}: {text}" for location, text in problems[:_PROBLEMS_LISTED]]
    unlisted = max(total, len(problems)) - len(lines)
    if unlisted:
        lines.append(f"There are {count(unlisted, 'more problem')}.")
    return EditwrightError("\n".join(lines))


def _own_tasks(tree: Tree) -> Iterator[PlacedTask]:
    for subset_index, subset in enumerate(tree.subsets):
        for category_index, category in enumerate(subset.categories):
            for task_index, entry in enumerate(category.tasks):
                task = Task(**dict(entry), subset=subset.name, category=category.name)
                yield PlacedTask(task, ("subsets", subset_index, "categories", category_index, "tasks", task_index))


def _problems(tree: Tree, placed: Sequence[PlacedTask], protocols: Collection[str]) -> Iterator[Problem]:
    if not placed:
        yield (), "there are no tasks. Add `subsets` or `extends`."
    subsets = {"default"}
    for index, subset in enumerate(tree.subsets):
        if subset.name.lower() in subsets:
            yield ("subsets", index, "name"), f'the subset name "{subset.name}" is taken. Choose another.'
        subsets.add(subset.name.lower())
    first_with_id: dict[str, PlacedTask] = {}
    for entry in placed:
        task = entry.task
        first = first_with_id.setdefault(task.id, entry)
        if first is not entry:
            yield entry.location_of(["id"]), _same_id(task.id, inherited=first.location[0] == "extends")
        for path, text in task_problems(task, protocols):
            yield entry.location_of(path), text


def _family_problems(placed: Sequence[PlacedTask], family_fault: FamilyFault) -> Iterator[Problem]:
    for entry in placed:
        for index, name in enumerate(entry.task.families):
            fault = family_fault(name)
            if fault:
                yield entry.location_of(["families", index]), fault


def _same_id(id: str, inherited: bool) -> str:
    problem = f'two tasks have the id "{id}".'
    if not inherited:
        return f"{problem} Give each its own."
    return f"{problem} Leave the inherited one out with `only`, or rename it with `change: {{{id}: {{id: NEW}}}}`."
