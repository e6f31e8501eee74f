"""The rules of results whose scores another judge gave. No task or release can name them."""

from ...core.samples.protocols import Number
from ..benchmarks.cases import Case, TaskRules
from .scores import Scale
from .sheets import Item
from .unjudged import Unjudged


class BroughtIn(Unjudged):
    """Scores from a table, on that table's scale."""

    name = "brought-in"
    description = "scores that another judge gave."

    low: Number
    high: Number
    sha256: str  # of the table

    @property
    def scale(self) -> Scale:  # pyright: ignore[reportIncompatibleVariableOverride]
        return Scale(self.low, self.high)

    def items(self, case: Case, task: TaskRules) -> list[Item]:
        """Nothing is asked, and nothing stands in for a score that the table lacks."""
        return []
