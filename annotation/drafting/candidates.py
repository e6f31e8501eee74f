"""The checks that a proposed instruction passes before a person spends time on it."""

from collections.abc import Sequence
from typing import Any

from ...core.models import Request, Vlm
from ...core.models.conversation import Invalid, ask_json
from ...core.samples.image_numbers import image_numbers
from ...core.samples.records import Sample
from ...core.samples.tasks import Task
from .drafts import Candidate
from .languages import language_fault


def read_candidate(values: Any, task: Task, languages: Sequence[str]) -> Candidate:
    """With the checks that need no model. Raises `Invalid` or pydantic's error."""
    candidate = Candidate.model_validate(values)
    kept = {}
    for key in ("instructions", "explicit")[: 1 + task.implicit]:
        texts = getattr(candidate, key)
        if missing := [code for code in languages if code not in texts]:
            raise Invalid(f"`{key}` lacks the language {missing[0]}")
        kept[key] = {code: texts[code] for code in languages}
        if fault := language_fault(kept[key]) or _numbering_fault(kept[key], task.images):
            raise Invalid(fault)
    if task.implicit and (not candidate.rationale.strip() or kept["explicit"] == kept["instructions"]):
        raise Invalid("it needs a `rationale`, and an `explicit` version that differs from the instruction")
    if any(need.image > task.images for need in candidate.needs):
        raise Invalid(f"`needs` names an image beyond the {task.images} source image(s)")
    return candidate.model_copy(
        update={"explicit": {}, "rationale": candidate.rationale.strip() * task.implicit} | kept
    )


def _numbering_fault(texts: dict[str, str], images: int) -> str | None:
    for code, text in texts.items():
        named = image_numbers(text)
        if max(named, default=0) > images:
            return f"it mentions image {max(named)}, but the sample has only {images}"
        # Image 1 may go without saying. Numbers are only read in these two languages.
        if code[:2] in ("en", "zh") and (unnamed := set(range(2, images + 1)) - named):
            return f"the instruction for {code} does not refer to image {min(unnamed)} by its number"
    return None


def verify_request(vlm: Vlm, sample: Sample, questions: dict[str, str]) -> Request:
    prompt = vlm.prompts.render("verify", questions=questions, images=len(sample.sources))
    return Request(tuple(picture.asset for picture in sample.sources), (prompt,))


def faults_in_the_image(vlm: Vlm, sample: Sample, candidates: Sequence[Candidate], reasks: int) -> list[str | None]:
    """For each candidate. One call covers them all, and shows the model none of the instructions."""
    several = len(sample.sources) > 1
    checks = [
        [
            *(
                (
                    f"Does {f'image {n.image}' if several else 'the image'} show {n.thing}?",
                    "yes",
                    f"image {n.image} does not show {n.thing}",
                )
                for n in c.needs
            ),
            ("In image 1: " * several + c.done, "no", "the edit is already true"),
        ]
        for c in candidates
    ]
    ids = {question: f"q{n}" for n, question in enumerate(dict.fromkeys(q for own in checks for q, _, _ in own), 1)}

    def parse(values: dict[str, Any]) -> dict[str, str]:
        given = {
            key.lower(): {True: "yes", False: "no"}[v] if isinstance(v, bool) else str(v).strip(" .").lower()
            for key, v in values.items()
        }
        if unanswered := [id for id in ids.values() if given.get(id) not in ("yes", "no")]:
            raise Invalid(f'{unanswered[0]} needs the answer "yes" or "no"')
        return given

    answers = ask_json(vlm, verify_request(vlm, sample, {id: question for question, id in ids.items()}), parse, reasks)
    return [next((fault for question, good, fault in own if answers[ids[question]] != good), None) for own in checks]
