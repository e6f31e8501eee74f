"""Sorting embedded requests into the tasks that cover them and the themes that none does."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[Any]

_CLUSTERED_AT_ONCE = 4000
_TIGHTNESS = 0.45  # the mean cosine within a theme
_MEMBER = 0.55  # the least cosine to a theme's centre
_WEAK = 0.1
_COMMON = re.compile(
    r"the|and|for|from|with|into|out|off|this|that|these|our|his|her|its|are|can|could|you|please|make|like|looks?|"
    r"photo|picture|image|pic|one|want|need|would|all|some|not"
)


@dataclass(frozen=True)
class Sorting:
    """Which task covers each request, and the themes among the rest. Requests are given by their rows."""

    task: Rows  # for each request, its nearest task
    score: Rows  # its cosine to that task
    covered: Rows  # whether that task covers it
    themes: list[Rows]  # the requests in each, the most typical first


def sort_requests(requests: Rows, tasks: Sequence[Rows], match: float, min_size: int) -> Sorting:
    """Sort embedded requests. `tasks` holds the embeddings of each task's name and examples."""
    scores = np.column_stack([(requests @ np.vstack([task, _centre(task)]).T).max(axis=1) for task in tasks])
    score = scores.max(axis=1)
    # A weak match may belong to a theme all the same, so it is clustered too.
    rest = np.flatnonzero(score < match + _WEAK)
    stride = max(1, math.ceil(len(rest) / _CLUSTERED_AT_ONCE))
    centres = _theme_centres(requests, _clusters(requests, rest[::stride]))
    themes = []
    if centres:
        cosines = requests @ np.array(centres).T
        joins = cosines.max(axis=1) > np.maximum(score + 2 * _WEAK, _MEMBER)
        for index in range(len(centres)):
            members = np.flatnonzero(joins & (cosines.argmax(axis=1) == index))
            if len(members) >= min_size:
                themes.append(members[np.argsort(-cosines[members, index], kind="stable")])
    covered = score >= match
    for members in themes:
        covered[members] = False
    return Sorting(scores.argmax(axis=1), score, covered, sorted(themes, key=lambda members: -len(members)))


def key_words(inside: Sequence[str], everywhere: Sequence[str]) -> list[str]:
    """Words in Latin script that mark these requests off, in the order in which they usually come."""

    def mean_position(word: str) -> float:
        return float(np.mean([words.index(word) for words in map(_words, inside) if word in words]))

    here = _texts_with_word(inside)
    overall = _texts_with_word(everywhere)
    repeated = [word for word in here if here[word] > 1]
    best = sorted(repeated, key=lambda word: -(here[word] ** 2) / overall[word])[:3]
    return sorted(best, key=mean_position)


def _words(text: str) -> list[str]:
    return [word for word in re.findall(r"[a-z]{3,}", text.lower()) if not _COMMON.fullmatch(word)]


def _texts_with_word(texts: Sequence[str]) -> Counter[str]:
    return Counter(word for text in texts for word in dict.fromkeys(_words(text)))


def _theme_centres(requests: Rows, clusters: Sequence[Rows]) -> list[Rows]:
    """Merge clusters that lie close together, and return the centre of each result.

    One theme falls apart by subject, as translating into French does from translating into Chinese.
    """
    merged: list[Rows] = []
    for cluster in sorted((cluster for cluster in clusters if len(cluster) > 1), key=len, reverse=True):
        centre = _centre(requests[cluster])
        close = [index for index, other in enumerate(merged) if _centre(other) @ centre >= _MEMBER]
        if close:
            merged[close[0]] = np.vstack([merged[close[0]], requests[cluster]])
        else:
            merged.append(requests[cluster])
    return [_centre(rows) for rows in merged]


def _centre(rows: Rows) -> Rows:
    return rows.mean(axis=0) / max(float(np.linalg.norm(rows.mean(axis=0))), 1e-9)


def _clusters(requests: Rows, chosen: Rows) -> list[Rows]:
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(chosen) < 2:
        return []
    labels = fcluster(linkage(requests[chosen], "average", "cosine"), 1 - _TIGHTNESS, "distance")
    return [chosen[labels == label] for label in np.unique(labels)]
