"""Completing a taxonomy from the bottom up, with requests that real users made."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import EditwrightError
from ..core.formats.files import read_text
from ..core.formats.hashing import draw
from ..core.formats.proposals import slug, write_proposals
from ..core.formats.tables import column_name, read_table, write_csv
from ..core.models import CallFailed, Request, Vlm
from ..core.models.conversation import Invalid, Refused, ask_json
from ..core.models.sentences import embed_sentences
from ..core.project import OpenProject
from .themes import key_words, sort_requests

_ALIASES: dict[str, str] = dict.fromkeys(("requests", "instruction", "prompt", "text", "query"), "request")
_EXAMPLES, _OPEN_EXAMPLES = 6, 200


@dataclass(frozen=True)
class Theme:
    id: str
    name: str
    requests: list[str]  # the most typical first


@dataclass(frozen=True)
class Mined:
    requests: int
    covered: int
    by_task: dict[str, int]
    themes: list[Theme]
    unmatched: list[str]
    proposals: Path | None
    report: Path


def mine(
    project: OpenProject,
    vlm: Vlm,
    path: Path,
    column: str,
    out: Path,
    min_size: int | None,
    match: float,
    *,
    open_set: bool,
) -> Mined:
    """A request that is made many times counts once."""
    texts, tasks = _requests(path, column), list(project.tasks().values())
    described = [[task.name, *task.examples] for task in tasks]
    rows = embed_sentences(project, project.settings.text_model, [*texts, *(text for own in described for text in own)])
    ends = np.cumsum([len(texts), *map(len, described)])
    requests, *of_tasks = np.split(rows, ends[:-1])
    sorting = sort_requests(requests, of_tasks, match, min_size or max(5, len(texts) // 100))
    fate = {int(row): tasks[sorting.task[row]].id for row in np.flatnonzero(sorting.covered)}
    by_task = Counter(fate.values())
    quota, protocol = (
        int(np.median([task.quota for task in tasks])),
        Counter(t.protocol for t in tasks).most_common(1)[0][0],
    )
    themes, proposed = [], []
    for members in sorting.themes:
        own = [texts[row] for row in members]
        words = _described(project, vlm, own, texts)
        id = slug(words["name"], [*project.tasks(), *(theme.id for theme in themes)])
        themes.append(Theme(id, words["name"], own))
        proposed.append(
            {
                "id": id,
                **words,
                "quota": quota,
                "protocol": protocol,
                "examples": own[:: max(1, len(own) // _EXAMPLES)][:_EXAMPLES],
            }
        )
        fate |= dict.fromkeys(map(int, members), f"new: {id}")
    unmatched = [text for row, text in enumerate(texts) if row not in fate]
    subsets: dict[str, list[dict[str, Any]]] = {"mined": proposed}
    if open_set and unmatched:
        subsets["open"] = [
            {
                "id": slug("open requests", project.tasks()),
                "name": "Open requests",
                "quota": quota,
                "protocol": protocol,
                "suitable": "Any photo that someone might want changed.",
                "guidance": "The examples are real requests that fit no other task. Write one of their kind.",
                "examples": sorted(unmatched, key=lambda text: draw(project.settings.seed, text))[:_OPEN_EXAMPLES],
            }
        ]
    written = write_proposals(out, subsets, "From real requests") if any(subsets.values()) else None
    listed = (
        {
            "request": text,
            "match": fate.get(row, ""),
            "nearest_task": tasks[sorting.task[row]].id,
            "cosine": f"{sorting.score[row]:.3f}",
        }
        for row, text in enumerate(texts)
    )
    write_csv(report := project.reports / "requests.csv", ["request", "match", "nearest_task", "cosine"], listed)
    return Mined(
        len(texts), by_task.total(), {task.id: by_task[task.id] for task in tasks}, themes, unmatched, written, report
    )


def _requests(path: Path, column: str) -> list[str]:
    if path.suffix.lower() == ".txt":
        lines = read_text(path).splitlines()
    else:
        name = column_name(column)
        lines = [row[name] for row in read_table(path, [name], _ALIASES if name == "request" else None)]
    if not (texts := list(dict.fromkeys(" ".join(line.split()) for line in lines if re.search(r"\w", line)))):
        raise EditwrightError(f"{path} holds no requests. Put one in each row.")
    return texts


def _described(project: OpenProject, vlm: Vlm, own: Sequence[str], everything: Sequence[str]) -> dict[str, str]:
    """By the endpoint if there is one, and otherwise by key words."""

    def parse(values: dict[str, Any]) -> dict[str, str]:
        words = {key: values.get(key) for key in ("name", "suitable", "guidance")}
        if not all(isinstance(text, str) and text.strip() for text in words.values()):
            raise Invalid("it needs `name`, `suitable` and `guidance`")
        return {key: str(text).strip() for key, text in words.items()}

    if project.settings.vlm.url:
        try:
            return ask_json(
                vlm,
                Request((), (vlm.prompts.render("theme", requests=own[:15]),)),
                parse,
                project.settings.draft.reasks,
            )
        except (Invalid, Refused, CallFailed):
            pass
    return {
        "name": " ".join(key_words(own, everything)).capitalize() or own[0][:40],
        "suitable": f"A photo of which someone could ask: {own[0]}",
        "guidance": "Ask for the same kind of change as the examples do, in terms of what this image shows.",
    }
