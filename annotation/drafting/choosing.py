"""Getting candidates for a sample's instruction, and keeping the best."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import ValidationError

from ...core.errors import describe
from ...core.formats.hashing import draw
from ...core.models import Postponed, Request, Vlm
from ...core.models.conversation import Invalid, Refused, ask_json
from ...core.project import OpenProject
from ...core.samples.checklists import telling_words
from ...core.samples.records import DIFFICULTIES, Difficulty, Proposal, Revision, Sample
from ...core.samples.tasks import Task
from .candidates import faults_in_the_image, read_candidate
from .coverage import Coverage, coverage_of, shortfalls
from .critic import critic_request, read_ratings
from .drafts import Candidate, Choice, Unsuitable
from .wordings import NEAR_DUPLICATE, Wordings, likeness

NOT_RATED = "The critic gave no valid reply, so this candidate was kept without a rating."
_SHOTS = 5
_GOOD = 4  # of 5


class Contender(NamedTuple):
    """A candidate that has passed its checks, with the critic's scores if there are any."""

    proposal: Proposal
    scores: Sequence[float] = ()


def merit(contender: Contender, lacking: Mapping[Difficulty, float], likeness: float) -> tuple[float, ...]:
    """The greater the better. The mix of difficulties decides only among candidates that are good throughout."""
    challenge = contender.proposal.challenge
    is_good = min(contender.scores, default=_GOOD) >= _GOOD
    total = sum(contender.scores)
    if not challenge:
        return is_good, 0, total, 0, 0, -likeness
    shortfall = lacking[challenge.difficulty]
    return is_good, is_good and shortfall > 0, total, shortfall, DIFFICULTIES.index(challenge.difficulty), -likeness


