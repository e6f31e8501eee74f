"""The pairwise protocol: two models' outputs on one sample are a match, judged on each dimension in both orders."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..core.hashing import digest, draw
from .jury import Failure, Judge, Jury, Verdicts
from .matchmaking import allot
from .plan import Case, Plan
from .results import Vote
from .sheets import Sheet, comparison, items_of

_ROUNDS = 8  # in which a budget is spent, each chosen in the light of those before


@dataclass(frozen=True)
class Match:
    case: Case
    models: tuple[str, str]
    outputs: tuple[str | None, str | None]

    @property
    def is_forfeit(self) -> bool:
        return None in self.outputs


class Tournament:
    def __init__(self, plan: Plan, cases: Sequence[Case], assets: Mapping[str, Mapping[str, str]], jury: Jury) -> None:
        self._plan, self._jury = plan, jury
        self._items = {case.id: items_of(plan, case) for case in cases}
        # Models are ordered by their outputs, and matches by a hash of them, so that names steer nothing.
        self._models = sorted(assets, key=lambda model: (digest(assets[model]), model))
        forfeits = plan.judging["failures"]["missing"] == "lowest"
        self._matches: dict[tuple[str, str], list[Match]] = {}
        for pair in combinations(self._models, 2):
            matches = (Match(c, pair, (assets[pair[0]].get(c.id), assets[pair[1]].get(c.id))) for c in cases)
            self._matches[pair] = sorted(
                (m for m in matches if self._items[m.case.id] and (any if forfeits else all)(m.outputs)),
                key=lambda match: draw(0, match.case.id, match.outputs),
            )
        self._verdicts: dict[str, Verdicts] = {judge.name: {} for judge in jury.judges}

    def sheets(self, judge: Judge, matches: Sequence[Match] | None = None) -> list[Sheet]:
        matches = [match for own in self._matches.values() for match in own] if matches is None else matches
        return [sheet for match in matches for pair in self._sheets(judge, match) for sheet in pair]

    def play(self) -> list[Vote]:
        """All matches or, under a budget, those that are stored and the most telling of the rest."""
        matches = [match for own in self._matches.values() for match in own]
        if self._jury.budget.limit is None:
            self._ask(matches)
        else:
            matches = self._within_budget()
        return [vote for match in matches for vote in self._votes(match)]

    def _within_budget(self) -> list[Match]:
        jury, pairs = self._jury, [pair for pair, own in self._matches.items() if own]
        for judge in jury.judges:
            self._verdicts[judge.name] |= judge.stored(self.sheets(judge))
        due = {pair: [match for match in self._matches[pair] if self._is_due(match)] for pair in pairs}
        rounds = 1 if jury.spending.batch else _ROUNDS
        numbers = np.array([[*map(self._models.index, pair)] for pair in pairs])
        for number in range(rounds):
            if jury.budget.exhausted or not (waiting := [own[0] for own in due.values() if own]):
                break
            price = max(float(np.mean([*map(self._price, waiting)])), 1e-12)
            affordable = int(((jury.budget.limit or 0) - jury.budget.spent) / price + 1e-9)
            wins = np.array([self._points(pair) for pair in pairs])
            left = np.array([len(due[pair]) for pair in pairs])
            votes_each = len(self._items[waiting[0].case.id])
            given = allot(numbers, wins, left, votes_each, min(-(-affordable // (rounds - number)), int(left.sum())))
            self._ask([match for pair, count in zip(pairs, given, strict=True) for match in due[pair][:count]])
            due = {pair: due[pair][count:] for pair, count in zip(pairs, given, strict=True)}
        return [match for pair in pairs for match in self._played(pair)]

    def _played(self, pair: tuple[str, str]) -> list[Match]:
        """Forfeits count as far as the pair's matches were played, or they would outweigh the judged ones."""
        matches = self._matches[pair]
        unplayed = [not match.is_forfeit and self._is_due(match) for match in matches]
        reached = unplayed.index(True) if any(unplayed) else len(matches)
        return [m for place, m in enumerate(matches) if (place < reached if m.is_forfeit else not unplayed[place])]

    def _points(self, pair: tuple[str, str]) -> tuple[float, float]:
        """Half a point for each vote, since the two orders of a comparison are far from independent."""
        votes = [vote for match in self._played(pair) for vote in self._votes(match) if vote.winner]
        ours = sum(vote.points_of(pair[0]) for vote in votes)
        return ours / 2, (len(votes) - ours) / 2

    def _price(self, match: Match) -> float:
        return sum(
            self._jury.budget.price(judge.usage_of(sheet, batch=self._jury.spending.batch))
            for judge in self._jury.judges
            for sheet in self.sheets(judge, [match])
        )

    def _is_due(self, match: Match) -> bool:
        return any(
            isinstance(verdict := self._verdicts[judge.name][sheet], Failure) and verdict.postponed
            for judge in self._jury.judges
            for sheet in self.sheets(judge, [match])
        )

    def _ask(self, matches: Sequence[Match]) -> None:
        # The embedded model keeps only its latest images encoded.
        matches = sorted(matches, key=lambda match: match.case.id)
        for judge in self._jury.judges:
            self._verdicts[judge.name] |= judge.answer(self.sheets(judge, matches), "Comparing")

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

    def _votes(self, match: Match) -> Iterator[Vote]:
        """A dimension counts only if every judge answered in both orders. Otherwise a position bias would leak in."""
        case, judges = match.case, self._jury.judges
        sheets = {judge.name: self._sheets(judge, match) for judge in judges}
        for number, item in enumerate(self._items[case.id]):
            seats = [(judge.name, order) for judge in judges for order in (0, 1)]
            verdicts = [] if match.is_forfeit else [self._verdicts[j][sheets[j][number][order]] for j, order in seats]
            failure = next((verdict for verdict in verdicts if isinstance(verdict, Failure)), None)
            for seat, (judge, order) in enumerate(seats):
                where = case.id, case.cluster, item.dimension, match.models[order], match.models[1 - order]
                if match.is_forfeit:
                    yield Vote(*where, "a" if match.outputs[order] else "b", judge, "an output is missing", True)
                elif failure or isinstance(verdict := verdicts[seat], Failure):
                    yield Vote(*where, None, judge, failure.reason if failure else "")
                else:
                    yield Vote(*where, verdict[0].answer.lower(), judge, verdict[0].evidence)
