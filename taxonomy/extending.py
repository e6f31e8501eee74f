"""Taking tasks from a preset or another file: one entry of `extends`."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

from pydantic import Field, model_validator

from ..core.errors import suggest
from ..core.samples.records import Record, Text
from ..core.samples.tasks import Task, Texts
from .changes import FaultyChange, PlacedTask, Problem, changed, task_keys
from .yaml_lines import Location


class Extension(Record):
    """Tasks taken from a preset or another file."""

    source: Text = Field(alias="from")
    scale: float = Field(default=1, ge=0, allow_inf_nan=False)
    quota: int | None = Field(default=None, ge=0, strict=True)
    only: Texts = ()
    change: dict[Text, dict[Text, Any]] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _one_size(self) -> Self:
        if self.quota is not None and self.scale != 1:
            raise ValueError("`quota` sets every quota and `scale` multiplies every quota. Keep one of the two.")
        return self


def extended(tasks: Sequence[Task], extension: Extension, location: Location) -> list[PlacedTask]:
    """Apply `only`, then `scale` or `quota`, then `change` to the tasks of a source. Raises `FaultyChange`."""
    problems = list(_unknown_names(tasks, extension, location))
    placed = []
    for task in tasks:
        if extension.only and {task.id, task.subset, task.category}.isdisjoint(extension.only):
            continue
        resized = _resized(task, extension)
        if task.id not in extension.change:
            placed.append(PlacedTask(resized, location))
            continue
        try:
            placed.append(changed(resized, extension.change[task.id], (*location, "change", task.id)))
        except FaultyChange as error:
            problems += error.problems
    if problems:
        raise FaultyChange(problems)
    return placed


def misplaced_in_change(name: str) -> str:
    """What to say if a task's key stands where `change` takes a task's id, and otherwise ""."""
    if name == "quota":
        return "`change` takes task ids. To set every task's quota, put `quota` beside `from`."
    if name in task_keys().tables[()]:
        return f"`change` takes task ids. Put `{name}` under one, as in `change: {{TASK: {{{name}: ...}}}}`."
    return ""


def _unknown_names(tasks: Sequence[Task], extension: Extension, location: Location) -> Iterator[Problem]:
    ids = {task.id for task in tasks}
    groups = {name for task in tasks for name in (task.subset, task.category)}

    def unknown(name: str, known: set[str]) -> str:
        return f'{extension.source} has no "{name}".{suggest(name, known) or " Remove it."}'

    for index, name in enumerate(extension.only):
        if name not in ids | groups:
            yield (*location, "only", index), unknown(name, ids | groups)
    for name in extension.change:
        if name in ids:
            continue
        if name in groups:
            text = f'`change` takes task ids, and "{name}" is a group of tasks. Name each task in it.'
        else:
            text = misplaced_in_change(name) or unknown(name, ids)
        yield (*location, "change", name), text


def _resized(task: Task, extension: Extension) -> Task:
    """`by_hand` keeps its share of the quota."""
    if extension.quota is None:
        quota = _scaled(task.quota, extension.scale)
        by_hand = _scaled(task.by_hand, extension.scale)
    else:
        quota = extension.quota
        by_hand = _scaled(task.by_hand, quota / task.quota) if task.quota else 0
    return task.model_copy(update={"quota": quota, "by_hand": by_hand})


def _scaled(number: int, scale: float) -> int:
    """Scaling down keeps every task, unless the scale is 0."""
    exact = number * scale
    return max(1, round(exact)) if exact > 0 else 0
