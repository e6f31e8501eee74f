"""Whether a sample's texts still say one thing: its languages, its explicit version and its checklist.

No model is asked. A part is named as its column in a sheet, such as `instruction_zh` or `checklist`.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise, permutations

from .records import Content, Revision
from .stated_values import Stated, stated_in

CHECKLIST = "checklist"
_WORDS_ARE_READ = ("en", "zh")


def parts_of(content: Content) -> dict[str, tuple[str, ...]]:
    """The texts that say what the edit is. Of the checklist, those are the questions about the edit itself."""
    parts: dict[str, tuple[str, ...]] = {f"instruction_{code}": (text,) for code, text in content.instructions.items()}
    parts |= {f"explicit_{code}": (text,) for code, text in content.explicit.items()}
    if content.checklist:
        parts[CHECKLIST] = tuple(f"{item.question} {item.expected}" for item in content.checklist if item.checks_edit)
    return parts


def mismatches_in(history: Sequence[Revision]) -> list[str]:
    """What disagrees in the last of these revisions. The first is the draft, and the rest are fixes of it."""
    last = history[-1].content
    found = between_languages(last.instructions, last.explicit) + outdated_values(history, last)
    behind = left_behind(history)
    for kind, texts in (("instruction", last.instructions), ("explicit", last.explicit)):
        names = [f"{kind}_{code}" for code in texts]
        changed = [name for name in names if name not in behind]
        if changed and not found:
            found = [f"{changed[0]} was changed, and {name} was not" for name in names if name in behind]
    return found


def between_languages(instructions: Mapping[str, str], explicit: Mapping[str, str]) -> list[str]:
    """The numbers and quoted strings on which the languages differ."""
    found: dict[frozenset[str], str] = {}
    for kind, texts in (("instruction", instructions), ("explicit", explicit)):
        stated = {code: stated_in(text) for code, text in texts.items()} if len(texts) > 1 else {}
        for code, other in permutations(stated, 2):
            own = _lacked(stated[code], code, stated[other], other)
            theirs = _lacked(stated[other], other, stated[code], code)
            names = f"{kind}_{code}", f"{kind}_{other}"
            if own:
                instead = f"has {theirs}" if theirs else "does not"
                found.setdefault(frozenset(names), f"{names[0]} has {own}, and {names[1]} {instead}")
    return list(found.values())


def _lacked(text: Stated, code: str, other: Stated, other_code: str) -> str:
    """What `text` states and `other` does not."""
    numbers = text.numbers - other.allowed
    # Another language may spell a number out, so only a different number there is a sign.
    if other_code[:2] not in _WORDS_ARE_READ and not other.numbers - text.allowed:
        numbers = frozenset()
    quotes = [quote for quote in text.quotes if not other.holds(quote)]
    # Chinese also sets a term in quotation marks, where English has none.
    if code.startswith("zh") and not other.quotes:
        quotes = []
    return _listed(numbers, quotes)


def outdated_values(history: Sequence[Revision], content: Content) -> list[str]:
    """The numbers and quoted strings that were taken out of one part, and are left in another kind of part.

    Every revision counts, since the value that a fix replaces may have come with an earlier fix.
    """
    found: dict[str, str] = {}
    for revision in history:
        for part, mismatch in _outdated_since(revision.content, content).items():
            found.setdefault(part, mismatch)
    return list(found.values())


def _outdated_since(before: Content, after: Content) -> dict[str, str]:
    old, new = parts_of(before), parts_of(after)
    found: dict[str, str] = {}
    for changed in sorted(name for name in old.keys() & new.keys() if old[name] != new[name]):
        was, now = stated_in(" ".join(old[changed])), stated_in(" ".join(new[changed]))
        is_replaced = now.numbers - was.numbers or set(now.quotes) - set(was.quotes)
        if changed == CHECKLIST and not is_replaced:  # A question may simply go.
            continue
        for name, texts in new.items():
            kept = stated_in(" ".join(text for text in texts if text in old.get(name, ())))
            quotes = [quote for quote in was.quotes if not now.holds(quote) and quote in kept.quotes]
            values = _listed((was.numbers - now.numbers) & kept.numbers, quotes)
            if values and name.partition("_")[0] != changed.partition("_")[0]:
                found.setdefault(name, f"{name} still has {values}, which {changed} no longer has")
    return found


def is_outdated(text: str, before: Mapping[str, str], after: Mapping[str, str]) -> bool:
    """Whether a text states a number or quoted string that was taken out of one of these instructions."""
    stated = stated_in(text)
    for code in before.keys() & after.keys():
        was, now = stated_in(before[code]), stated_in(after[code])
        if (was.numbers - now.numbers) & stated.numbers:
            return True
        if any(quote in stated.quotes and not now.holds(quote) for quote in was.quotes):
            return True
    return False


def left_behind(history: Sequence[Revision]) -> list[str]:
    """The parts that people's fixes have not kept up with. A model that carried a fix over has seen to them all."""
    seen = [(_wordings(history[0].content), set[str]())]
    for earlier, revision in pairwise(history):
        old, new = _wordings(earlier.content), _wordings(revision.content)
        changed = {name for name in new if new[name] != old.get(name)}
        behind = seen[-1][1]
        # A part that is added, such as a missing language, is written to fit the others.
        is_catching_up = changed & old.keys() <= behind or _reconciles(earlier.content, revision.content)
        behind = behind - changed if is_catching_up else new.keys() - changed
        behind = next((then for wordings, then in seen if wordings == new and len(then) < len(behind)), behind)
        seen.append((new, set() if revision.fixer else behind))
    return [name for name in seen[-1][0] if name in seen[-1][1]]


def unchanged_by_fix(history: Sequence[Revision]) -> list[str]:
    """The parts for the approver to compare: those left behind, or those that a model then kept word for word."""
    if not history[-1].fixer:
        return left_behind(history)
    before, after = _wordings(history[-2].content), _wordings(history[-1].content)
    return [name for name in left_behind(history[:-1]) if after.get(name) == before[name]]


def _reconciles(before: Content, after: Content) -> bool:
    """Whether a fix makes languages agree that did not."""
    differed = between_languages(before.instructions, before.explicit)
    return bool(differed) and not between_languages(after.instructions, after.explicit)


def _wordings(content: Content) -> dict[str, str]:
    """Each part without what changes no meaning: case, spaces and punctuation."""
    return {name: re.sub(r"\W", "", "".join(texts).casefold()) for name, texts in parts_of(content).items()}


def _listed(numbers: frozenset[float], quotes: Sequence[str]) -> str:
    return " and ".join([*(f"{number:.12g}" for number in sorted(numbers)), *(f"“{quote[:80]}”" for quote in quotes)])
