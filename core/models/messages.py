"""What is sent to a model and what comes back."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any, Literal, Protocol


class CallFailed(Exception):
    """No reply came for this one request. Others may still succeed."""


class Postponed(CallFailed):
    """The request waits for a batch or for more budget. It has not failed."""


@dataclass(frozen=True)
class Request:
    images: tuple[str, ...]  # asset names, shown before the first turn
    turns: tuple[str, ...]  # the user's and the model's by turns, ending with the user's
    short: bool = False  # a word or two will do
    attempt: int = 0  # a higher one is sent anew, though its words were answered before

    def followed_by(self, reply: str, text: str) -> "Request":
        return replace(self, turns=(*self.turns, reply or "(no text)", text))


@dataclass(frozen=True)
class Reply:
    text: str
    cut_off: bool = False
    refusal: str = ""
    p_yes: float | None = None  # where the model's odds of yes against no are known

    @classmethod
    def parse(cls, raw: str) -> "Reply":
        """From a chat completion. Raises `CallFailed` for anything else."""
        try:
            choice = json.loads(raw)["choices"][0]
            message, finish = choice.get("message") or {}, choice.get("finish_reason")
            text = message.get("content") or ""
            if isinstance(text, list):
                text = "".join(part.get("text", "") for part in text)
            text = re.sub(r"(?s)<think>.*?</think>", "", text).strip()
        except (ValueError, LookupError, TypeError, AttributeError):
            sent = f"something other than a chat completion: {raw[:120]!r}" if raw.strip() else "an empty body"
            raise CallFailed(f"the endpoint sent {sent}") from None
        refusal = message.get("refusal") or ("blocked by a content filter" * (finish == "content_filter"))
        return cls(text, finish == "length", str(refusal), choice.get("p_yes"))

    def yes_or_no(self, sure: float = 0.8) -> Literal["yes", "no"] | None:
        """None unless the answer is clear. The embedded model says yes to nearly anything at even odds."""
        word = re.match(r"\W*(yes|no)\b(?! (idea|way to)\b)", self.text.lower())
        if self.refusal or not word or (self.p_yes is not None and 1 - sure < self.p_yes < sure):
            return None
        return "yes" if word[1] == "yes" else "no"


class Backend(Protocol):
    name: str  # as the dataset card gives it
    concurrency: int

    def describe(self, request: Request) -> dict[str, Any]:
        """All that decides the reply. Its hash is the reply's key."""
        ...

    def send(self, request: Request) -> str:
        """The raw chat completion."""
        ...


def described_for(backend: Backend, request: Request) -> dict[str, Any]:
    return backend.describe(request) | ({"attempt": request.attempt} if request.attempt else {})
