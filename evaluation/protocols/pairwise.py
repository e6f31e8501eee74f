"""`pairwise`: the judge says which of two models' outputs is better, on each dimension of the task's rubric."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Literal, Self

from ...core.samples.protocols import Number
from ..benchmarks.cases import Case, TaskRules
from .interface import REPLY_PROMPTS, ScoringProtocol
from .scores import Mark, Score
from .sheets import Choices, Item, Sheet, rubric_items

SLOTS = Choices(("A", "B", "tie"), (None, None, None))


class Pairwise(ScoringProtocol):
    """Models get Elo ratings from the votes. An output's own score is the percentage of points that it took."""

    name = "pairwise"
    description = (
        "the judge compares two models' outputs on each dimension of the task's rubric, in both orders, and ratings\n"
        "are fitted to the votes."
    )
    prompt_names = ("judge-pairwise", "judge-brief-pairwise", *REPLY_PROMPTS)
    compares_pairs = True
    pass_mark = 50  # An output has failed if it lost more than it won.
    small_judge_caution = "It is too weak for the pairwise protocol: in a test it chose slot A in all 180 votes."

    default_rubric: dict[str, str]  # for a task that has none
    without_source: tuple[str, ...]  # the dimensions on which the judge sees only the two outputs
    ties: Literal["half", "davidson"]
    prior: Number

    @classmethod
    def current(cls, prompts: dict[str, str]) -> Self:
        return cls(
            prompts=prompts,
            default_rubric={
                "instruction following": (
                    "Prefer the image that does more of what the instruction asks, and more exactly."
                ),
                "visual quality": "Prefer the image with fewer artefacts and more believable light and anatomy.",
                "visual consistency": "Prefer the image that changes less of what it was not asked to change.",
            },
            without_source=("visual quality",),
            ties="davidson",
            prior=0.1,
        )

    def rubric(self, task: TaskRules) -> dict[str, str]:
        return task.rubric or self.default_rubric

    def comparable_dimensions(self, task: TaskRules) -> dict[str, str]:
        """Those that a run may be narrowed to: the task's own, and the default ones."""
        return self.default_rubric | task.rubric

    def items(self, case: Case, task: TaskRules) -> list[Item]:
        return rubric_items(self.rubric(task), task.rubric_weights)

    def sheets(self, case: Case, items: Sequence[Item], output: str) -> list[Sheet]:
        """Nothing is asked about one output alone."""
        return []

    def comparison(self, case: Case, item: Item, first: str, second: str, *, brief: bool) -> Sheet:
        """The sheet that has `first` in slot A and `second` in slot B."""
        return Sheet(
            case,
            "judge-brief-pairwise" if brief else "judge-pairwise",
            (replace(item, id="d1"),),
            SLOTS,
            (first, second),
            with_source=item.dimension not in self.without_source,
            brief=brief,
        )

    def score_marks(self, marks: Sequence[Mark]) -> Score:
        """A mark is a vote: 1 for a win, 0.5 for a tie and 0 for a loss."""
        points: dict[str, list[float]] = {}
        for mark in marks:
            points.setdefault(mark.dimension, []).append(self.scale.at(mark.credit))
        dimensions = {name: fmean(values) for name, values in points.items()}
        return Score(fmean(dimensions.values()), dimensions)


PROTOCOL = Pairwise
