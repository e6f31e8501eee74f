"""A benchmark as a reward, or as a validation step in training."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Self

from PIL import Image

from ...core.errors import EditwrightError
from ...core.images import decode
from ...core.models.spending import Usage
from ...core.workspace.folder import open_workspace
from ...curation.importing.locating import TableOptions
from ...evaluation.protocols import PROTOCOLS, protocol_named
from ...evaluation.run import check_folder
from ...evaluation.scoring import MemoryRun, Scored
from ..arguments import (
    AnyPath,
    as_mapping,
    as_path,
    check_at_least,
    check_choice,
    optional_path,
    project_folder,
    public,
)
from .benchmarks import open_benchmark
from .judges import Judge, JudgeOptions


@dataclass(frozen=True)
class Sample:
    """What an editor is given."""

    id: str
    task: str
    instruction: str
    source_images: list[Image.Image]


class Scorer:
    """Scores images in memory against a benchmark's samples, as `evaluate` would score them from files.

    Use it in a `with` block, or call `close`. It takes these arguments of `evaluate`. Replies are kept in `out`, where
    `evaluate` finds them too, and the images are not kept. One process can use an `out` at a time.
    """

    @public
    def __init__(
        self,
        benchmark: AnyPath | None = None,
        *,
        out: AnyPath | None = None,
        config: str | None = None,
        split: str | None = None,
        layout: str | None = None,
        columns: Mapping[str, str] | None = None,
        images: AnyPath | None = None,
        protocol: str | None = None,
        similarity_models: Mapping[str, str] | None = None,
        judges: Sequence[Judge] = (),
        budget: float | None = None,
        project: AnyPath = ".",
    ) -> None:
        check_choice("protocol", protocol, PROTOCOLS)
        check_at_least("budget", budget, 0)
        root = project_folder(project).absolute()
        folder = root / "results" if out is None else as_path(out).absolute()
        table = TableOptions("", config, split, layout, as_mapping(columns), optional_path(images))
        self._benchmark = open_benchmark(root, benchmark, table, None)
        protocols = [protocol] if protocol else self._benchmark.protocols
        if any(protocol_named(name).compares_pairs for name in protocols):
            raise EditwrightError('The pairwise protocol gives no image a score by itself. Pass protocol="rubric".')
        chosen = JudgeOptions(given=judges).chosen(root, self._benchmark.judging.judges, protocols)
        check_folder(folder, self._benchmark.fixed_folder)
        self._turn = threading.Lock()
        with ExitStack() as opened:
            workspace = opened.enter_context(open_workspace(root, folder / "work"))
            self._run = MemoryRun(workspace, self._benchmark, chosen, protocol, budget, as_mapping(similarity_models))
            self._opened: ExitStack | None = opened.pop_all()

    def samples(self) -> Iterator[Sample]:
        """Each sample in turn. Only its own images are in memory."""
        cases = self._run.plan.by_id
        for job in self._benchmark.jobs(cases):
            yield Sample(job.id, cases[job.id].task, job.instruction, [decode(data).image for data in job.sources])

    @public
    def score(self, sample: str | int, image: Image.Image) -> Scored:
        """Score one output for the sample with this id."""
        return self.score_batch([sample], [image])[0]

    @public
    def score_batch(self, samples: Sequence[str | int], images: Sequence[Image.Image]) -> list[Scored]:
        """Score each image for the sample at its place, with the judge's calls made at once. Ids may repeat."""
        if len(samples) != len(images):
            raise EditwrightError(f"There are {len(samples)} ids and {len(images)} images. Give one id for each image.")
        with self._turn:
            if self._opened is None:
                raise EditwrightError("This Scorer is closed. Make a new one.")
            return self._run.score([str(sample) for sample in samples], images) if samples else []

    @property
    def usage(self) -> Usage:
        """What its judges have cost so far."""
        return self._run.panel.usage

    def close(self) -> None:
        with self._turn:
            if self._opened is not None:
                self._opened.close()
            self._opened = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
