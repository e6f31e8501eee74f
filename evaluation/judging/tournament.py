"""Comparing in pairs: two models' outputs on one sample are a match, judged on each dimension in both orders."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ...core.formats.hashing import digest, draw
from ..benchmarks.cases import Case
from ..benchmarks.plan import Plan
from ..protocols.sheets import Item, Sheet
from ..results import Vote
from ..statistics.matchmaking import allot
from .panel import Failure, Judge, JudgePanel, Verdicts, is_postponed

_ROUNDS = 8  # in which a budget is spent, each chosen in the light of those before
_ORDERS = (0, 1)  # which of a match's two models has slot A
ASKED = "match:"

Rivals = tuple[str, str]  # two models


def match_fact(first: str, second: str) -> str:
    """The fact that is stored once two outputs are compared, so that a run need not look up replies to all others."""
    return ASKED + "".join(sorted((first[:12], second[:12])))


@dataclass(frozen=True, eq=False)
class Match:
    """Two models on one sample. Either may have handed nothing in."""

    case: Case
    models: Rivals
    outputs: tuple[str | None, str | None]

    @property
    def is_forfeit(self) -> bool:
        return None in self.outputs

    @property
    def fact_name(self) -> str:
        return match_fact(self.outputs[0] or "", self.outputs[1] or "")

    def vote(self, item: Item, order: int, judge: str, winner: str | None, evidence: str) -> Vote:
        model_a, model_b = self.models[order], self.models[1 - order]
        case = self.case
        return Vote(case.id, case.cluster, item.dimension, model_a, model_b, winner, judge, evidence, self.is_forfeit)


class Tournament:
    """Has a panel judge every match or, under a budget, the most telling ones."""

    def __init__(
        self, plan: Plan, cases: Sequence[Case], assets: Mapping[str, Mapping[str, str]], panel: JudgePanel
    ) -> None:
        """`assets` are the outputs, by model and sample."""
        self._plan = plan
        self._panel = panel
        self._items = {case.id: plan.items(case) for case in cases}
        # Models are ordered by their outputs, and matches by a hash of them, so that names steer nothing.
        entered = [model for model, outputs in assets.items() if any(case.id in outputs for case in cases)]
        self._models = sorted(entered, key=lambda model: (digest(assets[model]), model))
        self._matches = {rivals: self._schedule(rivals, cases, assets) for rivals in combinations(self._models, 2)}
        self._votes: dict[Match, list[Vote]] = {}  # of each match that was put to the judges

    def sheets(self, judge: Judge, matches: Sequence[Match]) -> list[Sheet]:
        """What a judge is asked about these matches."""
        sheets = []
        for match in matches:
            for item in self._items[match.case.id]:
                if judge.settings.covers(item.dimension):
                    sheets += [self._sheet(judge, match, item, order) for order in _ORDERS]
        return sheets

    def play(self) -> list[Vote]:
        """Judge all matches or, under a budget, take those that are stored and add the most telling of the rest."""
        if self._panel.budget.limit is None:
            self._ask(self._contested())
        elif self._contested():
            self._recall_stored()
            self._spend_budget()
        return [vote for rivals in self._matches for vote in self._votes_between(rivals)]

    def _schedule(self, rivals: Rivals, cases: Sequence[Case], assets: Mapping[str, Mapping[str, str]]) -> list[Match]:
        forfeits_count = self._plan.judging.failures.missing == "lowest"
        matches = []
        for case in cases:
            outputs = assets[rivals[0]].get(case.id), assets[rivals[1]].get(case.id)
            if self._items[case.id] and (all(outputs) or (forfeits_count and any(outputs))):
                matches.append(Match(case, rivals, outputs))
        return sorted(matches, key=lambda match: draw(0, match.case.id, match.outputs))

    def _contested(self) -> list[Match]:
        """The matches that need a judge."""
        every = (match for matches in self._matches.values() for match in matches)
        return [match for match in every if not match.is_forfeit]

    def _recall_stored(self) -> None:
        judges = self._panel.judges
        asked = self._panel.db.facts_named(ASKED)
        earlier = [match for match in self._contested() if match.fact_name in asked]
        verdicts = {judge.name: judge.stored(self.sheets(judge, earlier)) for judge in judges}
        for match in earlier:
            replies = (verdicts[judge.name][sheet] for judge in judges for sheet in self.sheets(judge, [match]))
            if not any(map(is_postponed, replies)):
                self._votes[match] = list(self._cast(match, verdicts))

    def _spend_budget(self) -> None:
        budget = self._panel.budget
        due = {
            rivals: [match for match in matches if not match.is_forfeit and match not in self._votes]
            for rivals, matches in self._matches.items()
            if matches
        }
        for rounds_left in range(1 if self._panel.spending.batch else _ROUNDS, 0, -1):
            if budget.exhausted or not any(due.values()):
                break
            chosen = []
            for rivals, count in self._allot(due, rounds_left).items():
                chosen += due[rivals][:count]
                due[rivals] = due[rivals][count:]
            self._ask(chosen)
        if any(due.values()):
            budget.exhausted = True

    def _allot(self, due: Mapping[Rivals, Sequence[Match]], rounds_left: int) -> dict[Rivals, int]:
        """Share one round's part of the budget out, as a number of matches for each pair of models."""
        budget = self._panel.budget
        next_up = [matches[0] for matches in due.values() if matches]
        price = max(float(np.mean([self._price(match) for match in next_up])), 1e-12)
        affordable = int(((budget.limit or 0) - budget.spent) / price + 1e-9)
        left = np.array([len(matches) for matches in due.values()])
        counts = allot(
            pairs=np.array([[self._models.index(model) for model in rivals] for rivals in due]),
            wins=np.array([self._points(rivals) for rivals in due]),
            left=left,
            votes_each=len(self._items[next_up[0].case.id]),
            count=min(math.ceil(affordable / rounds_left), int(left.sum())),
        )
        return dict(zip(due, counts.tolist(), strict=True))

    def _votes_between(self, rivals: Rivals) -> list[Vote]:
        """Forfeits count only as far as the pair's other matches do, or they would outweigh them."""
        contested = [match for match in self._matches[rivals] if not match.is_forfeit]
        forfeits = [match for match in self._matches[rivals] if match.is_forfeit]
        judged = [self._votes[match] for match in contested if match in self._votes]
        if contested:
            counted = sum(len([vote for vote in votes if vote.winner]) / len(votes) for votes in judged)
            forfeits = forfeits[: round(len(forfeits) * counted / len(contested))]
        return [vote for votes in (*judged, *map(self._forfeit, forfeits)) for vote in votes]

    def _points(self, rivals: Rivals) -> tuple[float, float]:
        """Half a point for each vote, since the two orders of a comparison are far from independent."""
        votes = [vote for vote in self._votes_between(rivals) if vote.winner]
        first = sum(vote.points_of(rivals[0]) for vote in votes)
        return first / 2, (len(votes) - first) / 2

    def _price(self, match: Match) -> float:
        return sum(judge.price_of(sheet) for judge in self._panel.judges for sheet in self.sheets(judge, [match]))

    def _ask(self, matches: Sequence[Match]) -> None:
        # By sample, since the embedded model keeps only its latest images encoded.
        matches = sorted(matches, key=lambda match: draw(0, "order", match.case.id))
        with self._panel.db.transaction():
            for match in matches:
                self._panel.db.set_fact(match.fact_name, True)
        verdicts = self._panel.answer(matches, self.sheets, "Comparing")
        for match in matches:
            self._votes[match] = list(self._cast(match, verdicts))

    def _sheet(self, judge: Judge, match: Match, item: Item, order: int) -> Sheet:
        first, second = match.outputs[order], match.outputs[1 - order]
        assert first and second
        return self._plan.comparison(match.case, item, first, second, brief=judge.brief)

    def _seats(self, item: Item) -> list[tuple[Judge, int]]:
        """Each judge of the item's dimension votes once in each order."""
        judges = [judge for judge in self._panel.judges if judge.settings.covers(item.dimension)]
        return [(judge, order) for judge in judges for order in _ORDERS]

    def _cast(self, match: Match, verdicts: Mapping[str, Verdicts]) -> Iterator[Vote]:
        """A dimension counts only if all its judges answered in both orders, or a position bias would leak in."""
        for item in self._items[match.case.id]:
            seats = self._seats(item)
            replies = [verdicts[judge.name][self._sheet(judge, match, item, order)] for judge, order in seats]
            failures = [reply for reply in replies if isinstance(reply, Failure)]
            for (judge, order), reply in zip(seats, replies, strict=True):
                if failures or isinstance(reply, Failure):
                    yield match.vote(item, order, judge.name, None, failures[0].reason)
                else:
                    yield match.vote(item, order, judge.name, reply[0].answer.lower(), reply[0].evidence)

    def _forfeit(self, match: Match) -> Iterator[Vote]:
        for item in self._items[match.case.id]:
            for judge, order in self._seats(item):
                yield match.vote(item, order, judge.name, "a" if match.outputs[order] else "b", "an output is missing")
