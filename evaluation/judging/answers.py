"""Reading a judge's reply. An answer counts only if it is one of the options, given under its item's id."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...core.models import Reply
from ...core.models.conversation import Invalid
from ..protocols.sheets import YES_NO, Item, Sheet

_SAME = {"true": "yes", "false": "no", "na": "n/a", "n.a": "n/a", "not applicable": "n/a", "draw": "tie"}
_MARKUP = re.compile(r"[*_`\"“”]")
_LEAD_IN = re.compile(r"^((the )?(answer|score|rating|winner)( is)?:? *)?(result (?=[ab]\b))?")
_MOST_EVIDENCE = 600


@dataclass(frozen=True)
class Answer:
    judge: str
    id: str
    dimension: str
    question: str
    expected: str
    weight: float
    answer: str
    credit: float | None
    evidence: str


def read_json(sheet: Sheet, judge: str, values: dict[str, Any]) -> list[Answer]:
    """Raises `Invalid`."""
    listed = values.get("answers", [values] if "id" in values else None)
    if not isinstance(listed, list) or not all(isinstance(entry, dict) for entry in listed):
        raise Invalid("it needs a list of `answers`")
    answers = []
    for item in sheet.items:
        own = [entry for entry in listed if _plain(entry.get("id")) == item.id.casefold()]
        chosen = {_option(_plain(entry.get("answer")), sheet.options) for entry in own}
        if len(chosen) != 1:
            raise Invalid(f"{item.id} has {'several answers' if own else 'no answer'}")
        if (option := chosen.pop()) is None:
            said = str(own[0].get("answer"))[:40]
            raise Invalid(f"the answer to {item.id} is {said!r}, and must be one of {', '.join(sheet.options)}")
        answers.append(_answer(sheet, judge, item, option, str(own[0].get("evidence") or "")))
    return answers


def read_word(sheet: Sheet, judge: str, reply: Reply) -> list[Answer]:
    """Raises `Invalid`. The answer must stand apart, so that "A cat" is no vote for A."""
    text = _plain(reply.text)
    first, *rest = re.split(r"[,;:!(]|\.(?!\d)| - | is better", text, maxsplit=1)
    word = _option(first.strip(), sheet.options)
    if sheet.options == YES_NO:
        word = (
            None if re.search(r"\b(yes|no)\W+(or |and )?(?!\1)(yes|no)\W*$", text) else word or Reply(text).yes_or_no()
        )
    elif rest and any(re.search(rf"\b{other}\b", reply.text) for other in sheet.options if other != word):
        word = None  # It echoes the question, or weighs several answers.
    if word is None:
        raise Invalid(f"it said {reply.text[:60]!r}, and not one of {', '.join(sheet.options)}")
    odds = f"{reply.p_yes:.0%} for yes" if reply.p_yes is not None and sheet.options == YES_NO else ""
    return [_answer(sheet, judge, sheet.items[0], word, odds or reply.text * (len(text) > 8))]


def _answer(sheet: Sheet, judge: str, item: Item, option: str, evidence: str) -> Answer:
    evidence = evidence[:_MOST_EVIDENCE].encode(errors="replace").decode()
    credit = sheet.credit(item, option)
    return Answer(
        judge, item.id, item.dimension, item.text, item.expected, float(item.weight), option, credit, evidence
    )


def _plain(value: object) -> str:
    text = " ".join(_MARKUP.sub("", str(value)).split()).casefold().strip(" .'")
    return _LEAD_IN.sub("", text)


def _option(text: str, options: Sequence[str]) -> str | None:
    text = re.sub(rf"^(\d)(\.0+)?( ?(/|out of) ?{re.escape(options[-1])})?$", r"\1", _SAME.get(text, text))
    return next((option for option in options if option.casefold() == text), None)
