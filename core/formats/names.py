"""Names of models, samples and tasks as tables spell them. Case, spacing and Unicode form make no difference."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

from ..errors import EditwrightError
from .text import as_seen

# A space between digits stays, so that "v1 1" is not "v11".
_SPACING = re.compile(r"(?<!\d) | (?!\d)")


def folded(name: str) -> str:
    """The form that all spellings of a name share. A full stop at its end is no part of it."""
    caseless = unicodedata.normalize("NFKC", as_seen(name)).casefold().rstrip(".")
    return _SPACING.sub("", " ".join(unicodedata.normalize("NFKC", caseless).split()))


def usual_spellings(names: Iterable[str]) -> dict[str, str]:
    """Map each spelling to the commonest one of its name, or to the first of those that are equally common."""
    usual: dict[str, str] = {}
    return {name: usual.setdefault(folded(name), name) for name, _ in Counter(names).most_common()}


class KnownNames:
    """The names that a table may refer to. `kind` says what they name, such as "model"."""

    def __init__(self, kind: str, names: Iterable[str]) -> None:
        self._kind = kind
        self._names: dict[str, list[str]] = defaultdict(list)
        for name in dict.fromkeys(names):
            self._names[folded(name)].append(name)

    def find(self, spelling: str, where: str) -> str | None:
        """The name that `spelling` stands for, if any. One that fits two is an error at `where`."""
        names = self._names.get(folded(spelling), [])
        if spelling in names:
            return spelling
        if len(names) > 1:
            raise EditwrightError(
                f'{where}: the {self._kind} "{spelling}" could be "{names[0]}" or "{names[1]}", which differ only in '
                "case or spacing. Spell it exactly as one of them."
            )
        return names[0] if names else None
