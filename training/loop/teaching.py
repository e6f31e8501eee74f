"""Training examples for a model's weak spots: an aimed instruction, and a teacher's edit that the judge passes."""

import json
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...annotation.drafting.choosing import Chooser, chosen
from ...annotation.drafting.drafts import Draft, Dropped
from ...annotation.drafting.free_drafter import draft_freely, or_dropped
from ...annotation.drafting.template_drafter import draft_from_template
from ...annotation.drafting.wordings import Wordings
from ...core.formats.files import write_atomically
from ...core.formats.hashing import digest
from ...core.models import CallFailed, Vlm
from ...core.progress import gathered
from ...core.project import OpenProject
from ...core.samples.records import Content, Picture, Proposal, Sample
from ...core.samples.tasks import Task
from ...curation.selection.pools import TRAINED_ON
from ...evaluation.benchmarks.cases import Case, NumberedQuestion
from ...evaluation.benchmarks.outputs import Outputs
from ...evaluation.benchmarks.plan import Plan
from ...evaluation.editing.editors import Editor
from ...evaluation.judging.grading import Grader
from ...evaluation.run import reopen_run
from .diagnosis import has_failed


@dataclass(frozen=True)
class Lesson:
    """One training example: a source image, an instruction with its checklist, and the teacher's edit."""

    task: str
    picture: Picture
    content: Content
    target: str = ""  # an asset


def draft_lessons(
    project: OpenProject,
    vlm: Vlm,
    task: Task,
    pictures: Sequence[Picture],
    weaknesses: Sequence[str],
    asked: Sequence[str],
    dropped: Counter[str],
) -> list[Lesson]:
    """Draft an instruction for each picture, aimed at the weaknesses unless it comes from a template.

    `asked` are the benchmark's instructions, which a new one must not nearly repeat.
    """
    guidance = vlm.prompts.render("aim", guidance=task.guidance, weaknesses=weaknesses) if weaknesses else task.guidance
    aimed = task.model_copy(update={"guidance": guidance})
    recipe = digest(aimed.model_dump(mode="json"), project.settings.vlm.model, project.settings.languages)
    samples = [
        Sample("lesson:" + digest(task.id, picture.image)[:12], task.id, rank, (picture,))
        for rank, picture in enumerate(pictures)
    ]
    known = [Proposal(instructions={"any": text}) for text in asked]
    known += filter(None, (chosen(project, sample, recipe) for sample in samples))
    wordings = Wordings(known, [sample.id for sample in samples])
    chooser = Chooser(project, vlm, aimed, recipe, (), wordings, for_training=True)

    def draft(sample: Sample) -> Draft | Dropped:
        with wordings.taking_part(sample.id):
            if project.settings.uses_templates and task.template:
                return draft_from_template(vlm, sample, task.template, project.settings.seed)
            return or_dropped(lambda: draft_freely(chooser, sample))

    with vlm.each(f"Drafting for {task.id}", draft, samples) as results:
        drafts = dict(results)
    lessons = []
    for sample in samples:
        result = drafts[sample]
        if isinstance(result, Draft):
            lessons.append(Lesson(task.id, sample.sources[0], result.content))
        else:
            dropped["no instruction could be drafted"] += 1
    return lessons


def with_targets(
    project: OpenProject, teacher: Editor, lessons: Sequence[Lesson], dropped: Counter[str]
) -> list[Lesson]:
    """Have the teacher edit each lesson's image. Its edits are kept in the workspace, so none is paid for twice."""

    def teach(index: int) -> str | CallFailed:
        lesson = lessons[index]
        key = "taught:" + digest(teacher.identity, lesson.picture.asset, lesson.content.instruction)[:32]
        target = project.db.fact(key)
        if target and project.assets.path(target).exists():
            return target
        try:
            data = teacher.edit([project.assets.read(lesson.picture.asset)], lesson.content.instruction)
        except CallFailed as failure:
            return failure
        target = project.assets.add(data)
        project.db.set_fact(key, target)
        return target

    targets = gathered("Asking the teacher", teach, range(len(lessons)), teacher.concurrency)
    taught = []
    for index, lesson in enumerate(lessons):
        target = targets[index]
        if isinstance(target, CallFailed):
            dropped[f"the teacher failed ({target})"] += 1
        else:
            taught.append(replace(lesson, target=target))
    return taught


def passed_by_judge(
    project: OpenProject, folder: Path, plan: Plan, lessons: Sequence[Lesson], dropped: Counter[str]
) -> list[Lesson]:
    """Keep the lessons whose target passes the judges of the results in `folder`."""
    plan = plan.rated()
    tasks = project.tasks()
    protocols = {case.task: case.protocol for case in plan.cases}
    with reopen_run(folder, plan, root=project.root) as (pictures, panel):
        cases = []
        targets = {}
        for index, lesson in enumerate(lessons):
            questions = enumerate(lesson.content.checklist, 1)
            case = Case(
                id=str(index),
                task=lesson.task,
                protocol=protocols[lesson.task],
                instruction=lesson.content.instruction,
                sources=(pictures.prepare(project.assets.read(lesson.picture.asset)),),
                checklist=tuple(NumberedQuestion(id=f"q{number}", **dict(question)) for number, question in questions),
                rationale=lesson.content.rationale,
                consistency=tasks[lesson.task].consistency,
            )
            cases.append(case)
            targets[case.id] = pictures.prepare(project.assets.read(lesson.target))
        rows, _ = Grader(plan.only(cases), Outputs({"teacher": targets}), pictures, panel).run()
    kept = []
    for lesson, row in zip(lessons, rows, strict=True):
        if row.score is None:
            dropped["the judge gave the teacher's edit no score"] += 1
        elif has_failed(row):
            dropped["the judge did not pass the teacher's edit"] += 1
        else:
            kept.append(lesson)
    return kept


def export(project: OpenProject, lessons: Sequence[Lesson], folder: Path, teacher: str) -> str:
    """Write an image folder with the columns that diffusers' editing trainers expect, and return a hash of it."""
    files = {file.image: file for file in project.catalog.files() if file.status == "ok"}
    trained_on = {*(project.db.fact(TRAINED_ON) or ()), *(lesson.picture.image for lesson in lessons)}
    project.db.set_fact(TRAINED_ON, sorted(trained_on))
    scratch = folder.with_name(f".partial-{folder.name}")
    shutil.rmtree(scratch, ignore_errors=True)
    rows = []
    for lesson in lessons:
        for asset in (lesson.picture.asset, lesson.target):
            write_atomically(scratch / asset, project.assets.read(asset))
        file = files[lesson.picture.image]
        rows.append(
            {
                "input_image_file_name": lesson.picture.asset,
                "edited_image_file_name": lesson.target,
                "edit_prompt": lesson.content.instruction,
                "task": lesson.task,
                "license": file.license,
                "author": file.author,
                "teacher": teacher,
            }
        )
    write_atomically(scratch / "metadata.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    folder.mkdir(exist_ok=True)
    shutil.rmtree(folder / "train", ignore_errors=True)  # A trainer may have put its own files beside it.
    scratch.rename(folder / "train")
    return digest(rows)
