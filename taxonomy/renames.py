"""Carrying samples over to a task whose id has changed."""

from collections.abc import Mapping, Sequence

from ..core.progress import notice
from ..core.project import OpenProject
from ..core.samples.tasks import Task


def adopt_tasks(project: OpenProject, tasks: Sequence[Task]) -> None:
    """Make these the project's tasks. A renamed one keeps its samples, and with them their approvals."""
    before = project.tasks()
    if list(before.values()) == list(tasks):
        return
    samples = project.ledger.samples()
    moves = _renamed({sample.task for sample in samples}, before, tasks)
    with project.db.transaction():
        for sample in samples:
            if sample.task in moves:
                project.ledger.log(sample.id, "taxonomy", f"its task {sample.task} became {moves[sample.task]}")
        for old, new in moves.items():
            project.ledger.rename_task(old, new)
        project.set_tasks(tasks)
    for old, new in moves.items():
        notice(f'The samples of "{old}" now belong to "{new}".')


def _renamed(in_use: set[str], before: Mapping[str, Task], tasks: Sequence[Task]) -> dict[str, str]:
    """A vanished id leads to the task that has it in `aliases`, or to the one new task with its name or guidance."""
    moves = {}
    for old in sorted(in_use - {task.id for task in tasks}):
        was = before.get(old)
        heirs = [task for task in tasks if old in task.aliases]
        if was and not heirs:
            new_tasks = [task for task in tasks if task.id not in before]
            heirs = [task for task in new_tasks if task.name == was.name or task.guidance == was.guidance]
        if len(heirs) == 1:
            moves[old] = heirs[0].id
    return moves
