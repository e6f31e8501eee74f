"""What a reader should know before trusting a leaderboard."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean, median

from ..protocols import protocol_named
from ..results import Results, SampleResult, Vote
from ..summary import Leaderboard
from .figures import listed
from .leaderboard import OVERALL
from .opening import control_words
from .standing import Standing

_IDLE = 0.002  # of the picture; in results with no flags, an output that changed less made no edit
_MANY_IDLE = 0.2
_FEW_IDLERS = 2  # models; more share one warning
_PINNED = re.compile(r"@[0-9a-f]{7,}$")  # a model that runs in this process, and would say the same again
_FEW_CLUSTERS = 20
_FEWEST_TO_LEAD = 5  # scored samples
# What protocols and default rubrics call these two dimensions.
_CONSISTENCY = ("VC", "preservation", "consistency", "visual consistency")
_FOLLOWING = ("IF", "execution", "reasoning", "instruction following")
# Measured by `benchmarks/bench_judge.py`; docs/measurements.md has the method.
_SMALL_JUDGE = "HuggingFaceTB/SmolVLM-500M-Instruct"


def judge_cautions(judges: Sequence[str], protocols: Iterable[str]) -> Iterator[str]:
    """Warn of judges that are known to be weak. Judges and protocols go by their names."""
    weaknesses = dict.fromkeys(protocol_named(name).small_judge_caution for name in sorted(protocols))
    for name in judges:
        if "SmolVLM" in name:
            yield f"{name} is a very small judge. Use it to try things out, not to report scores."
        if name.partition("@")[0] == _SMALL_JUDGE:
            yield from filter(None, weaknesses)


def cautions(results: Results, boards: Sequence[Leaderboard]) -> Iterator[str]:
    plan = results.plan
    yield from plan.remarks
    for protocol in plan.protocols.values():
        yield from protocol.remarks()
    if plan.release.preview:
        yield "This release is a preview, with samples that nobody has reviewed."
    yield from judge_cautions([judge.name for judge in results.conditions.judges], plan.protocols)
    clusters = len({case.cluster for case in plan.cases})
    if clusters < _FEW_CLUSTERS:
        images = "source images" if clusters > 1 else "source image"
        yield f"The intervals rest on only {clusters} {images}, so take them as rough."
    standings = [Standing(results, board) for board in boards]
    yield from _small_boards(standings)
    reasons = Counter(row.reason for row in results.judged if row.status == "unscored")
    if reasons:
        retry = ", and the next run retries failures" if _can_retry(results) else ""
        yield (
            f"Unscored outputs: {reasons.total():,}. They are left out{retry}. "
            f"Most often: {reasons.most_common(1)[0][0].rstrip('.')}."
        )
    yield from _lacking_votes(results)
    yield from _slot_preference(results.votes)
    yield from (board.note for board in boards if board.note)
    yield from _editing_too_little(results, boards)
    yield from _blanks(results)
    for standing in standings:
        if standing.board.protocol != OVERALL:
            yield from _beaten_by_controls(standing)


def _small_boards(standings: Sequence[Standing]) -> Iterator[str]:
    """The opening speaks for the headline leaderboard, and for all if it says that even that has too few photos."""
    small = [standing for standing in standings[1:] if standing.has_too_few_photos]
    if small and not standings[0].has_too_few_photos:
        boards = listed([f"{standing.board.title} ({standing.photos()})" for standing in small])
        fewest = min(standing.fewest_photos for standing in small)
        yield f"Too few photos for any gap to be real under {boards}: even a clean sweep takes {fewest}."


def _can_retry(results: Results) -> bool:
    """Whether some unscored output lacks an answer that a judge may give on another run."""
    plan = results.plan
    judges = results.conditions.judges
    if all(judge.brief and _PINNED.search(judge.name) for judge in judges):
        return False
    undecided = {vote.sample for vote in results.votes if vote.winner is None}
    for row in results.judged:
        if row.status != "unscored":
            continue
        if plan.protocols[row.protocol].compares_pairs:
            lacks_answers = row.sample in undecided
        else:
            items = plan.items(plan.by_id[row.sample])
            due = [item for item in items for judge in judges if judge.covers(item.dimension)]
            lacks_answers = len(row.answers) < len(due)
        if lacks_answers:
            return True
    return False


def typical_change(results: Results, model: str) -> float | None:
    """The median share of a picture that a model changes."""
    changes = [row.change for row in results.by_model[model].values() if row.change is not None]
    return median(changes) if changes else None


def _is_idle(row: SampleResult) -> bool:
    return row.flag == "no-op" if row.frame else (row.change or 0) < _IDLE


def _blanks(results: Results) -> Iterator[str]:
    blanks = Counter(row.model for row in results.judged if row.flag == "blank")
    if blanks:
        models = listed([f"{model} ({number:,})" for model, number in blanks.most_common()])
        yield f"Blank outputs: {models}. A safety checker may have blacked them out."


def _lacking_votes(results: Results) -> Iterator[str]:
    votes = results.votes
    lost = len([vote for vote in votes if vote.winner is None])
    if lost:
        yield f"{lost:,} of {len(votes):,} votes do not count, since the judge failed in one order or both."
    protocols = results.plan.protocols
    entrants = Counter(row.sample for row in results.judged if row.output and protocols[row.protocol].compares_pairs)
    possible = sum(count * (count - 1) // 2 for count in entrants.values())
    played = len({(vote.sample, frozenset((vote.model_a, vote.model_b))) for vote in votes if not vote.forfeit})
    if played < possible:
        yield f"The ratings rest on {played:,} of {possible:,} possible comparisons. Evaluate to add more."


def _slot_preference(votes: Sequence[Vote]) -> Iterator[str]:
    winners = {
        (vote.sample, vote.dimension, vote.judge, vote.model_a, vote.model_b): vote.winner
        for vote in votes
        if vote.winner and not vote.forfeit
    }
    same_slot = 0
    for (sample, dimension, judge, first, second), slot in winners.items():
        if slot != "tie" and winners.get((sample, dimension, judge, second, first)) == slot:
            same_slot += 1
    if same_slot > len(winners) / 2:
        yield f"In {same_slot / len(winners):.0%} of comparisons the judge chose one slot in both orders."


def _editing_too_little(results: Results, boards: Sequence[Leaderboard]) -> Iterator[str]:
    """Consistency questions reward a model that changes nothing."""
    typical = {model: change for model in results.editors if (change := typical_change(results, model)) is not None}
    only_consistent = _leaders(boards, _CONSISTENCY) - _leaders(boards, _FOLLOWING)
    idlers: dict[str, float] = {}
    for model, change in typical.items():
        idle = fmean(_is_idle(row) for row in results.by_model[model].values() if row.change is not None)
        others = [value for other, value in typical.items() if other != model]
        if idle >= _MANY_IDLE:
            idlers[model] = idle
        elif others and change < median(others) / 3 and model in only_consistent:
            yield (
                f"{model} may score by editing too little: it leads in consistency, and changes {change:.1%} of a "
                f"picture where a typical other model changes {median(others):.1%}."
            )
    if len(idlers) > _FEW_IDLERS:
        models = listed([f"{model} ({idlers[model]:.0%})" for model in sorted(idlers, key=lambda name: -idlers[name])])
        yield f"{models} may score by editing too little: that many of their outputs look just like their source."
    else:
        for model, idle in idlers.items():
            yield f"{model} may score by editing too little: {idle:.0%} of its outputs look just like their source."


def _leaders(boards: Sequence[Leaderboard], dimensions: Sequence[str]) -> set[str]:
    """The models that have the best score in any of these dimensions, on any leaderboard."""
    leaders = set()
    for board in boards:
        rows = [row for row in board.models if not row.control and row.scored >= _FEWEST_TO_LEAD]
        for name in dimensions:
            scores = {row.model: score for row in rows if (score := row.dimensions.get(name)) is not None}
            leaders.update(model for model, score in scores.items() if score == max(scores.values()))
    return leaders


def _beaten_by_controls(standing: Standing) -> Iterator[str]:
    board = standing.board
    rows = [board.as_ranked(row) for row in board.models]
    editors = {row.model: row.score for row in rows if row.score is not None and not row.control}
    controls = {row.model: row.score for row in rows if row.score is not None and row.control}
    really_ahead = {(gap.better, gap.worse) for gap in board.comparisons if gap.real}
    for control, control_score in controls.items():
        what = control_words(control)
        behind = [model for model, score in editors.items() if score <= control_score]
        if behind:
            yield f"Under {board.title}, {what} scores at least as well as {listed(behind)}."
        unsure = [model for model in editors if model not in behind and (model, control) not in really_ahead]
        if unsure and not standing.has_too_few_photos:
            yield f"Under {board.title}, the lead of {listed(unsure)} over {what} could be chance."
