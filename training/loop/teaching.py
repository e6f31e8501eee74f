"""Training examples for a model's weak spots: an aimed instruction, and a teacher's edit that the judge passes."""

import json
import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...annotation.drafting.drafts import Dropped
from ...annotation.drafting.free_drafter import FreeDrafter, chosen
from ...annotation.drafting.stage import uses_templates
from ...annotation.drafting.template_drafter import draft_from_template
from ...annotation.drafting.wordings import Wordings
from ...core.formats.files import write_atomically
from ...core.formats.hashing import digest
from ...core.models import CallFailed, Vlm
from ...core.progress import gathered
from ...core.project import OpenProject
from ...core.samples.records import Content, Picture, Sample
from ...core.samples.tasks import Task
from ...curation.selection.pools import TRAINED_ON
from ...evaluation.benchmarks.cases import Case, NumberedQuestion
from ...evaluation.benchmarks.outputs import Outputs
from ...evaluation.benchmarks.plan import Plan
from ...evaluation.editing.editors import Editor
from ...evaluation.judging.grading import Grader
from ...evaluation.reporting.cautions import IDLE
from ...evaluation.run import reopen_run
from .diagnosis import has_failed


@dataclass(frozen=True)
class Lesson:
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
    """`asked` are the benchmark's instructions, which a new one must not nearly repeat. A template cannot be aimed."""
    guidance = vlm.prompts.render("aim", guidance=task.guidance, weaknesses=weaknesses) if weaknesses else task.guidance
    aimed = task.model_copy(update={"guidance": guidance})
    recipe = digest(aimed.model_dump(mode="json"), project.settings.vlm.model, project.settings.languages)
    samples = [Sample("lesson:" + digest(task.id, p.image)[:12], task.id, n, (p,)) for n, p in enumerate(pictures)]
    earlier = [candidate.text for sample in samples if (candidate := chosen(project, sample, recipe))]
    drafter = FreeDrafter(project, vlm, aimed, recipe, (), Wordings([*asked, *earlier], [s.id for s in samples]))

    def draft(sample: Sample) -> Content | Dropped:
        with drafter.wordings.taking_part(sample.id):
            if uses_templates(project.settings) and task.template:
                return draft_from_template(vlm, sample, task.template, project.settings.seed)
            return drafter.draft(sample, None)

    with vlm.each(f"Drafting for {task.id}", draft, samples) as results:
        drafts = dict(results)
    lessons = [Lesson(task.id, s.sources[0], own) for s in samples if isinstance(own := drafts[s], Content)]
    dropped["no instruction could be drafted"] += len(samples) - len(lessons)
    return lessons


def with_targets(
    project: OpenProject, teacher: Editor, lessons: Sequence[Lesson], dropped: Counter[str]
) -> list[Lesson]:
    """The teacher's edits are kept in the workspace, so none is paid for twice."""

    def teach(lesson: Lesson) -> str | CallFailed:
        key = "taught:" + digest(teacher.identity, lesson.picture.asset, lesson.content.instruction)[:32]
        if (target := project.db.fact(key)) and project.assets.path(target).exists():
            return target
        try:
            data = teacher.edit([project.assets.read(lesson.picture.asset)], lesson.content.instruction)
        except CallFailed as failure:
            return failure
        project.db.set_fact(key, target := project.assets.add(data))
        return target

    targets = gathered("Asking the teacher", lambda n: teach(lessons[n]), range(len(lessons)), teacher.concurrency)
    dropped.update(f"the teacher failed ({t})" for t in targets.values() if isinstance(t, CallFailed))
    return [replace(lesson, target=t) for place, lesson in enumerate(lessons) if isinstance(t := targets[place], str)]


def passed_by_judge(
    project: OpenProject, folder: Path, plan: Plan, lessons: Sequence[Lesson], dropped: Counter[str]
) -> list[Lesson]:
    """By the judges of the results in `folder`."""
    plan, tasks = plan.rated(), project.tasks()
    protocols = {case.task: case.protocol for case in plan.cases}
    with reopen_run(folder, plan, root=project.root) as (pictures, panel):
        cases = [
            Case.model_validate(
                {
                    "id": str(place),
                    "task": lesson.task,
                    "protocol": protocols[lesson.task],
                    "instruction": lesson.content.instruction,
                    "sources": [pictures.prepare(project.assets.read(lesson.picture.asset))],
                    "checklist": [
                        NumberedQuestion(id=f"q{n}", **dict(q)) for n, q in enumerate(lesson.content.checklist, 1)
                    ],
                    "rationale": lesson.content.rationale,
                    "consistency": tasks[lesson.task].consistency,
                }
            )
            for place, lesson in enumerate(lessons)
        ]
        targets = {
            str(place): pictures.prepare(project.assets.read(lesson.target)) for place, lesson in enumerate(lessons)
        }
        rows, _ = Grader(plan.only(cases), Outputs({"teacher": targets}), pictures, panel).run()
    kept = []
    for lesson, row in zip(lessons, rows, strict=True):
        if row.score is None:
            dropped["the judge gave the teacher's edit no score"] += 1
        elif (row.change or 0) < IDLE or has_failed(row):
            dropped["the judge did not pass the teacher's edit"] += 1
        else:
            kept.append(lesson)
    return kept


def export(project: OpenProject, lessons: Sequence[Lesson], folder: Path, about: Mapping[str, str]) -> str:
    """An image folder with the columns that diffusers' editing trainers expect. Returns a hash of it."""
    files, rows = {file.image: file for file in project.catalog.files() if file.status == "ok"}, []
    trained_on = {*(project.db.fact(TRAINED_ON) or ()), *(lesson.picture.image for lesson in lessons)}
    project.db.set_fact(TRAINED_ON, sorted(trained_on))
    shutil.rmtree(scratch := folder.with_name(f".partial-{folder.name}"), ignore_errors=True)
    for lesson in lessons:
        names = {"input_image": lesson.picture.asset, "edited_image": lesson.target}
        for asset in names.values():
            write_atomically(scratch / asset, project.assets.read(asset))
        file = files[lesson.picture.image]
        rows.append(
            {f"{column}_file_name": asset for column, asset in names.items()}
            | {
                "edit_prompt": lesson.content.instruction,
                "task": lesson.task,
                "license": file.license,
                "author": file.author,
            }
            | dict(about)
        )
    write_atomically(scratch / "metadata.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    folder.mkdir(exist_ok=True)
    shutil.rmtree(folder / "train", ignore_errors=True)  # A trainer may have put its own files beside it.
    scratch.rename(folder / "train")
    return digest(rows)
