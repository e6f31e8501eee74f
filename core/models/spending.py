"""Estimating, limiting and recording what an endpoint's replies cost."""

import threading
from collections.abc import Generator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ..progress import notice
from ..settings import Client, VlmSettings
from ..workspace.database import Database
from .messages import Postponed, Request
from .replies.text import loaded

_SHORT_REPLY = 5  # tokens
_LONG_REPLY = 700
_MOST_TOKENS = 10_000_000  # a higher count for one call is not believed
BATCH_PAUSE = 60  # seconds between looks at open batches, unless a command is given another
BATCH_SHARE = 0.5  # of the usual price


@dataclass(frozen=True)
class Usage:
    """A number of model calls, with their tokens and their cost."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0
    """None if the settings give no prices."""

    def __add__(self, other: "Usage") -> "Usage":
        cost = None if self.cost is None or other.cost is None else self.cost + other.cost
        return Usage(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            cost,
        )


def priced(settings: VlmSettings, inputs: int, outputs: int, *, batch: bool = False) -> Usage:
    if settings.input_price is None or settings.output_price is None:
        return Usage(1, inputs, outputs, None if settings.url else 0)
    cost = (inputs * settings.input_price + outputs * settings.output_price) / 1e6
    return Usage(1, inputs, outputs, cost * (BATCH_SHARE if batch else 1))


def estimate(settings: VlmSettings, request: Request, *, batch: bool = False, reply: int | None = None) -> Usage:
    """Guess what a request will use, taking a token as four bytes of text."""
    inputs = len(request.images) * settings.image_tokens + sum(len(turn.encode()) for turn in request.turns) // 4
    outputs = reply or (_SHORT_REPLY if request.short else _LONG_REPLY)
    return priced(settings, inputs, min(outputs, settings.max_tokens or outputs), batch=batch)


def reported(settings: VlmSettings, raw: str, *, batch: bool = False) -> Usage | None:
    """What a raw reply says that it used. None if it does not say."""
    match loaded(raw):
        case {"usage": dict() as usage}:
            inputs = _token_count(usage.get("prompt_tokens"))
            outputs = _token_count(usage.get("completion_tokens"))
            total = _token_count(usage.get("total_tokens"))
        case _:
            return None
    if inputs is not None and total is not None:  # Gemini counts its thinking only in the total.
        outputs = max(outputs or 0, total - inputs)
    if inputs is None or outputs is None:
        return None
    return priced(settings, inputs, outputs, batch=batch)


def _token_count(value: Any) -> int | None:
    try:
        count = int(value)
    except (ValueError, TypeError, OverflowError):
        return None
    return count if 0 <= count <= _MOST_TOKENS else None


def in_batches(db: Database) -> int:
    """How many requests were sent in batches and are not answered yet."""
    return db.rows("SELECT count(*) FROM batched")[0][0]


def forget_batches(db: Database) -> None:
    with db.transaction():
        db.run("DELETE FROM batched")
        db.run("DELETE FROM batches")


def total_usage(db: Database) -> dict[str, float | None]:
    """Calls, tokens and cost over the project's life. A reply with no token counts is counted, and not priced."""
    names = ("calls", "input_tokens", "output_tokens", "cost", "calls_without_usage")
    sums = "count(*), CAST(total(input_tokens) AS INT), CAST(total(output_tokens) AS INT), sum(cost), "
    sums += "count(*) - count(input_tokens)"
    return dict(zip(names, db.rows(f"SELECT {sums} FROM replies")[0], strict=True))


class Budget:
    """A limit on money or on calls.

    Calls in flight count at their likely cost, so that many at once cannot overrun it.
    """

    def __init__(self, limit: float | None, *, in_calls: bool = False) -> None:
        self.limit = limit
        self.in_calls = in_calls
        self.spent = 0.0
        self.exhausted = False
        self._reserved: list[float] = []
        self._overrun: float | None = None  # the most by which a call has cost more than its estimate
        self._changed = threading.Condition()

    @classmethod
    def of(cls, limit: float | None, models: Sequence[Client]) -> "Budget":
        """A run's budget: money if every hosted model has prices, and otherwise calls. It tells the user which."""
        hosted = [model for model in models if model.url]
        unpriced = [model for model in hosted if None in (model.input_price, model.output_price)]
        if limit is not None:
            if unpriced:
                lacking = f"{unpriced[0].public_name} lacks `input_price` or `output_price`"
                notice(f"The budget of {limit:g} counts calls, since {lacking}.")
            elif hosted:
                notice(f"The budget of {limit:g} counts money, at the prices in the settings.")
            else:
                notice(f"The budget of {limit:g} counts calls, since no model is hosted.")
        return cls(limit, in_calls=bool(unpriced) or not hosted)

    def price(self, usage: Usage) -> float:
        """What `usage` takes from this budget."""
        if self.in_calls:
            return usage.calls
        return usage.cost or 0

    def _has_room_for(self, estimated: float) -> bool:
        if self.limit is None:
            return True
        if self.exhausted:
            return False
        if self._reserved and not self._overrun:  # One call goes alone at first, to show how good the estimates are.
            return False
        likely = (self._overrun or 1) * (estimated + sum(self._reserved))
        return self.spent + likely <= self.limit

    @contextmanager
    def reserving(self, estimated: float) -> Generator[list[float]]:
        """Hold money back for one call, or raise `Postponed`. Put what the call really cost into the list."""
        with self._changed:
            while not self._has_room_for(estimated):
                if self.exhausted or not self._reserved:
                    self.exhausted = True
                    self._changed.notify_all()
                    raise Postponed("the budget is used up")
                self._changed.wait()
            self._reserved.append(estimated)
        costs: list[float] = []
        try:
            yield costs
        finally:
            with self._changed:
                self._reserved.remove(estimated)
                self.spent += sum(costs)
                if costs:
                    self._overrun = max(self._overrun or 1, sum(costs) / estimated if estimated else 1)
                self._changed.notify_all()
