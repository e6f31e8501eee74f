"""Merging one entry of `change` into the task that it names."""

from collections.abc import Collection, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pydantic import ValidationError

from ..core.errors import describe, suggest
from ..core.known_keys import KnownKeys, Table
from ..core.samples.tasks import Task
from .yaml_lines import Location

Problem = tuple[Location, str]
KeyPath = tuple[str | int, ...]
"""The keys and list positions that lead to a value within a task."""


class FaultyChange(Exception):
    """A change that cannot be made, with the location in the file of each of its problems."""

    def __init__(self, problems: list[Problem]) -> None:
        super().__init__(problems)
        self.problems = problems


@dataclass(frozen=True)
class PlacedTask:
    """A task, and where in the file it was written."""

    task: Task
    location: Location
    written: Mapping[KeyPath, Location] = field(default_factory=dict)
    """Where `change` set each value. Dotted keys and roles' names make the file's path differ from the task's."""

    def location_of(self, path: Location) -> Location:
        for length in range(len(path), 0, -1):
            start = tuple(path[:length])
            if start in self.written:
                return (*self.written[start], *path[length:])
        return (*self.location, *path)


def changed(task: Task, change: Mapping[str, Any], location: Location) -> PlacedTask:
    """Merge `change`, which is written at `location`, into a task. Raises `FaultyChange`."""
    merge = _Merge(task)
    for key, value in change.items():
        merge.set(merge.values, (), key, value, (*location, key))
    merge.finish()
    problems = merge.problems
    try:
        task = Task.model_validate(merge.values)
    except ValidationError as error:
        unchanged = PlacedTask(task, location, merge.written)
        for problem in worth_reporting(error):
            text = describe(problem, task_keys())
            if problem["type"] == "missing" and problem["loc"] in merge.written:
                text = f"`{problem['loc'][-1]}` cannot be cleared. Give it a value, or leave it out."
            problems.append((unchanged.location_of(problem["loc"]), text))
    if problems:
        raise FaultyChange([(where, f"{task.id}: {text}") for where, text in problems])
    return PlacedTask(task, location, merge.written)


def worth_reporting(error: ValidationError) -> Iterator[Mapping[str, Any]]:
    """Pydantic also calls a list too short when its only item is wrong, which would mislead."""
    return (problem for problem in error.errors() if problem["type"] != "too_short" or not problem["input"])


def place_in_task(table: Table) -> str:
    return f"under a task's `{'.'.join(table)}`" if table else "directly in a task"


@cache
def task_keys() -> KnownKeys:
    return KnownKeys.of(Task.model_json_schema(), place_in_task)


