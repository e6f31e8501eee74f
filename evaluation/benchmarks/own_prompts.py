"""A user's wording for the judge, such as a benchmark's official one, from a folder."""

import re
from collections.abc import Mapping
from pathlib import Path

from ...core.errors import EditwrightError, suggest
from ...core.formats.files import read_text
from ...core.progress import notice
from .plan import Plan

_NOT_ABOUT_IMAGES = ("again", "judge-reply")
# How published prompts mark the place of the instruction.
_SLOTS = re.compile(r"<(?:edit_prompt|instruction)>|(?<!\{)\{(?:instruct|instruction|edit_prompt)\}(?!\})")
_ITEMS = "\n\nYour answers are for these ids:\n{% for item in items %}\n{{ item.id }}: {{ item.text }}\n{% endfor %}\n"


def with_own_prompts(plan: Plan, folder: Path) -> Plan:
    """Each NAME.txt replaces a prompt. NAME.TASK.txt or NAME.DIMENSION.txt does so for one task or dimension."""
    names = sorted({name for protocol in plan.protocols.values() for name in protocol.prompts})
    dimensions = sorted({item.dimension for case in plan.cases for item in plan.items(case)})
    choices = (
        f"The prompts of this run are: {', '.join(name for name in names if name not in _NOT_ABOUT_IMAGES)}. "
        f"NAME.DIMENSION.txt is for one of: {', '.join(dimensions)}."
    )
    paths = sorted(folder.glob("[!.]*.txt"))
    if not paths:
        raise EditwrightError(f"{folder} holds no NAME.txt. {choices}")
    words = {*plan.tasks, *dimensions}
    texts = {}
    for path in paths:
        name, _, word = path.stem.partition(".")
        if name not in names:
            raise EditwrightError(f"{path} is named for no prompt.{suggest(name, names)} {choices}")
        word = word if word in words else word.replace("_", " ")
        if word and word not in words:
            fix = suggest(word, words) or f" Choose from: {', '.join(sorted(words))}."
            raise EditwrightError(f'{path}: "{word}" is neither a task nor a dimension.{fix}')
        text = read_text(path)
        texts[f"{name}.{word}" if word else name] = text if name in _NOT_ABOUT_IMAGES else _as_template(text)
    _warn_of_empty_slots(plan, texts)
    return plan.reworded(texts)


def _warn_of_empty_slots(plan: Plan, texts: Mapping[str, str]) -> None:
    """A call that hides the source hides the instruction too."""
    one_of_each_task = {case.task: case for case in plan.cases if not plan.protocol_of(case).compares_pairs}
    sheets = [sheet for case in one_of_each_task.values() for sheet in plan.sheets(case, "", brief=False)]
    for name, dimension in sorted({(one.prompt, one.items[0].dimension) for one in sheets if not one.with_source}):
        if "endraw %}{{ instruction }}" in texts.get(name, "") and f"{name}.{dimension}" not in texts:
            notice(
                f"The judge is not told the instruction for {dimension}. Word that call in `{name}.{dimension}.txt`."
            )


def _as_template(text: str) -> str:
    """Plain text gets the instruction in its slot, and the ids under which the judge is to answer."""
    if re.search(r"\{\{ *(instruction|legend|item|rationale|task)|\{%", text):
        return text
    pieces = ["{% raw %}" + piece + "{% endraw %}" for piece in _SLOTS.split(text.strip())]
    return "{{ instruction }}".join(pieces) + "\n" + _ITEMS
