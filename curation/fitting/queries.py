"""What a task asks of each of its images, gathered from its pool, its roles and the project's privacy policy."""

from dataclasses import dataclass

from ...core.samples.tasks import Need, Role, Rules, Task
from .kinds import phrases_of, prompts_in

PEOPLE = "people"


@dataclass(frozen=True)
class Query:
    """The phrases and example images that give an image its fit for one role of a task."""

    wanted: tuple[str, ...]
    avoided: tuple[str, ...]
    examples: tuple[str, ...]


def role_of(task: Task, slot: int) -> Role | None:
    """`slot` counts a task's images from 0."""
    return task.roles[slot] if task.roles else None


def prompts_of(task: Task, slot: int) -> tuple[str, ...]:
    """A role's own words come before its task's, and `suitable` stands in where nothing else is given."""
    role = role_of(task, slot)
    rules = _ranking_rules(task, role)
    if rules.prompts or rules.examples:
        return rules.prompts
    return prompts_in(role.suitable if role and role.suitable else task.suitable)


def query_of(task: Task, slot: int, *, without_people: bool) -> Query:
    role = role_of(task, slot)
    avoid = [*task.pool.avoid, *(role.avoid if role else ())]
    if without_people:
        avoid.append(PEOPLE)
    return Query(phrases_of(prompts_of(task, slot)), phrases_of(avoid), _ranking_rules(task, role).examples)


def needs_of(task: Task, slot: int) -> tuple[Need, ...]:
    role = role_of(task, slot)
    return tuple(dict.fromkeys([*task.pool.needs, *(role.needs if role else ())]))


def wants_people(task: Task) -> bool:
    """Whether one of its images must show a person."""
    for slot in range(task.images):
        wanted = phrases_of(prompts_of(task, slot))
        only_people = bool(wanted) and set(wanted) <= set(phrases_of([PEOPLE]))
        if only_people or {"face", "one-person"} & set(needs_of(task, slot)):
            return True
    return False


def written_prompts(task: Task) -> list[str]:
    """The texts under `prompts` and `avoid`, which only an embedder with a text tower can follow."""
    return [text for rules in (task.pool, *task.roles) for text in (*rules.prompts, *rules.avoid)]


def _ranking_rules(task: Task, role: Role | None) -> Rules:
    return role if role and (role.prompts or role.examples) else task.pool
