"""What a pilot would cost, and how many drafts a budget takes through both the editors and the judges."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...core import settings
from ...core.models.spending import Usage
from ...core.progress import notice
from ...evaluation.run import Run
from .editors import PilotEditor, edits_due


@dataclass(frozen=True)
class Due:
    """What a pilot has yet to pay for."""

    edits: dict[str, int]  # by editor
    judging_made: Usage  # of the outputs that are there
    judging_new: Usage  # of those that the edits will make


def forecast(run: Run, editors: Sequence[PilotEditor]) -> Due:
    """A source stands in for each output that is not made yet."""
    unmade = [case for made in run.outputs.assets.values() for case in run.plan.cases if case.id not in made]
    calls = [
        judge.usage_of(sheet)
        for case in unmade
        for judge in run.panel.judges
        for sheet in judge.sheets(case, case.sources[0])
    ]
    return Due({one.name: edits_due(run.benchmark, one) for one in editors}, run.forecast(), sum(calls, Usage()))


def edit_cost(editors: Sequence[PilotEditor], edits: Mapping[str, int]) -> float | None:
    """None if an editor has no price."""
    costs = [edits[one.name] * one.price for one in editors if one.price is not None]
    return round(sum(costs), 10) if len(costs) == len(editors) else None


def counts_calls(budget: float | None, editors: Sequence[PilotEditor], models: Sequence[settings.Client]) -> bool:
    """Whether the budget counts calls, as it does unless everything that is paid for has a price."""
    unpriced = [one.name for one in editors if one.price is None]
    unpriced += [model.public_name for model in models if model.url and None in (model.input_price, model.output_price)]
    if budget is not None:
        unit = f"calls to editors and judges, since {unpriced[0]} has no price" if unpriced else "money"
        notice(f"The budget of {budget:g} counts {unit}.")
    return bool(unpriced)


def drafts_within(budget: float, due: Due, editors: Sequence[PilotEditor], *, in_calls: bool) -> int | None:
    """How many edits each editor may make, so that enough is left to judge them. None if the budget covers all."""
    if in_calls:
        owed, wanted = due.judging_made.calls, sum(due.edits.values()) + due.judging_new.calls
    else:
        owed, wanted = due.judging_made.cost or 0, (edit_cost(editors, due.edits) or 0) + (due.judging_new.cost or 0)
    if not wanted or owed + wanted <= budget:
        return None
    # At least one, or outputs that a judge always fails on could take every run's budget.
    return max(1, math.floor(max(due.edits.values()) * (budget - owed) / wanted))
