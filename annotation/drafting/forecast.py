"""What drafting would take, worked out with no call."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...core.models import Request, Vlm
from ...core.models.spending import Usage, estimate
from ...core.project import OpenProject
from ...core.project.privacy import policy_of
from ...core.project.status import sample_statuses
from ...core.samples.records import Content, Sample
from .candidates import verify_request
from .due import due_samples, imported_text, recipes_of
from .free_drafter import FreeDrafter, chosen, lacks_checklist
from .stage import drafters_for

# Usual lengths of replies, in tokens.
_INSTRUCTION = 35
_CANDIDATE = 50
_QUESTION = 32


@dataclass(frozen=True)
class Forecast:
    """How many samples are due for a draft, and what drafting them would use."""

    samples: int
    usage: Usage
    """If every first draft passes. Replies that are stored already are counted too."""
    replacements: int | None = 0
    """Further picks that are likely, for those that drafting drops. None if there is nothing to go by."""
    most_replacements: int = 0
    """The most that the spare images and `max_picks_factor` allow."""


def forecast(project: OpenProject, vlm: Vlm, *, batch: bool) -> Forecast:
    statuses = sample_statuses(project)
    recipes = recipes_of(project, vlm.prompts)
    due = due_samples(project, statuses, recipes)
    drafters = drafters_for(project, vlm, statuses, due, recipes)
    requests = [entry for sample in due for entry in _requests(drafters[sample.task], sample)]
    if policy_of(project) == "exclude":
        requests += [(request, None) for request in _privacy_requests(vlm, due)]
    usage = Usage()
    for request, reply_tokens in requests:
        usage += estimate(project.settings.vlm, request, batch=batch, reply=reply_tokens)
    return Forecast(len(due), usage)


def _privacy_requests(vlm: Vlm, due: Sequence[Sample]) -> Iterator[Request]:
    """The questions whether an image shows a person, for samples that have not been asked them."""
    new = [sample for sample in due if not (sample.recipe or sample.imported)]
    for asset in {picture.asset for sample in new for picture in sample.pictures}:
        for name in ("person", "face"):
            yield Request((asset,), (vlm.prompts.render(name),), short=True)


def _requests(drafter: FreeDrafter, sample: Sample) -> Iterator[tuple[Request, int | None]]:
    """Requests like those that drafting a sample would send, each with the usual length of its reply."""
    settings = drafter.project.settings
    task = drafter.task
    if sample.by_hand:
        return
    if settings.uses_templates:
        if task.template:
            for part in (*task.template.ask, *task.template.require, *task.template.choose):
                yield Request((sample.sources[0].asset,), (getattr(part, "question", ""),), short=True), None
        return
    text = imported_text(drafter.project, sample)
    if text:
        missing = set(settings.languages) - text.instructions.keys()
        if missing:
            prompt = drafter.vlm.prompts.render("translate", instruction=task.examples[0], languages=missing)
            yield Request((), (prompt,)), _INSTRUCTION * len(missing)
    elif not chosen(drafter.project, sample, drafter.recipe):
        count = settings.draft.candidates
        texts_per_language = 3 if task.implicit else 1
        candidate_tokens = _CANDIDATE + _INSTRUCTION * len(settings.languages) * texts_per_language
        yield drafter.proposal_request(sample), count * candidate_tokens
        if settings.draft.verify:
            questions = {f"q{number}": task.examples[0] for number in range(3 * count)}
            yield verify_request(drafter.vlm, sample, questions), 20 * count
    if not text or lacks_checklist(text, drafter.protocol):
        text = text or Content(sources=("",), instructions={"en": task.examples[0]})
        yield drafter.checklist_request(sample, text), _QUESTION * drafter.protocol.usual_checklist_length
