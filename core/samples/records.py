"""The records that pass between stages."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from ..formats.hashing import digest

MAX_IMAGES = 4

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
OneLine = Annotated[Text, BeforeValidator(lambda v: " ".join(v.split()) if isinstance(v, str) else v)]
# Instruction following, visual consistency, visual quality, reasoning.
Dimension = Literal["IF", "VC", "VQ", "R"]
# What must stay the same under the reasoning protocol: all but the edit, only the style, or nothing.
Consistency = Literal["local", "style", "none"]


def _yes_or_no(value: object) -> object:
    """YAML reads a bare yes as true, and models write "Yes."."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value.strip(" .").lower() if isinstance(value, str) else value


YesNo = Annotated[Literal["yes", "no"], BeforeValidator(_yes_or_no)]


class Record(BaseModel):
    """A value that is checked when it is made, refuses unknown keys, and never changes."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Question(Record):
    """One question of a checklist, with the answer that a perfect edit gets."""

    dimension: Dimension
    question: OneLine
    expected: YesNo = "yes"
    weight: float = Field(default=1, gt=0, le=100)

    @property
    def checks_edit(self) -> bool:
        """Whether it asks if the edit was made, so that an untouched source must fail it."""
        return self.dimension in ("IF", "R")


class Reading(Record):
    """Text that a right output shows in this box, in any font. The box's sides are shares of the picture's."""

    text: OneLine
    box: tuple[float, float, float, float]


class Rendering(Record):
    """How a program drew a sample, and what follows from that for its scoring."""

    family: str
    difficulty: str
    protocol: str  # in place of its task's
    readings: tuple[Reading, ...] = ()
    # These never leave the workspace.
    number: int  # within the family
    problem: str  # a hash of the source's scene
    secret: bool = False  # whether its seed was, so that it can be held out

    @property
    def label(self) -> str:
        return f"family {self.family}, difficulty {self.difficulty}"


Difficulty = Literal["easy", "medium", "hard"]
DIFFICULTIES: tuple[Difficulty, ...] = get_args(Difficulty)


class Challenge(Record):
    """How hard a model judged a drafted edit to be, and what it tests."""

    difficulty: Difficulty
    why: str = ""  # what makes it so
    skills: tuple[str, ...] = ()


class Proposal(Record):
    """An instruction that has no checklist yet."""

    instructions: dict[str, Text] = Field(min_length=1)
    explicit: dict[str, Text] = Field(default_factory=dict)
    rationale: str = ""
    challenge: Challenge | None = None

    @property
    def instruction(self) -> str:
        """The instruction in its first language."""
        return next(iter(self.instructions.values()))


class Content(Record):
    """Everything that an approval covers. Images are asset names."""

    sources: tuple[str, ...] = Field(min_length=1, max_length=MAX_IMAGES)
    target: str | None = None
    instructions: dict[str, Text] = Field(min_length=1)
    checklist: tuple[Question, ...] = ()  # empty only if it was imported so
    # For reasoning tasks: the instruction with its result spelt out, and how the one leads to the other.
    explicit: dict[str, Text] = Field(default_factory=dict)
    rationale: str = ""
    consistency: Consistency | None = None  # in place of its task's
    rendering: Rendering | None = None
    challenge: Challenge | None = None

    @property
    def proposal(self) -> Proposal:
        return Proposal(
            instructions=self.instructions, explicit=self.explicit, rationale=self.rationale, challenge=self.challenge
        )

    @property
    def difficulty(self) -> str | None:
        """Its family's or its drafter's. Imports, templates and people state none."""
        stated = self.rendering or self.challenge
        return stated.difficulty if stated else None

    @property
    def text_fields(self) -> set[str]:
        """The names under which reviewers see its texts."""
        fields = {f"instruction_{code}" for code in self.instructions}
        fields |= {f"explicit_{code}" for code in self.explicit}
        if self.rationale:
            fields.add("rationale")
        return fields

    @property
    def instruction(self) -> str:
        """The instruction in its first language."""
        return next(iter(self.instructions.values()))


class Origin(StrEnum):
    """Who or what wrote a revision."""

    MODEL = "model"
    TEMPLATE = "template"
    PERSON = "person"
    IMPORT = "import"
    RENDER = "render"


class Revision(Record):
    """One version of a sample's content, with its author and the version that it came from."""

    sample: str
    content: Content
    origin: Origin
    author: str  # a model's name or a reviewer's
    parent: str | None = None
    flag: str = ""  # a word to its reviewers, such as why an audit sent it back
    alternatives: tuple[Proposal, ...] = ()  # the other candidates that passed, which reviewers see as 2, 3 and so on
    # A reviewer's wish is a revision too. Nobody reviews it: it stands until the drafter has written what it awaits.
    awaits: Literal["", "checklist", "redraft"] = ""
    note: str = ""  # what the reviewer wants of the redraft
    asked_by: str = ""  # that reviewer
    fixer: str = ""  # whose fix a model has carried over to the other texts here

    @property
    def person(self) -> str:
        """Whose words it has, and who therefore cannot approve it. Nothing for a model's."""
        return self.author if self.origin == Origin.PERSON else self.fixer

    @property
    def id(self) -> str:
        # Defaults are left out so that a field added later does not change stored ids.
        return "r" + digest(self.model_dump(mode="json", exclude_defaults=True))[:19]


