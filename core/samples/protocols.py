"""What stages 1 to 6 need to know of a scoring protocol.

The protocols themselves are in `evaluation/protocols/`, which the stages may not import. Whoever opens a project
hands them in.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, Self

from pydantic import ConfigDict, JsonValue

from .records import Dimension, Question, Record

# A hash of JSON tells 2 from 2.0, so a number that is hashed must stay as it was written.
Number = int | float


class FrozenRules(Record):
    """One protocol's entry in a manifest. Only that protocol knows the keys besides `prompts`."""

    model_config = ConfigDict(extra="allow")

    prompts: dict[str, str]  # each template's text, by name


class Protocol(Record):
    """A way of scoring edits. The class says what it needs of a sample, and an instance holds one release's rules.

    Every field is frozen in the manifest. A field's default is what a manifest without that key means, so a default
    never changes. The values that new releases get are given by `current`.
    """

    name: ClassVar[str]
    description: ClassVar[str]  # for the dataset card, in Markdown
    prompt_names: ClassVar[tuple[str, ...]] = ()

    needs_judge: ClassVar[bool] = True  # if not, it measures an output against the sample's target
    scores_checklist: ClassVar[bool] = False  # if not, a sample may do without one
    uses_consistency: ClassVar[bool] = False  # whether a sample's `consistency` is released
    main_dimension: ClassVar[Dimension] = "IF"  # of the questions that check the edit itself
    usual_checklist_length: ClassVar[int] = 8  # to estimate the cost of drafting
    checklist_guidance: ClassVar[str]  # what the drafting model is told to write

    prompts: dict[str, str]

    @classmethod
    def current(cls, prompts: dict[str, str]) -> Self:
        """The rules that a new release gets."""
        return cls(prompts=prompts)

    @classmethod
    def scoring_fault(cls, checklist: Sequence[Question]) -> str | None:
        """Say what in a checklist would make the arithmetic wrong, whoever wrote it."""
        return None

    @classmethod
    def drafting_fault(cls, checklist: Sequence[Question]) -> str | None:
        """Say where a model's checklist departs from `checklist_guidance`. A person's may depart from it."""
        return None

    @classmethod
    def reweighted(cls, checklist: Sequence[Question]) -> tuple[Question, ...]:
        """Give a model's checklist the weights that the protocol prescribes."""
        return tuple(checklist)

    @classmethod
    def with_prompts(cls, text_of: Callable[[str], str]) -> Self:
        """The current rules, with the text of each prompt looked up by its name."""
        return cls.current({name: text_of(name) for name in cls.prompt_names})

    @classmethod
    def thaw(cls, rules: FrozenRules) -> Self:
        return cls.model_validate(rules.model_dump())

    def freeze(self) -> FrozenRules:
        return FrozenRules.model_validate(self.model_dump(mode="json"))

    def identity(self) -> dict[str, JsonValue]:
        """The rules as they are hashed and compared. A key at its default is the same as no key."""
        return self.model_dump(mode="json", exclude_defaults=True)


Protocols = Mapping[str, type[Protocol]]  # by name
