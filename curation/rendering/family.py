"""What a family of rendered samples provides. Its file names one `Family` as `FAMILY`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Generic, Literal, TypeVar

from .canvas import Canvas
from .styles import Shape

Scene = TypeVar("Scene")
Wording = tuple[str, str]  # in English and in Chinese


@dataclass(frozen=True)
class Problem(Generic[Scene]):
    """One edit. A scene is any value that holds all that a picture shows, and that equals only a like scene."""

    before: Scene
    after: Scene
    near_misses: Sequence[Scene]  # two or more plausible wrong answers
    wordings: Sequence[Wording]  # of the instruction; one is drawn
    checklist: Sequence[str]  # questions with the concrete answer, to which a right edit gets yes
    rationale: str
    explicit: Wording | None = None  # the instruction with its result spelt out, where that takes knowledge


@dataclass(frozen=True)
class Family(Generic[Scene]):
    """A kind of figure with a kind of edit.

    `problem` takes all its randomness from the `Random`, and a difficulty from 0 to 2. It returns None where a draw
    has no single answer, and is then called again. So it is if anything overlaps or is cut off.

    The protocol is `exact` only if every right answer looks like the target, apart from the text in its fields.
    """

    name: str
    problem: Callable[[Random, int], Problem[Scene] | None]
    draw: Callable[[Canvas, Scene], None]
    protocol: Literal["exact", "reasoning"] = "exact"
    shape: Shape = "any"
    may_be_dark: bool = True
    draw_reference: Callable[[Canvas, Scene], None] | None = None  # a second source image
