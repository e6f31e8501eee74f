"""Stage 7 from end to end."""

from collections.abc import Generator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core import settings
from ..core.errors import EditwrightError
from ..core.formats.hashing import digest
from ..core.models.weights import trained_on
from ..core.progress import notice
from ..core.samples.tasks import ScoringProtocol
from ..core.workspace.folder import open_workspace
from ..release.contents.manifest import Manifest
from .benchmarks.controls import add_controls
from .benchmarks.outputs import Outputs, read_outputs
from .benchmarks.pictures import Pictures
from .benchmarks.plan import Plan, read_plan
from .judging.grading import Grader
from .judging.panel import JudgePanel, Spending
from .judging.selection import departures, settings_that_count
from .results import Results

JUDGES = "judges"  # the fact that keeps the last run's, for commands that ask them more


@dataclass(frozen=True)
class Run:
    """A release and its outputs in a workspace, with the judges. Nothing has been asked yet."""

    plan: Plan
    outputs: Outputs
    pictures: Pictures
    panel: JudgePanel
    conditions: dict[str, Any]
    overrides: list[str]

    @property
    def judging(self) -> Grader:
        return Grader(self.plan, self.outputs, self.pictures, self.panel)

    def results(self) -> Results:
        judged, votes = self.panel.through_batches(self.judging.run)
        self.panel.db.set_fact(JUDGES, [judge.settings.model_dump(mode="json") for judge in self.panel.judges])
        stores = (self.pictures.assets,)
        return Results(self.plan, self.conditions, self.overrides, self.outputs.controls, judged, votes, stores)


@contextmanager
def opening(
    release: Path,
    manifest: Manifest,
    outputs: Path | None,
    out: Path,
    judges: Sequence[settings.Judge],
    spending: Spending,
    *,
    protocol: ScoringProtocol | None = None,
    dimension: str | None = None,
    controls: bool = False,
    dry_run: bool = False,
    root: Path = Path(),
) -> Generator[Run]:
    """`root` is the folder whose .env has the judges' keys."""
    check_folder(out, release)
    if outputs and out.resolve() == outputs.resolve():
        raise EditwrightError(f"{out} holds the outputs. Choose another folder for --out.")
    with open_workspace(root, out / "work", "dry-run" if dry_run else "write") as workspace:
        pictures = Pictures(workspace, manifest["judging"]["images"])
        released = read_plan(release, manifest, pictures)
        plan = released.under(protocol, dimension)
        found = read_outputs(outputs, plan.cases, pictures, out) if outputs else Outputs()
        notice("\n".join(found.lines(plan.cases)) or "There are no outputs, so only the controls are judged.")
        if controls:
            add_controls(found, plan.cases, pictures)
        panel = JudgePanel(workspace, judges, plan, spending)
        changed = protocol if set(released.protocols) != set(plan.protocols) else None
        conditions = {
            "release": plan.release.hash,
            "judges": [
                {"name": judge.name, **settings_that_count(judge.settings)}
                for judge in sorted(panel.judges, key=lambda judge: judge.name)
            ],
            "protocol": changed,
            "rules": digest(plan.protocols)[:16],
            "dimension": dimension,
        }
        overrides = departures(plan.judging["judges"], judges) + found.departures
        overrides += [f"every sample is scored by the {changed} protocol"] * bool(changed)
        overrides += [f"compared on {dimension} alone"] * bool(dimension)
        for judge in panel.judges:
            if seen := trained_on(judge.settings.model) & {case.sources[0] for case in plan.cases}:
                overrides.append(f"{judge.name} was trained on {len(seen):,} of this release's images")
        yield Run(plan, found, pictures, panel, conditions, overrides)


@contextmanager
def reopening(folder: Path, plan: Plan, budget: float | None = None) -> Generator[tuple[Pictures, JudgePanel]]:
    """The images and the judges of the last run in `folder`, with its stored replies."""
    lost = EditwrightError(
        f"{folder} has no `work` folder, so its judges cannot be asked more. Name the folder that `evaluate` itself "
        "wrote, not a joined or earlier one."
    )
    if not (folder / "work" / "images").is_dir():
        raise lost
    with open_workspace(Path.cwd(), folder / "work") as workspace:
        if not (judges := [settings.Judge(**judge) for judge in workspace.db.fact(JUDGES) or []]):
            raise lost
        pictures = Pictures(workspace, plan.judging["images"])
        yield pictures, JudgePanel(workspace, judges, plan, Spending(budget))


def check_folder(out: Path, release: Path) -> None:
    if out.resolve().is_relative_to(release.resolve()):
        raise EditwrightError(f"{out} is inside the release, which must not change. Choose another folder.")
    if (out / settings.FILE_NAME).exists():
        raise EditwrightError(f"{out.resolve()} is a project, with a workspace of its own. Choose a folder inside it.")
