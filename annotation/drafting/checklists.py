"""Writing a checklist whose questions on the edit an untouched source fails."""

from collections.abc import Sequence
from typing import Any

from ...core.models import Request, Vlm
from ...core.models.conversation import Invalid
from ...core.project import OpenProject
from ...core.samples.content_checks import fault_in
from ...core.samples.records import Content, Question, Sample
from ...core.samples.tasks import Task
from .attempts import ask_about
from .candidates import questions_request, read_answers
from .drafts import Unsuitable, check_lengths

_MOST_QUESTIONS = 100


def lacks_checklist(project: OpenProject, task: Task, content: Content) -> bool:
    return not content.checklist and project.protocol_of(task).scores_checklist


def checklist_request(project: OpenProject, vlm: Vlm, task: Task, sample: Sample, content: Content) -> Request:
    protocol = project.protocol_of(task)
    prompt = vlm.prompts.render(
        "checklist",
        task=task,
        instruction=content.instructions.get("en") or content.instruction,
        explicit=content.explicit.get("en") or next(iter(content.explicit.values()), ""),
        rationale=content.rationale,
        guidance=protocol.checklist_guidance,
        main_dimension=protocol.main_dimension,
        has_target=sample.target is not None,
    )
    return Request(tuple(picture.asset for picture in sample.pictures), (prompt,))


def with_checklist(project: OpenProject, vlm: Vlm, task: Task, sample: Sample, content: Content) -> Content:
    """Raises `Unsuitable`, `Invalid` or `Refused`."""
    protocol = project.protocol_of(task)

    def whole(checklist: Sequence[Question], cause: str = "") -> Content:
        fault = protocol.drafting_fault(checklist)
        if fault:
            raise Invalid(cause + fault)
        written = content.model_copy(update={"checklist": protocol.reweighted(checklist)})
        fault = fault_in(written, ())
        if fault:
            raise Invalid(cause + fault)
        return written

    def parse(values: dict[str, Any]) -> Content:
        checklist = read_checklist(values.get("checklist"))
        whole(checklist)
        free = passed_untouched(project, vlm, sample, checklist)
        return whole(without_free_points(checklist, free), free_points(free))

    request = checklist_request(project, vlm, task, sample, content)
    return ask_about(project, vlm, sample, request, parse, list_key="checklist")


def read_checklist(items: object) -> list[Question]:
    """Raises `Invalid` or pydantic's error."""
    keys = Question.model_fields.keys()
    if not isinstance(items, list) or not all(isinstance(item, dict) and item.keys() >= keys for item in items):
        raise Invalid("each item of `checklist` needs `dimension`, `question`, `expected` and `weight`")
    if len(items) > _MOST_QUESTIONS:
        raise Invalid(f"the checklist may have at most {_MOST_QUESTIONS} questions")
    checklist = [Question.model_validate({key: item[key] for key in keys}) for item in items]
    check_lengths(item.question for item in checklist)
    return checklist


def passed_untouched(project: OpenProject, vlm: Vlm, sample: Sample, checklist: Sequence[Question]) -> list[Question]:
    """The questions on the edit that the source passes as it is. The model sees no instruction or expected answer."""
    items = [item for item in checklist if item.checks_edit]
    if not (items and project.settings.draft.verify):
        return []
    questions = [item.question for item in items]
    request = questions_request(vlm, "untouched", sample, questions)
    try:
        answers = ask_about(project, vlm, sample, request, lambda values: read_answers(values, questions))
    except Invalid as error:
        raise Unsuitable(f"its checklist could not be checked ({error})") from error
    return [item for item in items if answers[item.question] == item.expected]


def without_free_points(checklist: Sequence[Question], passed: Sequence[Question]) -> tuple[Question, ...]:
    """What both the source and a perfect edit pass is a question of consistency. R has no such counterpart."""
    return tuple(
        item.model_copy(update={"dimension": "VC"}) if item in passed else item
        for item in checklist
        if not (item in passed and item.dimension == "R")
    )


def free_points(passed: Sequence[Question]) -> str:
    """The start of a fault that only came of not counting these questions."""
    quoted = ", ".join(f'"{item.question}"' for item in passed)
    return f"an image that was not edited at all passes {quoted}, and without that "
