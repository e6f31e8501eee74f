"""Completing a taxonomy from the bottom up, with requests that real users made."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import EditwrightError
from ..core.formats.hashing import draw
from ..core.formats.proposals import slug, write_proposals
from ..core.formats.tables import column_name, read_rows, rows_of_lines, rows_within_limits, write_csv
from ..core.formats.text import as_seen
from ..core.models import CallFailed, Request, Vlm
from ..core.models.conversation import Invalid, Refused, ask_json
from ..core.models.sentences import embed_sentences
from ..core.project import OpenProject
from ..core.samples.tasks import Task
from .themes import Sorting, key_words, sort_requests

_ALIASES: dict[str, str] = dict.fromkeys(("requests", "instruction", "prompt", "text", "query"), "request")
_EXAMPLES = 6
_OPEN_EXAMPLES = 200


@dataclass(frozen=True)
class Theme:
    """Requests of one kind that no task covers, proposed as a new task."""

    id: str
    name: str
    requests: list[str]  # the most typical first


@dataclass(frozen=True)
class RequestCoverage:
    """How well the taxonomy covers a list of requests, and what it lacks."""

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
) -> RequestCoverage:
    """Match the requests in a file to tasks, and propose tasks for the rest. A repeated request counts once."""
    texts = _requests(path, column)
    tasks = list(project.tasks().values())
    sorting = _sort(project, texts, tasks, match, min_size or max(5, len(texts) // 100))
    matches = {int(row): tasks[sorting.task[row]].id for row in np.flatnonzero(sorting.covered)}
    by_task = Counter(matches.values())
    usual = {
        "quota": int(np.median([task.quota for task in tasks])),
        "protocol": Counter(task.protocol for task in tasks).most_common(1)[0][0],
    }

    themes = []
    subsets: dict[str, list[dict[str, Any]]] = {"mined": []}
    for rows in sorting.themes:
        members = [texts[row] for row in rows]
        description = _describe_theme(project, vlm, members, texts)
        id = slug(description["name"], [*project.tasks(), *(theme.id for theme in themes)])
        themes.append(Theme(id, description["name"], members))
        examples = members[:: max(1, len(members) // _EXAMPLES)][:_EXAMPLES]
        subsets["mined"].append({"id": id, **description, **usual, "examples": examples})
        for row in rows:
            matches[int(row)] = f"new: {id}"
    unmatched = [text for row, text in enumerate(texts) if row not in matches]
    if open_set and unmatched:
        subsets["open"] = [_open_task(project, unmatched, usual)]

    proposals = write_proposals(out, subsets, "From real requests") if any(subsets.values()) else None
    report = project.reports / "requests.csv"
    _write_report(report, texts, tasks, sorting, matches)
    return RequestCoverage(
        len(texts), by_task.total(), {task.id: by_task[task.id] for task in tasks}, themes, unmatched, proposals, report
    )


def _sort(project: OpenProject, texts: Sequence[str], tasks: Sequence[Task], match: float, min_size: int) -> Sorting:
    task_texts = [[task.name, *task.examples] for task in tasks]
    embeddings = embed_sentences(project, project.settings.text_model, list(chain(texts, *task_texts)))
    ends = np.cumsum([len(texts), *map(len, task_texts)])
    of_requests, *of_tasks = np.split(embeddings, ends[:-1])
    return sort_requests(of_requests, of_tasks, match, min_size)


def _open_task(project: OpenProject, unmatched: Sequence[str], usual: Mapping[str, object]) -> dict[str, object]:
    return {
        "id": slug("open requests", project.tasks()),
        "name": "Open requests",
        **usual,
        "suitable": "Any photo that someone might want changed.",
        "guidance": "The examples are real requests that fit no other task. Write one of their kind.",
        "examples": sorted(unmatched, key=lambda text: draw(project.settings.seed, text))[:_OPEN_EXAMPLES],
    }


def _write_report(
    path: Path, texts: Sequence[str], tasks: Sequence[Task], sorting: Sorting, matches: Mapping[int, str]
) -> None:
    rows = (
        {
            "request": text,
            "match": matches.get(row, ""),
            "nearest_task": tasks[sorting.task[row]].id,
            "cosine": f"{sorting.score[row]:.3f}",
        }
        for row, text in enumerate(texts)
    )
    write_csv(path, ["request", "match", "nearest_task", "cosine"], rows)


def _requests(path: Path, column: str) -> list[str]:
    name = column_name(column)
    if path.suffix.lower() == ".txt":
        rows = rows_of_lines(path, name)
    else:
        rows = read_rows(path, [name], _ALIASES if name == "request" else None)
    lines = [as_seen(row[name]) for row in rows_within_limits(path, rows)]
    texts = list(dict.fromkeys(" ".join(line.split()) for line in lines if re.search(r"\w", line)))
    if not texts:
        raise EditwrightError(f"{path} holds no requests. Put one in each row.")
    return texts


def _describe_theme(
    project: OpenProject, vlm: Vlm, members: Sequence[str], everything: Sequence[str]
) -> dict[str, str]:
    """Write a theme's `name`, `suitable` and `guidance`: by the endpoint if there is one, and else by key words."""

    def parse(values: dict[str, Any]) -> dict[str, str]:
        words = {key: values.get(key) for key in ("name", "suitable", "guidance")}
        if not all(isinstance(text, str) and text.strip() for text in words.values()):
            raise Invalid("it needs `name`, `suitable` and `guidance`")
        return {key: str(text).strip() for key, text in words.items()}

    if project.settings.vlm.url:
        request = Request((), (vlm.prompts.render("theme", requests=members[:15]),))
        try:
            return ask_json(vlm, request, parse, project.settings.draft.reasks)
        except (Invalid, Refused, CallFailed):
            pass
    return {
        "name": " ".join(key_words(members, everything)).capitalize() or members[0][:40],
        "suitable": f"A photo of which someone could ask: {members[0]}",
        "guidance": "Ask for the same kind of change as the examples do, in terms of what this image shows.",
    }
