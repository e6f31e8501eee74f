"""Telling a model's final answer from the thinking that leads to it."""

import re
from bisect import bisect
from contextlib import suppress

from .text import Found, Tangled, json_in

_NAME = r"(?:seed:)?(?:think|thinking|thoughts?|reasoning|reflection|analysis|scratchpad)"
_OPENING = (
    rf"<{_NAME}>|\[THINK\]|◁think▷|<\|(?:begin_of_thought|START_THINKING)\|>"
    r"|<\|channel\|>analysis<\|message\|>|<\|channel>thought"
)
_CLOSING = (
    rf"</{_NAME}>|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|END_THINKING)\|>"
    r"|<\|channel\|>final<\|message\|>|assistantfinal|<channel\|>"
)
_AROUND_ANSWER = r"</?answer>|<\|(?:(?:begin|end)_of_(?:box|solution)|(?:START|END)_RESPONSE|return|end)\|>"
_TAG = re.compile(rf"(?P<opening>{_OPENING})|(?P<closing>{_CLOSING})|{_AROUND_ANSWER}", re.I)
_END_OF_SENTENCE = re.compile(r"[.!?。]\s|\n")
_VERDICT = re.compile(
    r"\W*(?:(?:so|thus|therefore)\W+)?(?:(?:the |my )?(?:final )?(?:answer|score|rating|winner)(?: is)?\W+)?(\S+)", re.I
)
_LONGEST_VERDICT = 80  # characters


def split_thinking(text: str) -> tuple[str, str]:
    """Return the answer and the last stretch of thinking. Either tag of a pair may be lacking."""
    answer: list[str] = []
    thinking: list[str] = []
    is_thinking = False
    position = 0
    for tag in _tags(text):
        (thinking if is_thinking else answer).append(text[position : tag.start()])
        position = tag.end()
        if tag["opening"] and not is_thinking:
            thinking = []
            is_thinking = True
        elif tag["closing"] and is_thinking:
            is_thinking = False
        elif tag["closing"]:  # The opening tag was in the prompt.
            thinking = answer
            answer = []
        elif tag[0].lower() == "<answer>":
            answer = []
            is_thinking = False
    (thinking if is_thinking else answer).append(text[position:])
    return "".join(answer).strip(), "".join(thinking).strip()


def conclusion_of(thinking: str) -> str:
    """The answer with which finished thinking ends: JSON, or a verdict by itself. What it goes on from is a draft."""
    answer, marked = split_thinking(thinking)
    if answer and marked:
        return answer
    thinking = answer or marked
    values = _json_values(thinking)
    if values and not thinking[values[-1].end :].strip("`. \t\r\n"):
        return thinking[values[-1].start : values[-1].end]
    *earlier, last = _END_OF_SENTENCE.split(thinking)
    if not earlier and not values:
        return thinking
    verdict = _VERDICT.fullmatch(last) if len(last) <= _LONGEST_VERDICT else None
    return verdict[1] if verdict else ""


def _tags(text: str) -> list[re.Match[str]]:
    """The tags in a text, except those that a JSON string only quotes."""
    tags = list(_TAG.finditer(text))
    if not tags:
        return []
    edges = [edge for found in _json_values(text) for edge in (found.start, found.end)]
    return [tag for tag in tags if bisect(edges, tag.start()) % 2 == 0]


def _json_values(text: str) -> list[Found]:
    with suppress(Tangled):
        return list(json_in(text))
    return []
