"""What every scoring protocol provides. Nothing outside a protocol's module knows more of it than this."""

import re
from abc import abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar

from ...core.samples.protocols import Protocol
from ...core.samples.records import Question
from ..benchmarks.cases import Case, TaskRules
from .scores import PERCENT, Effect, Mark, Scale, Score, credit_by_dimension, mean_over_judges
from .sheets import YES_NO, Answer, Item, Sheet
from .wording import Wording

if TYPE_CHECKING:
    from PIL import Image

# A protocol that asks a judge names these after its own: the shape of a reply, and how a bad one is sent back.
REPLY_PROMPTS = ("judge-reply", "again")
DIMENSIONS_EXPLAINED = (
    "The dimensions are IF (the instruction was followed), VC (what should have stayed the same did) and VQ (the "
    "result is\nfree of visual faults)."
)
NEAR_CHANCE_ON_CONSISTENCY = "Its answers on consistency are near chance: in a test it passed 6 of 10 untouched images."

_SUCCESS_FROM = 75  # of 100
_MENTIONS_SOURCE = re.compile(r"\b(source|original|reference|before|image \d)", re.I)


@dataclass(frozen=True)
class Attempt:
    """One model's output for one sample, with all that its score may rest on."""

    case: Case
    output: str  # an asset
    answers: Sequence[Answer]  # every judge's, to every sheet
    open_image: "Callable[[str], Image.Image]"  # of an asset


class ScoringProtocol(Protocol):
    """A protocol under one release's rules. Its base class covers drafting, and how rules are frozen.

    An output is scored in three steps, which a protocol must define:

    1. `items` lists what is scored in a sample.
    2. `sheets` groups the items into requests to a judge.
    3. `score_marks` turns one judge's marks into a score.

    All else has a default. A protocol that needs no judge gives no sheets, and overrides `score` to look at the images.
    """

    scale: ClassVar[Scale] = PERCENT
    compares_pairs: ClassVar[bool] = False  # if so, it is a `Pairwise`, and votes take the place of steps 2 and 3
    pass_mark: ClassVar[float] = 80  # of 100; `diagnose` takes an output below it for a failure
    consistency_dimension: ClassVar[str | None] = None  # whose questions make no sense without the source
    edit_dimensions: ClassVar[tuple[str, ...]] = ()  # the first that a score has says how much of the edit was made
    made_from: ClassVar[float] = 0.75  # the share of the edit that a success needs; 4 of 5 on a scale of levels
    answers_note: ClassVar[str] = ""  # shown under a sample's answers in the report
    small_judge_caution: ClassVar[str] = ""  # what `benchmarks/bench_judge.py` found of the embedded judge

    checklist_guidance: ClassVar[str] = (
        f"{DIMENSIONS_EXPLAINED}\n"
        "Write 3 to 15 questions, with at least one of dimension IF. `weight` is 1 for a detail, 2 for something "
        "important and 3\nfor something essential."
    )

    wording: Wording = Wording()

    @classmethod
    def drafting_fault(cls, checklist: Sequence[Question]) -> str | None:
        if len(checklist) < 3 or any(item.dimension == "R" for item in checklist):
            return "it needs 3 or more questions, of the dimensions IF, VC and VQ"
        if any(item.weight not in (1, 2, 3) for item in checklist):
            return "each weight must be 1, 2 or 3"
        return None

    # What is asked.

    @abstractmethod
    def items(self, case: Case, task: TaskRules) -> list[Item]:
        """List all that is scored, whoever judges. A sample with no items is unscored."""

    @abstractmethod
    def sheets(self, case: Case, items: Sequence[Item], output: str) -> list[Sheet]:
        """Group the items into requests. A release or a judge that takes one item at a time has them split later."""

    def brief_sheet(self, sheet: Sheet) -> Sheet:
        """Reword a sheet of one item for a judge that answers in one word."""
        (item,) = sheet.items
        if not item.expected:
            return replace(sheet, prompt="judge-brief-level", brief=True)
        # A small model mixes images up, so it sees the source only where the question is about it.
        with_source = item.dimension == self.consistency_dimension or bool(_MENTIONS_SOURCE.search(item.text))
        return Sheet(sheet.case, "judge-brief-question", sheet.items, YES_NO, sheet.outputs, with_source, brief=True)

    def rubric(self, task: TaskRules) -> dict[str, str]:
        """Each dimension with what it asks, if the protocol goes by a rubric."""
        return {}

    def remarks(self) -> list[str]:
        """What a reader must know to understand its scores."""
        return []

    # One output's score.

    @abstractmethod
    def score_marks(self, marks: Sequence[Mark]) -> Score:
        """Score an output by one judge's marks, of which there is at least one."""

    def score(self, attempt: Attempt) -> Score | None:
        """Average the judges' scores. None if any judge found that no item applies."""
        marks_by_judge: dict[str, list[Mark]] = {answer.judge: [] for answer in attempt.answers}
        for answer in attempt.answers:
            if answer.credit is not None:
                marks_by_judge[answer.judge].append(Mark(answer.dimension, answer.credit, answer.weight))
        if not marks_by_judge or not all(marks_by_judge.values()):
            return None
        return mean_over_judges([self.score_marks(marks) for marks in marks_by_judge.values()])

    def lowest_score(self, items: Sequence[Item]) -> Score:
        """Score an output that fails in everything, which is what a missing one may count as."""
        return self.score_marks([Mark(item.dimension, 0, item.weight) for item in items])

    @classmethod
    def edit_dimension(cls, dimensions: Collection[str]) -> str | None:
        return next((name for name in cls.edit_dimensions if name in dimensions), None)

    @classmethod
    def effect(cls, score: Score) -> Effect | None:
        """The score, times the share of the edit that was made. A protocol's own strict pass decides a success."""
        dimension = cls.edit_dimension(score.dimensions)
        if dimension is None:
            return None
        made = round(cls.scale.percent(score.dimensions[dimension]) / 100, 9)
        percent = round(cls.scale.percent(score.value), 9)
        passed = made >= cls.made_from and percent >= _SUCCESS_FROM if score.strict is None else score.strict > 0.5
        return Effect(made * percent, passed)

    def dimension_scores(self, marks: Sequence[Mark]) -> dict[str, float]:
        """Put each dimension's weighted mean credit on the protocol's scale."""
        return {name: self.scale.at(credit) for name, credit in credit_by_dimension(marks).items()}

    # A model's score over many samples.

    def averaged_dimensions(self) -> list[str]:
        """Name the dimensions that are each averaged over the samples that have them, and then weighed.

        With none, a model's score is the mean of its samples' scores.
        """
        return []

    def weights_of(self, dimensions: Sequence[str]) -> list[float]:
        """Weigh those dimensions that are present. The weights need not add up to 1."""
        return [1.0 for _ in dimensions]

    def extra_columns(self) -> dict[str, Callable[[Score], float | None]]:
        """Further columns of the leaderboard, each with how to read a sample's value. They show the mean."""
        return {}
