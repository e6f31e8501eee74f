"""Drafting by a model that can only answer short questions: its answers fill the task's template."""

import re
from collections.abc import Sequence

from ...core.formats.hashing import draw
from ...core.models import Reply, Vlm
from ...core.samples.content_checks import fault_in
from ...core.samples.records import DOES_NOT_APPLY, Content, Drafting, Sample
from ...core.samples.tasks import Template
from .drafts import Draft, Dropped

_SURE = 0.7  # Lower than for privacy: a poor draft only costs a rejection.
_MAX_WORDS = 3
_NOT_A_NAME = {"yes", "no", "none", "nothing", "unknown", "image", "picture", "photo", "object", "background"}


def draft_from_template(vlm: Vlm, sample: Sample, template: Template, seed: int) -> Draft | Dropped:
    images = [picture.asset for picture in sample.sources]
    slots: dict[str, str] = {}

    def yes_or_no(question: str, image: int = 1) -> str | None:
        return vlm.ask_short(images[image - 1], f"{question.format_map(slots)} Answer yes or no.").yes_or_no(_SURE)

    def about(question: str, image: int) -> str:
        """A question, with the image that it was about. Stage 2 reads that to keep a bundle's other members."""
        return f"{question!r} of image {image}" if len(images) > 1 else repr(question)

    def shuffled(options: Sequence[str]) -> list[str]:
        return sorted(options, key=lambda option: draw(seed, sample.id, option))

    for ask in template.ask:
        question = ask.question.format_map(slots)
        reply = vlm.ask_short(images[ask.image - 1], question)
        phrase = short_phrase(reply)
        if not phrase:
            said = reply.refusal or reply.text
            return Dropped(
                Drafting.SKIPPED, f"no usable answer to {about(question, ask.image)}: the model said {said[:80]!r}"
            )
        slots[ask.name] = phrase
    for condition in template.require:
        answer = yes_or_no(condition.question, condition.image)
        if answer != condition.answer:
            question = about(condition.question.format_map(slots), condition.image)
            return Dropped(Drafting.SKIPPED, f"{DOES_NOT_APPLY}: {question} got {answer or 'no clear answer'}")
    for choice in template.choose:
        for option in shuffled(choice.options):
            slots[choice.name] = option
            if not choice.unless or yes_or_no(choice.unless) == "no":
                break
        else:
            return Dropped(Drafting.SKIPPED, f"{DOES_NOT_APPLY}: every {choice.name} may be there already")
    content = Content(
        sources=tuple(images),
        target=sample.target.asset if sample.target else None,
        instructions={"en": shuffled(template.instructions)[0].format_map(slots)},
        checklist=tuple(
            item.model_copy(update={"question": item.question.format_map(slots)}) for item in template.checklist
        ),
    )
    fault = fault_in(content, ["en"])
    return Dropped(Drafting.UNUSABLE, f"the filled template is not valid: {fault}") if fault else Draft(content)


def short_phrase(reply: Reply) -> str | None:
    """Turn an answer such as "A red cup." into words that fit after "the", or None if it names no thing."""
    phrase = re.sub(r"^(an?|the|some) ", "", reply.text.lower().strip(' ."*\n'))
    usable = re.fullmatch(r"[a-z][a-z' -]+", phrase) and len(phrase.split()) <= _MAX_WORDS
    return phrase if usable and not (reply.cut_off or reply.refusal or phrase in _NOT_A_NAME) else None
