"""`reasoning`: the judge marks an edit as the answer to an exercise, and grades its consistency and readability."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Self

from ...core.samples.protocols import Number
from ...core.samples.records import Question, Record
from ..benchmarks.cases import Case, TaskRules
from .interface import REPLY_PROMPTS, ScoringProtocol
from .scores import STRICT_PASS, Mark, Score, credit_by_dimension, strict_percent
from .sheets import YES_NO, Choices, Item, Sheet, by_dimension, question_items

LEVELS = Choices.levels(0, 2)


class StandingQuestions(Record):
    """What is asked of every output besides its checklist. The defaults are what a manifest of format 1 means."""

    local_consistency: str = "Is everything that the instruction does not touch just as it is in the source?"
    style_consistency: str = "Does the edited image keep the source's style of drawing, its colours and its lettering?"
    readability: str = "Is the edited image clear and readable?"


class Reasoning(ScoringProtocol):
    """A weighted score from 0 to 100, and a strict pass for an output that is right in every respect."""

    name = "reasoning"
    description = (
        "0.6 times the weights of the questions answered as expected, 0.3 times consistency of the kind in\n"
        "`consistency`, and 0.1 times readability, each scaled to 100. The judge sees any `target_image`."
    )
    prompt_names = ("judge-reasoning", "judge-levels", "judge-brief-question", "judge-brief-level", *REPLY_PROMPTS)
    edit_dimensions = ("reasoning",)

    scores_checklist = True
    uses_consistency = True
    main_dimension = "R"
    usual_checklist_length = 5
    checklist_guidance = (
        "Write 2 to 8 questions of dimension R, one for each point of knowledge that a right answer shows. Their "
        "weights say how\nmuch of the answer each is, and add up to 1."
    )

    dimension_weights: dict[str, Number]
    without_consistency: dict[str, Number]  # the weights where nothing has to stay the same
    questions: StandingQuestions = StandingQuestions()
    strict_pass_above: Number = 0.99  # the reasoning credit that a strict pass must exceed

    @classmethod
    def current(cls, prompts: dict[str, str]) -> Self:
        return cls(
            prompts=prompts,
            dimension_weights={"reasoning": 0.6, "consistency": 0.3, "readability": 0.1},
            without_consistency={"reasoning": 0.8, "readability": 0.2},
        )

    @classmethod
    def scoring_fault(cls, checklist: Sequence[Question]) -> str | None:
        total = sum(item.weight for item in checklist if item.dimension == "R")
        if checklist and abs(total - 1) > 0.011:
            return f"the weights of the R questions add up to {total:g}, and must add up to 1"
        return None

    @classmethod
    def drafting_fault(cls, checklist: Sequence[Question]) -> str | None:
        if len(checklist) < 2 or any(item.dimension != "R" for item in checklist):
            return "it needs 2 or more questions, all of dimension R"
        return None

    @classmethod
    def reweighted(cls, checklist: Sequence[Question]) -> tuple[Question, ...]:
        """Scale the weights to add up to 1. The heaviest question takes what rounding leaves over."""
        total = sum(item.weight for item in checklist)
        weights = [max(round(item.weight / total, 4), 0.0001) for item in checklist]
        weights[weights.index(max(weights))] += 1 - sum(weights)
        return tuple(
            item.model_copy(update={"weight": round(weight, 4)})
            for item, weight in zip(checklist, weights, strict=True)
        )

    def items(self, case: Case, task: TaskRules) -> list[Item]:
        points = [question for question in case.checklist if question.dimension == "R"]
        if not points:
            # The sample was written for another protocol, so its instruction's questions stand in.
            points = [question for question in case.checklist if question.dimension == "IF"]
        if not points:
            return []
        items = question_items(points, {"R": "reasoning", "IF": "reasoning"})
        if case.consistency == "local":
            items.append(Item("c1", "consistency", self.questions.local_consistency))
        elif case.consistency == "style":
            items.append(Item("c1", "consistency", self.questions.style_consistency))
        items.append(Item("r1", "readability", self.questions.readability))
        return items

    def sheets(self, case: Case, items: Sequence[Item], output: str) -> list[Sheet]:
        sheets = []
        for dimension, group in by_dimension(items).items():
            if dimension in ("consistency", "readability"):
                with_source = dimension == "consistency"
                sheets.append(Sheet(case, "judge-levels", group, LEVELS, (output,), with_source=with_source))
            else:
                sheets.append(Sheet(case, "judge-reasoning", group, YES_NO, (output,), with_target=True))
        return sheets

    def score_marks(self, marks: Sequence[Mark]) -> Score:
        dimensions = self.dimension_scores(marks)
        credits = credit_by_dimension(marks)
        passes = (
            round(credits["reasoning"], 9) > self.strict_pass_above
            and credits.get("consistency", 1) == 1
            and credits["readability"] == 1
        )
        return Score(fmean(dimensions.values(), self.weights_of(list(dimensions))), dimensions, float(passes))

    def averaged_dimensions(self) -> list[str]:
        return list(self.dimension_weights)

    def weights_of(self, dimensions: Sequence[str]) -> list[float]:
        weights = self.dimension_weights if "consistency" in dimensions else self.without_consistency
        return [weights[name] for name in dimensions]

    def extra_columns(self) -> dict[str, Callable[[Score], float | None]]:
        return {STRICT_PASS: strict_percent}


PROTOCOL = Reasoning
