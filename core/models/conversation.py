"""Asking for JSON, and sending an unusable reply back a bounded number of times."""

import json
import re
from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import ValidationError

from ..errors import describe
from .client import Vlm
from .messages import Reply, Request

Parsed = TypeVar("Parsed")


class Invalid(Exception):
    """Why a reply cannot be used, in words that the model can act on."""


class Refused(Exception):
    """The model declined to answer."""


def ask_json(vlm: Vlm, request: Request, parse: Callable[[dict[str, Any]], Parsed], reasks: int) -> Parsed:
    """Ask, and send an unusable reply back up to `reasks` times. Raises `Refused`, or `Invalid` with every fault."""
    faults = []
    for _ in range(1 + reasks):
        reply = ask_unrefused(vlm, request)
        try:
            return parse(_object_in(reply))
        except ValidationError as error:
            faults.append(describe(error.errors()[0]).rstrip("."))
        except Invalid as fault:
            faults.append(str(fault))
        request = request.followed_by(reply.text, vlm.prompts.render("again", fault=faults[-1]))
    raise Invalid("; ".join(dict.fromkeys(faults)))


def ask_unrefused(vlm: Vlm, request: Request) -> Reply:
    reply = vlm.ask(request)
    if reply.refusal:
        raise Refused(reply.refusal)
    return reply


def _object_in(reply: Reply) -> dict[str, Any]:
    """The largest JSON object in a reply, whatever fence or chatter surrounds it."""
    if reply.cut_off:
        raise Invalid("the reply was cut off at the token limit, so it must be shorter")
    if not reply.text:
        raise Invalid("the reply was empty")
    objects = []
    end = 0
    for brace in re.finditer(r"\{", reply.text):
        if brace.start() >= end:
            try:
                values, end = json.JSONDecoder(strict=False).raw_decode(reply.text, brace.start())
                objects.append((end - brace.start(), values))
            except ValueError:
                continue
    if not objects:
        raise Invalid(f"the reply is not the JSON that was asked for (it begins {reply.text[:60]!r})")
    return max(objects, key=lambda entry: entry[0])[1]
