"""Drafting by a model that can write: it proposes instructions, and a varied one that passes gets a checklist."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import ValidationError

from ...core.errors import describe
from ...core.formats.hashing import draw
from ...core.models import Request, Vlm
from ...core.models.conversation import Invalid, Refused, ask_anew, ask_json
from ...core.project import OpenProject
from ...core.samples.content_checks import fault_in
from ...core.samples.protocols import Protocol
from ...core.samples.records import DOES_NOT_APPLY, Content, Drafting, Question, Sample
from ...core.samples.tasks import Task
from .candidates import faults_in_the_image, read_candidate
from .drafts import Candidate, Dropped, check_lengths
from .languages import language_fault
from .wordings import NEAR_DUPLICATE, Wordings

Parsed = TypeVar("Parsed")

PROMPTS = ("propose", "verify", "checklist", "translate", "again")
_SHOTS = 5
_MOST_QUESTIONS = 100


class _Unsuitable(Exception):
    """The task does not apply to the sample's images."""


@dataclass(frozen=True)
class FreeDrafter:
    """Drafts one task's samples with a model that can write."""

    project: OpenProject
    vlm: Vlm
    task: Task
    recipe: str
    lessons: Sequence[str]
    wordings: Wordings

    @property
    def protocol(self) -> type[Protocol]:
        return self.project.protocol_of(self.task)

    def draft(self, sample: Sample, given: Content | None) -> Content | Dropped:
        """Write a sample's text. `given` is an imported one, of which only the missing parts are written."""
        try:
            if given:
                self.wordings.let_pass(sample.id)
                return self._completed(sample, given)
            candidate = chosen(self.project, sample, self.recipe) or self._choose(sample)
            self.wordings.let_pass(sample.id)
            images = {
                "sources": [picture.asset for picture in sample.sources],
                "target": sample.target.asset if sample.target else None,
            }
            texts = candidate.model_dump(include={"instructions", "explicit", "rationale"})
            return self._with_checklist(sample, Content.model_validate(images | texts))
        except Refused as refusal:
            return Dropped(Drafting.SKIPPED, f"the model refused: {refusal}")
        except _Unsuitable as reason:
            return Dropped(Drafting.SKIPPED, f"{DOES_NOT_APPLY}: {reason}")
        except Invalid as faults:
            return Dropped(Drafting.UNUSABLE, f"no valid draft: {faults}")

    def proposal_request(self, sample: Sample) -> Request:
        settings = self.project.settings
        prompt = self.vlm.prompts.render(
            "propose",
            task=self.task,
            examples=sorted(self.task.examples, key=lambda example: draw(settings.seed, sample.id, example))[:_SHOTS],
            languages=settings.languages,
            lessons=self._lessons_for(sample),
            count=settings.draft.candidates,
            has_target=sample.target is not None,
        )
        return Request(tuple(picture.asset for picture in sample.pictures), (prompt,))

    def checklist_request(self, sample: Sample, content: Content) -> Request:
        prompt = self.vlm.prompts.render(
            "checklist",
            task=self.task,
            instruction=content.instructions.get("en") or content.instruction,
            explicit=content.explicit.get("en") or next(iter(content.explicit.values()), ""),
            rationale=content.rationale,
            guidance=self.protocol.checklist_guidance,
            main_dimension=self.protocol.main_dimension,
            has_target=sample.target is not None,
        )
        return Request(tuple(picture.asset for picture in sample.pictures), (prompt,))

    def _lessons_for(self, sample: Sample) -> Sequence[str]:
        """The lessons as they were at the first request, or each new rejection would waste the replies paid for."""
        stored = self.project.db.fact(f"lessons:{sample.id}:{self.recipe}")
        return self.lessons if stored is None else stored

    def _choose(self, sample: Sample) -> Candidate:
        settings = self.project.settings
        self.project.db.set_fact(f"lessons:{sample.id}:{self.recipe}", self._lessons_for(sample))

        def parse(values: dict[str, Any]) -> Candidate:
            candidates, faults = self._proposed(values)
            if candidates and settings.draft.verify:
                candidates, image_faults = self._verified(sample, candidates)
                faults += image_faults
            if candidates:
                self.wordings.await_turn(sample.id, self.vlm.stop)
                best = min(candidates, key=lambda candidate: self.wordings.nearest(candidate.text)[0])
                likeness, other = self.wordings.nearest(best.text)
                if likeness < NEAR_DUPLICATE:
                    return best
                faults.append(f'"{best.text}" is too like another sample\'s instruction, "{other}"')
            raise Invalid("; ".join(dict.fromkeys(faults)))

        candidate = ask_json(
            self.vlm, self.proposal_request(sample), parse, settings.draft.reasks, list_key="candidates"
        )
        self.wordings.add(candidate.text)
        # Stored at once, since later samples' choices depend on it.
        self.project.db.run(
            "INSERT OR REPLACE INTO choices VALUES (?, ?, ?)", sample.id, self.recipe, candidate.model_dump_json()
        )
        return candidate

    def _verified(self, sample: Sample, candidates: Sequence[Candidate]) -> tuple[list[Candidate], list[str]]:
        """The candidates that fit the sample's images, and the faults of the others."""
        try:
            outcomes = faults_in_the_image(self.vlm, sample, candidates, self.project.settings.draft.reasks)
        except Invalid as error:
            raise _Unsuitable(f"its candidates could not be checked ({error})") from error
        passed = []
        faults = []
        for candidate, fault in zip(candidates, outcomes, strict=True):
            if fault:
                faults.append(f'"{candidate.text}": {fault}')
            else:
                passed.append(candidate)
        return passed, faults

    def _proposed(self, values: dict[str, Any]) -> tuple[list[Candidate], list[str]]:
        """The candidates in a reply that are well formed, and the faults of the others."""
        if str(values.get("applies")).lower() in ("false", "no"):
            raise _Unsuitable(values.get("reason") or "no reason given")
        listed = values.get("candidates")
        if not isinstance(listed, list) or not listed:
            raise Invalid("it needs a list of `candidates`")
        candidates = []
        faults = []
        for entry in listed[: self.project.settings.draft.candidates]:
            try:
                candidates.append(read_candidate(entry, self.task, self.project.settings.languages))
            except ValidationError as error:
                faults.append(describe(error.errors()[0]).rstrip("."))
            except Invalid as fault:
                faults.append(str(fault))
        return candidates, faults

    def _with_checklist(self, sample: Sample, content: Content) -> Content:
        def parse(values: dict[str, Any]) -> Content:
            items = values.get("checklist")
            keys = Question.model_fields.keys()
            if not isinstance(items, list) or not all(isinstance(item, dict) and item.keys() >= keys for item in items):
                raise Invalid("each item of `checklist` needs `dimension`, `question`, `expected` and `weight`")
            if len(items) > _MOST_QUESTIONS:
                raise Invalid(f"the checklist may have at most {_MOST_QUESTIONS} questions")
            checklist = [Question.model_validate({key: item[key] for key in keys}) for item in items]
            check_lengths(item.question for item in checklist)
            fault = self.protocol.drafting_fault(checklist)
            if fault:
                raise Invalid(fault)
            whole = content.model_copy(update={"checklist": self.protocol.reweighted(checklist)})
            fault = fault_in(whole, ())
            if fault:
                raise Invalid(fault)
            return whole

        return self._ask(sample, self.checklist_request(sample, content), parse, list_key="checklist")

    def _ask(
        self, sample: Sample, request: Request, parse: Callable[[dict[str, Any]], Parsed], list_key: str = ""
    ) -> Parsed:
        def read(sent: Request) -> Parsed:
            return ask_json(self.vlm, sent, parse, self.project.settings.draft.reasks, list_key=list_key)

        return ask_anew(request, attempt_at(self.project, sample), read)

    def _completed(self, sample: Sample, content: Content) -> Content:
        missing = [code for code in self.project.settings.languages if code not in content.instructions]
        if missing:
            translations = self._translations(sample, content.instruction, missing)
            content = content.model_copy(update={"instructions": content.instructions | translations})
        return self._with_checklist(sample, content) if lacks_checklist(content, self.protocol) else content

    def _translations(self, sample: Sample, instruction: str, languages: list[str]) -> dict[str, str]:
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

        prompt = self.vlm.prompts.render("translate", instruction=instruction, languages=languages)
        return self._ask(sample, Request((), (prompt,)), parse)


def lacks_checklist(content: Content, protocol: type[Protocol]) -> bool:
    return not content.checklist and protocol.scores_checklist


def attempt_at(project: OpenProject, sample: Sample) -> int:
    """How many runs got no valid reply for an imported sample. No other sample is asked about twice: it is replaced."""
    if not sample.imported:
        return 0
    attempt = project.db.fact(f"draft attempts:{sample.id}")
    if attempt is None:  # Workspaces with no such count show a failure by the recipe alone.
        return 1 if sample.recipe and sample.revision == sample.imported else 0
    return attempt


def set_attempt(project: OpenProject, sample: Sample, attempt: int) -> None:
    project.db.set_fact(f"draft attempts:{sample.id}", attempt)


def chosen(project: OpenProject, sample: Sample, recipe: str) -> Candidate | None:
    """The candidate that an earlier run chose for a sample under this recipe, if any."""
    rows = project.db.rows("SELECT record FROM choices WHERE sample = ? AND recipe = ?", sample.id, recipe)
    return Candidate.model_validate_json(rows[0][0]) if rows else None
