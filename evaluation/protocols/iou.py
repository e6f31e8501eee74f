"""`iou`: PaintBench's measure of how exactly an output's pixels are the target's."""

from typing import Self

from ..benchmarks.cases import Case, TaskRules
from .scores import Effect, Score
from .sheets import Item
from .unjudged import Unjudged

EXACT = "exact"  # the column with that protocol's score
TOLERANCES = tuple(range(11))


class Iou(Unjudged):
    """For edits with one right answer. An edit that was not made scores 0, unless it is within a tolerance."""

    name = "iou"
    description = (
        "no judge. The pixels that should change and have the target's colour, as a share of those that should\n"
        "change and those that wrongly did, averaged over tolerances from 0 to 10 in CIE76."
    )

    tolerances: tuple[int, ...]

    @classmethod
    def current(cls, prompts: dict[str, str]) -> Self:
        return cls(prompts=prompts, tolerances=TOLERANCES)

    @classmethod
    def effect(cls, score: Score) -> Effect:
        """As under `exact`, since no real editor's colours are right to the last bit."""
        return Effect(score.dimensions.get(EXACT, 0), bool(score.strict))

    def items(self, case: Case, task: TaskRules) -> list[Item]:
        return [Item("m1", "IoU", "The output has the target's pixels.")] if case.target else []


PROTOCOL = Iou
