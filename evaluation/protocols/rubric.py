"""`rubric`: the judge rates an output from 1 to 5 on each dimension of its task's rubric."""

import re
from collections.abc import Collection, Sequence
from statistics import fmean
from typing import Self

from ...core.samples.protocols import Number
from ...core.samples.records import Record
from ..benchmarks.cases import Case, TaskRules
from .interface import REPLY_PROMPTS, ScoringProtocol
from .scores import Mark, Scale, Score
from .sheets import Choices, Item, Sheet, rubric_items

STARS = Choices.levels(1, 5)
_ABOUT_THE_EDIT = re.compile("instruction|complian|follow|adheren|execution|knowledge|reasoning|指令", re.I)


class Penalty(Record):
    """A score is multiplied by `factor` if its rating on `dimension` is `at_most` this."""

    dimension: str
    at_most: Number
    factor: Number


class Rubric(ScoringProtocol):
    """A weighted mean of ratings. A checklist only gives the judge hints."""

    name = "rubric"
    description = (
        "1 to 5 on each dimension of the task's rubric in `manifest.json`, and their mean, weighted if it gives "
        "weights."
    )
    prompt_names = ("judge-rubric", "judge-brief-level", *REPLY_PROMPTS)
    scale = Scale(1, 5)
    small_judge_caution = (
        "It is too weak for the rubric protocol: in a test it gave a true edit 5.0, and no edit at all 4.9."
    )

    default_rubric: dict[str, str]  # for a task that has none
    penalty: Penalty

    @classmethod
    def current(cls, prompts: dict[str, str]) -> Self:
        return cls(
            prompts=prompts,
            default_rubric={
                "instruction following": "All that the instruction asks for is done, and in the way that it asks.",
                "naturalness": "The result looks whole and believable, with no seams, smears or impossible light.",
                "consistency": "Whatever the instruction does not touch keeps its shape, place and fine detail.",
            },
            penalty=Penalty(dimension="knowledge", at_most=2, factor=0.6),
        )

    @classmethod
    def edit_dimension(cls, dimensions: Collection[str]) -> str | None:
        """Rubrics name their own dimensions. It is the first, unless another's name says that it is the one."""
        return next(filter(_ABOUT_THE_EDIT.search, dimensions), next(iter(dimensions), None))

    def rubric(self, task: TaskRules) -> dict[str, str]:
        return task.rubric or self.default_rubric

    def items(self, case: Case, task: TaskRules) -> list[Item]:
        return rubric_items(self.rubric(task), task.rubric_weights)

    def sheets(self, case: Case, items: Sequence[Item], output: str) -> list[Sheet]:
        return [Sheet(case, "judge-rubric", tuple(items), STARS, (output,))]

    def score_marks(self, marks: Sequence[Mark]) -> Score:
        ratings = self.dimension_scores(marks)
        weights = {mark.dimension: mark.weight for mark in marks}
        value = fmean(ratings.values(), [weights[name] for name in ratings])
        if ratings.get(self.penalty.dimension, self.scale.high) <= self.penalty.at_most:
            value *= self.penalty.factor  # This can go below 1.
        return Score(value, ratings)


PROTOCOL = Rubric
