"""Stage 7: judging outputs, and joining results."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import polars as pl

from ...core.errors import EditwrightError
from ...core.models import spending
from ...core.models.spending import Usage
from ...core.progress import notice
from ...curation.importing.locating import TableOptions
from ...evaluation.brought_scores import parse_scale
from ...evaluation.judging.joining import join_results, with_earlier_judgements
from ...evaluation.judging.panel import Spending
from ...evaluation.protocols import PROTOCOLS, protocol_named
from ...evaluation.reporting.cautions import judge_cautions
from ...evaluation.reporting.report import PAGE, leaderboard_table, write_report
from ...evaluation.results import Results, samples_table
from ...evaluation.run import Run, open_run
from ...evaluation.summary import Summary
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
from ..locating import outputs_folder
from ..notebook.frames import PictureFrame
from ..notebook.pages import results_html
from .benchmarks import open_benchmark
from .judges import Judge, JudgeOptions


@dataclass(frozen=True)
class EvaluateOptions:
    """What to score, by whom, and at what cost. None for the benchmark or the outputs is the project's own."""

    benchmark: AnyPath | None
    outputs: AnyPath | None
    out: Path
    judges: JudgeOptions
    spending: Spending
    protocol: str | None = None
    dimension: str | None = None
    controls: bool = False
    forget_batches: bool = False
    table: TableOptions = field(default_factory=lambda: TableOptions(""))
    language: str | None = None
    only: Sequence[str] = ()
    limit: int | None = None
    prompts: Path | None = None
    similarity_models: Sequence[str] = ()  # each as ROLE=NAME
    scores: Path | None = None  # another judge's
    scale: str | None = None  # of those, as LOW:HIGH


@dataclass(frozen=True)
class Estimate:
    """What a run would still ask, and the files that it would leave out."""

    usage: Usage
    unreadable: dict[str, dict[str, str]]
    stray: list[str]


@dataclass(frozen=True)
class Scores:
    """Results as they were written to a folder."""

    report: Path
    """The page with every sample, answer and piece of evidence."""
    summary: Summary = field(repr=False)
    """The keys of `results.json` as attributes. Report `summary.overrides` and `summary.warnings` with a score."""
    _results: Results = field(repr=False)

    @cached_property
    def leaderboard(self) -> pl.DataFrame:
        """A row for each protocol and model, the best first, with the columns of `leaderboard.parquet`."""
        return leaderboard_table(self.summary.leaderboards)

    @cached_property
    def samples(self) -> pl.DataFrame:
        """A row for each model and sample, with thumbnails in a notebook.

        It has the columns of `samples.parquet`, the `instruction`, and the paths `source_images`, `output_image` and
        `map_image`.
        """
        rows = [row for by_sample in self._results.by_model.values() for row in by_sample.values()]
        cases = [self._results.plan.by_id[row.sample] for row in rows]
        sources = [[self._path_of(asset) for asset in case.sources] for case in cases]
        table = samples_table(rows).with_columns(
            instruction=pl.Series([case.instruction for case in cases], dtype=pl.String),
            source_images=pl.Series(sources, dtype=pl.List(pl.String)),
            map_image=pl.Series([self._path_of(row.map) for row in rows], dtype=pl.String),
            output_image=pl.Series([self._path_of(row.output) for row in rows], dtype=pl.String),
        )
        first = ["model", "sample", "task", "instruction", "source_images", "output_image", "status", "score"]
        return PictureFrame(table.select(*first, pl.exclude(*first, "output", "map")))

    def _path_of(self, asset: str | None) -> str | None:
        store = self._results.store_of(asset) if asset else None
        return str(store.path(asset).absolute()) if store and asset else None

    def _repr_html_(self) -> str:
        release = self.summary.release
        headline = ["protocol", "model", "control", "place", "score", "low", "high", "effective", "success"]
        headline += ["scored", "unscored", "missing"]
        samples = self.samples.sort("sample", maintain_order=True)
        notes = [self.summary.opening, *(f"Override: {override}." for override in self.summary.overrides)]
        return results_html(
            f"{release.name} {release.version}",
            self.leaderboard.select(headline),
            [*notes, *self.summary.warnings],
            samples.select("model", "instruction", "source_images", "output_image", "status", "score"),
        )


