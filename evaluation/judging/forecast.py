"""Estimating what a run would still ask, without writing out every request."""

import random
from collections.abc import Sequence
from itertools import combinations

from ...core.models import Request
from ...core.models.spending import Usage
from ..benchmarks.cases import Case
from ..benchmarks.outputs import Outputs
from ..benchmarks.plan import Plan
from ..protocols.sheets import Sheet
from .panel import Judge, JudgePanel, is_postponed
from .tournament import ASKED, match_fact

# Up to this many outputs or matches are looked up one by one. Of more, a seeded sample stands for the rest.
_LOOKED_UP = 1200
_LEAST_IN_A_SAMPLE = 50

Job = tuple[Case, tuple[str, ...]]  # a sample, with one output to score or two to compare


def forecast(plan: Plan, outputs: Outputs, panel: JudgePanel) -> Usage:
    """What a run with no budget would still ask."""
    groups = [group for group in (*_by_model(plan, outputs), *_matches(plan, outputs, panel)) if group]
    is_small = sum(map(len, groups)) <= _LOOKED_UP
    size = _LOOKED_UP if is_small else max(_LOOKED_UP // len(groups), _LEAST_IN_A_SAMPLE)
    total = Usage()
    for judge in panel.judges:
        counted: set[Request] = set()
        for group in groups:
            sample = random.Random(0).sample(group, min(size, len(group)))
            usage = Usage()
            for request, sheet in _unanswered(plan, judge, sample).items():
                if request not in counted:  # A run sends each request once, whoever's output it shows.
                    counted.add(request)
                    usage += judge.usage_of(sheet, batch=panel.spending.batch)
            total += _scaled(usage, len(group) / len(sample))
    return total


def _by_model(plan: Plan, outputs: Outputs) -> list[list[Job]]:
    """The outputs that are judged singly. Those of one model are mostly all judged already, or all new."""
    cases = [case for case in plan.cases if not plan.protocol_of(case).compares_pairs]
    return [[(case, (assets[case.id],)) for case in cases if case.id in assets] for assets in outputs.assets.values()]


def _matches(plan: Plan, outputs: Outputs, panel: JudgePanel) -> list[list[Job]]:
    """The matches that a run has put to a judge before, and those that none has."""
    asked = panel.db.facts_named(ASKED)
    earlier: list[Job] = []
    new: list[Job] = []
    for case in plan.cases:
        if plan.protocol_of(case).compares_pairs:
            handed_in = sorted(assets[case.id] for assets in outputs.assets.values() if case.id in assets)
            for pair in dict.fromkeys(combinations(handed_in, 2)):
                group = earlier if match_fact(*pair) in asked else new
                group.append((case, pair))
    return [earlier, new]


def _unanswered(plan: Plan, judge: Judge, jobs: Sequence[Job]) -> dict[Request, Sheet]:
    verdicts = judge.stored(sheet for job in jobs for sheet in _sheets(plan, job, judge))
    return {plan.request(sheet): sheet for sheet, verdict in verdicts.items() if is_postponed(verdict)}


def _sheets(plan: Plan, job: Job, judge: Judge) -> list[Sheet]:
    case, outputs = job
    if len(outputs) == 1:
        return judge.sheets(case, outputs[0])
    orders = (outputs, outputs[::-1])
    items = [item for item in plan.items(case) if judge.settings.covers(item.dimension)]
    return [plan.comparison(case, item, a, b, brief=judge.brief) for item in items for a, b in orders]


def _scaled(usage: Usage, factor: float) -> Usage:
    return Usage(
        calls=round(usage.calls * factor),
        input_tokens=round(usage.input_tokens * factor),
        output_tokens=round(usage.output_tokens * factor),
        cost=None if usage.cost is None else usage.cost * factor,
    )
