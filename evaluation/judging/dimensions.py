"""A judge for each dimension: who answers what, and how their answers make one score."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from ...core.errors import EditwrightError, suggest
from ...core.settings import Judge
from ..benchmarks.plan import Plan
from ..protocols.sheets import Answer


def judges_needed(judges: Sequence[Judge], plan: Plan, *, is_whole: bool) -> list[Judge]:
    """The judges that have something to judge. It is an error if a dimension has none, or does not exist."""
    if not any(judge.dimensions for judge in judges):
        return list(judges)
    scored = _scored_dimensions(plan)
    if is_whole:  # A part may lack the tasks that have some dimension.
        _check_known(judges, scored | _scored_dimensions(plan.under(None)))
    uncovered = _uncovered(judges, scored)
    if uncovered:
        raise EditwrightError(
            f"No judge covers {_quoted(uncovered)}. Add that to a judge's `dimensions`, or leave out one judge's "
            "`dimensions`, so that it judges all."
        )
    return [judge for judge in judges if any(map(judge.covers, scored))]


def covering_all(judges: Sequence[Judge], plan: Plan) -> list[Judge]:
    """Give the first judge what no other covers. An audit asks questions that the run itself did not."""
    first, *others = judges
    uncovered = _uncovered(judges, _scored_dimensions(plan))
    return [first.model_copy(update={"dimensions": (*first.dimensions, *uncovered)}), *others]


def as_whole_judgements(answers: Sequence[Answer]) -> Sequence[Answer]:
    """Recast the answers of judges that share out the dimensions as those of judges that each answered everything.

    A protocol scores each judge's marks together, since one dimension may cap or multiply another. So each way to
    take one judge for every dimension counts as a judge. Dimensions that have the same judges stay together.
    """
    judges_of: dict[str, set[str]] = {}
    for answer in answers:
        judges_of.setdefault(answer.dimension, set()).add(answer.judge)
    group_of = {dimension: tuple(sorted(judges)) for dimension, judges in judges_of.items()}
    groups = sorted(set(group_of.values()))
    if len(groups) <= 1:
        return answers
    recast = []
    for number, team in enumerate(product(*groups)):
        chosen = dict(zip(groups, team, strict=True))
        for answer in answers:
            if answer.judge == chosen[group_of[answer.dimension]]:
                recast.append(replace(answer, judge=f"team {number}"))
    return recast


def _scored_dimensions(plan: Plan) -> set[str]:
    judged = (case for case in plan.cases if plan.protocol_of(case).needs_judge)
    return {item.dimension for case in judged for item in plan.items(case)}


def _uncovered(judges: Sequence[Judge], dimensions: set[str]) -> list[str]:
    return sorted(name for name in dimensions if not any(judge.covers(name) for judge in judges))


def _check_known(judges: Sequence[Judge], known: set[str]) -> None:
    for judge in judges:
        for name in judge.dimensions:
            if name not in known:
                raise EditwrightError(
                    f'{judge.public_name} is to judge "{name}", which is no dimension here.{suggest(name, known)} '
                    f"The dimensions are {_quoted(sorted(known))}."
                )


def _quoted(names: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
