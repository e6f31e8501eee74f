"""One round of the loop: find a model's weak tasks, build data for them, train, and score again."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from ...anonymize.hiding import face_hider
from ...core.errors import EditwrightError
from ...core.formats.files import write_atomically
from ...core.formats.hashing import digest
from ...core.models import Vlm
from ...core.progress import notice
from ...core.project import OpenProject
from ...core.project.privacy import policy_of
from ...evaluation.benchmarks.outputs import Outputs, read_outputs
from ...evaluation.benchmarks.releases import Release
from ...evaluation.editing.editors import Editor
from ...evaluation.editing.generate import generate
from ...evaluation.judging.grading import Grader
from ...evaluation.preferences.output_faces import OutputFaceCheck
from ...evaluation.reporting.report import write_report
from ...evaluation.results import Results
from ...evaluation.run import reopen_run
from ...evaluation.statistics.aggregation import Aggregator
from ...release.contents.manifest import trusted_manifest
from .diagnosis import failed_requirements, weak_tasks
from .retrieval import retrieve
from .teaching import draft_lessons, export, passed_by_judge, with_targets

_WEAKNESSES = 4


@dataclass(frozen=True)
class TrainingData:
    """A folder of training examples, with an account of what is not in it."""

    folder: Path
    hash: str
    examples: dict[str, int]  # for each targeted task
    dropped: dict[str, int]  # by reason
    not_targeted: dict[str, str]  # weak tasks, and why


@dataclass(frozen=True)
class Change:
    """A model's score before and after training, from 0 to 100, on the samples that count for both."""

    samples: int
    before: float | None
    after: float | None
    difference: float | None
    low: float | None
    high: float | None
    real: bool


def build_data(
    project: OpenProject,
    folder: Path,
    results: Results,
    model: str,
    teacher: Editor,
    out: Path,
    *,
    tasks: int,
    size: int,
) -> TrainingData:
    """Write examples for a model's worst tasks under `out`. `folder` is that of the results."""
    release_of(project.releases, results)  # Refuses results that must not steer training.
    targeted, not_targeted = _choose_tasks(project, results, model, tasks)
    vlm = Vlm(project.drafter, face_hider(project))
    face_check = OutputFaceCheck(project, vlm, policy_of(project))
    requirements = failed_requirements(results, model)
    dropped = Counter[str]()

    def is_clear(asset: str) -> bool:
        """Pool images have not been through stage 5, so any face rules one out."""
        reason = face_check.clear((), asset, has_faces=False).held_back
        if reason:
            dropped["it could not be checked for faces" if "could not" in reason else "it may show a person"] += 1
        return not reason

    lessons = []
    for task, pictures in retrieve(project, targeted, size, dropped).items():
        weaknesses = [str(requirement) for requirement in requirements if requirement.task == task][:_WEAKNESSES]
        asked = [case.instruction for case in results.plan.cases if case.task == task]
        clear = [picture for picture in pictures if is_clear(picture.asset)]
        lessons += draft_lessons(project, vlm, project.tasks()[task], clear, weaknesses, asked, dropped)
    with closing(teacher):  # Training needs the memory.
        lessons = with_targets(project, teacher, lessons, dropped)
    lessons = passed_by_judge(project, folder, results.plan, lessons, dropped)
    lessons = [lesson for lesson in lessons if is_clear(lesson.target)]
    if not lessons:
        causes = "".join(f"\n  {number:,}: {reason}" for reason, number in dropped.most_common(8))
        raise EditwrightError(
            f"No training example is left. Add photos that the benchmark does not use, or check these:{causes}"
        )
    data_hash = export(project, lessons, out / "data", teacher.name)
    counts = Counter(lesson.task for lesson in lessons)
    return TrainingData(out / "data", data_hash, {task: counts[task] for task in targeted}, dict(dropped), not_targeted)