class _Merge:
    """A task's raw values while a change is written into them. Roles that are changed by name are held by name."""

    def __init__(self, task: Task) -> None:
        self.values: dict[str, Any] = task.model_dump()
        self.written: dict[KeyPath, Location] = {}
        self.problems: list[Problem] = []
        self._had_weights = bool(task.rubric_weights)
        self._roles_by_name: dict[str, Any] | None = None

    def set(self, values: dict[str, Any], path: Table, key: str, value: object, location: Location) -> None:
        """Write `key: value` into `values`, the table at `path`."""
        known = _keys_at(path)
        is_dotted = "." in key and key not in values and (known is not None or path == ("roles",))
        rest = ""
        if is_dotted:
            key, _, rest = key.partition(".")
        if path == ("roles",) and key not in values:
            self.problems.append((location, _no_such_role(key, values)))
            return
        here = (*path, key)
        self.written[here] = location
        if known is not None and key not in known:
            values[key] = value  # Validation refuses it, with advice.
        elif is_dotted:
            inner = self._table(values, here, location)
            if inner is not None:
                self.set(inner, here, rest, value, location)
        elif isinstance(value, dict) and _is_merged(here, value):
            inner = self._table(values, here, location)
            if inner is not None:
                for inner_key, inner_value in value.items():
                    self.set(inner, here, str(inner_key), inner_value, (*location, inner_key))
        elif value is None:
            if known is None and key not in values:
                fix = suggest(key, values) or " Remove this."
                self.problems.append((location, f'`{path[-1]}` has no "{key}" to clear.{fix}'))
            values.pop(key, None)
        elif here == ("rubric",) and isinstance(value, dict) and None in value.values():
            name = next(name for name, text in value.items() if text is None)
            problem = f"`rubric` replaces every dimension. To remove just one, write `rubric.{name}: null`."
            self.problems.append(((*location, name), problem))
        else:
            # A later dotted key may write into it, and a YAML alias may share it with another task.
            values[key] = deepcopy(value)

    def finish(self) -> None:
        """Put the roles back in a list, and make the weights follow the rubric."""
        if self._roles_by_name is not None and self.values.get("roles") is self._roles_by_name:
            names = list(self._roles_by_name)
            self.values["roles"] = list(self._roles_by_name.values())
            for path, location in list(self.written.items()):
                if path[0] == "roles" and len(path) > 1 and path[1] in names:
                    self.written["roles", names.index(str(path[1])), *path[2:]] = location
        rubric = self.values.get("rubric", {})
        weights = self.values.get("rubric_weights")
        if not (weights and isinstance(weights, dict) and isinstance(rubric, dict)):
            return
        # Weights that the change gives stay, in its order, so that a mistyped dimension is reported.
        given = [path[1] for path in self.written if path[0] == "rubric_weights" and len(path) == 2]
        followed = {name: weights[name] for name in given if name in weights}
        for name in [*weights, *rubric]:
            if name in rubric and (name in weights or not self._had_weights):
                followed.setdefault(name, weights.get(name, 1))
        self.values["rubric_weights"] = followed

    def _table(self, values: dict[str, Any], path: Table, location: Location) -> dict[str, Any] | None:
        """The table at `path`, ready to be written into, or None if a problem was noted."""
        key = path[-1]
        if path == ("roles",) and isinstance(values.get(key, ()), list | tuple):
            roles = values.get(key, ())
            by_name = {str(role.get("name")): role for role in roles if isinstance(role, dict)}
            if len(by_name) < len(roles):
                self.problems.append((location, "its roles have no distinct names. Give `roles` as a whole list."))
                return None
            values[key] = self._roles_by_name = by_name
        if not _is_table(path):
            self.problems.append((location, f"`{key}` has no keys within it. Give its whole value."))
            return None
        if not isinstance(values.get(key), dict):
            values[key] = {}
        return values[key]


def _keys_at(path: Table) -> Collection[str] | None:
    """The keys of the table at `path`, or None where they are names of the user's choosing, as in `rubric`."""
    if path == ("roles",):
        return None
    if path[:1] == ("roles",):
        path = ("roles", *path[2:])
    return task_keys().tables.get(path)


def _is_table(path: Table) -> bool:
    if path[0] == "template":
        return len(path) == 1  # Its parts are lists.
    if path in (("roles",), ("rubric",), ("rubric_weights",)):
        return True
    return _keys_at(path) is not None or (path[-1] == "where" and _keys_at(path[:-1]) is not None)


def _is_merged(path: Table, value: Mapping[str, object]) -> bool:
    """Whether a table is merged into the inherited one. An empty table, a rubric and a whole template replace it."""
    if path == ("roles",):
        return True
    is_whole_template = path == ("template",) and {"instructions", "checklist"} <= value.keys()
    if is_whole_template or path == ("rubric",):
        return False
    is_role = path[0] == "roles" and len(path) == 2
    return _is_table(path) and (bool(value) or is_role)


def _no_such_role(name: str, roles: Collection[str]) -> str:
    if not roles:
        return "it has no roles to change by name. Give `roles` as a list."
    fix = suggest(name, roles) or f" Its roles are: {', '.join(roles)}. To add one, give `roles` as a list."
    return f'it has no role "{name}".{fix}'
