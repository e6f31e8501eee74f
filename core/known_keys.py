"""Advice for a key that a file of settings or tasks does not take: how it is spelt, or where it belongs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import takewhile
from typing import Any

Table = tuple[str, ...]
"""The keys that lead to a table, without positions in lists. The top level is `()`."""

# Of difflib's similarity. A key is seldom both mistyped and misplaced, so that guess needs a closer match.
_MISTYPED = 0.75
_MISTYPED_AND_MISPLACED = 0.9
_MISTYPED_AS_ANOTHER_KEY = 0.85
_PLACES_LISTED = 4
_KEYS_LISTED = 8


@dataclass(frozen=True)
class KnownKeys:
    """The keys of each table in one kind of file."""

    tables: Mapping[Table, Sequence[str]]
    place: Callable[[Table], str]
    """Says where a table is, as in "under [collect]"."""

    @classmethod
    def of(cls, schema: Mapping[str, Any], place: Callable[[Table], str]) -> "KnownKeys":
        """Read them from a pydantic JSON schema."""
        return cls(dict(_tables_in(schema, (), schema.get("$defs", {}))), place)

    def refusal(self, location: Sequence[str | int]) -> str:
        """What to say of the unknown key at the end of `location`."""
        *path, key = (part for part in location if isinstance(part, str))
        table = tuple(path)
        here = [name for name in self.tables.get(table, ()) if name != key]
        places = self._places_of(key, table)
        mistyped = get_close_matches(key, here, n=1, cutoff=_MISTYPED_AS_ANOTHER_KEY if places else _MISTYPED)
        if places and mistyped:
            return f"`{key}` is not a key here. Did you mean `{mistyped[0]}`? If not, it belongs {places}."
        if places:
            return f"`{key}` is not a key here. It belongs {places}."
        anywhere = {name for names in self.tables.values() for name in names} - {key}
        close = (
            mistyped
            or get_close_matches(key, anywhere, n=1, cutoff=_MISTYPED_AND_MISPLACED)
            or get_close_matches(key, here, n=1)
        )
        if close and close[0] in here:
            advice = f"Did you mean `{close[0]}`?"
        elif close:
            advice = f"Did you mean `{close[0]}`? That belongs {self._places_of(close[0], table)}."
        elif 0 < len(here) <= _KEYS_LISTED:
            advice = f"Remove it. The keys here are {', '.join(here)}."
        else:
            advice = "Remove it."
        return f"`{key}` is not a known key. {advice}"

    def _places_of(self, key: str, written_in: Table) -> str:
        """The other tables that take `key`: those that share the longest path with the one it was written in."""

        def shared(table: Table) -> int:
            return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(table, written_in, strict=False))))

        homes = [table for table, names in self.tables.items() if key in names and table != written_in]
        longest = max(map(shared, homes), default=0)
        nearest = sorted((table for table in homes if shared(table) == longest), key=len)
        return " or ".join(map(self.place, nearest[:_PLACES_LISTED]))


def _tables_in(
    node: Mapping[str, Any], table: Table, definitions: Mapping[str, Any]
) -> Iterator[tuple[Table, list[str]]]:
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]]
    if "properties" in node:
        yield table, list(node["properties"])
        for key, inner in node["properties"].items():
            yield from _tables_in(inner, (*table, key), definitions)
    for inner in [*node.get("anyOf", ()), node.get("items")]:
        if inner:
            yield from _tables_in(inner, table, definitions)
