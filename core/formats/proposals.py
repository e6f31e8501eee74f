"""Tasks that a command suggests, as a taxonomy file that the curator may list under `extends`."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from .files import write_atomically

_HEAD = "# Proposed tasks. Edit them, then accept them by listing this file under `extends` in taxonomy.yaml.\n"


def slug(name: str, taken: Collection[str]) -> str:
    words = re.findall(r"[a-z0-9]+", unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower())
    base = "-".join(words)[:50].strip("-")
    base = base if base[:1].isalpha() else f"task-{base}".strip("-")
    return next(id for n in count(1) if (id := base if n == 1 else f"{base}-{n}") not in taken)


def write_proposals(path: Path, subsets: Mapping[str, Sequence[Mapping[str, Any]]], category: str) -> Path:
    """A file that differs may have been edited or accepted, so the new one gets another name."""
    tree = [
        {"name": name, "categories": [{"name": category, "tasks": list(tasks)}]}
        for name, tasks in subsets.items()
        if tasks
    ]
    text = _HEAD + yaml.safe_dump({"format": 1, "subsets": tree}, sort_keys=False, allow_unicode=True, width=116)
    names = (path if n == 1 else path.with_stem(f"{path.stem}-{n}") for n in count(1))
    write_atomically(
        free := next(name for name in names if not name.exists() or name.read_bytes() == text.encode()), text
    )
    return free
