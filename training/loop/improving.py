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

from ...annotation.drafting.stage import uses_templates
from ...anonymize.hiding import face_hider
from ...core.errors import EditwrightError
from ...core.formats.files import write_atomically
from ...core.formats.hashing import digest
from ...core.models import Vlm
from ...core.progress import notice
from ...core.project import OpenProject
from ...core.project.privacy import policy_of
from ...evaluation.benchmarks.outputs import Outputs, read_outputs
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
class Data:
    folder: Path
    hash: str
    examples: dict[str, int]  # for each targeted task
    dropped: dict[str, int]
    not_targeted: dict[str, str]  # weak tasks, and why


@dataclass(frozen=True)
class Change:
    """From 0 to 100, on the samples that count for both."""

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
) -> Data:
    """`folder` is that of the results."""
    release_of(project.releases, results)
    known, targeted, not_targeted = project.tasks(), {}, {}
    for weak in (weak for weak in weak_tasks(results, model) if weak.failed and len(targeted) < tasks):
        if not (task := known.get(weak.task)):
            not_targeted[weak.task] = "it is no longer in the taxonomy"
        elif task.images > 1:
            not_targeted[weak.task] = "diffusers' editing trainers take one source image"
        elif uses_templates(project.settings) and not task.template:
            not_targeted[weak.task] = "it has no template, and the project's model cannot draft without one"
        else:
            targeted[weak.task] = weak.failed
    if not targeted:
        causes = "".join(f"\n  {task}: {reason}." for task, reason in not_targeted.items())
        raise EditwrightError(f"{model} fails in no task that can be trained for.{causes}")
    vlm, dropped, lessons = Vlm(project.drafter, face_hider(project)), Counter[str](), []
    face_check, requirements = OutputFaceCheck(project, vlm, policy_of(project)), failed_requirements(results, model)

    def is_clear(asset: str) -> bool:
        """Pool images have not been through stage 5, so any face rules one out."""
        if held := face_check.clear((), asset, has_faces=False).held_back:
            dropped["it may show a person" if "could not" not in held else "it could not be checked for faces"] += 1
        return not held

    for task, pictures in retrieve(project, targeted, size, dropped).items():
        weaknesses = [str(requirement) for requirement in requirements if requirement.task == task][:_WEAKNESSES]
        asked = [case.instruction for case in results.plan.cases if case.task == task]
        clear = [picture for picture in pictures if is_clear(picture.asset)]
        lessons += draft_lessons(project, vlm, known[task], clear, weaknesses, asked, dropped)
    with closing(teacher):  # Training needs the memory.
        lessons = with_targets(project, teacher, lessons, dropped)
    lessons = [
        lesson for lesson in passed_by_judge(project, folder, results.plan, lessons, dropped) if is_clear(lesson.target)
    ]
    if not lessons:
        causes = "".join(f"\n  {number:,}: {reason}" for reason, number in (+dropped).most_common(8))
        raise EditwrightError(
            f"No training example is left. Add photos that the benchmark does not use, or check these:{causes}"
        )
    mark = export(project, lessons, out / "data", {"teacher": teacher.name})
    counts = Counter(lesson.task for lesson in lessons)
    return Data(out / "data", mark, {task: counts[task] for task in targeted}, dict(+dropped), not_targeted)


def train(command: str, data: Data, out: Path, outputs: Path) -> None:
    """`outputs` of an earlier training are moved into `out`."""
    done, mark = out / "trained.json", {"command": command, "data": data.hash}
    if done.exists() and json.loads(done.read_bytes()) == mark:
        return notice(f"This command has run on this data already. To train again, delete {done}.")
    place = str(data.folder.resolve())
    notice(f"Running {(line := command.replace('{data}', shlex.quote(place)))}")
    # Its output goes to standard error, which keeps --json readable.
    code = subprocess.run(
        line, shell=True, stdout=sys.__stderr__, env=os.environ | {"EDITWRIGHT_DATA": place}
    ).returncode
    if code:
        raise EditwrightError(
            f"The training command failed with status {code}. Fix it and run this again; the data is kept."
        )
    if outputs.exists():
        shutil.move(outputs, out / f"earlier-outputs-{digest(outputs.stat().st_mtime_ns)[:8]}")
    write_atomically(done, json.dumps(mark))


def score_again(
    releases: Path, folder: Path, results: Results, model: str, editor: Editor, outputs: Path, out: Path
) -> Results:
    """The model before and after, by the same judges. `outputs` is the new model's folder."""
    release, plan = release_of(releases, results), results.plan.rated()
    if failed := generate(release, trusted_manifest(release), editor, outputs).failed:
        notice(
            f"The trained model fails on {len(failed):,} samples, which count as missing: {next(iter(failed.values()))}"
        )
    with reopen_run(folder, plan, root=releases.parent) as (pictures, panel):
        (after,) = read_outputs(outputs, plan.cases, pictures, out).assets.values()
        before = {id: row.output for id, row in results.by_model[model].items() if row.output}
        judged, votes = Grader(plan, Outputs({model: before, outputs.name: after}), pictures, panel).run()
    rated = ["pairwise samples are scored by their rubric"] * results.plan.compares_pairs
    conditions = replace(results.conditions, rules=plan.rules_hash)
    both = Results(plan, conditions, results.overrides + rated, (), judged, votes, results.stores)
    write_report(out / "results", both)
    return both


def change_on(results: Results, before: str, after: str, tasks: Sequence[str]) -> Change | None:
    rows = results.by_model
    cases = [
        case
        for case in results.plan.cases
        if case.task in tasks and all(rows[model][case.id].score is not None for model in (before, after))
    ]
    aggregator = Aggregator(results.plan, cases, rows, as_percent=True) if cases else None
    if not (aggregator and (gaps := aggregator.gaps())):
        return None
    gap = gaps[0]
    sign = 1 if gap.better == after else -1
    low, high = (None, None) if gap.low is None or gap.high is None else sorted((sign * gap.low, sign * gap.high))
    return Change(
        len(cases), aggregator.score(before), aggregator.score(after), sign * gap.difference + 0, low, high, gap.real
    )


def release_of(releases: Path, results: Results) -> Path:
    origin = results.plan.release
    if origin.part != "public":
        raise EditwrightError(
            "These results are on the held-out part, which must not steer training. Use the public part's."
        )
    release = releases / origin.version
    if not release.is_dir() or trusted_manifest(release).hash != origin.hash:
        raise EditwrightError("These results are not on a release of this project. Run `make stage-7` here first.")
    return release
