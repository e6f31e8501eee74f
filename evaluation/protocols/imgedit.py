"""`imgedit`: three marks from 1 to 5, of which none counts for more than the one for the instruction."""

from collections.abc import Collection, Sequence
from statistics import fmean
from typing import Self

from ..benchmarks.cases import Case, TaskRules
from .interface import REPLY_PROMPTS, ScoringProtocol
from .rubric import STARS
from .scores import Mark, Scale, Score
from .sheets import Item, Sheet, rubric_items


class ImgEdit(ScoringProtocol):
    """The mean of capped marks. The judge marks freely, and the cap is applied afterwards, so it always holds."""

    name = "imgedit"
    description = (
        "1 to 5 on each dimension of the task's rubric. No mark counts for more than the first, which is for the\n"
        "instruction, and the score is their mean."
    )
    prompt_names = ("judge-rubric", "judge-brief-level", *REPLY_PROMPTS)
    scale = Scale(1, 5)

    default_rubric: dict[str, str]  # for a task that has none

    @classmethod
    def current(cls, prompts: dict[str, str]) -> Self:
        return cls(
            prompts=prompts,
            default_rubric={
                "instruction following": "The very change that was asked for is made, in full, and no other.",
                "naturalness": "The edit blends in, with no seams, smears, or break in sharpness, colour or style.",
                "detail": "Light, contact, scale and perspective agree, and what was not edited keeps its fine detail.",
            },
        )

    @classmethod
    def edit_dimension(cls, dimensions: Collection[str]) -> str | None:
        return next(iter(dimensions), None)

    def rubric(self, task: TaskRules) -> dict[str, str]:
        return task.rubric or self.default_rubric

    def items(self, case: Case, task: TaskRules) -> list[Item]:
        return rubric_items(self.rubric(task), {})

    def sheets(self, case: Case, items: Sequence[Item], output: str) -> list[Sheet]:
        return [Sheet(case, "judge-rubric", tuple(items), STARS, (output,))]

    def score_marks(self, marks: Sequence[Mark]) -> Score:
        given = self.dimension_scores(marks)
        cap = given[marks[0].dimension]
        capped = {name: min(rating, cap) for name, rating in given.items()}
        return Score(fmean(capped.values()), capped)


PROTOCOL = ImgEdit