def _choose_tasks(
    project: OpenProject, results: Results, model: str, most: int
) -> tuple[dict[str, list[str]], dict[str, str]]:
    """The worst tasks that can be trained for, with their failed samples; and those passed over, with the reason."""
    known = project.tasks()
    targeted = {}
    not_targeted = {}
    for weak in weak_tasks(results, model):
        if not weak.failed or len(targeted) >= most:
            continue
        task = known.get(weak.task)
        if not task:
            not_targeted[weak.task] = "it is no longer in the taxonomy"
        elif task.images > 1:
            not_targeted[weak.task] = "diffusers' editing trainers take one source image"
        elif project.settings.uses_templates and not task.template:
            not_targeted[weak.task] = "it has no template, and the project's model cannot draft without one"
        else:
            targeted[weak.task] = weak.failed
    if not targeted:
        causes = "".join(f"\n  {task}: {reason}." for task, reason in not_targeted.items())
        raise EditwrightError(f"{model} fails in no task that can be trained for.{causes}")
    return targeted, not_targeted


def train(root: Path, command: str, data: TrainingData, out: Path, outputs: Path) -> None:
    """Run the user's command in `root`, once for each set of data. An earlier training's `outputs` move into `out`."""
    record_file = out / "trained.json"
    record = {"command": command, "data": data.hash}
    if record_file.exists() and json.loads(record_file.read_bytes()) == record:
        notice(f"This command has run on this data already. To train again, delete {record_file}.")
        return
    data_folder = str(data.folder.resolve())
    line = command.replace("{data}", shlex.quote(data_folder))
    notice(f"Running {line}")
    environment = os.environ | {"EDITWRIGHT_DATA": data_folder}
    # Its output goes to standard error, which keeps --json readable.
    code = subprocess.run(line, shell=True, cwd=root, stdout=sys.__stderr__, env=environment).returncode
    if code:
        raise EditwrightError(
            f"The training command failed with status {code}. Fix it and run this again; the data is kept."
        )
    if outputs.exists():
        shutil.move(outputs, out / f"earlier-outputs-{digest(outputs.stat().st_mtime_ns)[:8]}")
    write_atomically(record_file, json.dumps(record))


def score_again(
    root: Path, folder: Path, results: Results, model: str, editor: Editor, outputs: Path, out: Path
) -> Results:
    """Score the model before and after training, by the same judges. `outputs` is the trained model's folder."""
    release = Release(release_of(root / "releases", results))
    plan = results.plan.rated()
    failed = generate(release, editor, outputs, only=[case.id for case in plan.cases]).failed
    if failed:
        first_reason = next(iter(failed.values()))
        notice(f"The trained model fails on {len(failed):,} samples, which count as missing: {first_reason}")
    with reopen_run(folder, plan, root=root) as (pictures, panel):
        (after,) = read_outputs(outputs, plan.cases, release.names, pictures, out).assets.values()
        before = {id: row.output for id, row in results.by_model[model].items() if row.output}
        judged, votes = Grader(plan, Outputs({model: before, outputs.name: after}), pictures, panel).run()
    overrides = list(results.overrides)
    if results.plan.compares_pairs:
        overrides.append("pairwise samples are scored by their rubric")
    conditions = replace(results.conditions, rules=plan.rules_hash)
    both = Results(plan, conditions, overrides, (), judged, votes, results.stores)
    write_report(out / "results", both)
    return both


def change_on(results: Results, before: str, after: str, tasks: Sequence[str]) -> Change | None:
    """Compare two models on these tasks. None if no sample there has a score for both."""
    rows = results.by_model
    cases = [
        case
        for case in results.plan.cases
        if case.task in tasks and all(rows[model][case.id].score is not None for model in (before, after))
    ]
    if not cases:
        return None
    aggregator = Aggregator(results.plan, cases, rows, as_percent=True)
    gaps = aggregator.gaps()
    if not gaps:
        return None
    gap = gaps[0]
    sign = 1 if gap.better == after else -1
    difference = sign * gap.difference + 0  # Adding 0 turns -0.0 into 0.0.
    low = high = None
    if gap.low is not None and gap.high is not None:
        low, high = sorted((sign * gap.low, sign * gap.high))
    return Change(len(cases), aggregator.score(before), aggregator.score(after), difference, low, high, gap.real)


def release_of(releases: Path, results: Results) -> Path:
    """Find the project's public release that the results are on, or refuse them."""
    origin = results.plan.release
    if origin.part != "public":
        raise EditwrightError(
            "These results are on the held-out part, which must not steer training. Use the public part's."
        )
    release = releases / origin.version
    if not release.is_dir() or trusted_manifest(release).hash != origin.hash:
        raise EditwrightError("These results are not on a release of this project. Run `make stage-7` here first.")
    return release
