"""Estimating, limiting and recording what an endpoint's replies cost."""

import json
import threading
from collections.abc import Generator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from ..settings import VlmSettings
from ..workspace.database import Database
from .messages import Postponed, Request

_SHORT_REPLY, _LONG_REPLY = 5, 700
BATCH_SHARE = 0.5  # of the usual price


@dataclass(frozen=True)
class Usage:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0  # None if the settings give no prices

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
    """A token is taken as four bytes of text."""
    inputs = len(request.images) * settings.image_tokens + sum(len(turn.encode()) for turn in request.turns) // 4
    outputs = reply or (_SHORT_REPLY if request.short else _LONG_REPLY)
    return priced(settings, inputs, min(outputs, settings.max_tokens or outputs), batch=batch)


def reported(settings: VlmSettings, raw: str, *, batch: bool = False) -> Usage | None:
    with suppress(ValueError, LookupError, TypeError):
        usage = json.loads(raw)["usage"]
        return priced(settings, int(usage["prompt_tokens"]), int(usage["completion_tokens"]), batch=batch)
    return None


def in_batches(db: Database) -> int:
    """Requests that were sent and are not answered yet."""
    return db.rows("SELECT count(*) FROM batched")[0][0]


def forget_batches(db: Database) -> None:
    with db.transaction():
        db.run("DELETE FROM batched")
        db.run("DELETE FROM batches")


def total_usage(db: Database) -> dict[str, float | None]:
    """Over the project's life. Replies that came with no token counts are counted, and not priced."""
    names = ("calls", "input_tokens", "output_tokens", "cost", "calls_without_usage")
    sums = "count(*), coalesce(sum(input_tokens), 0), coalesce(sum(output_tokens), 0), sum(cost), "
    sums += "count(*) - count(input_tokens)"
    return dict(zip(names, db.rows(f"SELECT {sums} FROM replies")[0], strict=True))


class Budget:
    """Calls in flight count at their likely cost, so that many at once cannot overrun it."""

    def __init__(self, limit: float | None, *, in_calls: bool = False) -> None:
        self.limit, self.in_calls, self.spent, self.exhausted = limit, in_calls, 0.0, False
        self._reserved: list[float] = []
        self._overrun: float | None = None  # the most by which a call has cost more than its estimate
        self._changed = threading.Condition()

    def price(self, usage: Usage) -> float:
        return usage.calls if self.in_calls else usage.cost or 0

    @contextmanager
    def reserving(self, estimated: float) -> Generator[list[float]]:
        """Put what the call really cost into the list. Raises `Postponed` if there is no room for it."""
        with self._changed:
            while self.limit is not None:
                # One call goes alone at first, to show how good the estimates are.
                likely = (self._overrun or 1) * (estimated + sum(self._reserved))
                if not self.exhausted and self.spent + likely <= self.limit and (self._overrun or not self._reserved):
                    break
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
