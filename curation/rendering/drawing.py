"""Choosing what a task draws next: families and difficulties take turns, and no problem comes twice."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from ...core.errors import EditwrightError
from ...core.formats.hashing import digest
from ...core.samples.records import DIFFICULTIES, Rendering
from ...core.samples.tasks import Task, family_name
from .family import Family
from .naming import failure_of, load_family
from .samples import Rendered, render_sample

_MOST_REPEATS = 25  # in a row, after which a family has no more problems of a difficulty

Turn = tuple[str, str]  # a family's name and a difficulty


class Drawing:
    """The new samples of one task.

    `standing` are those that fill its places, and `drawn` all that the project ever had.
    """

    def __init__(
        self,
        root: Path,
        task: Task,
        standing: Sequence[Rendering],
        drawn: Sequence[Rendering],
    ) -> None:
        self._entries = {family_name(entry): entry for entry in task.families}
        self._families = {name: load_family(root, entry) for name, entry in self._entries.items()}
        self._counts = Counter((one.family, one.difficulty) for one in standing)
        self._problems = {(one.family, one.problem) for one in drawn}
        self._turns = [(name, difficulty) for difficulty in DIFFICULTIES for name in self._families]
        self._next = {turn: DIFFICULTIES.index(turn[1]) for turn in self._turns}
        for one in drawn:
            turn = one.family, one.difficulty
            self._next[turn] = max(self._next.get(turn, 0), one.number + len(DIFFICULTIES))

    def samples(self, seed: int | str) -> Iterator[tuple[Rendered, Rendering]]:
        """One after another, until every family has run out of problems."""
        while self._turns:
            turn = min(self._turns, key=self._share_so_far)
            sample = self._unseen(turn, seed)
            if sample:
                self._counts[turn] += 1
                yield sample
            else:
                self._turns.remove(turn)

    def _share_so_far(self, turn: Turn) -> tuple[int, int, int]:
        of_family = sum(self._counts[turn[0], difficulty] for difficulty in DIFFICULTIES)
        of_difficulty = sum(self._counts[name, turn[1]] for name in self._families)
        return of_family, self._counts[turn], of_difficulty

    def _unseen(self, turn: Turn, seed: int | str) -> tuple[Rendered, Rendering] | None:
        name = turn[0]
        for _ in range(_MOST_REPEATS):
            number = self._next[turn]
            self._next[turn] += len(DIFFICULTIES)
            sample = draw_one(self._entries[name], self._families[name], seed, number)
            problem = digest(_plain(sample.problem.before))[:16]
            if (name, problem) not in self._problems:
                self._problems.add((name, problem))
                return sample, Rendering(
                    family=name,
                    difficulty=sample.difficulty,
                    protocol=sample.protocol,
                    readings=sample.readings,
                    number=number,
                    problem=problem,
                    secret=isinstance(seed, str),
                )
        return None


def draw_one(entry: str, family: Family[Any], seed: int | str, number: int) -> Rendered:
    """A fault in a project's own family is reported with its line."""
    try:
        return render_sample(family, seed, number, near_misses=False)
    except Exception as error:
        if isinstance(error, EditwrightError) or not entry.endswith(".py"):
            raise
        raise failure_of(entry, error) from error


def _plain(scene: object) -> object:
    """A scene as JSON that is the same in every process, as the order of a set is not."""
    if is_dataclass(scene):
        return [_plain(getattr(scene, field.name)) for field in fields(scene) if field.compare]
    if isinstance(scene, Mapping):
        return sorted(digest(_plain(item)) for item in scene.items())
    if isinstance(scene, Set):
        return sorted(digest(_plain(item)) for item in scene)
    if isinstance(scene, list | tuple):
        return [_plain(item) for item in scene]
    if type(scene).__repr__ is object.__repr__ and hasattr(scene, "__dict__"):
        return _plain(vars(scene))
    return repr(scene)
