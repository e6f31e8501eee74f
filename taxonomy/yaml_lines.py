"""YAML that remembers the line of each value."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from ..core.errors import EditwrightError, first_line
from ..core.formats.files import read_text

Location = Sequence[str | int]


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


class _Loader(yaml.SafeLoader):
    """A safe loader that refuses a repeated key."""

    def compose_mapping_node(self, anchor: dict[object, yaml.Node]) -> yaml.MappingNode:
        """Plain YAML lets a repeated key silently replace the first."""
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"`{key.value}` appears twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return node


def read_yaml(path: Path) -> Document:
    try:
        loader = _Loader(read_text(path))
        root = loader.get_single_node()
        return Document(path.name, loader.construct_document(root) if root else None, root)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or first_line(error)
        raise EditwrightError(
            f"{path.name}:{mark.line + 1 if mark else 1}: not valid YAML: {problem}. "
            "Indent with spaces, and put quotes around text that has a colon or starts with a brace."
        ) from error
