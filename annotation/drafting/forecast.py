"""What drafting would take, worked out with no call."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...core.models import Request, Vlm
from ...core.models.spending import Usage, estimate
from ...core.project import OpenProject
from ...core.project.privacy import policy_of
from ...core.project.status import sample_statuses
from ...core.samples.records import Content, Sample
from .candidates import questions_request
from .checklists import checklist_request, lacks_checklist
from .choosing import Chooser, chosen
from .critic import critic_request
from .drafts import Candidate
from .due import due_samples, imported_text, recipes_of
from .mending import due_for_mending
from .stage import choosers_for

# Usual lengths of replies, in tokens.
_INSTRUCTION = 35
_CANDIDATE = 85
_RATING = 100
_QUESTION = 32
_ANSWER = 7
_CHECKED = 6  # questions that are tried on the untouched source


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
    choosers = choosers_for(project, vlm, statuses, due, recipes)
    requests = [entry for sample in due for entry in _requests(choosers[sample.task], sample)]
    if policy_of(project) == "exclude":
        declared = {asset for status in statuses for asset in status.declared_assets}
        requests += [(request, None) for request in _privacy_requests(vlm, due, declared)]
    mending = due_for_mending(project, statuses)
    if mending and not project.settings.uses_templates:
        choosers = choosers_for(project, vlm, statuses, mending, recipes)
        requests += [entry for sample in mending for entry in _mending_requests(choosers[sample.task], sample)]
    usage = Usage()
    for request, reply_tokens in requests:
        usage += estimate(project.settings.vlm, request, batch=batch, reply=reply_tokens)
    return Forecast(len(due) + len(mending), usage)


def _privacy_requests(vlm: Vlm, due: Sequence[Sample], declared: set[str]) -> Iterator[Request]:
    """The questions whether an image shows a person, for samples that have not been asked them."""
    new = [sample for sample in due if not (sample.recipe or sample.imported)]
    for asset in {picture.asset for sample in new for picture in sample.pictures} - declared:
        for name in ("person", "face"):
            yield Request((asset,), (vlm.prompts.render(name),), short=True)


def _requests(chooser: Chooser, sample: Sample) -> Iterator[tuple[Request, int | None]]:
    """Requests like those that drafting a sample would send, each with the usual length of its reply."""
    project, vlm, task = chooser.project, chooser.vlm, chooser.task
    settings = project.settings
    if sample.by_hand:
        return
    if settings.uses_templates:
        if task.template:
            for part in (*task.template.ask, *task.template.require, *task.template.choose):
                yield Request((sample.sources[0].asset,), (getattr(part, "question", ""),), short=True), None
        return
    example = task.examples[0]
    text = imported_text(project, sample)
    if text:
        missing = set(settings.languages) - text.instructions.keys()
        if missing:
            prompt = vlm.prompts.render("translate", instruction=example, languages=missing)
            yield Request((), (prompt,)), _INSTRUCTION * len(missing)
    elif not chosen(project, sample, chooser.recipe):
        yield from _choosing_requests(chooser, sample)
    if not text or lacks_checklist(project, task, text):
        yield from _checklist_requests(chooser, sample, text or Content(sources=("",), instructions={"en": example}))


def _mending_requests(chooser: Chooser, sample: Sample) -> Iterator[tuple[Request, int | None]]:
    """To carry a fix over takes about as much as to write a checklist."""
    current = chooser.project.ledger.current(sample)
    if current.awaits == "redraft":
        yield from _choosing_requests(chooser, sample)
    yield from _checklist_requests(chooser, sample, current.content)


def _choosing_requests(chooser: Chooser, sample: Sample) -> Iterator[tuple[Request, int | None]]:
    settings, task = chooser.project.settings, chooser.task
    example = task.examples[0]
    count = settings.draft.candidates
    texts_per_language = 3 if task.implicit else 1
    candidate_tokens = _CANDIDATE + _INSTRUCTION * len(settings.languages) * texts_per_language
    yield chooser.likely_request(sample), count * candidate_tokens
    if settings.draft.verify:
        yield questions_request(chooser.vlm, "verify", sample, [example] * 3 * count), _ANSWER * 3 * count
    if settings.draft.critic:
        candidate = Candidate(instructions=dict.fromkeys(settings.languages, example), done=example)
        yield critic_request(chooser.vlm, task, sample, [candidate] * count), _RATING * count


def _checklist_requests(chooser: Chooser, sample: Sample, content: Content) -> Iterator[tuple[Request, int | None]]:
    project, vlm, task = chooser.project, chooser.vlm, chooser.task
    length = project.protocol_of(task).usual_checklist_length
    yield checklist_request(project, vlm, task, sample, content), _QUESTION * length
    if project.settings.draft.verify:
        yield questions_request(vlm, "untouched", sample, [content.instruction] * _CHECKED), _ANSWER * _CHECKED
