"""`kris`: marks from 1 to 5 for consistency, quality, instruction following and knowledge, put on 0 to 100."""

from collections.abc import Sequence
from statistics import fmean
from typing import Self

from ..benchmarks.cases import Case, TaskRules
from .interface import REPLY_PROMPTS, ScoringProtocol
from .rubric import STARS
from .scores import Mark, Score
from .sheets import Item, Sheet, rubric_items

KNOWLEDGE = "knowledge"
_CONSISTENCY = "visual consistency"
_QUALITY = "visual quality"


class Kris(ScoringProtocol):
    """The mean of the marks. Knowledge is marked only in a task whose rubric has that dimension."""

    name = "kris"
    description = (
        "1 to 5 for visual consistency, visual quality, instruction following and, if the task's rubric has it,\n"
        "knowledge. A mark counts as 25 times one less than itself, and the score is their mean."
    )
    prompt_names = ("judge-aspects", "judge-brief-level", *REPLY_PROMPTS)
    edit_dimensions = ("instruction following",)

    dimensions: dict[str, str]

    @classmethod
    def current(cls, prompts: dict[str, str]) -> Self:
        return cls(
            prompts=prompts,
            dimensions={
                _CONSISTENCY: "All that the instruction does not concern is as it was, be the edit right or wrong.",
                _QUALITY: "The picture is coherent and clean, with no distortion, smear or broken structure.",
                "instruction following": "What the instruction asks for is done, completely and exactly.",
            },
        )

    def rubric(self, task: TaskRules) -> dict[str, str]:
        return self.dimensions | {name: text for name, text in task.rubric.items() if name == KNOWLEDGE}

    def items(self, case: Case, task: TaskRules) -> list[Item]:
        return rubric_items(self.rubric(task), {})

    def sheets(self, case: Case, items: Sequence[Item], output: str) -> list[Sheet]:
        """Only the call on the instruction and on knowledge shows the right answer."""
        apart = [item for item in items if item.dimension in (_CONSISTENCY, _QUALITY)]
        together = tuple(item for item in items if item not in apart)
        return [
            *(
                Sheet(case, "judge-aspects", (item,), STARS, (output,), item.dimension == _CONSISTENCY)
                for item in apart
            ),
            Sheet(case, "judge-aspects", together, STARS, (output,), with_target=True),
        ]

    def score_marks(self, marks: Sequence[Mark]) -> Score:
        dimensions = self.dimension_scores(marks)
        return Score(fmean(dimensions.values()), dimensions)


PROTOCOL = Kris
