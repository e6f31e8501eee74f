"""Asking for JSON, and sending an unusable reply back a bounded number of times."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from pydantic import ValidationError

from ..errors import describe
from ..formats.limits import MAX_NESTING
from .client import Vlm
from .messages import NotStored, Reply, Request
from .replies.text import Tangled, cleaned, json_in

Parsed = TypeVar("Parsed")

_DOTS = '"answer": "..."'
_LONGEST_FAULT = 3000  # characters


class _Found(NamedTuple):
    """A JSON object in a reply, with the length of its text and the place at which that ends."""

    values: dict[str, Any]
    size: int
    end: int


class Invalid(Exception):
    """Why a reply cannot be used, in words that the model can act on."""


class Refused(Exception):
    """The model declined to answer."""


def ask_json(
    vlm: Vlm, request: Request, parse: Callable[[dict[str, Any]], Parsed], reasks: int, *, list_key: str = ""
) -> Parsed:
    """Ask, and send an unusable reply back up to `reasks` times. Raises `Refused`, or `Invalid` with every fault.

    A bare list is read as if it stood under `list_key`. A conversation that is stored is followed as it went, so a
    change in how replies are read costs no call, and the correction that counted then still counts.
    """
    faults = []
    for reasks_left in range(reasks, -1, -1):
        reply = vlm.ask(request)
        sent_back = _earlier_reask(vlm, request) if reasks_left else None
        if reply.refusal and not sent_back:
            raise Refused(reply.refusal)
        try:
            parsed = parse(object_in(reply, list_key))
        except ValidationError as error:
            faults.append(describe(error.errors()[0]).rstrip(".")[:_LONGEST_FAULT])
        except Invalid as fault:
            faults.append(str(fault)[:_LONGEST_FAULT])
        else:
            if sent_back:
                with suppress(Invalid, Refused, NotStored):
                    correction = replace(sent_back, stored_only=True)
                    return ask_json(vlm, correction, parse, reasks_left - 1, list_key=list_key)
            return parsed
        request = sent_back or request.followed_by(reply.text, vlm.prompts.render("again", fault=faults[-1]))
    raise Invalid("; ".join(dict.fromkeys(faults)))


def ask_anew(request: Request, attempt: int, read: Callable[[Request], Parsed]) -> Parsed:
    """Make this attempt at a request, unless the stored replies to any attempt can be read by now."""
    if attempt:
        for stored_attempt in range(attempt, -1, -1):
            with suppress(Invalid, Refused, NotStored):
                return read(replace(request, attempt=stored_attempt, stored_only=True))
    return read(replace(request, attempt=attempt))


def ask_unrefused(vlm: Vlm, request: Request) -> Reply:
    reply = vlm.ask(request)
    if reply.refusal:
        raise Refused(reply.refusal)
    return reply


def object_in(reply: Reply, list_key: str = "") -> dict[str, Any]:
    """The JSON object that a reply answers with, whatever fence or chatter surrounds it. Raises `Invalid`.

    That is the largest, or the last with the same keys, since a model that writes one twice has corrected itself.
    """
    if reply.cut_off:
        raise Invalid("the reply was cut off at the token limit, so it must be shorter")
    if not reply.text:
        raise Invalid("the reply was empty")
    try:
        objects = list(_objects_in(reply.text, list_key))
        if not objects:
            raise Invalid(f"the reply is not the JSON that was asked for (it begins {reply.text[:60]!r})")
        # A model may repeat the example of the format, with its dots, beside its answer.
        objects = [found for found in objects if _DOTS not in json.dumps(found.values)] or objects
        largest = max(objects, key=lambda found: found.size)
        chosen = next(found for found in reversed(objects) if found.values.keys() == largest.values.keys())
        if _starts_again(reply.text[chosen.end :], chosen.values):
            raise Invalid("its last JSON is malformed, and what comes before that may be only a draft")
        return cleaned(chosen.values)
    except (Tangled, RecursionError):
        raise Invalid(f"the reply's JSON is broken throughout, or nested more than {MAX_NESTING} deep") from None


def _starts_again(rest: str, values: dict[str, Any]) -> bool:
    """Whether the text after an answer opens another like it, other than the example of the format."""
    key, first = next(iter(values.items()), ("", None))
    openings = [rf"\{{\s*[\"']?{re.escape(key)}[\"']?\s*:"]
    if isinstance(first, list):
        openings.append(r"\[\s*\{")
    return bool(re.search("|".join(openings), rest)) and "..." not in rest and "…" not in rest


def _objects_in(text: str, list_key: str) -> Iterator[_Found]:
    for start, end, value in json_in(text):
        if isinstance(value, dict):
            yield _Found(value, end - start, end)
            continue
        members = [member for member in value if isinstance(member, dict)]
        if list_key and not any(list_key in member for member in members):
            yield _Found({list_key: value}, end - start, end)
        else:
            yield from (_Found(member, len(json.dumps(member)), end) for member in members)


def _earlier_reask(vlm: Vlm, request: Request) -> Request | None:
    """How an earlier run sent this request's reply back, under the present prompt and whatever fault it named."""
    for reask in vlm.earlier_reasks(request):
        opening, _, closing = vlm.prompts.render("again", fault="\0").partition("\0")
        if reask.turns[-1].startswith(opening) and reask.turns[-1].endswith(closing):
            return reask
    return None
