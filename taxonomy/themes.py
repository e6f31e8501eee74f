"""Sorting embedded requests into the tasks that cover them and the themes that none does."""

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
    task: Rows  # for each request, its nearest task
    score: Rows
    covered: Rows
    themes: list[Rows]  # the requests in each, the most typical first


def sort_requests(requests: Rows, tasks: Sequence[Rows], match: float, min_size: int) -> Sorting:
    """`tasks` holds the embeddings of each task's name and examples."""
    scores = np.column_stack([(requests @ np.vstack([own, _centre(own)]).T).max(axis=1) for own in tasks])
    score = scores.max(axis=1)
    # A weak match may belong to a theme all the same, so it is clustered too.
    rest = np.flatnonzero(score < match + _WEAK)
    groups = _clusters(requests, rest[:: max(1, -(-len(rest) // _CLUSTERED_AT_ONCE))])
    centres: list[Rows] = []
    for group in sorted((group for group in groups if len(group) > 1), key=len, reverse=True):
        # One theme falls apart by subject, as translating into French does from translating into Chinese.
        centre = _centre(requests[group])
        if same := [index for index, other in enumerate(centres) if _centre(other) @ centre >= _MEMBER]:
            centres[same[0]] = np.vstack([centres[same[0]], requests[group]])
        else:
            centres.append(requests[group])
    themes = []
    if centres:
        cosines = requests @ np.array([_centre(rows) for rows in centres]).T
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

    def words(text: str) -> list[str]:
        return [word for word in re.findall(r"[a-z]{3,}", text.lower()) if not _COMMON.fullmatch(word)]

    ours, all_ = (
        Counter(word for text in texts for word in dict.fromkeys(words(text))) for texts in (inside, everywhere)
    )
    best = sorted((word for word in ours if ours[word] > 1), key=lambda word: -(ours[word] ** 2) / all_[word])[:3]
    return sorted(
        best, key=lambda word: float(np.mean([own.index(word) for text in inside if word in (own := words(text))]))
    )


def _centre(rows: Rows) -> Rows:
    return rows.mean(axis=0) / max(float(np.linalg.norm(rows.mean(axis=0))), 1e-9)


def _clusters(requests: Rows, chosen: Rows) -> list[Rows]:
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(chosen) < 2:
        return []
    labels = fcluster(linkage(requests[chosen], "average", "cosine"), 1 - _TIGHTNESS, "distance")
    return [chosen[labels == label] for label in np.unique(labels)]