@dataclass(frozen=True)
class Evaluated(Scores):
    """The scores of one run, and what the run took."""

    unreadable: dict[str, dict[str, str]] = field(repr=False)
    """Why an output could not be read, by model and sample. These count as missing."""
    stray: list[str] = field(repr=False)
    """Files among the outputs that belong to no sample."""
    model_calls: int
    usage: Usage
    over_budget: bool
    """Whether the budget ran out. Calling `evaluate` again goes on from there."""
    in_batches: int
    """Requests that were sent to the Batch API and are not answered yet."""
    budget_counts_calls: bool = field(repr=False)
    """Whether a budget was a number of calls, since the judges have no prices."""


@public
def evaluate(
    benchmark: AnyPath | None = None,
    outputs: AnyPath | None = None,
    *,
    out: AnyPath | None = None,
    config: str | None = None,
    split: str | None = None,
    layout: str | None = None,
    columns: Mapping[str, str] | None = None,
    images: AnyPath | None = None,
    only: str | Sequence[str] = (),
    limit: int | None = None,
    language: str | None = None,
    prompts: AnyPath | None = None,
    protocol: str | None = None,
    dimension: str | None = None,
    similarity_models: Mapping[str, str] | None = None,
    scores: AnyPath | None = None,
    scale: tuple[float, float] | None = None,
    judges: Sequence[Judge] = (),
    controls: bool = False,
    budget: float | None = None,
    batch: bool = False,
    wait: bool = False,
    project: AnyPath = ".",
) -> Evaluated:
    """Judge each model's outputs, and write a leaderboard and a report. A second call asks only about what is new.

    Args:
        benchmark: A release, a table, a folder or `hf:ORG/NAME`. The default is the project's latest release.
        outputs: A folder of `MODEL/ID.png`, or a JSONL index. The default is the project's.
        out: The folder for results and the judges' replies. The default is `results` in the project.
        config: The config of a data set that has several.
        split: Its split, if that is not the usual one.
        layout: `plain`, or a name that `editwright benchmarks` lists. By default the columns decide.
        columns: The column of each field that is not where the layout has it.
        images: The folder that the table's image paths are relative to.
        only: Take just these tasks, subsets or ids.
        limit: Score just this many samples, spread over the tasks.
        language: Of a table's instructions. By default it is English, or each row's own.
        prompts: A folder with your wording for the judge.
        protocol: Score every sample by this protocol, and not by its own.
        dimension: Compare pairs on this dimension alone.
        similarity_models: Under `clip` and `dino`, other networks for the similarity protocol: Hub ids or folders.
        scores: A table of another judge's scores, with `model`, `sample` and `score`. No judge is then asked, and
            outputs are read only if they are named.
        scale: The lowest and the highest score that this judge can give.
        judges: In place of the project's judges, or of those that the release names.
        controls: Also score the editors `unchanged` and `unrelated`, which a real model must beat.
        budget: This call's limit: money if every hosted model has prices, else calls.
        batch: Use OpenAI's Batch API.
        wait: Return only when no batch is open.
        project: A `Project`, or the folder whose `.env` has the keys. It need not be a project.
    """
    check_choice("protocol", protocol, PROTOCOLS)
    check_at_least("budget", budget, 0)
    check_at_least("limit", limit, 1)
    root = project_folder(project).absolute()
    options = EvaluateOptions(
        benchmark=benchmark,
        outputs=outputs,
        out=root / "results" if out is None else as_path(out).absolute(),
        judges=JudgeOptions(given=judges),
        spending=Spending(budget, batch, spending.BATCH_PAUSE if wait else None),
        protocol=protocol,
        dimension=dimension,
        controls=controls,
        table=TableOptions("", config, split, layout, as_mapping(columns), optional_path(images)),
        language=language,
        only=[only] if isinstance(only, str) else only,
        limit=limit,
        prompts=optional_path(prompts),
        similarity_models=as_mapping(similarity_models),
        scores=optional_path(scores),
        scale=scale if scale is None or isinstance(scale, str) else ":".join(map(str, scale)),
    )
    return judge_outputs(root, options)


