"""Texts in Label Studio's one-line boxes, in which Enter keeps an edit."""

import re

_MARK = "↵"  # A one-line box would drop a line break.
_BETWEEN_WORDS = re.compile(r"(?<=[\x21-\u024f])\n+(?=[0-9A-Za-z\u00c0-\u024f])")


def for_box(text: str) -> str:
    return _MARK.join(text.splitlines())


def from_box(typed: str, shown: str) -> str:
    """The text that was meant. A bare line break is a slip: the boxes of earlier layouts took Enter for one."""
    if typed == for_box(shown):
        return shown
    if "\n" not in shown:
        typed = _BETWEEN_WORDS.sub(" ", typed).replace("\n", "")
    return typed if _MARK in shown else typed.replace(_MARK, "\n")
