"""Scoring images that are in memory, as a run would score them from files."""

import io
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from PIL import Image

from ..core import settings
from ..core.errors import EditwrightError, suggest
from ..core.images import upright_rgb
from ..core.progress import cores, gathered
from ..core.workspace.folder import Workspace
from .benchmarks.benchmark import Benchmark, Originals
from .benchmarks.outputs import Outputs
from .benchmarks.pictures import Pictures
from .judging.dimensions import judges_needed
from .judging.grading import Grader
from .judging.panel import JudgePanel, Spending
from .measures.measuring import Measurer
from .results import SampleResult


@dataclass(frozen=True)
class Scored:
    """One image's result. If the judge gave no usable answer, `score`, `effective` and `passed` are None."""

    sample: str
    score: float | None
    """On the protocol's scale."""
    effective: float | None
    """From 0 to 100. An edit that was not made earns nothing, so this is the one to use as a reward."""
    passed: bool | None
    dimensions: dict[str, float]
    change: float | None
    """The share of the picture that differs from the source."""
    drift: float | None
    flag: str
    """`no-op`, `blank` or empty."""
    reason: str
    """Why there is no score."""


class MemoryRun:
    """A benchmark and its judges in an open workspace, for any number of batches."""

    def __init__(
        self,
        workspace: Workspace,
        benchmark: Benchmark,
        judges: Sequence[settings.Judge],
        protocol: str | None,
        budget: float | None,
        similarity_models: Sequence[str],
    ) -> None:
        self._benchmark = benchmark
        self._pictures = Pictures(workspace, benchmark.judging.images)
        plan = benchmark.plan(self._pictures, {listing.id for listing in benchmark.listings}).under(protocol)
        self._measurer = Measurer(workspace, plan, similarity_models, maps=False)
        self.plan = self._measurer.plan
        self.panel = JudgePanel(workspace, judges_needed(judges, plan, is_whole=True), self.plan, Spending(budget))

    def score(self, names: Sequence[str], images: Sequence[Image.Image]) -> list[Scored]:
        ids = [self._id_of(name) for name in names]
        files = [_as_file(image) for image in images]
        assets = gathered(
            "Reading outputs", self._pictures.prepare_briefly, list(dict.fromkeys(files)), min(cores(), 8)
        )
        # A sample may come many times. Its first image goes as the model "1", its second as "2", and so on.
        seen: Counter[str] = Counter()
        outputs = Outputs()
        places = []
        for id, file in zip(ids, files, strict=True):
            seen[id] += 1
            model = str(seen[id])
            outputs.assets.setdefault(model, {})[id] = assets[file]
            outputs.files[model, id] = file
            places.append((model, id))
        for judge in self.panel.judges:
            judge.start_again()
        try:
            plan = self.plan.only([self.plan.by_id[id] for id in seen])
            rows, _ = Grader(plan, outputs, self._pictures, self.panel).run()
            rows = self._measurer.measured(rows, outputs, self._originals_of)
        finally:
            self._pictures.remove_brief()
        by_place = {(row.model, row.sample): row for row in rows}
        return [_scored(by_place[place]) for place in places]

    def _id_of(self, name: str) -> str:
        id = name if name in self.plan.by_id else self._benchmark.names.sample_named(name)
        if id is None or id not in self.plan.by_id:
            fix = suggest(name, self.plan.by_id) or " `samples()` gives their ids."
            raise EditwrightError(f'The benchmark has no sample "{name}".{fix}')
        return id

    def _originals_of(self, ids: Collection[str]) -> list[Originals]:
        return [self._originals[id] for id in ids]

    @cached_property
    def _originals(self) -> dict[str, Originals]:
        """Read once, since finding one sample in a release takes a pass over all."""
        ids = {case.id for case in self.plan.cases if self._measurer.measures(case)}
        return {sample.id: sample for sample in self._benchmark.originals(ids)}


def _as_file(image: Image.Image) -> bytes:
    if not image.width or not image.height:
        raise EditwrightError("An image has no pixels. Leave it out.")
    stream = io.BytesIO()
    upright_rgb(image).save(stream, "PPM")
    return stream.getvalue()


def _scored(row: SampleResult) -> Scored:
    effect = row.effect
    return Scored(
        sample=row.sample,
        score=row.score,
        effective=effect.effective if effect else None,
        passed=effect.passed if effect else None,
        dimensions=row.dimensions,
        change=row.change,
        drift=row.drift,
        flag=row.flag,
        reason=row.reason,
    )