def judge_outputs(root: Path, options: EvaluateOptions) -> Evaluated:
    with _opened(root, options, dry_run=False) as run:
        panel = run.panel
        for caution in judge_cautions([judge.name for judge in panel.judges], list(run.plan.protocols)):
            notice(caution)
        results = with_earlier_judgements(run.grade(), options.out)
        return Evaluated(
            report=options.out / PAGE,
            summary=write_report(options.out, results),
            _results=results,
            unreadable=run.outputs.unreadable,
            stray=run.outputs.stray,
            model_calls=panel.calls,
            usage=panel.usage,
            over_budget=panel.budget.exhausted,
            in_batches=spending.in_batches(panel.db),
            budget_counts_calls=panel.budget.in_calls,
        )


def estimate(root: Path, options: EvaluateOptions) -> Estimate:
    """Check the outputs and work out the cost, with no call and no write."""
    with _opened(root, options, dry_run=True) as run:
        return Estimate(run.forecast(), run.outputs.unreadable, run.outputs.stray)


def join(folders: Sequence[Path], out: Path) -> Scores:
    results = join_results(folders)
    return Scores(out / PAGE, write_report(out, results), results)


def _check_scores(options: EvaluateOptions) -> None:
    if not options.scores:
        if options.scale:
            raise EditwrightError("--scale is for scores that are brought in. Add --scores FILE.")
        return
    parse_scale(options.scale)
    for name, is_given in (
        ("--protocol", options.protocol),
        ("--dimension", options.dimension),
        ("--prompts", options.prompts),
        ("--similarity-model", options.similarity_models),
        ("--controls", options.controls),
        ("--batch", options.spending.batch),
        ("the judge", options.judges.are_named),
    ):
        if is_given:
            raise EditwrightError(f"With --scores, nothing is judged. Leave out {name}.")


@contextmanager
def _opened(root: Path, options: EvaluateOptions, *, dry_run: bool) -> Generator[Run]:
    _check_scores(options)
    benchmark = open_benchmark(root, options.benchmark, options.table, options.language)
    if options.language and benchmark.fixed_folder:
        raise EditwrightError("A release is judged in its first language. Leave out --language.")
    protocols = [options.protocol] if options.protocol else benchmark.protocols
    needs_judge = not options.scores and any(protocol_named(name).needs_judge for name in protocols)
    judges = options.judges.chosen(root, benchmark.judging.judges, protocols) if needs_judge else []
    if not needs_judge and options.judges.are_named:
        notice(f"The {' and '.join(protocols)} protocol needs no judge, so none is asked.")
    outputs = outputs_folder(root, options.outputs)
    only_controls = options.controls and options.outputs is None and not outputs.exists()
    only_scores = options.scores and options.outputs is None
    with open_run(
        benchmark,
        None if only_controls or only_scores else outputs,
        options.out,
        judges,
        options.spending,
        protocol=options.protocol,
        dimension=options.dimension,
        only=options.only,
        limit=options.limit,
        prompts=options.prompts,
        scores=options.scores,
        scale=options.scale,
        similarity_models=options.similarity_models,
        controls=options.controls,
        dry_run=dry_run,
        root=root,
    ) as run:
        if options.forget_batches:
            spending.forget_batches(run.panel.db)
        yield run
