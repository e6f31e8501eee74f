"""A task, as stage 1 hands it to the other stages."""

from pathlib import PurePath
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from .records import MAX_IMAGES, Consistency, DerivationKind, Difficulty, Question, Record, Text, YesNo

# What a task changes, which decides how `pairs` measures its outputs.
Edit = Literal["add", "remove", "replace", "colour", "material", "size", "reference", "local", "person", "global"]


def _slug(value: str) -> str:
    if not (value[:1].isalpha() and value.isascii() and value.replace("-", "").replace("_", "").isalnum()):
        raise ValueError(f'"{value}" cannot be an id. Start with a letter; use letters, digits, - and _.')
    return value


Slug = Annotated[str, Field(max_length=60), AfterValidator(_slug)]


class Ask(Record):
    """A short question whose answer fills the slot `name`."""

    name: Slug
    question: Text
    image: int = Field(default=1, ge=1)


class Condition(Record):
    """A question that an image must get this answer to, or the task does not apply to it."""

    question: Text
    answer: YesNo = "yes"
    image: int = Field(default=1, ge=1)


class Choice(Record):
    """A slot filled with one of `options`, passing over any for which the model says yes to `unless`."""

    name: Slug
    options: tuple[Text, ...] = Field(min_length=1)
    unless: Text | None = None


class Template(Record):
    """How a model that can only answer short questions drafts this task."""

    ask: tuple[Ask, ...] = ()
    require: tuple[Condition, ...] = ()
    choose: tuple[Choice, ...] = ()
    instructions: tuple[Text, ...] = Field(min_length=1)
    checklist: tuple[Question, ...] = Field(min_length=1)


def _texts(value: object) -> object:
    """YAML gives a number or a truth value where a metadata cell is text."""
    values = value if isinstance(value, list | tuple) else [value]
    return [str(item) if isinstance(item, int | float) else item for item in values]


Texts = Annotated[tuple[Text, ...], BeforeValidator(_texts)]


# What a query cannot say of an image, and a VLM can.
Need = Literal["countable", "several-objects", "isolated", "text", "face", "one-person", "no-people"]


class Rules(Record):
    """Which images belong: `folders` and `where` filter, `prompts`, `examples` and `avoid` give each a fit, and a
    VLM checks `needs`."""

    prompts: Texts = ()
    avoid: Texts = ()
    needs: Annotated[tuple[Need, ...], BeforeValidator(_texts)] = ()
    examples: Texts = ()
    folders: Texts = ()
    where: dict[Text, Texts] = Field(default_factory=dict)


class Screen(Record):
    """A task's own limits on its images, in place of those under [collect]."""

    min_side: int | None = Field(default=None, ge=1)
    max_aspect: float | None = Field(default=None, ge=1)
    min_contrast: float | None = Field(default=None, ge=0)
    min_sharpness: float | None = Field(default=None, ge=0)
    min_highlight: int | None = Field(default=None, ge=0, le=255)
    max_shadow: int | None = Field(default=None, ge=0, le=255)
    max_white: float | None = Field(default=None, ge=0, le=1)


class Pool(Rules):
    """The images from which a task picks, and how they are screened and balanced."""

    min_fit: float = Field(default=0.6, ge=0, lt=1)
    screen: Screen = Screen()
    balance: Texts = ("background",)
    check: bool = False


class Role(Rules):
    """One of a task's images. `relation` and `same` tie it to the first."""

    name: Text
    suitable: Text | None = None
    relation: Literal["compatible", "contrast", "same"] = "compatible"
    same: Texts = ()


def family_name(entry: str) -> str:
    """An entry of `families` is a family's name, or a Python file that is named as its family."""
    return PurePath(entry).stem.replace("_", "-") if entry.endswith(".py") else entry


class TaskEntry(Record):
    """A task as it is written in taxonomy.yaml."""

    id: Slug
    name: Text
    quota: int = Field(ge=0, strict=True)
    by_hand: int = Field(default=0, ge=0, strict=True)
    images: int = Field(default=1, ge=1, le=MAX_IMAGES, strict=True)
    suitable: Text
    guidance: Text
    examples: tuple[Text, ...] = Field(min_length=1)
    protocol: str = "checklist"  # stage 1 checks that there is one of this name
    hints: tuple[Text, ...] = ()
    difficulty: dict[Difficulty, Annotated[float, Field(ge=0, allow_inf_nan=False)]] = Field(default_factory=dict)
    rubric: dict[Text, Text] = Field(default_factory=dict)
    rubric_weights: dict[Text, Annotated[float, Field(gt=0)]] = Field(default_factory=dict)
    edit: Edit = "global"
    implicit: bool = False
    consistency: Consistency = "local"
    target: Literal["optional", "required", "none"] = "optional"
    aliases: Texts = ()
    pool: Pool = Pool()
    roles: tuple[Role, ...] = ()
    template: Template | None = None
    families: Texts = ()  # if any, they draw its new samples, and it picks no photos
    derive: Annotated[tuple[DerivationKind, ...], BeforeValidator(_texts)] = ()  # ways to make a source from a pick

    @model_validator(mode="before")
    @classmethod
    def _with_words_for_families(cls, values: object) -> object:
        """Families bring their own figures and instructions, so a task that names some need not describe either."""
        families = values.get("families") if isinstance(values, dict) else None
        if not (families and isinstance(values, dict)):
            return values
        names = ", ".join(map(str, families)) if isinstance(families, list | tuple) else families
        words = {
            "suitable": "A figure.",
            "guidance": f"Drawn by program: {names}.",
            "examples": [str(values.get("name"))],
        }
        return words | values


class Task(TaskEntry):
    """A task with its place in the taxonomy."""

    subset: Slug
    category: str
