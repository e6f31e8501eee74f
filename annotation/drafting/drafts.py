"""What drafters return."""

from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import ConfigDict, Field

from ...core.models.conversation import Invalid
from ...core.samples.records import Drafting, Record, Text

_LONGEST_TEXT = 5000  # characters


@dataclass(frozen=True)
class Dropped:
    """Why a sample got no draft, and the state in which that leaves it."""

    drafting: Drafting
    reason: str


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

    @property
    def text(self) -> str:
        return next(iter(self.instructions.values()))


def check_lengths(texts: Iterable[str]) -> None:
    """Raise `Invalid` if a model has run on in an instruction or a question."""
    if any(len(text) > _LONGEST_TEXT for text in texts):
        raise Invalid(f"each text must be shorter than {_LONGEST_TEXT} characters")
