"""Stage 7 from end to end."""

from collections.abc import Generator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..core import settings
from ..core.errors import EditwrightError
from ..core.formats.hashing import digest
from ..core.models.spending import Budget, Usage
from ..core.models.weights import trained_on
from ..core.progress import notice
from ..core.workspace.folder import open_workspace
from .benchmarks.benchmark import Benchmark
from .benchmarks.controls import add_controls
from .benchmarks.outputs import Outputs, read_outputs
from .benchmarks.own_prompts import with_own_prompts
from .benchmarks.parts import named_part, spread
from .benchmarks.pictures import Pictures
from .benchmarks.plan import Plan
from .brought_scores import BroughtScores, parse_scale, read_scores
from .judging.dimensions import covering_all, judges_needed
from .judging.forecast import forecast
from .judging.grading import Grader
from .judging.panel import JudgePanel, Spending
from .judging.selection import departures
from .measures.measuring import Measurer
from .results import Results
from .summary import Conditions

_JUDGES = "judges"  # the fact that keeps the last run's judges, for commands that ask them more


@dataclass(frozen=True)
class Run:
    """A benchmark and its outputs in a workspace, with the judges. Nothing has been asked yet."""

    benchmark: Benchmark
    plan: Plan
    outputs: Outputs
    pictures: Pictures
    panel: JudgePanel
    conditions: Conditions
    overrides: list[str]
    measurer: Measurer
    brought: BroughtScores | None

    def forecast(self) -> Usage:
        """Estimate what `grade` would still ask with no budget."""
        return forecast(self.plan, self.outputs, self.panel)

    def grade(self) -> Results:
        """Ask the judges whatever they have not answered before, and score every output."""
        rows, votes = self.panel.through_batches(Grader(self.plan, self.outputs, self.pictures, self.panel).run)
        rows = self.measurer.measured(rows, self.outputs, self.benchmark.originals)
        if self.brought:
            rows = self.brought.rows(self.plan, self.outputs, rows)
        judges = [judge.settings.without_secrets().model_dump(mode="json") for judge in self.panel.judges]
        self.panel.db.set_fact(_JUDGES, judges)
        stores = (self.pictures.assets,)
        outputs = self.outputs
        return Results(
            self.plan, self.conditions, self.overrides, outputs.controls, rows, votes, stores, outputs.generated
        )


@contextmanager
def open_run(
    benchmark: Benchmark,
    outputs: Path | None,
    out: Path,
    judges: Sequence[settings.Judge],
    spending: Spending,
    *,
    protocol: str | None = None,
    dimension: str | None = None,
    only: Sequence[str] = (),
    limit: int | None = None,
    prompts: Path | None = None,
    similarity_models: Sequence[str] = (),
    scores: Path | None = None,
    scale: str | None = None,
    controls: bool = False,
    budget: Budget | None = None,
    tells_of_outputs: bool = True,
    dry_run: bool = False,
    root: Path = Path(),
) -> Generator[Run]:
    """Read a benchmark and its outputs into the workspace under `out`. The .env in `root` has the judges' keys.

    A `budget` that is shared with other work takes the place of the one in `spending`.
    """
    check_folder(out, benchmark.fixed_folder)
    part = {listing.id for listing in spread(named_part(benchmark.listings, only))[:limit]}
    is_whole = len(part) == len(benchmark.listings)
    if outputs and out.resolve() == outputs.resolve():
        raise EditwrightError(f"{out} holds the outputs. Choose another folder for --out.")
    with open_workspace(root, out / "work", "dry-run" if dry_run else "write") as workspace:
        pictures = Pictures(workspace, benchmark.judging.images)
        own_plan = benchmark.plan(pictures, part)
        plan = own_plan.under(protocol, dimension)
        if prompts:
            plan = with_own_prompts(plan, prompts)
        needed = judges_needed(judges, plan, is_whole=is_whole)
        handed_in = read_outputs(outputs, plan.cases, benchmark.names, pictures, out) if outputs else Outputs()
        if tells_of_outputs and (outputs or not scores):
            notice("\n".join(handed_in.lines(plan.cases)) or "There are no outputs, so only the controls are judged.")
        brought = read_scores(scores, parse_scale(scale), benchmark.names, handed_in.assets) if scores else None
        if brought:
            plan = brought.applied_to(plan)
        if not any(plan.items(case) for case in plan.cases):
            needs = "a checklist" if any(one.needs_judge for one in plan.protocols.values()) else "a `target`"
            notice(f"No sample can be scored under {' or '.join(plan.protocols)}, which needs {needs}.")
        if controls:
            add_controls(handed_in, plan.cases, pictures)
        measurer = Measurer(workspace, plan, similarity_models)
        plan = measurer.plan
        panel = JudgePanel(workspace, needed, plan, spending, budget)
        conditions = Conditions(
            release=plan.release.hash,
            judges=panel.conditions,
            protocol=None if plan.protocols.keys() == own_plan.protocols.keys() else protocol,
            rules=plan.rules_hash,
            dimension=dimension,
            part=None if is_whole else digest(sorted(part))[:16],
        )
        overrides = benchmark.departures + departures(plan.judging.judges, judges)
        overrides += _overrides(plan, handed_in, panel, conditions)
        if brought:
            overrides.append(brought.override)
        if prompts:
            overrides.append(f"the judge gets the prompts in {prompts.resolve().name}")
        if not is_whole:
            overrides.insert(0, f"only a part is scored, {len(part):,} of {len(benchmark.listings):,} samples")
        yield Run(benchmark, plan, handed_in, pictures, panel, conditions, overrides, measurer, brought)


@contextmanager
def reopen_run(
    folder: Path, plan: Plan, budget: float | None = None, *, root: Path = Path()
) -> Generator[tuple[Pictures, JudgePanel]]:
    """Open the images, judges and stored replies of the last run in `folder`. The .env in `root` has the keys."""
    lost = EditwrightError(
        f"{folder} has no `work` folder, so its judges cannot be asked more. Name the folder that `evaluate` itself "
        "wrote, not a joined or earlier one."
    )
    if not (folder / "work" / "images").is_dir():
        raise lost
    with open_workspace(root.absolute(), folder / "work") as workspace:
        judges = [settings.Judge(**judge) for judge in workspace.db.fact(_JUDGES) or []]
        if not judges:
            raise lost
        panel = JudgePanel(workspace, covering_all(judges, plan), plan, Spending(budget))
        yield Pictures(workspace, plan.judging.images), panel


def check_folder(out: Path, release: Path | None) -> None:
    """Refuse a folder in which results or outputs would do harm."""
    if release and out.resolve().is_relative_to(release.resolve()):
        raise EditwrightError(f"{out} is inside the release, which must not change. Choose another folder.")
    if (out / settings.FILE_NAME).exists():
        raise EditwrightError(f"{out.resolve()} is a project, with a workspace of its own. Choose a folder inside it.")


def _overrides(plan: Plan, outputs: Outputs, panel: JudgePanel, conditions: Conditions) -> list[str]:
    """Say how a run departs from what its release intends."""
    overrides = list(outputs.departures)
    if conditions.protocol:
        overrides.append(f"every sample is scored by the {conditions.protocol} protocol")
    if conditions.dimension:
        overrides.append(f"compared on {conditions.dimension} alone")
    sources = {case.sources[0] for case in plan.cases}
    for judge in panel.judges:
        seen = trained_on(judge.settings.model) & sources
        if seen:
            overrides.append(f"{judge.name} was trained on {len(seen):,} of this release's images")
    return overrides