@dataclass(frozen=True)
class Chooser:
    """Finds instructions for one task's samples."""

    project: OpenProject
    vlm: Vlm
    task: Task
    recipe: str
    lessons: Sequence[str]
    wordings: Wordings
    for_training: bool = False  # Then `wordings` are the benchmark's, which must be neither shown nor repeated.

    def choose(self, sample: Sample, wish: Revision | None = None) -> Choice:
        """`wish` is a reviewer's, for a redraft. Raises `Unsuitable`, `Invalid` or `Refused`."""
        recipe = wish.id if wish else self.recipe
        choice = chosen(self.project, sample, recipe)
        if choice:
            return choice
        replies = []

        def parse(values: dict[str, Any]) -> Choice:
            replies.append(values)
            return self._best_in(values, sample, wish.note if wish else "")

        # What a sample was first told stays, or each new rejection or draft would waste the replies paid for.
        lessons, so_far = self._told(sample, recipe, wait=True)
        self._remember(sample, recipe, lessons, so_far.model_dump())
        request = self._request(sample, lessons, so_far, wish)
        try:
            choice = ask_json(self.vlm, request, parse, self.project.settings.draft.reasks, list_key="candidates")
        except Postponed:
            if not (replies or self.vlm.awaits_batch(request)):  # It was not sent, and can be told more next time.
                self._remember(sample, recipe, None, None)
            raise
        self.wordings.add(sample.id, choice)
        # Stored at once, since later samples' choices depend on it.
        self.project.db.run(
            "INSERT OR REPLACE INTO choices VALUES (?, ?, ?)", sample.id, recipe, choice.model_dump_json()
        )
        return choice

    def likely_request(self, sample: Sample) -> Request:
        return self._request(sample, *self._told(sample, self.recipe, wait=False), None)

    def _told(self, sample: Sample, recipe: str, *, wait: bool) -> tuple[Sequence[str], Coverage]:
        lessons = self.project.db.fact(f"lessons:{sample.id}:{recipe}")
        stored = self.project.db.fact(f"coverage:{sample.id}:{recipe}")
        if stored:
            so_far = Coverage.model_validate(stored)
        elif self.for_training:
            so_far = coverage_of(self.task, (), sample.id)
        else:
            known = self.wordings.known_to(sample.id, self.vlm.stop) if wait else self.wordings.kept
            so_far = coverage_of(self.task, known, sample.id)
        return self.lessons if lessons is None else lessons, so_far

    def _remember(self, sample: Sample, recipe: str, lessons: object, so_far: object) -> None:
        with self.project.db.transaction():
            self.project.db.set_fact(f"lessons:{sample.id}:{recipe}", lessons)
            self.project.db.set_fact(f"coverage:{sample.id}:{recipe}", so_far)

    def _request(self, sample: Sample, lessons: Sequence[str], so_far: Coverage, wish: Revision | None) -> Request:
        settings = self.project.settings
        prompt = self.vlm.prompts.render(
            "propose",
            task=self.task,
            examples=sorted(self.task.examples, key=lambda example: draw(settings.seed, sample.id, example))[:_SHOTS],
            languages=settings.languages,
            lessons=lessons,
            so_far=so_far,
            count=settings.draft.candidates,
            has_target=sample.target is not None,
        )
        if wish:  # Apart, so that a project's own `propose` cannot lose it.
            prompt += "\n\n" + self.vlm.prompts.render("redraft", instruction=wish.content.instruction, note=wish.note)
        return Request(tuple(picture.asset for picture in sample.pictures), (prompt,))

    def _best_in(self, reply: dict[str, Any], sample: Sample, note: str) -> Choice:
        faults: list[str] = []
        candidates = self._well_formed(reply, faults)
        if candidates and self.project.settings.draft.verify:
            candidates = self._verified(sample, candidates, faults)
        contenders, flag = self._rated(sample, candidates, note, faults)
        if contenders:
            self.wordings.await_turn(sample.id, self.vlm.stop)
            # Where further images say what is wanted, the same words make another test.
            may_repeat = len(sample.pictures) > 1 or str(reply.get("formulaic")).lower() == "true"
            ranked = self._ranked(contenders, faults, may_repeat=may_repeat and not self.for_training)
            if ranked:
                return Choice(**dict(ranked[0]), others=tuple(ranked[1:]), flag=flag)
        raise Invalid("; ".join(dict.fromkeys(faults)))

    def _well_formed(self, reply: dict[str, Any], faults: list[str]) -> list[Candidate]:
        """Like the other steps, it returns the candidates that pass, and adds the faults of the rest to `faults`."""
        if str(reply.get("applies")).lower() in ("false", "no"):
            raise Unsuitable(reply.get("reason") or "no reason given")
        listed = reply.get("candidates")
        if not isinstance(listed, list) or not listed:
            raise Invalid("it needs a list of `candidates`")
        candidates = {}
        for entry in listed[: self.project.settings.draft.candidates]:
            try:
                candidate = read_candidate(entry, self.task, self.project.settings.languages)
                candidates.setdefault(candidate.text, candidate)
            except ValidationError as error:
                faults.append(describe(error.errors()[0]).rstrip("."))
            except Invalid as fault:
                faults.append(str(fault))
        return list(candidates.values())

    def _verified(self, sample: Sample, candidates: Sequence[Candidate], faults: list[str]) -> list[Candidate]:
        try:
            outcomes = faults_in_the_image(self.vlm, sample, candidates, self.project.settings.draft.reasks)
        except Invalid as error:
            raise Unsuitable(f"its candidates could not be checked ({error})") from error
        checked = list(zip(candidates, outcomes, strict=True))
        faults += [f'"{candidate.text}": {fault}' for candidate, fault in checked if fault]
        return [candidate for candidate, fault in checked if not fault]

    def _rated(
        self, sample: Sample, candidates: Sequence[Candidate], note: str, faults: list[str]
    ) -> tuple[list[Contender], str]:
        """With them comes a flag for reviewers, if the critic failed."""
        settings = self.project.settings.draft
        unrated = [Contender(candidate.proposal(candidate.challenge)) for candidate in candidates]
        if not (candidates and settings.critic) or self.for_training:
            return unrated, ""
        request = critic_request(self.vlm, self.task, sample, candidates, note)
        try:
            ratings = ask_json(
                self.vlm, request, lambda values: read_ratings(values, candidates), settings.reasks, list_key="ratings"
            )
        except (Invalid, Refused):
            return unrated, NOT_RATED
        contenders = []
        for candidate, rating in zip(candidates, ratings, strict=True):
            if rating.fault:
                faults.append(f'"{candidate.text}": {rating.fault}')
            else:
                contenders.append(Contender(candidate.proposal(rating.challenge), rating.scores))
        return contenders, ""

    def _ranked(self, contenders: Sequence[Contender], faults: list[str], *, may_repeat: bool) -> list[Proposal]:
        lacking = shortfalls(self.task, self.wordings.kept)
        merits = []
        for contender in contenders:
            text = contender.proposal.instruction
            closeness, other = self.wordings.nearest(text)
            if closeness >= NEAR_DUPLICATE and not may_repeat and self._is_repeat(text, other):
                faults.append(f'"{text}" is too like another sample\'s instruction, "{other}"')
            else:
                merits.append((merit(contender, lacking, closeness), contender.proposal))
        return [proposal for _, proposal in sorted(merits, key=lambda entry: entry[0], reverse=True)]

    def _is_repeat(self, text: str, other: str) -> bool:
        """Of two texts that are nearly alike. One word may make another edit, and the curator's formula is none."""
        if self.for_training:
            return True
        is_formula = any(likeness(text, example) >= NEAR_DUPLICATE for example in self.task.examples)
        return telling_words(text) == telling_words(other) and not is_formula


def chosen(project: OpenProject, sample: Sample, recipe: str) -> Choice | None:
    """The candidate that an earlier run chose for a sample under this recipe, if any."""
    rows = project.db.rows("SELECT record FROM choices WHERE sample = ? AND recipe = ?", sample.id, recipe)
    return Choice.model_validate_json(rows[0][0]) if rows else None
