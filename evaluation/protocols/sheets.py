"""What a judge is asked. Under every protocol that is a sheet: some images, and items that each take one answer."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..benchmarks.cases import Case, NumberedQuestion


@dataclass(frozen=True)
class Item:
    """One thing that is scored: a checklist's question, or a dimension of a rubric."""

    id: str
    dimension: str
    text: str
    weight: float = 1
    expected: str = ""  # yes or no, for a question


@dataclass(frozen=True)
class Choices:
    """The answers that a judge may give, and the credit that each earns."""

    options: tuple[str, ...]
    # From 0 to 1, or None for an answer that is not scored. With no credits, the item's expected answer earns 1.
    credits: tuple[float | None, ...] = ()

    @classmethod
    def levels(cls, lowest: int, highest: int) -> "Choices":
        """Whole numbers, evenly spaced from no credit to full credit."""
        numbers = range(lowest, highest + 1)
        return cls(tuple(map(str, numbers)), tuple((number - lowest) / (highest - lowest) for number in numbers))

    def credit(self, item: Item, answer: str) -> float | None:
        if not self.credits:
            return float(answer == item.expected)
        return self.credits[self.options.index(answer)]


YES_NO = Choices(("yes", "no"))


@dataclass(frozen=True)
class Sheet:
    """One request to a judge."""

    case: Case = field(hash=False, repr=False)
    prompt: str  # its name
    items: tuple[Item, ...]
    choices: Choices
    outputs: tuple[str, ...]  # one, or two to compare
    with_source: bool = True
    with_target: bool = False
    brief: bool = False  # one item, answered by one word

    def split(self) -> list["Sheet"]:
        """Make a sheet for each item."""
        return [replace(self, items=(item,)) for item in self.items]


@dataclass(frozen=True)
class Answer:
    """What one judge said to one item."""

    judge: str
    id: str
    dimension: str
    question: str
    expected: str
    weight: float
    answer: str
    credit: float | None
    evidence: str


def question_items(questions: Iterable[NumberedQuestion], dimensions: Mapping[str, str]) -> list[Item]:
    """`dimensions` gives the protocol's own name for each of IF, VC, VQ and R."""
    return [Item(q.id, dimensions[q.dimension], q.question, q.weight, q.expected) for q in questions]


def rubric_items(rubric: Mapping[str, str], weights: Mapping[str, float]) -> list[Item]:
    return [
        Item(f"d{number}", dimension, text, weights.get(dimension, 1))
        for number, (dimension, text) in enumerate(rubric.items(), 1)
    ]


def by_dimension(items: Sequence[Item]) -> dict[str, tuple[Item, ...]]:
    dimensions = dict.fromkeys(item.dimension for item in items)
    return {name: tuple(item for item in items if item.dimension == name) for name in dimensions}
