"""Drafting by a model that can write: one prompt, a JSON reply, and a bounded number of re-asks."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ..core.errors import describe
from ..core.records import Content, Drafting, Question, Sample
from ..core.settings import Settings
from ..core.tasks import Task
from ..core.templates import render
from ..core.vlm import Reply, Request, Vlm
from .drafts import Dropped, fault_in

_PROMPT = Path(__file__).with_name("prompts") / "draft.txt"
_MIN_QUESTIONS = 3


class InvalidDraft(Exception):
    pass


def draft_freely(vlm: Vlm, sample: Sample, task: Task, settings: Settings, lessons: Sequence[str]) -> Content | Dropped:
    prompt = render(_PROMPT, task=task, languages=settings.languages, lessons=lessons)
    request = Request(tuple(picture.asset for picture in sample.sources), (prompt,))
    faults = []
    for _ in range(1 + settings.draft.reasks):
        reply = vlm.ask(request)
        if reply.refusal:
            return Dropped(Drafting.SKIPPED, f"the model refused: {reply.refusal}")
        try:
            return parse_draft(reply, sample, settings.languages)
        except InvalidDraft as fault:
            faults.append(str(fault))
            request = request.followed_by(reply.text, f"That cannot be used: {fault}. Send the whole JSON again.")
    return Dropped(Drafting.UNUSABLE, f"no valid draft in {len(faults)} replies: {'; '.join(dict.fromkeys(faults))}")


def parse_draft(reply: Reply, sample: Sample, languages: Sequence[str]) -> Content | Dropped:
    if reply.cut_off:
        raise InvalidDraft("the reply was cut off at the token limit, so it must be shorter")
    values = _json_in(reply.text)
    if str(values.get("applies")).lower() in ("false", "no"):
        return Dropped(Drafting.SKIPPED, f"the task does not apply: {values.get('reason') or 'no reason given'}")
    instructions, items = values.get("instructions"), values.get("checklist")
    if not isinstance(instructions, dict) or not isinstance(items, list) or len(items) < _MIN_QUESTIONS:
        raise InvalidDraft(f"it needs `instructions` by language and a `checklist` of {_MIN_QUESTIONS} or more")
    if not all(isinstance(item, dict) and item.keys() >= Question.model_fields.keys() for item in items):
        raise InvalidDraft("each checklist item needs `dimension`, `question`, `expected` and `weight`")
    try:
        content = Content.model_validate(
            {
                "sources": [picture.asset for picture in sample.sources],
                "target": sample.target and sample.target.asset,
                "instructions": {language: instructions.get(language, "") for language in languages},
                "checklist": [{key: item[key] for key in Question.model_fields} for item in items],
            }
        )
    except ValidationError as error:
        raise InvalidDraft(describe(error.errors()[0]).rstrip(".")) from error
    if any(item.weight not in (1, 2, 3) for item in content.checklist):
        raise InvalidDraft("each weight must be 1, 2 or 3")
    if fault := fault_in(content, languages):
        raise InvalidDraft(fault)
    return content


def _json_in(text: str) -> dict[str, Any]:
    """The draft's object, whatever fence or chatter surrounds it."""
    if not text:
        raise InvalidDraft("the reply was empty")
    for brace in re.finditer(r"\{", text):
        try:
            values, _ = json.JSONDecoder(strict=False).raw_decode(text, brace.start())
        except ValueError:
            continue
        if values.keys() & {"applies", "instructions", "checklist"}:
            return values
    raise InvalidDraft(f"the reply is not the JSON that was asked for (it begins {text[:60]!r})")
