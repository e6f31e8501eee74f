"""`rise`: marks for reasoning, consistency and plausibility, and a pass for full marks on all."""

from collections.abc import Callable, Sequence
from typing import Self

from ...core.samples.protocols import Number
from ..benchmarks.cases import Case, TaskRules
from .interface import REPLY_PROMPTS, ScoringProtocol
from .rubric import STARS
from .scores import STRICT_PASS, Mark, Scale, Score, strict_percent
from .sheets import Choices, Item, Sheet, rubric_items

RIGHT_OR_WRONG = "right_or_wrong"  # the note of a sample that gets no part marks, and none for plausibility
_BINARY = Choices.levels(0, 1)
_REASONING = "reasoning"
_CONSISTENCY = "consistency"
_PLAUSIBILITY = "plausibility"


class Rise(ScoringProtocol):
    """A weighted score from 1 to 5, which is halved if the reasoning failed altogether."""

    name = "rise"
    description = (
        "1 to 5 for reasoning, consistency and plausibility, weighted 0.5, 0.3 and 0.2. Reasoning takes the weight of\n"
        "a dimension that is not marked. A reasoning mark of 1 halves the score, down to 1."
    )
    prompt_names = ("judge-aspects", "judge-brief-level", *REPLY_PROMPTS)
    scale = Scale(1, 5)
    edit_dimensions = (_REASONING,)
    uses_consistency = True

    dimensions: dict[str, str]
    dimension_weights: dict[str, Number]  # of those besides reasoning, which has the rest

    @classmethod
    def current(cls, prompts: dict[str, str]) -> Self:
        return cls(
            prompts=prompts,
            dimensions={
                _REASONING: "The image shows the result that the instruction leads to, in every point that matters.",
                _CONSISTENCY: "Apart from what the instruction brings about, the same things appear and look the same.",
                _PLAUSIBILITY: "The picture is clear and physically believable, with no distortion or garbled part.",
            },
            dimension_weights={_CONSISTENCY: 0.3, _PLAUSIBILITY: 0.2},
        )

    def items(self, case: Case, task: TaskRules) -> list[Item]:
        left_out = {_CONSISTENCY: case.consistency == "none", _PLAUSIBILITY: RIGHT_OR_WRONG in case.notes}
        return [item for item in rubric_items(self.dimensions, {}) if not left_out.get(item.dimension)]

    def sheets(self, case: Case, items: Sequence[Item], output: str) -> list[Sheet]:
        choices = _BINARY if RIGHT_OR_WRONG in case.notes else STARS
        return [
            Sheet(
                case,
                "judge-aspects",
                (item,),
                choices,
                (output,),
                with_source=item.dimension != _PLAUSIBILITY,
                with_target=item.dimension == _REASONING,
            )
            for item in items
        ]

    def score_marks(self, marks: Sequence[Mark]) -> Score:
        ratings = self.dimension_scores(marks)
        weights = {name: weight for name, weight in self.dimension_weights.items() if name in ratings}
        weights[_REASONING] = 1 - sum(weights.values())
        value = sum(weight * ratings[name] for name, weight in weights.items())
        if ratings[_REASONING] == self.scale.low:
            value = max(value / 2, self.scale.low)
        return Score(value, ratings, float(min(ratings.values()) == self.scale.high))

    def extra_columns(self) -> dict[str, Callable[[Score], float | None]]:
        return {STRICT_PASS: strict_percent}


PROTOCOL = Rise
