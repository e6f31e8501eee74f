"""`exact`: the output is compared with a pinned target, forgiving what every editor does to a picture."""

from ..benchmarks.cases import Case, TaskRules
from .scores import Effect, Score
from .sheets import Item
from .unjudged import Unjudged


class Exact(Unjudged):
    """For edits with one right answer. `measures/exactness.py` has the method."""

    name = "exact"
    description = (
        "no judge. The share of the edit that is as in `target_image`, over 1 + the damaged area / the edit's area.\n"
        "Resampling, slight rescaling, tone drift, noise and JPEG are forgiven. An output with no fault passes."
    )

    @classmethod
    def effect(cls, score: Score) -> Effect:
        return Effect(score.value, bool(score.strict))

    def items(self, case: Case, task: TaskRules) -> list[Item]:
        return [Item("m1", "exact", "The output looks like the target.")] if case.target else []


PROTOCOL = Exact
