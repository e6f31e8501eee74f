"""The pairwise protocol: two models' outputs on one sample are a match, judged on each dimension in both orders."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ...core.formats.hashing import digest, draw
from ..benchmarks.plan import Case, Plan
from ..protocols.sheets import Sheet, comparison, items_of
from ..results import Vote
from ..statistics.matchmaking import allot
from .panel import Failure, Judge, JudgePanel, Verdicts

_ROUNDS = 8  # in which a budget is spent, each chosen in the light of those before


@dataclass(frozen=True)
class Match:
    case: Case
    models: tuple[str, str]
    outputs: tuple[str | None, str | None]

    @property
    def is_forfeit(self) -> bool:
        return None in self.outputs

    @property
    def mark(self) -> str:
        """Stored once it is asked, so that a run under a budget need not look up the replies to all others."""
        return "match:" + "".join(sorted((output or "")[:12] for output in self.outputs))


class Tournament:
    def __init__(
        self, plan: Plan, cases: Sequence[Case], assets: Mapping[str, Mapping[str, str]], panel: JudgePanel
    ) -> None:
        self._plan, self._panel = plan, panel
        self._items = {case.id: items_of(plan, case) for case in cases}
        # Models are ordered by their outputs, and matches by a hash of them, so that names steer nothing.
        entered = (model for model, own in assets.items() if any(case.id in own for case in cases))
        self._models = sorted(entered, key=lambda model: (digest(assets[model]), model))
        forfeits = plan.judging["failures"]["missing"] == "lowest"
        self._matches: dict[tuple[str, str], list[Match]] = {}
        for pair in combinations(self._models, 2):
            matches = (Match(c, pair, (assets[pair[0]].get(c.id), assets[pair[1]].get(c.id))) for c in cases)
            self._matches[pair] = sorted(
                (m for m in matches if self._items[m.case.id] and (any if forfeits else all)(m.outputs)),
                key=lambda match: draw(0, match.case.id, match.outputs),
            )
        self._votes: dict[int, list[Vote]] = {}  # of each match that was put to the judges, by its `id`

    def sheets(self, judge: Judge, matches: Sequence[Match] | None = None) -> list[Sheet]:
        matches = self._real() if matches is None else matches
        return [sheet for match in matches for pair in self._sheets(judge, match) for sheet in pair]

    def play(self) -> list[Vote]:
        """All matches or, under a budget, those that are stored and the most telling of the rest."""
        if self._panel.budget.limit is None:
            self._ask(self._real())
        elif self._real():
            self._within_budget()
        return [vote for pair in self._matches for vote in self._votes_of(pair)]

    def _real(self) -> list[Match]:
        return [match for own in self._matches.values() for match in own if not match.is_forfeit]

    def _within_budget(self) -> None:
        panel, pairs = self._panel, [pair for pair, own in self._matches.items() if own]
        asked = {name for (name,) in panel.db.rows("SELECT name FROM facts WHERE name LIKE 'match:%'")}
        earlier = [match for match in self._real() if match.mark in asked]
        self._record(earlier, {judge.name: judge.stored(self.sheets(judge, earlier)) for judge in panel.judges})
        due = {pair: [m for m in self._matches[pair] if not (m.is_forfeit or id(m) in self._votes)] for pair in pairs}
        rounds = 1 if panel.spending.batch else _ROUNDS
        numbers = np.array([[*map(self._models.index, pair)] for pair in pairs])
        for number in range(rounds):
            if panel.budget.exhausted or not (waiting := [own[0] for own in due.values() if own]):
                break
            price = max(float(np.mean([*map(self._price, waiting)])), 1e-12)
            affordable = int(((panel.budget.limit or 0) - panel.budget.spent) / price + 1e-9)
            wins = np.array([self._points(pair) for pair in pairs])
            left = np.array([len(due[pair]) for pair in pairs])
            votes_each = len(self._items[waiting[0].case.id])
            given = allot(numbers, wins, left, votes_each, min(-(-affordable // (rounds - number)), int(left.sum())))
            self._ask([match for pair, count in zip(pairs, given, strict=True) for match in due[pair][:count]])
            due = {pair: due[pair][count:] for pair, count in zip(pairs, given, strict=True)}
        panel.budget.exhausted |= any(due.values())

    def _votes_of(self, pair: tuple[str, str]) -> list[Vote]:
        """Forfeits count only as far as the pair's other matches do, or they would outweigh them."""
        real = [match for match in self._matches[pair] if not match.is_forfeit]
        forfeits = [match for match in self._matches[pair] if match.is_forfeit]
        judged = [self._votes[id(match)] for match in real if id(match) in self._votes]
        counted = sum(sum(bool(vote.winner) for vote in own) / len(own) for own in judged)
        kept = forfeits[: round(len(forfeits) * counted / len(real))] if real else forfeits
        return [*(vote for own in judged for vote in own), *(vote for match in kept for vote in self._cast(match, {}))]

    def _points(self, pair: tuple[str, str]) -> tuple[float, float]:
        """Half a point for each vote, since the two orders of a comparison are far from independent."""
        votes = [vote for vote in self._votes_of(pair) if vote.winner]
        ours = sum(vote.points_of(pair[0]) for vote in votes)
        return ours / 2, (len(votes) - ours) / 2

    def _price(self, match: Match) -> float:
        return sum(judge.price_of(sheet) for judge in self._panel.judges for sheet in self.sheets(judge, [match]))

    def _ask(self, matches: Sequence[Match]) -> None:
        # By sample, since the embedded model keeps only its latest images encoded.
        matches = sorted(matches, key=lambda match: draw(0, "order", match.case.id))
        self._panel.db.run_many("INSERT OR IGNORE INTO facts VALUES (?, 'true')", ((m.mark,) for m in matches))
        self._record(matches, self._panel.answer(matches, self.sheets, "Comparing"), keep_waiting=True)

    def _record(
        self, matches: Sequence[Match], verdicts: Mapping[str, Verdicts], *, keep_waiting: bool = False
    ) -> None:
        for match in matches:
            own = (verdicts[judge.name][sheet] for judge in self._panel.judges for sheet in self.sheets(judge, [match]))
            if keep_waiting or not any(isinstance(verdict, Failure) and verdict.postponed for verdict in own):
                self._votes[id(match)] = list(self._cast(match, verdicts))

    def _sheets(self, judge: Judge, match: Match) -> list[tuple[Sheet, Sheet]]:
        first, second = match.outputs
        if not (first and second):
            return []
        return [
            (
                comparison(self._plan, match.case, item, first, second, brief=judge.brief),
                comparison(self._plan, match.case, item, second, first, brief=judge.brief),
            )
            for item in self._items[match.case.id]
        ]

    def _cast(self, match: Match, known: Mapping[str, Verdicts]) -> Iterator[Vote]:
        """A dimension counts only if every judge answered in both orders. Otherwise a position bias would leak in."""
        case, judges = match.case, self._panel.judges
        sheets = {judge.name: self._sheets(judge, match) for judge in judges}
        for number, item in enumerate(self._items[case.id]):
            seats = [(judge.name, order) for judge in judges for order in (0, 1)]
            verdicts = [] if match.is_forfeit else [known[j][sheets[j][number][order]] for j, order in seats]
            failure = next((verdict for verdict in verdicts if isinstance(verdict, Failure)), None)
            for seat, (judge, order) in enumerate(seats):
                where = case.id, case.cluster, item.dimension, match.models[order], match.models[1 - order]
                if match.is_forfeit:
                    yield Vote(*where, "a" if match.outputs[order] else "b", judge, "an output is missing", True)
                elif failure or isinstance(verdict := verdicts[seat], Failure):
                    yield Vote(*where, None, judge, failure.reason if failure else "")
                else:
                    yield Vote(*where, verdict[0].answer.lower(), judge, verdict[0].evidence)
