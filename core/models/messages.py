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
    """Images and a conversation about them, for a model to answer."""

    images: tuple[str, ...]  # asset names, shown before the first turn
    turns: tuple[str, ...]  # the user's and the model's by turns, ending with the user's
    short: bool = False  # a word or two will do
    attempt: int = 0  # a higher one is sent anew, though its words were answered before

    def followed_by(self, reply: str, text: str) -> "Request":
        return replace(self, turns=(*self.turns, reply or "(no text)", text))


@dataclass(frozen=True)
class Reply:
    """What a model answered, without any thinking that came before."""

    text: str
    cut_off: bool = False
    refusal: str = ""
    p_yes: float | None = None  # where the model's odds of yes against no are known

    @classmethod
    def parse(cls, raw: str) -> "Reply":
        """Read the JSON of a chat completion. Raises `CallFailed` for anything else."""
        try:
            choice = json.loads(raw)["choices"][0]
            message = choice.get("message") or {}
            finish = choice.get("finish_reason")
            text = message.get("content") or ""
            if isinstance(text, list):
                text = "".join(part.get("text", "") for part in text)
            text = re.sub(r"(?s)<think>.*?</think>", "", text).strip()
        except (ValueError, LookupError, TypeError, AttributeError):
            sent = f"something other than a chat completion: {raw[:120]!r}" if raw.strip() else "an empty body"
            raise CallFailed(f"the endpoint sent {sent}") from None
        refusal = message.get("refusal") or ""
        if not refusal and finish == "content_filter":
            refusal = "blocked by a content filter"
        return cls(text, finish == "length", str(refusal), choice.get("p_yes"))

    def yes_or_no(self, sure: float = 0.8) -> Literal["yes", "no"] | None:
        """None unless the answer is clear. The embedded model says yes to nearly anything at even odds."""
        word = re.match(r"\W*(yes|no)\b(?! (idea|way to)\b)", self.text.lower())
        undecided = self.p_yes is not None and 1 - sure < self.p_yes < sure
        if self.refusal or not word or undecided:
            return None
        return "yes" if word[1] == "yes" else "no"


class Backend(Protocol):
    """A way to get a model's replies: from an endpoint, or from a model in this process."""

    name: str  # as the dataset card gives it
    concurrency: int

    def describe(self, request: Request) -> dict[str, Any]:
        """All that decides the reply. Its hash is the reply's key."""
        ...

    def send(self, request: Request) -> str:
        """Get the model's reply, as the JSON of a chat completion."""
        ...


def described_for(backend: Backend, request: Request) -> dict[str, Any]:
    """The description under whose hash a request's reply is stored."""
    description = backend.describe(request)
    if request.attempt:
        return {**description, "attempt": request.attempt}
    return description
