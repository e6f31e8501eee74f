"""What the protocols share that ask no judge."""

from collections.abc import Sequence

from ..benchmarks.cases import Case
from .interface import ScoringProtocol
from .scores import Mark, Score
from .sheets import Item, Sheet


class Unjudged(ScoringProtocol):
    """A protocol whose scores come from elsewhere, such as the measures in `evaluation/measures/`."""

    needs_judge = False

    def sheets(self, case: Case, items: Sequence[Item], output: str) -> list[Sheet]:
        return []

    def score_marks(self, marks: Sequence[Mark]) -> Score:
        """Only a missing output is scored by marks. It has no figure for any column."""
        return Score(self.scale.at(min(mark.credit for mark in marks)), {})
