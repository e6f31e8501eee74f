"""`atomic`: the judge gives a deduction for each of a sample's requirements, which do not overlap."""

from collections.abc import Sequence
from itertools import combinations
from statistics import fmean
from typing import Self

from ...core.samples.checklists import telling_words
from ...core.samples.protocols import Number
from ...core.samples.records import Question
from ..benchmarks.cases import Case, TaskRules
from .interface import NEAR_CHANCE_ON_CONSISTENCY, REPLY_PROMPTS, ScoringProtocol
from .scores import Mark, Scale, Score
from .sheets import Choices, Item, Sheet, question_items

DEDUCTIONS = Choices(("0", "1", "2", "n/a"), (1.0, 0.5, 0.0, None))

_DIMENSIONS = {"IF": "execution", "VC": "preservation", "VQ": "quality", "R": "correctness"}


class Atomic(ScoringProtocol):
    """A score from 1 to 5 over the requirements that apply."""

    name = "atomic"
    description = (
        "the judge gives evidence and a deduction for each requirement. Those that do not apply are left out, and the\n"
        "rest count by weight toward 1 to 5."
    )
    prompt_names = ("judge-atomic", "judge-brief-question", *REPLY_PROMPTS)
    scale = Scale(1, 5)
    edit_dimensions = ("execution", "correctness")
    made_from = 1
    consistency_dimension = "preservation"
    answers_note = "A number is a deduction: 0 is met, 1 is met in part, 2 is not met."
    small_judge_caution = NEAR_CHANCE_ON_CONSISTENCY

    scores_checklist = True
    checklist_guidance = (
        f"{ScoringProtocol.checklist_guidance}\n"
        "Each is one requirement that can pass or fail alone. No two may overlap, since one fault would then count "
        "twice."
    )

    dimension_weights: dict[str, Number]

    @classmethod
    def current(cls, prompts: dict[str, str]) -> Self:
        weights = {"execution": 0.45, "preservation": 0.25, "quality": 0.15, "correctness": 0.15}
        return cls(prompts=prompts, dimension_weights=weights)

    @classmethod
    def drafting_fault(cls, checklist: Sequence[Question]) -> str | None:
        fault = super().drafting_fault(checklist)
        if fault:
            return fault
        for first, second in combinations(checklist, 2):
            if _overlap(telling_words(first.question), telling_words(second.question)):
                return f'"{first.question}" and "{second.question}" overlap'
        return None

    def items(self, case: Case, task: TaskRules) -> list[Item]:
        return question_items(case.checklist, _DIMENSIONS)

    def sheets(self, case: Case, items: Sequence[Item], output: str) -> list[Sheet]:
        return [Sheet(case, "judge-atomic", tuple(items), DEDUCTIONS, (output,))]

    def score_marks(self, marks: Sequence[Mark]) -> Score:
        dimensions = self.dimension_scores(marks)
        return Score(fmean(dimensions.values(), [self.dimension_weights[name] for name in dimensions]), dimensions)


def _overlap(first: set[str], second: set[str]) -> bool:
    """Whether two questions have nearly the same words, or one has all the words of the other."""
    if not first or not second:
        return False
    if len(first & second) >= 0.8 * len(first | second):
        return True
    return min(len(first), len(second)) > 1 and (first <= second or second <= first)


PROTOCOL = Atomic
