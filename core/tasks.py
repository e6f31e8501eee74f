"""A task, as stage 1 hands it to the other stages."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from .records import MAX_IMAGES, Question, Record, Text, YesNo

ScoringProtocol = Literal["rubric", "checklist", "reasoning", "atomic", "pairwise"]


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


class Pool(Record):
    prompts: tuple[Text, ...] = ()
    folders: tuple[Text, ...] = ()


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
    protocol: ScoringProtocol = "checklist"
    pool: Pool = Pool()
    template: Template | None = None


class Task(TaskEntry):
    subset: str
    category: str
