"""Who is ahead on one leaderboard, and how many photos that rests on."""

import math
from dataclasses import dataclass
from functools import cached_property

from ..benchmarks.cases import Case
from ..results import Results
from ..statistics.intervals import Gap
from ..summary import Leaderboard, LeaderboardRow
from .leaderboard import OVERALL
from .photos_needed import fewest_photos


@dataclass(frozen=True)
class Standing:
    """A leaderboard beside its results. Rows have the figures that they are ranked by, and the best comes first."""

    results: Results
    board: Leaderboard

    @cached_property
    def models(self) -> list[LeaderboardRow]:
        """Those that have a score and are no controls."""
        return [row for row in self._scored if not row.control]

    @cached_property
    def controls(self) -> list[LeaderboardRow]:
        return [row for row in self._scored if row.control]

    @cached_property
    def leaders(self) -> list[LeaderboardRow]:
        """Several, if they tie."""
        return [row for row in self.models if math.isclose(row.score or 0, self.models[0].score or 0, abs_tol=1e-6)]

    @cached_property
    def rivals(self) -> list[LeaderboardRow]:
        """The other models that the first does not beat by a real gap."""
        return [row for row in self.models[1:] if not self.really_beats(row)]

    @cached_property
    def family(self) -> list[Gap]:
        """The gaps among the models, which are corrected together."""
        names = {row.model for row in self.models}
        return [gap for gap in self.board.comparisons if {gap.better, gap.worse} <= names and gap.p is not None]

    @property
    def fewest_photos(self) -> int:
        """The fewest with which any gap can be real."""
        return fewest_photos(len(self.family) or math.comb(len(self.models), 2) or 1)

    @property
    def has_too_few_photos(self) -> bool:
        has_gaps = bool(self.models) and len(self._scored) > 1
        return has_gaps and self.photos() < self.fewest_photos

    def gap_to(self, other: LeaderboardRow) -> Gap | None:
        """Between the first model and another. None if no sample counts for both."""
        return self._gaps.get(frozenset((self.models[0].model, other.model)))

    def really_beats(self, other: LeaderboardRow) -> bool:
        gap = self.gap_to(other)
        return gap is not None and gap.real and gap.worse == other.model

    def photos(self, gap: Gap | None = None) -> int:
        """The photos on which any model has a score, or both models of a gap."""
        if gap:
            cases = [case for case in self._cases if self._counts(gap.better, case) and self._counts(gap.worse, case)]
        else:
            cases = [case for case in self._cases if any(self._counts(row.model, case) for row in self.models)]
        return len({case.cluster for case in cases})

    def _counts(self, model: str, case: Case) -> bool:
        return self.results.by_model[model][case.id].score is not None

    @cached_property
    def _scored(self) -> list[LeaderboardRow]:
        return [row for row in map(self.board.as_ranked, self.board.models) if row.score is not None]

    @cached_property
    def _gaps(self) -> dict[frozenset[str], Gap]:
        return {frozenset((gap.better, gap.worse)): gap for gap in self.board.comparisons}

    @cached_property
    def _cases(self) -> list[Case]:
        plan, board = self.results.plan, self.board
        cases = list(plan.cases)
        if board.language:
            # The board of samples that have no language has words in its place.
            cases = [case for case in cases if case.language == board.language] or [
                case for case in cases if not case.language
            ]
        if board.protocol == OVERALL:
            return [case for case in cases if not plan.protocol_of(case).compares_pairs]
        return [case for case in cases if case.protocol == board.protocol]