@dataclass(frozen=True)
class Picture:
    """One of a sample's images."""

    image: str  # hash of the original file
    asset: str  # the workspace's clean copy


DerivationKind = Literal["blur", "noise", "dark", "haze", "jpeg", "grey", "line-art", "crop"]


class Derivation(Record):
    """How a sample's source was made from the photo that is its target."""

    kind: DerivationKind
    photo: str  # an asset
    seed: int
    box: tuple[float, float, float, float]  # what the source shows, as shares of the photo's sides

    def in_photo(self, box: tuple[float, float, float, float]) -> tuple[float, float, float, float]:
        """Where a box of the source lies in the photo."""
        left, top, right, bottom = self.box
        width, height = right - left, bottom - top
        return left + box[0] * width, top + box[1] * height, left + box[2] * width, top + box[3] * height


class Drafting(StrEnum):
    """How far stage 3 got with a sample."""

    PENDING = "pending"
    DONE = "done"
    UNWRITTEN = "unwritten"  # left to a person
    FAILED = "failed"  # no reply came; the next run tries again
    SKIPPED = "skipped"  # the task does not apply to the image
    UNUSABLE = "unusable"  # replies came, but no valid draft


@dataclass(frozen=True)
class Sample:
    """Images that were picked for a task, and how far their drafting has got."""

    id: str
    task: str
    rank: int  # pick order within the task
    sources: tuple[Picture, ...]
    target: Picture | None = None
    drafting: Drafting = Drafting.PENDING
    reason: str = ""
    recipe: str = ""  # hash of the settings that stage 3 used
    revision: str | None = None  # the current one
    by_hand: bool = False
    imported: str | None = None  # the revision that it came with, from a table or a family

    @property
    def subject(self) -> str:
        """What decisions are about now: the revision, or the images alone while there is none."""
        return self.revision or self.id

    @property
    def pictures(self) -> tuple[Picture, ...]:
        return (*self.sources, self.target) if self.target else self.sources


# How a skipped sample's reason starts if the model found that its images do not suit the task.
DOES_NOT_APPLY = "the task does not apply"

KNOWN_BAD = "known-bad:"


def is_known_bad(sample: str) -> bool:
    """Whether this id names a planted bad draft, which tests reviewers and is no real sample."""
    return sample.startswith(KNOWN_BAD)


class Verdict(StrEnum):
    """What a reviewer's decision amounts to."""

    ACCEPT = "accept"
    REJECT = "reject"
    FIX = "fix"
    CHOOSE = "choose"  # another candidate, or one of the identities in a face check
    REDRAFT = "redraft"
    OVERRULE = "overrule"  # accepts it although its texts seem to disagree
    RETURNED = "returned"  # malformed: withdraws this reviewer's earlier vote, and goes back
    IGNORED = "ignored"  # kept for the record, and without effect


@dataclass(frozen=True)
class Decision:
    """What one person said about one thing that was shown to them."""

    key: str  # the same decision read twice has the same key
    round: str
    subject: str  # hash of what was shown, such as a revision's id
    sample: str
    reviewer: str
    verdict: Verdict
    reason: str = ""
    seconds: float | None = None
    raw: str = ""  # the row or annotation as it arrived, in JSON


People = Literal["synthetic", "consented"]


@dataclass(frozen=True)
class Declaration:
    """A curator's word that a source's people need no new faces, with a reference to the evidence."""

    people: People
    evidence: str


@dataclass(frozen=True)
class Clearance:
    """Stage 5's word on a sample: the assets that may be released for its pictures, or why none may."""

    sample: str
    recipe: str
    method: str
    outputs: tuple[str, ...] | None
    reason: str = ""
    # A person must look at changed faces before a full release, and at a doubt before any release.
    check: Literal["", "faces", "doubt"] = ""
    swapped: int = 0
    blurred: int = 0
    marks: str = ""  # a hash of those, and of the declarations, that it took into account
    # The outputs with each of the identities among which a checker chooses. Until then, `outputs` is the first.
    options: tuple[tuple[str, ...], ...] = ()
    chosen: int | None = None  # an index into `options`
    finished: int = 0  # swapped faces that an editor has finished
    unanswered: bool = False  # that editor gave no reply for some face

    @property
    def awaits_choice(self) -> bool:
        return bool(self.options) and self.chosen is None


@dataclass(frozen=True)
class Mark:
    """A correction from the face check: a missed face, something that is no face, or a wish for other identities."""

    decision: str
    sample: str
    # An "offer" asks for identities to choose from. Earlier releases stored "retry", which asks for just one.
    kind: Literal["missed", "spare", "offer", "retry"]
    asset: str = ""
    box: tuple[float, float, float, float] | None = None  # as shares of the image's sides
