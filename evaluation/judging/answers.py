"""Reading a judge's reply. An answer counts only if it is one of the options, given under its item's id."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ...core.models import Reply
from ...core.models.conversation import Invalid
from ..protocols.sheets import YES_NO, Answer, Item, Sheet
from ..protocols.wording import Wording, fill

_SYNONYMS = {"true": "yes", "false": "no", "na": "n/a", "n.a": "n/a", "not applicable": "n/a", "draw": "tie"}
_MARKUP = re.compile(r"[*_`\"“”]")
_LEAD_IN = re.compile(r"^((the )?(answer|score|rating|winner)( is)?:? *)?(result (?=[ab]\b))?")
_FINAL_ANSWER = re.compile(r"\bfinal (?:answer|verdict|score)(?: is\b:?|[ *]{0,3}:)", re.I)
_END_OF_ANSWER = re.compile(r"[,;:!(]|\.(?!\d)| - | is better")
_YES_AND_NO = re.compile(r"\b(yes|no)\W+(or |and )?(?!\1)(yes|no)\W*$")
_MOST_EVIDENCE = 600  # characters
_BARE_ANSWER = 8  # characters; a reply that is no longer holds no evidence


def read_json(sheet: Sheet, judge: str, values: dict[str, Any], wording: Wording) -> list[Answer]:
    """Read the answer to each item. Raises `Invalid`, with a fault in `wording` to send back to the judge."""
    entries = values.get("answers", [values] if "id" in values else None)
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise Invalid(wording.no_list)
    options = sheet.choices.options
    by_id = defaultdict(list)
    for entry in entries:
        by_id[_plain(entry.get("id"))].append(entry)
    answers = []
    for item in sheet.items:
        matching = by_id[item.id.casefold()]
        if not matching:
            raise Invalid(fill(wording.no_answer, id=item.id))
        chosen = {_option(_plain(entry.get("answer")), options) for entry in matching}
        if len(chosen) > 1:
            raise Invalid(fill(wording.several_answers, id=item.id))
        option = chosen.pop()
        if option is None:
            said = repr(str(matching[0].get("answer"))[:40])
            raise Invalid(fill(wording.not_an_option, id=item.id, said=said, options=", ".join(options)))
        answers.append(_answer(sheet, judge, item, option, str(matching[0].get("evidence") or "")))
    return answers


def read_word(sheet: Sheet, judge: str, reply: Reply) -> list[Answer]:
    """Read a brief reply. Raises `Invalid`. The answer must stand apart, so that "A cat" is no vote for A."""
    options = sheet.choices.options
    said = _FINAL_ANSWER.split(reply.text)[-1]
    text = _plain(said)
    opening, *rest = _END_OF_ANSWER.split(text, maxsplit=1)
    word = _option(opening.strip(), options)
    if sheet.choices == YES_NO:
        if _YES_AND_NO.search(text) or (word and Reply(text).yes_or_no() is None and word in text):
            word = None
        elif not (word or reply.may_be_thinking):
            word = Reply(text).yes_or_no()
    elif rest and any(re.search(rf"\b{other}\b", said) for other in options if other != word):
        word = None  # It echoes the question, or weighs several answers.
    if word is None:
        raise Invalid(f"it said {reply.text[:60]!r}, and not one of {', '.join(options)}")

    evidence = ""
    if sheet.choices == YES_NO and reply.p_yes is not None:
        evidence = f"{reply.p_yes:.0%} for yes"
    elif len(text) > _BARE_ANSWER:
        evidence = reply.text
    return [_answer(sheet, judge, sheet.items[0], word, evidence)]


def _answer(sheet: Sheet, judge: str, item: Item, option: str, evidence: str) -> Answer:
    return Answer(
        judge=judge,
        id=item.id,
        dimension=item.dimension,
        question=item.text,
        expected=item.expected,
        weight=float(item.weight),
        answer=option,
        credit=sheet.choices.credit(item, option),
        evidence=evidence[:_MOST_EVIDENCE],
    )


def _plain(value: object) -> str:
    """Strip markup, case, and a lead-in such as "The answer is"."""
    text = " ".join(_MARKUP.sub("", str(value)).split()).casefold().strip(" .'")
    return _LEAD_IN.sub("", text)


def _option(text: str, options: Sequence[str]) -> str | None:
    """The option that a text names. "4.0", "4/5" and "4 out of 5" all name 4."""
    text = re.sub(rf"^(\d\d?)(\.0+)?( ?(/|out of) ?{re.escape(options[-1])})?$", r"\1", _SYNONYMS.get(text, text))
    return next((option for option in options if option.casefold() == text), None)
