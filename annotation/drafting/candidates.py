"""The checks that a proposed instruction passes before a person spends time on it."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

from ...core.models import Request, Vlm
from ...core.models.conversation import Invalid, ask_json
from ...core.samples.image_numbers import image_numbers
from ...core.samples.mismatches import between_languages
from ...core.samples.records import Sample
from ...core.samples.tasks import Task
from .drafts import Candidate, check_lengths
from .languages import language_fault


class _Check(NamedTuple):
    """A yes-or-no question about a sample's images, the answer that a candidate needs, and its fault otherwise."""

    question: str
    expected: str
    fault: str


def read_candidate(values: Any, task: Task, languages: Sequence[str]) -> Candidate:
    """Read a proposal and make the checks that need no model. Raises `Invalid` or pydantic's error."""
    candidate = Candidate.model_validate(values)
    needed = " ".join(need.thing for need in candidate.needs)
    check_lengths([*candidate.instructions.values(), *candidate.explicit.values(), candidate.done, needed])
    check_lengths([candidate.why or ""])
    instructions = _checked_texts("instructions", candidate.instructions, languages, task.images)
    explicit = {}
    rationale = ""
    if task.implicit:
        explicit = _checked_texts("explicit", candidate.explicit, languages, task.images)
        rationale = candidate.rationale.strip()
        if not rationale or explicit == instructions:
            raise Invalid("it needs a `rationale`, and an `explicit` version that differs from the instruction")
    mismatches = between_languages(instructions, explicit)
    if mismatches:
        raise Invalid(f"every language must have the same numbers and quoted text, but {mismatches[0]}")
    if any(need.image > task.images for need in candidate.needs):
        raise Invalid(f"`needs` names an image beyond the {task.images} source image(s)")
    return candidate.model_copy(update={"instructions": instructions, "explicit": explicit, "rationale": rationale})


def _checked_texts(key: str, texts: dict[str, str], languages: Sequence[str], images: int) -> dict[str, str]:
    """The texts in the project's languages, in their order. Raises `Invalid`."""
    for code in languages:
        if code not in texts:
            raise Invalid(f"`{key}` lacks the language {code}")
    kept = {code: texts[code] for code in languages}
    fault = language_fault(kept) or _numbering_fault(kept, images)
    if fault:
        raise Invalid(fault)
    return kept


def _numbering_fault(texts: dict[str, str], images: int) -> str | None:
    for code, text in texts.items():
        named = image_numbers(text)
        if max(named, default=0) > images:
            return f"it mentions image {max(named)}, but the sample has only {images}"
        # Image 1 may go without saying. Numbers are only read in these two languages.
        unnamed = set(range(2, images + 1)) - named
        if unnamed and code[:2] in ("en", "zh"):
            return f"the instruction for {code} does not refer to image {min(unnamed)} by its number"
    return None


def questions_request(vlm: Vlm, prompt: str, sample: Sample, questions: Iterable[str]) -> Request:
    """Yes-or-no questions about a sample's sources."""
    numbered = {f"q{number}": question for number, question in enumerate(questions, 1)}
    text = vlm.prompts.render(prompt, questions=numbered, images=len(sample.sources))
    return Request(tuple(picture.asset for picture in sample.sources), (text,))


def read_answers(values: dict[str, Any], questions: Sequence[str]) -> dict[str, str]:
    """The answer to each question of a `questions_request`. Raises `Invalid`."""
    given = {key.lower(): _as_word(value) for key, value in values.items()}
    answers = {}
    for number, question in enumerate(questions, 1):
        if given.get(f"q{number}") not in ("yes", "no"):
            raise Invalid(f'q{number} needs the answer "yes" or "no"')
        answers[question] = given[f"q{number}"]
    return answers


def faults_in_the_image(vlm: Vlm, sample: Sample, candidates: Sequence[Candidate], reasks: int) -> list[str | None]:
    """Each candidate's first fault, or None. One call covers them all, and shows the model none of the instructions."""
    checks = [_checks(candidate, several_images=len(sample.sources) > 1) for candidate in candidates]
    questions = list(dict.fromkeys(check.question for check in chain.from_iterable(checks)))
    request = questions_request(vlm, "verify", sample, questions)
    answers = ask_json(vlm, request, lambda values: read_answers(values, questions), reasks)

    def first_fault(of_candidate: Sequence[_Check]) -> str | None:
        return next((check.fault for check in of_candidate if answers[check.question] != check.expected), None)

    return [first_fault(of_candidate) for of_candidate in checks]


def _checks(candidate: Candidate, *, several_images: bool) -> list[_Check]:
    checks = []
    for need in candidate.needs:
        image = f"image {need.image}" if several_images else "the image"
        checks.append(
            _Check(f"Does {image} show {need.thing}?", "yes", f"image {need.image} does not show {need.thing}")
        )
    done = f"In image 1: {candidate.done}" if several_images else candidate.done
    checks.append(_Check(done, "no", "the edit is already true"))
    return checks


def _as_word(answer: object) -> str:
    if isinstance(answer, bool):
        return "yes" if answer else "no"
    return str(answer).strip(" .").lower()
