"""What drafters return."""

from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import ConfigDict, Field

from ...core.models.conversation import Invalid
from ...core.samples.records import (
    DIFFICULTIES,
    Challenge,
    Content,
    Drafting,
    Origin,
    Proposal,
    Record,
    Revision,
    Sample,
    Text,
)

_LONGEST_TEXT = 5000  # characters


@dataclass(frozen=True)
class Dropped:
    """Why a sample got no draft, and the state in which that leaves it."""

    drafting: Drafting
    reason: str


class Unsuitable(Exception):
    """The task does not apply to the sample's images."""


class Need(Record):
    """Something that a source image must show for an instruction to make sense."""

    model_config = ConfigDict(extra="ignore")

    image: int = Field(default=1, ge=1)
    thing: Text


class Candidate(Record):
    """An instruction that has no checklist yet, with what must hold for it to make sense."""

    model_config = ConfigDict(extra="ignore")

    instructions: dict[str, Text] = Field(min_length=1)
    explicit: dict[str, Text] = Field(default_factory=dict)
    rationale: str = ""
    needs: tuple[Need, ...] = ()
    done: Text  # a question whose answer is yes once the edit is made
    # A project's own prompt may not ask for these.
    difficulty: str | None = None
    why: str | None = None

    @property
    def text(self) -> str:
        return next(iter(self.instructions.values()))

    @property
    def challenge(self) -> Challenge | None:
        """The difficulty as its drafter stated it."""
        difficulty = (self.difficulty or "").strip().lower()
        return Challenge(difficulty=difficulty, why=self.why or "") if difficulty in DIFFICULTIES else None

    def proposal(self, challenge: Challenge | None) -> Proposal:
        return Proposal(
            instructions=self.instructions, explicit=self.explicit, rationale=self.rationale, challenge=challenge
        )


class Choice(Proposal):
    """The candidate that was kept, with the others that passed, the best first."""

    model_config = ConfigDict(extra="ignore")

    others: tuple[Proposal, ...] = ()
    flag: str = ""  # for reviewers

    def content_for(self, sample: Sample) -> Content:
        images = {
            "sources": [picture.asset for picture in sample.sources],
            "target": sample.target.asset if sample.target else None,
        }
        return Content.model_validate(images | self.model_dump(exclude={"others", "flag"}))


@dataclass(frozen=True)
class Draft:
    """A sample's whole text, with what its reviewers see beside it."""

    content: Content
    alternatives: tuple[Proposal, ...] = ()
    flag: str = ""

    def revision(self, sample: Sample, origin: Origin, model: str, parent: str | None) -> Revision:
        return Revision(
            sample=sample.id,
            content=self.content,
            origin=origin,
            author=model,
            parent=parent,
            alternatives=self.alternatives,
            flag=self.flag,
        )


def check_lengths(texts: Iterable[str]) -> None:
    """Raise `Invalid` if a model has run on in an instruction or a question."""
    if any(len(text) > _LONGEST_TEXT for text in texts):
        raise Invalid(f"each text must be shorter than {_LONGEST_TEXT} characters")
