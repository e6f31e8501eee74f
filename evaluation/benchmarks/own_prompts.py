"""A user's wording for the judge, such as a benchmark's official one, from a folder."""

import re
from pathlib import Path

from ...core.errors import EditwrightError, suggest
from ...core.formats.files import read_text
from .plan import Plan

_NOT_ABOUT_IMAGES = ("again", "judge-reply")
# How published prompts mark the place of the instruction.
_SLOTS = re.compile(r"<(?:edit_prompt|instruction)>|(?<!\{)\{(?:instruct|instruction|edit_prompt)\}(?!\})")
_ITEMS = "\n\nYour answers are for these ids:\n{% for item in items %}\n{{ item.id }}: {{ item.text }}\n{% endfor %}\n"


def with_own_prompts(plan: Plan, folder: Path) -> Plan:
    """Each NAME.txt replaces a prompt. NAME.TASK.txt or NAME.DIMENSION.txt does so for one task or dimension."""
    names = sorted({name for protocol in plan.protocols.values() for name in protocol.prompts})
    choices = f"The prompts of this run are: {', '.join(name for name in names if name not in _NOT_ABOUT_IMAGES)}."
    paths = sorted(folder.glob("[!.]*.txt"))
    if not paths:
        raise EditwrightError(f"{folder} holds no NAME.txt. {choices}")
    words = {*plan.tasks, *(item.dimension for case in plan.cases for item in plan.items(case))}
    texts = {}
    for path in paths:
        name, _, word = path.stem.partition(".")
        if name not in names:
            raise EditwrightError(f"{path} is named for no prompt.{suggest(name, names)} {choices}")
        if word and word not in words:
            fix = suggest(word, words) or f" Choose from: {', '.join(sorted(words))}."
            raise EditwrightError(f'{path}: "{word}" is neither a task nor a dimension.{fix}')
        texts[path.stem] = read_text(path) if name in _NOT_ABOUT_IMAGES else _as_template(read_text(path))
    return plan.reworded(texts)


def _as_template(text: str) -> str:
    """Plain text gets the instruction in its slot, and the ids under which the judge is to answer."""
    if re.search(r"\{\{ *(instruction|legend|item|rationale|task)|\{%", text):
        return text
    pieces = ["{% raw %}" + piece + "{% endraw %}" for piece in _SLOTS.split(text.strip())]
    return "{{ instruction }}".join(pieces) + "\n" + _ITEMS
