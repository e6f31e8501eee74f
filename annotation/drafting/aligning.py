"""Carrying a reviewer's fix over to the parts of a sample that it left behind."""

import json
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from ...core.models import Request, Vlm
from ...core.models.conversation import Invalid
from ...core.project import OpenProject
from ...core.samples.content_checks import fault_in
from ...core.samples.mismatches import CHECKLIST, between_languages, left_behind, outdated_values, parts_of
from ...core.samples.records import Content, Question, Revision, Sample
from ...core.samples.tasks import Task
from .attempts import ask_about
from .checklists import free_points, passed_untouched, read_checklist, without_free_points
from .drafts import Draft, check_lengths
from .languages import language_fault

_RATIONALE = "rationale"


def can_align(history: Sequence[Revision]) -> bool:
    """Not if the parts that people wrote disagree among themselves: no model can tell which is meant."""
    behind = left_behind(history)
    content = history[-1].content

    def own(kind: str, texts: dict[str, str]) -> dict[str, str]:
        return {code: text for code, text in texts.items() if f"{kind}_{code}" not in behind}

    return bool(behind) and not between_languages(
        own("instruction", content.instructions), own("explicit", content.explicit)
    )


def aligned(project: OpenProject, vlm: Vlm, task: Task, sample: Sample, history: Sequence[Revision]) -> Draft:
    """`history` is a draft and its fixes. What people wrote is kept. Raises `Unsuitable`, `Invalid` or `Refused`."""
    protocol = project.protocol_of(task)
    draft, fixed = history[0].content, history[-1].content
    behind = left_behind(history)
    if fixed.rationale and fixed.rationale == draft.rationale:
        behind.append(_RATIONALE)

    def parse(values: dict[str, Any]) -> Content:
        if not values.keys() >= set(behind):
            raise Invalid(f"it needs {', '.join(behind)}")
        content = _with_texts(fixed, {name: values[name] for name in behind if name != CHECKLIST})
        cause = ""
        if CHECKLIST in behind:
            checklist = read_checklist(values[CHECKLIST])
            checklist += [item for item in _added_by_people(history) if item not in checklist]
            free = passed_untouched(project, vlm, sample, [item for item in checklist if item not in fixed.checklist])
            kept = without_free_points(checklist, free)
            if kept and protocol.scoring_fault(kept):
                kept = protocol.reweighted(kept)
            content = content.model_copy(update={"checklist": kept})
            cause = free_points(free) if free else ""
        mismatches = between_languages(content.instructions, content.explicit) + outdated_values(history, content)
        fault = fault_in(content, ()) or protocol.scoring_fault(content.checklist)
        if fault or (fixed.checklist and not content.checklist):
            raise Invalid(cause + (fault or "the checklist is empty"))
        if mismatches:
            raise Invalid(mismatches[0])
        return content

    request = _request(project, vlm, task, sample, history, behind)
    return Draft(ask_about(project, vlm, sample, request, parse))


def _added_by_people(history: Sequence[Revision]) -> list[Question]:
    by_people = set()
    for earlier, revision in pairwise(history):
        if not revision.fixer:
            by_people |= set(revision.content.checklist) - set(earlier.content.checklist)
    return [item for item in history[-1].content.checklist if item in by_people and not item.checks_edit]


def _request(
    project: OpenProject, vlm: Vlm, task: Task, sample: Sample, history: Sequence[Revision], behind: Sequence[str]
) -> Request:
    fixed = history[-1].content
    was, now = parts_of(history[0].content), parts_of(fixed)
    values: dict[str, object] = {name: texts[0] for name, texts in now.items() if texts}
    values |= {CHECKLIST: [item.model_dump() for item in fixed.checklist], _RATIONALE: fixed.rationale}
    prompt = vlm.prompts.render(
        "align",
        changed={
            name: ("; ".join(was.get(name, ["(nothing)"])), "; ".join(texts))
            for name, texts in now.items()
            if name not in behind
        },
        behind=json.dumps({name: values[name] for name in behind}, ensure_ascii=False),
        implicit=bool(fixed.explicit),
        has_checklist=CHECKLIST in behind,
        main_dimension=project.protocol_of(task).main_dimension,
        has_target=sample.target is not None,
    )
    return Request(tuple(picture.asset for picture in sample.pictures), (prompt,))


def _with_texts(content: Content, texts: dict[str, Any]) -> Content:
    """Raises `Invalid`."""
    for name, text in texts.items():
        if not isinstance(text, str) or not text.strip():
            raise Invalid(f"`{name}` must be a text")
    check_lengths(texts.values())
    update: dict[str, object] = {_RATIONALE: texts.get(_RATIONALE, content.rationale)}
    for kind, field, present in (
        ("instruction", "instructions", content.instructions),
        ("explicit", "explicit", content.explicit),
    ):
        written = {code: texts[f"{kind}_{code}"].strip() for code in present if f"{kind}_{code}" in texts}
        fault = language_fault(written)
        if fault:
            raise Invalid(fault)
        update[field] = present | written
    return content.model_copy(update=update)
