"""What drafting would take, worked out with no call."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...core.models import Request, Vlm
from ...core.models.spending import Usage, estimate
from ...core.project import OpenProject
from ...core.project.privacy import policy_of
from ...core.project.status import sample_statuses
from ...core.samples.records import Content, Sample
from .candidates import verify_request
from .due import due_samples, imported_text, recipes_of, uses_templates
from .free_drafter import FreeDrafter, chosen, lacks_checklist
from .stage import drafters_for

# Usual lengths of replies, in tokens.
_INSTRUCTION, _CANDIDATE, _QUESTION = 35, 50, 32


@dataclass(frozen=True)
class Forecast:
    samples: int
    usage: Usage  # if every first draft passes


def forecast(project: OpenProject, vlm: Vlm, *, batch: bool) -> Forecast:
    found, recipes = sample_statuses(project), recipes_of(project, vlm.prompts)
    due = due_samples(project, found, recipes)
    drafters, usage = drafters_for(project, vlm, found, due, recipes), Usage()
    requests = [entry for sample in due for entry in _requests(drafters[sample.task], sample)]
    if policy_of(project) == "exclude":
        unasked = {
            picture.asset for sample in due if not (sample.recipe or sample.imported) for picture in sample.pictures
        }
        requests += [
            (Request((asset,), (vlm.prompts.render(name),), True), None)
            for asset in unasked
            for name in ("person", "face")
        ]
    for request, reply in requests:
        usage += estimate(project.settings.vlm, request, batch=batch, reply=reply)
    return Forecast(len(due), usage)


def _requests(drafter: FreeDrafter, sample: Sample) -> Iterator[tuple[Request, int | None]]:
    settings, task = drafter.project.settings, drafter.task
    if sample.by_hand:
        return
    if uses_templates(settings):
        for part in (*task.template.ask, *task.template.require, *task.template.choose) if task.template else ():
            yield Request((sample.sources[0].asset,), (getattr(part, "question", ""),), True), None
        return
    text = imported_text(drafter.project, sample)
    if text and (missing := set(settings.languages) - text.instructions.keys()):
        yield (
            Request((), (drafter.vlm.prompts.render("translate", instruction=task.examples[0], languages=missing),)),
            _INSTRUCTION * len(missing),
        )
    if not (text or chosen(drafter.project, sample, drafter.recipe)):
        count = settings.draft.candidates
        yield (
            drafter.proposal_request(sample),
            count * (_CANDIDATE + _INSTRUCTION * len(settings.languages) * (3 if task.implicit else 1)),
        )
        if settings.draft.verify:
            yield verify_request(drafter.vlm, sample, {f"q{n}": task.examples[0] for n in range(3 * count)}), 20 * count
    if not text or lacks_checklist(text, drafter.protocol):
        text = text or Content(sources=("",), instructions={"en": task.examples[0]})
        yield drafter.checklist_request(sample, text), _QUESTION * drafter.protocol.usual_checklist_length
