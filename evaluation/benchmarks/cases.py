"""A sample and its task, as a protocol sees them."""

from collections.abc import Sequence

from pydantic import Field

from ...core.samples.records import Consistency, Question, Reading, Record
from ...core.samples.tasks import Edit

DIFFICULTY = "difficulty "  # starts the name of a group
SKILL = "skill "


class NumberedQuestion(Question):
    """A checklist's question with the id under which a judge answers it."""

    id: str


class Case(Record):
    """A sample to be scored. Its images are assets, prepared for the judge."""

    id: str
    task: str
    protocol: str
    instruction: str
    sources: tuple[str, ...]
    released: tuple[str, ...] = ()  # the sources' hashes in the release
    size: tuple[int, int] = (1, 1)  # of the first source, as it was released
    target: str | None = None
    checklist: tuple[NumberedQuestion, ...] = ()
    rationale: str = ""
    consistency: Consistency = "local"
    asked: str = ""  # a hash of what an editor is given
    faces: int = 0  # that stage 5 changed
    consented: bool = False  # whether it may show real faces, by their owners' consent
    attribution: tuple[dict[str, str], ...] = ()
    language: str = ""  # if the benchmark gives each sample one; each language is scored by itself
    groups: tuple[str, ...] = ()  # subsets that it belongs to besides its task's
    readings: tuple[Reading, ...] = ()  # new text, which `exact` reads and does not compare
    notes: dict[str, str] = Field(default_factory=dict)  # what only some protocols read, such as captions
    key: str = ""  # of the row that it was imported from, if the release itself holds that

    @property
    def cluster(self) -> str:
        """Samples of one photo succeed and fail together, so they are resampled together."""
        return self.sources[0]


def groups_of(family: str | None, difficulty: str | None, skills: Sequence[str]) -> tuple[str, ...]:
    """The `groups` of one of our own samples."""
    groups = [f"family {family}"] if family else []
    if difficulty:
        groups.append(DIFFICULTY + difficulty)
    return (*groups, *(SKILL + skill for skill in dict.fromkeys(skills)))


class TaskRules(Record):
    """What scoring needs to know of a task."""

    name: str
    subset: str
    rubric: dict[str, str] = Field(default_factory=dict)
    rubric_weights: dict[str, float] = Field(default_factory=dict)
    edit: Edit = "global"
