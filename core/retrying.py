"""When to try an HTTP request again."""

import random
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime


def is_transient(status: int) -> bool:
    """Whether an HTTP error may not come again if the request is repeated."""
    return status in (408, 409, 425, 429) or status >= 500


def backoff(attempt: int) -> float:
    """Seconds to wait after a failed attempt, counted from 0. The jitter keeps threads from retrying in step."""
    return min(30, 0.5 * 2 ** min(attempt, 10)) * random.uniform(0.75, 1)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds to wait, from either form of Retry-After."""
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
