"""What is sent to a model and what comes back."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal, Protocol

from .replies.text import MOST_BYTES, MOST_CHARACTERS, excerpt, loaded, storable
from .replies.thinking import conclusion_of, split_thinking

_LONGEST_QUOTE = 50_000  # characters of a reply that are sent back with its fault
_WORD_APART = re.compile(r"(?:[.,;:!?\n]|\bis|\bactually)[ *\"']{0,4}(yes|no)(?=[.,;:!*\"'\n]|$)")
_CUT_OFF = ("length", "max_tokens", "model_length")
_BLOCKED = ("content_filter", "safety", "prohibited_content", "blocklist", "image_safety", "recitation", "refusal")
_THINKING_PARTS = ("thinking", "reasoning", "reasoning_text", "redacted_thinking")


class CallFailed(Exception):
    """No reply came for this one request. Others may still succeed."""


class Postponed(CallFailed):
    """The request waits for a batch or for more budget. It has not failed."""


class Moderated(CallFailed):
    """The provider turned this input down. That says nothing about its health."""


class NotStored(Exception):
    """A request that may only be looked up has no stored reply."""


@dataclass(frozen=True)
class Request:
    """Images and a conversation about them, for a model to answer."""

    images: tuple[str, ...]  # asset names, shown before the first turn
    turns: tuple[str, ...]  # the user's and the model's by turns, ending with the user's
    short: bool = False  # a word or two will do
    attempt: int = 0  # a higher one is sent anew, though its words were answered before
    stored_only: bool = False  # it is looked up, and never sent

    def followed_by(self, reply: str, text: str) -> "Request":
        return replace(self, turns=(*self.turns, reply[:_LONGEST_QUOTE] or "(no text)", text))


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
        if len(raw) > MOST_BYTES:
            return cls("", cut_off=True)
        choice, message = _first_choice(raw)
        finish = _text_of(choice.get("finish_reason")).lower()
        content, thinking = _content_and_thinking(message)
        refusal = _refusal(message, finish)
        if len(content) > MOST_CHARACTERS:
            return cls("", cut_off=True, refusal=refusal)
        text, thinking_in_content = split_thinking(content)
        cut_off = finish in _CUT_OFF
        thinking = thinking_in_content or thinking
        finished = not (cut_off or refusal or finish in ("error", "abort"))
        if finished and not text and len(thinking) <= MOST_CHARACTERS:
            text = conclusion_of(thinking)
        p_yes = choice.get("p_yes")
        is_probability = isinstance(p_yes, int | float) and 0 <= p_yes <= 1
        return cls(storable(text).strip(), cut_off, refusal, p_yes if is_probability else None)

    @property
    def may_be_thinking(self) -> bool:
        """Whether it was cut off, and does not begin with a word by itself. Some servers do not mark thinking."""
        return self.cut_off and self.p_yes is None and not re.match(r"\W*\w+ ?([^\w ]|$)", self.text)

    def yes_or_no(self, sure: float = 0.8) -> Literal["yes", "no"] | None:
        """None unless the answer is clear. The embedded model says yes to nearly anything at even odds."""
        text = self.text.lower()
        word = re.match(r"\W*(yes|no)\b(?! (idea|way to|doubt|question)\b)", text)
        if word and set(_WORD_APART.findall(text)) - {word[1]}:  # It changed its mind.
            return None
        undecided = self.p_yes is not None and 1 - sure < self.p_yes < sure
        if self.refusal or not word or undecided or self.may_be_thinking:
            return None
        return "yes" if word[1] == "yes" else "no"


def _first_choice(raw: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """The first choice in a chat completion, and its message."""
    match loaded(raw):
        case {"choices": [dict() as choice, *_]}:
            message = choice.get("message") or {}
            if isinstance(message, dict) and isinstance(message.get("content") or "", str | list):
                return choice, message
    sent = f"something other than a chat completion: {raw[:120]!r}" if raw.strip() else "an empty body"
    raise CallFailed(f"the endpoint sent {sent}")


def _content_and_thinking(message: dict[str, Any]) -> tuple[str, str]:
    """A message's content, and the thinking that the server has set apart from it."""
    content = message.get("content")
    thinking = _text_of(message.get("reasoning_content") or message.get("reasoning") or message.get("thinking"))
    if not isinstance(content, list):
        return _text_of(content), thinking
    said = []
    thought = []
    for part in content:
        if isinstance(part, dict) and (part.get("type") in _THINKING_PARTS or part.get("thought") is True):
            thought.append(_text_of(part.get("thinking") or part.get("text")))
        else:
            said.append(part)
    return _text_of(said), "".join(thought) or thinking


def _text_of(value: Any) -> str:
    """A string, or the text in a list of parts. Anything else is empty."""
    parts = value if isinstance(value, list) else [value]
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return "".join(text for text in texts if isinstance(text, str))


def _refusal(message: dict[str, Any], finish: str) -> str:
    refusal = message.get("refusal")
    if refusal:
        return excerpt(_text_of(refusal)) or "no reason given"
    if finish == "content_filter":
        return "blocked by a content filter"
    if finish.startswith(_BLOCKED):  # Gemini writes "content_filter: PROHIBITED_CONTENT".
        return f"blocked by a content filter ({excerpt(finish.removeprefix('content_filter:'), 60)})"
    return ""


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
