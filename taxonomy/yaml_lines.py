"""YAML that remembers the line of each value."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import yaml

from ..core.errors import EditwrightError, first_line
from ..core.formats.files import read_text
from ..core.formats.limits import MAX_NESTING, MAX_YAML_VALUES, TOO_DEEP
from ..core.formats.text import well_formed

Location = Sequence[str | int]

_CHARACTERS_PER_VALUE = 100  # A long text counts as several values.


@dataclass(frozen=True)
class Document:
    """A YAML file's values, with the nodes that know their lines."""

    name: str
    values: object
    root: yaml.Node | None

    def at(self, location: Location) -> str:
        """`file:line` of the value, or of the nearest thing around it that exists."""
        node = self.root
        line = 0
        for part in location:
            if isinstance(node, yaml.SequenceNode) and isinstance(part, int) and part < len(node.value):
                node = node.value[part]
                line = node.start_mark.line
            elif isinstance(node, yaml.MappingNode):
                entries = [(key, value) for key, value in node.value if key.value == part]
                if not entries:
                    break
                key, node = entries[-1]
                line = key.start_mark.line
            else:
                break
        return f"{self.name}:{line + 1}"


class _OverLimit(Exception):
    """The file is past a limit, at this line."""

    def __init__(self, problem: str, mark: Any) -> None:
        super().__init__(problem)
        self.line = mark.line + 1


@dataclass(frozen=True)
class _Extent:
    """How large a node is once its aliases are written out."""

    values: int
    levels: int


class _Loader(yaml.SafeLoader):
    """A safe loader that refuses a repeated key, deep nesting, and aliases that multiply without bound."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._depth = 0
        self._values = 0
        self._extents: dict[yaml.Node, _Extent] = {}

    def compose_node(self, parent: yaml.Node | None, index: int) -> yaml.Node | None:
        """Measure each node as it is read, since anything that walks the values later visits every alias in full."""
        mark = self.peek_event().start_mark
        is_alias = self.check_event(yaml.AliasEvent)
        if self._depth > MAX_NESTING:
            raise _OverLimit(f"{TOO_DEEP}. Flatten or remove it.", mark)
        values_before = self._values
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        assert node
        if not is_alias:
            self._values += 1
            if isinstance(node, yaml.ScalarNode):
                node.value = well_formed(node.value)
                self._values += len(node.value) // _CHARACTERS_PER_VALUE
            self._extents[node] = _Extent(self._values - values_before, self._levels_in(node))
        elif node in self._extents:
            self._values += self._extents[node].values
        else:
            raise _OverLimit("this alias stands for something that contains it. Remove it.", mark)
        if self._depth + self._extents[node].levels > MAX_NESTING:
            raise _OverLimit(f"{TOO_DEEP}. Flatten or remove it.", mark)
        if self._values > MAX_YAML_VALUES:
            raise _OverLimit(
                f"with its aliases written out, the file has more than {MAX_YAML_VALUES:,} values, which is the limit. "
                "Use fewer aliases within aliases, or split the file with `extends`.",
                mark,
            )
        return node

    def _levels_in(self, node: yaml.Node) -> int:
        if isinstance(node, yaml.ScalarNode):
            return 0
        children = node.value if isinstance(node, yaml.SequenceNode) else chain.from_iterable(node.value)
        return 1 + max((self._extents[child].levels for child in children), default=0)

    def construct_object(self, node: yaml.Node, deep: bool = False) -> object:
        """PyYAML raises errors of many types when a value does not fit its tag, as in `!!int ""` or 2024-13-45."""
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError, TypeError, OverflowError) as error:
            problem = f"this is no valid {node.tag.rpartition(':')[2]}"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark) from error

    def compose_mapping_node(self, anchor: dict[object, yaml.Node]) -> yaml.MappingNode:
        """Plain YAML lets a repeated key silently replace the first."""
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                continue  # It is refused when the mapping is built.
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"`{key.value}` appears twice", problem_mark=key.start_mark)
            seen.add(key.value)
        return node


def read_yaml(path: Path) -> Document:
    try:
        loader = _Loader(read_text(path))
        root = loader.get_single_node()
        return Document(path.name, loader.construct_document(root) if root else None, root)
    except _OverLimit as error:
        raise EditwrightError(f"{path.name}:{error.line}: {error}") from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or first_line(error)
        raise EditwrightError(
            f"{path.name}:{mark.line + 1 if mark else 1}: not valid YAML: {problem}. "
            "Indent with spaces, and put quotes around text that has a colon or starts with a brace."
        ) from error
