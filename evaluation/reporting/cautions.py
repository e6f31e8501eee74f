"""What a reader should know before trusting a leaderboard."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median

from ..benchmarks.controls import UNCHANGED
from ..results import Results
from .leaderboard import OVERALL, Leaderboard

IDLE = 0.002  # an output in which less than this share of the picture changed made no edit
_MANY_IDLE = 0.2
_FEW_CLUSTERS = 20
_CONSISTENCY = ("VC", "preservation", "consistency", "visual consistency")
_FOLLOWING = ("IF", "execution", "reasoning", "instruction following")
# Measured by `benchmarks/bench_judge.py`; docs/measurements.md has the method.
_SMALL_JUDGE = "HuggingFaceTB/SmolVLM-500M-Instruct"
_WEAK_AT = {
    "rubric": "in a test it gave a true edit 5.0, and no edit at all 4.9",
    "pairwise": "in a test it chose slot A in all 180 votes",
}


def judge_cautions(judges: Sequence[str], protocols: Sequence[str]) -> Iterator[str]:
    for name in judges:
        if "SmolVLM" in name:
            yield f"{name} is a very small judge. Use it to try things out, not to report scores."
        if name.partition("@")[0] == _SMALL_JUDGE:
            if set(protocols) & {"checklist", "atomic"}:
                yield "Its answers on consistency are near chance: in a test it passed 6 of 10 untouched images."
            yield from (f"It is too weak for the {p} protocol: {_WEAK_AT[p]}." for p in protocols if p in _WEAK_AT)


def cautions(results: Results, boards: Sequence[Leaderboard]) -> Iterator[str]:
    plan = results.plan
    if plan.release.preview:
        yield "This release is a preview, with samples that nobody has reviewed."
    yield from judge_cautions([judge["name"] for judge in results.conditions["judges"]], list(plan.protocols))
    if (clusters := len({case.cluster for case in plan.cases})) < _FEW_CLUSTERS:
        yield f"The intervals rest on only {clusters} source image{'s' * (clusters > 1)}, so take them as rough."
    reasons = Counter(row.reason for row in results.judged if row.status == "unscored")
    if reasons:
        yield (
            f"Unscored outputs: {reasons.total():,}. They are left out, and the next run retries failures. "
            f"Most often: {reasons.most_common(1)[0][0].rstrip('.')}."
        )
    if lost := sum(vote.winner is None for vote in results.votes):
        yield f"{lost:,} of {len(results.votes):,} votes do not count, since the judge failed in one order or both."
    sizes = Counter(row.sample for row in results.judged if row.protocol == "pairwise" and row.output)
    played = len({(v.sample, frozenset((v.model_a, v.model_b))) for v in results.votes if not v.forfeit})
    if played < (possible := sum(size * (size - 1) // 2 for size in sizes.values())):
        yield f"The ratings rest on {played:,} of {possible:,} possible comparisons. Evaluate to add more."
    counted = {
        (v.sample, v.dimension, v.judge, v.model_a, v.model_b): v.winner
        for v in results.votes
        if v.winner and not v.forfeit
    }
    torn = sum(won != "tie" and counted.get((*key[:3], key[4], key[3])) == won for key, won in counted.items())
    if torn > len(counted) / 2:
        yield f"In {torn / len(counted):.0%} of comparisons the judge chose one slot in both orders."
    yield from (board.note for board in boards if board.note)
    yield from _too_little(results, boards)
    for board in boards:
        yield from _beaten_by_controls(board)


def typical_change(results: Results, model: str) -> float | None:
    return median(changes) if (changes := _changes(results, model)) else None


def _changes(results: Results, model: str) -> list[float]:
    return [row.change for row in results.by_model[model].values() if row.change is not None]


def _too_little(results: Results, boards: Sequence[Leaderboard]) -> Iterator[str]:
    """Consistency questions reward a model that changes nothing."""
    typical = {model: change for model in results.editors if (change := typical_change(results, model)) is not None}

    def leaders(dimensions: Sequence[str]) -> set[str]:
        columns = (
            [(m.dimensions.get(name), m) for m in b.models if not m.control] for b in boards for name in dimensions
        )
        scored = (
            [(score, line.model) for score, line in own if score is not None and line.scored >= 5] for own in columns
        )
        return {model for own in scored for score, model in own if score == max(own)[0]}

    most_consistent = leaders(_CONSISTENCY) - leaders(_FOLLOWING)
    for model, change in typical.items():
        changes = _changes(results, model)
        others = [value for other, value in typical.items() if other != model]
        if (idle := sum(value < IDLE for value in changes) / len(changes)) >= _MANY_IDLE:
            yield f"{model} may score by editing too little: {idle:.0%} of its outputs look just like their source."
        elif others and change < median(others) / 3 and model in most_consistent:
            yield (
                f"{model} may score by editing too little: it leads in consistency, and changes {change:.1%} of a "
                f"picture where a typical other model changes {median(others):.1%}."
            )


def _beaten_by_controls(board: Leaderboard) -> Iterator[str]:
    scored = [line for line in board.models if line.score is not None]
    for control in (line for line in scored if line.control and board.protocol != OVERALL):
        if behind := [m.model for m in scored if not m.control and (m.score or 0) <= (control.score or 0)]:
            what = "making no edit" if control.model == UNCHANGED else "an unrelated image"
            yield f"Under {board.protocol}, {what} scores at least as well as {', '.join(behind)}."
