"""What an error from a server means. Providers use the same statuses for different things."""

import re
from dataclasses import dataclass
from typing import Any

from .text import loaded

_LONGEST_MESSAGE = 2000  # characters
_STATUS_OF_CODE = {
    "rate_limit": 429,
    "resource_exhausted": 429,
    "insufficient_quota": 429,
    "invalid_api_key": 401,
    "server_error": 500,
    "overloaded": 503,
}
_MODERATION = re.compile(r"moderat|flagged|guardrail|content[ _](policy|filter)|data_inspection", re.I)
_DASHSCOPE = re.compile(r"dashscope|aliyun|alibabacloud|allocated quota", re.I)
_FULL_QUEUE = re.compile(r"token_limit_exceeded|enqueued.token", re.I)


@dataclass(frozen=True)
class ServerError:
    """An error as a server reported it."""

    status: int
    message: str = ""
    code: str = ""
    flagged: bool = False  # it carries OpenRouter's reasons for moderating an input

    @classmethod
    def of(cls, status: int, error: Any) -> "ServerError":
        """Read the body of an HTTP error, or the value under its key `error`."""
        if isinstance(error, list) and error:  # Gemini wraps it so.
            error = error[0]
        if isinstance(error, dict):
            error = error.get("error") or error
        if not isinstance(error, dict):
            return cls(status, _words(error))
        metadata = error.get("metadata")
        return cls(
            status,
            _words(error.get("message") or error.get("detail")),
            _words(error.get("code") or error.get("type")),
            isinstance(metadata, dict) and ("reasons" in metadata or "flagged_input" in metadata),
        )

    @classmethod
    def inside(cls, raw: str) -> "ServerError | None":
        """The error in the body of an HTTP 200, if it holds one, with the status that it stands for."""
        body = loaded(raw) if '"error"' in raw else None
        if not isinstance(body, dict):
            return None
        choices = body.get("choices")
        if isinstance(choices, list) and choices and isinstance(choices[0], dict) and choices[0].get("error"):
            error = choices[0]["error"]
        elif body.get("error") and not (choices or body.get("data")):
            error = body["error"]
        else:
            return None
        return cls.of(_status_named_by(error), error)

    @property
    def is_moderation(self) -> bool:
        """Whether this one input was turned down for what it shows or says."""
        named = _MODERATION.search(f"{self.code} {self.message}")
        return self.status in (400, 403, 451) and (self.flagged or named is not None)

    @property
    def is_wrong_key(self) -> bool:
        # Gemini reports a wrong key as a bad request.
        return self.status in (401, 403) or (self.status == 400 and "api key" in self.message.lower())

    @property
    def is_full_queue(self) -> bool:
        """Whether a batch would pass the cap on tokens in all open batches."""
        return _FULL_QUEUE.search(f"{self.code} {self.message}") is not None

    def is_out_of_credit(self, url: str) -> bool:
        if self.code != "insufficient_quota":
            # Anthropic says so in a bad request's words alone.
            return self.status == 402 or self.code == "Arrearage" or "credit balance is too low" in self.message
        # DashScope has this code for its limit per minute, and for the end of a free allowance.
        per_minute = _DASHSCOPE.search(f"{url} {self.message}") and "free" not in self.message.lower()
        return not per_minute


def _status_named_by(error: Any) -> int:
    """200 if the error names no status."""
    if not isinstance(error, dict):
        return 200
    names = [_words(error.get(key)).lower() for key in ("code", "status", "status_code", "type")]
    for name in names:
        if re.fullmatch(r"[45][0-9][0-9]", name):
            return int(name)
    return next((status for code, status in _STATUS_OF_CODE.items() if code in " ".join(names)), 200)


def _words(value: Any) -> str:
    if isinstance(value, list) and value and isinstance(value[0], dict):  # FastAPI lists its complaints so.
        value = value[0].get("msg")
    return str(value)[:_LONGEST_MESSAGE] if isinstance(value, str | int) else ""
