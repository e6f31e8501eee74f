"""Tasks that a command suggests, as a taxonomy file that the curator may list under `extends`."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import yaml

from .files import write_atomically

_HEAD = "# Proposed tasks. Edit them, then accept them by listing this file under `extends` in taxonomy.yaml.\n"


def slug(name: str, taken: Collection[str]) -> str:
    """Make a task id from a name, numbered if that id is taken."""
    unaccented = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    base = "-".join(re.findall(r"[a-z0-9]+", unaccented.lower()))[:50].strip("-")
    if not base[:1].isalpha():
        base = f"task-{base}".strip("-")
    id = base
    number = 1
    while id in taken:
        number += 1
        id = f"{base}-{number}"
    return id


def write_proposals(path: Path, subsets: Mapping[str, Sequence[Mapping[str, object]]], category: str) -> Path:
    """Write the tasks, and return where. A file that differs may have been edited, so it is never overwritten."""
    tree = [
        {"name": name, "categories": [{"name": category, "tasks": list(tasks)}]}
        for name, tasks in subsets.items()
        if tasks
    ]
    text = _HEAD + yaml.safe_dump({"format": 1, "subsets": tree}, sort_keys=False, allow_unicode=True, width=116)
    target = path
    number = 1
    while target.exists() and target.read_bytes() != text.encode():
        number += 1
        target = path.with_stem(f"{path.stem}-{number}")
    write_atomically(target, text)
    return target
