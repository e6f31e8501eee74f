"""`checklist`: the judge answers yes or no to each question of a sample's checklist."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Self

from ...core.samples.protocols import Number
from ...core.samples.records import Question
from ..benchmarks.cases import Case, TaskRules
from .interface import DIMENSIONS_EXPLAINED, NEAR_CHANCE_ON_CONSISTENCY, REPLY_PROMPTS, ScoringProtocol
from .scores import Mark, Score
from .sheets import YES_NO, Item, Sheet, by_dimension, question_items

_DIMENSIONS = {"IF": "IF", "R": "IF", "VC": "VC", "VQ": "VQ"}
_PER_DIMENSION = 5


class Checklist(ScoringProtocol):
    """The share of answers that are as expected, in instruction following, consistency and quality."""

    name = "checklist"
    description = (
        "for each dimension, the weight of the answers that match `expected` over the whole weight, averaged over\n"
        "samples. Overall is 0.4 IF + 0.4 VC + 0.2 VQ."
    )
    prompt_names = ("judge-checklist", "judge-brief-question", *REPLY_PROMPTS)
    edit_dimensions = ("IF",)
    made_from = 1
    consistency_dimension = "VC"
    small_judge_caution = NEAR_CHANCE_ON_CONSISTENCY

    scores_checklist = True
    usual_checklist_length = 18
    checklist_guidance = (
        f"{DIMENSIONS_EXPLAINED}\n"
        'Write at least 5 questions for each dimension, and 6 for IF. Let some expect "no": for IF, those ask whether\n'
        "something that the source shows is still there. A VC question has weight 1 for a detail, 2 for something\n"
        "important and 3 for what makes the subject recognisable. All others have weight 1."
    )

    dimension_weights: dict[str, Number]

    @classmethod
    def current(cls, prompts: dict[str, str]) -> Self:
        return cls(prompts=prompts, dimension_weights={"IF": 0.4, "VC": 0.4, "VQ": 0.2})

    @classmethod
    def drafting_fault(cls, checklist: Sequence[Question]) -> str | None:
        fault = super().drafting_fault(checklist)
        if fault:
            return fault
        counts = Counter(item.dimension for item in checklist)
        too_few = [dimension for dimension in ("IF", "VC", "VQ") if counts[dimension] < _PER_DIMENSION]
        if too_few:
            return f"it needs {_PER_DIMENSION} or more questions for {' and '.join(too_few)}"
        if all(item.expected == "yes" for item in checklist):
            return 'some questions must expect "no"'
        return None

    @classmethod
    def reweighted(cls, checklist: Sequence[Question]) -> tuple[Question, ...]:
        """Only VC questions have any weight other than 1."""
        return tuple(item if item.dimension == "VC" else item.model_copy(update={"weight": 1.0}) for item in checklist)

    def items(self, case: Case, task: TaskRules) -> list[Item]:
        return question_items(case.checklist, _DIMENSIONS)

    def sheets(self, case: Case, items: Sequence[Item], output: str) -> list[Sheet]:
        return [Sheet(case, "judge-checklist", group, YES_NO, (output,)) for group in by_dimension(items).values()]

    def score_marks(self, marks: Sequence[Mark]) -> Score:
        dimensions = self.dimension_scores(marks)
        return Score(fmean(dimensions.values(), self.weights_of(list(dimensions))), dimensions)

    def averaged_dimensions(self) -> list[str]:
        return list(self.dimension_weights)

    def weights_of(self, dimensions: Sequence[str]) -> list[float]:
        return [self.dimension_weights[name] for name in dimensions]


PROTOCOL = Checklist
