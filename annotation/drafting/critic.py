"""A second look at the candidates, by a model that sees them as someone else's."""

import re
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field

from ...core.models import Request, Vlm
from ...core.models.conversation import Invalid
from ...core.samples.records import Challenge, Difficulty, Record, Sample
from ...core.samples.tasks import Task
from .drafts import Candidate, check_lengths

# A fixed list, so that scores can be grouped by skill across tasks.
SKILLS = {
    "reference": "picking out the thing meant among similar ones",
    "counting": "an exact number of things",
    "layout": "position, size or order",
    "text": "reading or writing exact text",
    "appearance": "colour, material or pattern",
    "occlusion": "hidden parts, or filling in what was behind",
    "lighting": "light, shadow or reflection",
    "geometry": "shape, pose or viewpoint",
    "style": "a medium or an artistic manner",
    "identity": "keeping a subject recognisable through a change",
    "physics": "what forces, heat or time do",
    "knowledge": "facts that the image and the words do not give",
    "multi-step": "several separate changes at once",
}
_MOST_SKILLS = 3

Score = Annotated[float, Field(ge=1, le=5)]


def _lowered(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _known_skills(value: object) -> tuple[str, ...]:
    named = re.findall(r"[a-z-]+", str(value).lower())
    return tuple(dict.fromkeys(name for name in named if name in SKILLS))[:_MOST_SKILLS]


class Rating(Record):
    """What the critic makes of one candidate."""

    model_config = ConfigDict(extra="ignore")

    candidate: int
    weakness: str | None = None
    unambiguous: Score
    feasible: Score
    fits: Score
    same_meaning: Score | None = None  # not asked of one language
    difficulty: Annotated[Difficulty, BeforeValidator(_lowered)]
    why: str | None = None
    skills: Annotated[tuple[str, ...], BeforeValidator(_known_skills)] = ()

    @property
    def scores(self) -> list[float]:
        return [self.unambiguous, self.feasible, self.fits, self.same_meaning or 5]

    @property
    def challenge(self) -> Challenge:
        return Challenge(difficulty=self.difficulty, why=self.why or "", skills=self.skills)

    @property
    def fault(self) -> str | None:
        """Why the candidate is out, if it is. The bar is higher for meaning, since few reviewers read both texts."""
        faults = {
            "it is ambiguous": self.unambiguous <= 2,
            "it cannot be done or checked": self.feasible <= 2,
            "it does not fit the guidance": self.fits <= 2,
            "its languages differ in meaning": (self.same_meaning or 5) <= 3,
        }
        fault = next((fault for fault, has_it in faults.items() if has_it), None)
        return f"{fault} ({self.weakness.rstrip('.')})" if fault and self.weakness else fault


def critic_request(vlm: Vlm, task: Task, sample: Sample, candidates: Sequence[Candidate], note: str = "") -> Request:
    """The critic is not told how hard the drafter thinks a candidate is."""
    prompt = vlm.prompts.render(
        "critic",
        task=task,
        candidates=candidates,
        several_languages=len(candidates[0].instructions) > 1,
        has_target=sample.target is not None,
        note=note,
        skills=SKILLS,
    )
    return Request(tuple(picture.asset for picture in sample.pictures), (prompt,))


def read_ratings(values: dict[str, Any], candidates: Sequence[Candidate]) -> list[Rating]:
    """One rating for each candidate, in their order. Raises `Invalid` or pydantic's error."""
    listed = values.get("ratings")
    ratings = [Rating.model_validate(entry) for entry in listed] if isinstance(listed, list) else []
    ratings.sort(key=lambda rating: rating.candidate)
    if [rating.candidate for rating in ratings] != list(range(1, len(candidates) + 1)):
        raise Invalid(f"`ratings` needs one entry for each of the {len(candidates)} candidate(s), with its number")
    if len(candidates[0].instructions) > 1 and any(rating.same_meaning is None for rating in ratings):
        raise Invalid("each rating needs `same_meaning`")
    check_lengths(f"{rating.why} {rating.weakness}" for rating in ratings)
    return ratings
