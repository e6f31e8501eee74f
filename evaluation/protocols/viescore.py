"""`viescore`: the geometric mean of how well an edit means what was asked, and of how good it looks."""

from collections.abc import Sequence
from math import sqrt
from typing import Self

from ..benchmarks.cases import Case, TaskRules
from .interface import REPLY_PROMPTS, ScoringProtocol
from .scores import Mark, Scale, Score
from .sheets import Choices, Item, Sheet, by_dimension

MARKS = Choices.levels(0, 10)
SEMANTICS = "semantic consistency"
QUALITY = "perceptual quality"


class VieScore(ScoringProtocol):
    """Two marks for each of two dimensions, of which the lower counts. An edit that was not made scores 0."""

    name = "viescore"
    description = (
        "two marks from 0 to 10 for semantic consistency and two for perceptual quality. Each dimension is the\n"
        "lower of its marks, and the score is the square root of their product."
    )
    prompt_names = ("judge-viescore", "judge-brief-level", *REPLY_PROMPTS)
    scale = Scale(0, 10)
    pass_mark = 60
    edit_dimensions = (SEMANTICS,)

    semantics: tuple[str, str]
    quality: tuple[str, str]

    @classmethod
    def current(cls, prompts: dict[str, str]) -> Self:
        return cls(
            prompts=prompts,
            semantics=(
                "The change that was asked for has been made, fully and exactly.",
                "Nothing has changed that the instruction did not call for.",
            ),
            quality=(
                "The picture is believable as what it is meant to be: its light, shadows, scale and perspective agree.",
                "The picture is free of artefacts: no distortion, seam, smear, garbled detail or watermark.",
            ),
        )

    def items(self, case: Case, task: TaskRules) -> list[Item]:
        asked = [(SEMANTICS, text) for text in self.semantics] + [(QUALITY, text) for text in self.quality]
        return [Item(f"d{number}", dimension, text) for number, (dimension, text) in enumerate(asked, 1)]

    def sheets(self, case: Case, items: Sequence[Item], output: str) -> list[Sheet]:
        return [
            Sheet(case, "judge-viescore", group, MARKS, (output,), with_source=dimension == SEMANTICS)
            for dimension, group in by_dimension(items).items()
        ]

    def score_marks(self, marks: Sequence[Mark]) -> Score:
        lower = {
            name: self.scale.at(min(mark.credit for mark in marks if mark.dimension == name))
            for name in (SEMANTICS, QUALITY)
        }
        return Score(sqrt(lower[SEMANTICS] * lower[QUALITY]), lower)


PROTOCOL = VieScore
