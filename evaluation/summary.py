"""What results.json holds: the conditions of a run, and its leaderboards."""

from dataclasses import asdict, dataclass, field, replace
from typing import Literal

from pydantic import JsonValue

from ..core.samples.protocols import Number
from .benchmarks.generation_log import Generation
from .statistics.intervals import Gap


@dataclass(frozen=True)
class JudgeConditions:
    """A judge, with those of its settings that can change a score."""

    name: str
    brief: bool
    temperature: Number | None
    max_tokens: int | None

    def covers(self, dimension: str) -> bool:
        return True


@dataclass(frozen=True)
class FurtherJudgeConditions(JudgeConditions):
    """A judge that has further settings. Any other is stored without these keys."""

    options: dict[str, JsonValue]  # those of `reasoning_effort`, `image_detail` and `extra_body` that are set
    dimensions: list[str]  # the only ones that it judged; with none, all

    def covers(self, dimension: str) -> bool:
        return not self.dimensions or dimension in self.dimensions


@dataclass(frozen=True)
class Conditions:
    """All that a score depends on besides the output. Only results with equal conditions compare."""

    release: str  # its manifest's hash, or for a table a hash of its samples and rules
    judges: list[FurtherJudgeConditions | JudgeConditions]
    protocol: str | None  # in place of the samples' own
    rules: str  # a hash of the protocols' rules
    dimension: str | None  # the only one on which pairs were compared
    part: str | None = None  # a hash of the samples that were scored, unless all were

    def differences(self, other: "Conditions") -> list[str]:
        """Name the fields that differ."""
        theirs = asdict(other)
        return [key for key, value in asdict(self).items() if theirs[key] != value]


@dataclass(frozen=True)
class LeaderboardRow:
    """One model's score with its 95% interval, its numbers of samples, and its scores on parts of them."""

    model: str
    score: float | None
    low: float | None
    high: float | None
    scored: int
    unscored: int
    missing: int
    control: bool
    dimensions: dict[str, float | None] = field(default_factory=dict)
    subsets: dict[str, float | None] = field(default_factory=dict)
    tasks: dict[str, float | None] = field(default_factory=dict)
    effective: float | None = None  # from 0 to 100; an edit that was not made earns nothing
    effective_low: float | None = None
    effective_high: float | None = None
    effective_subsets: dict[str, float | None] = field(default_factory=dict)
    effective_tasks: dict[str, float | None] = field(default_factory=dict)
    success: float | None = None  # the share of outputs that pass


@dataclass(frozen=True)
class Leaderboard:
    """The models in order on one protocol's samples, or overall."""

    protocol: str
    scale: str  # such as "1 to 5" or "Elo"
    samples: int
    models: list[LeaderboardRow]  # the best first
    comparisons: list[Gap]
    position_bias: float | None = None
    note: str = ""
    language: str = ""  # of its samples, in a benchmark with several
    measure: str = ""  # what the score is, if not the protocol's own
    ranked_by: Literal["score", "effective"] = "score"  # which gives the order, the places and the comparisons

    @property
    def ranking_scale(self) -> str:
        return "0 to 100" if self.ranked_by == "effective" else self.scale

    def as_ranked(self, row: LeaderboardRow) -> LeaderboardRow:
        """The row with the figures that it is ranked by in place of its scores."""
        if self.ranked_by == "score":
            return row
        row = replace(row, score=row.effective, low=row.effective_low, high=row.effective_high)
        return replace(row, subsets=row.effective_subsets, tasks=row.effective_tasks)

    @property
    def title(self) -> str:
        return ", ".join(filter(None, [f"{self.protocol} {self.measure}".strip(), self.language]))

    def place(self, row: LeaderboardRow) -> int | None:
        """One more than the number of models that are really better. A control pushes no model down."""
        if row.score is None:
            return None
        ahead = {gap.better for gap in self.comparisons if gap.real and gap.worse == row.model}
        if not row.control:
            ahead -= {other.model for other in self.models if other.control}
        return 1 + len(ahead)


@dataclass(frozen=True)
class ModelSummary:
    """One model's headline score, with its numbers of samples under all protocols together."""

    model: str
    score: float | None
    low: float | None
    high: float | None
    scored: int
    unscored: int
    missing: int
    control: bool
    change: float | None  # the median share of a picture that it changes
    effective: float | None = None
    success: float | None = None
    drift: float | None = None  # the median
    no_ops: int = 0
    blanks: int = 0


@dataclass(frozen=True)
class CitedRelease:
    """The release that was scored."""

    name: str
    version: str
    hash: str
    preview: bool


@dataclass(frozen=True)
class Summary:
    """What a run comes to."""

    release: CitedRelease
    conditions: Conditions
    overrides: list[str]  # how the run departs from what the release intends
    warnings: list[str]
    models: list[ModelSummary]  # the best first
    leaderboards: list[Leaderboard]  # the headline one first
    generated: dict[str, list[Generation]] = field(default_factory=dict)  # by model, if `generate` made its outputs
    opening: str = ""  # who leads, and how surely
