"""Drafting by a model that can write: it proposes instructions, and the best gets a checklist."""

from collections.abc import Callable
from typing import Any

from ...core.models import Request
from ...core.models.conversation import Invalid, Refused
from ...core.samples.records import DOES_NOT_APPLY, Content, Drafting, Revision, Sample
from .attempts import ask_about
from .checklists import lacks_checklist, with_checklist
from .choosing import Chooser
from .drafts import Draft, Dropped, Unsuitable, check_lengths
from .languages import language_fault

PROMPTS = ("propose", "verify", "critic", "checklist", "untouched", "translate", "again")


def or_dropped(write: Callable[[], Draft]) -> Draft | Dropped:
    """A draft, or why the model gave none."""
    try:
        return write()
    except Refused as refusal:
        return Dropped(Drafting.SKIPPED, f"the model refused: {refusal}")
    except Unsuitable as reason:
        return Dropped(Drafting.SKIPPED, f"{DOES_NOT_APPLY}: {reason}")
    except Invalid as faults:
        return Dropped(Drafting.UNUSABLE, f"no valid draft: {faults}")


def draft_freely(chooser: Chooser, sample: Sample, wish: Revision | None = None) -> Draft:
    choice = chooser.choose(sample, wish)
    chooser.wordings.let_pass(sample.id)
    content = with_checklist(chooser.project, chooser.vlm, chooser.task, sample, choice.content_for(sample))
    return Draft(content, choice.others, choice.flag)


def complete(chooser: Chooser, sample: Sample, content: Content) -> Draft:
    """Write only the languages and the checklist that an imported text lacks."""
    chooser.wordings.let_pass(sample.id)
    missing = [code for code in chooser.project.settings.languages if code not in content.instructions]
    if missing:
        translations = _translations(chooser, sample, content, missing)
        content = content.model_copy(update={"instructions": content.instructions | translations})
    if lacks_checklist(chooser.project, chooser.task, content):
        content = with_checklist(chooser.project, chooser.vlm, chooser.task, sample, content)
    return Draft(content)


def _translations(chooser: Chooser, sample: Sample, content: Content, languages: list[str]) -> dict[str, str]:
    def parse(values: dict[str, Any]) -> dict[str, str]:
        texts = {}
        for code in languages:
            text = values.get(code)
            if not isinstance(text, str) or not text.strip():
                raise Invalid(f"it needs {', '.join(languages)}")
            texts[code] = text.strip()
        check_lengths(texts.values())
        fault = language_fault(texts)
        if fault:
            raise Invalid(fault)
        return texts

    prompt = chooser.vlm.prompts.render("translate", instruction=content.instruction, languages=languages)
    return ask_about(chooser.project, chooser.vlm, sample, Request((), (prompt,)), parse)
