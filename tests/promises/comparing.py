"""Comparing what the present code gives with what was recorded. It may give more, but nothing less or different."""

import math

# Sentences for people, which may be reworded.
PROSE = frozenset({"next", "opening", "warnings", "overrides"})
# See `corrections.py`. The recorded edits have no drift, so the share that changed stays near what it was.
_CHANGE_WITHIN = 0.03


def differences(recorded, present, where="", free=PROSE):
    """One line for each. A key in `free` must be there, and may have any value."""
    if isinstance(recorded, dict) and isinstance(present, dict):
        for key, value in recorded.items():
            if key not in present:
                yield f"{where}.{key} is gone"
            elif key not in free:
                yield from differences(value, present[key], f"{where}.{key}", free)
    elif isinstance(recorded, list) and isinstance(present, list) and len(recorded) == len(present):
        for index, (old, new) in enumerate(zip(recorded, present, strict=True)):
            yield from differences(old, new, f"{where}[{index}]", free)
    elif where.endswith(".change") and isinstance(recorded, float) and isinstance(present, float):
        if abs(recorded - present) > _CHANGE_WITHIN:
            yield f"{where} was {recorded!r}, and is {present!r}"
    elif not _same(recorded, present):
        yield f"{where} was {recorded!r}, and is {present!r}"


def _same(recorded, present):
    if isinstance(recorded, float) and isinstance(present, int | float):
        return math.isclose(recorded, present, rel_tol=1e-4, abs_tol=1e-4)
    return recorded == present


def assert_kept(recorded, present, where="", free=PROSE):
    found = list(differences(recorded, present, where, free))
    assert not found, "\n".join(found[:30])
