"""A round as reviewers meet it: ballots that are due, a form for each, and what to make of an answer.

Reviewing, authoring and the face check each implement `Board`; one sync serves them all.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from ..samples.records import Decision
from .approval import Due

# A control's name to its values: texts, choices, or boxes as dicts.
Fields = Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class Ballot:
    """One thing on which votes are due, such as a revision or a sample's swapped faces."""

    subject: str
    sample: str
    task: str
    due: Due
    optional: bool = False  # nothing waits for it
    fixer: str = ""  # who cannot vote on it, and gets a form of their own to see what their fix left undone


@dataclass(frozen=True)
class Form:
    """The texts and images that a reviewer sees for one ballot."""

    texts: Mapping[str, str]
    images: Mapping[str, str]  # asset names; "" for an unused slot
    prefill: Fields = field(default_factory=dict)  # of text boxes
    choices: Mapping[str, str] = field(default_factory=dict)  # verdicts that only some ballots have, with their keys


class Board(Protocol):
    """One review round: it lists its ballots, shows each as a form, and records the answers."""

    name: str
    quorum: int
    layout: str  # Label Studio XML with the texts `heading` and `notice`, to which controls are tied

    def ballots(self) -> list[Ballot]:
        """The ballots that are due, in the order in which to show them."""
        ...

    def form(self, ballot: Ballot) -> Form: ...

    def receive(self, decision: Decision, fields: Fields) -> Decision:
        """Store `decision` with the verdict that `fields` give, and return it. Raises `Malformed`."""
        ...
