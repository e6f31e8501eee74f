"""The instructions that a task has so far, against which new ones are chosen."""

import re
import threading
import zlib
from collections.abc import Generator, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from ...core.models import CallFailed
from ...core.samples.records import Proposal

_WIDTH = 1024
NEAR_DUPLICATE = 0.93
_FIRST_TOGETHER = 4


class Wordings:
    """One task's instructions so far, and whose turn it is to add the next.

    Samples choose in a fixed order, whichever reply comes first, so the same replies give the same drafts.
    """

    def __init__(self, kept: Sequence[Proposal], order: Sequence[str]) -> None:
        self.kept = list(kept)
        self._turns = [-1] * len(kept)  # in which each was added
        # A sample that is redrafted adds its earlier choice too.
        self._rows = np.zeros((len(kept) + 2 * len(order), _WIDTH), np.float32)
        for index, proposal in enumerate(kept):
            self._rows[index] = _vector(proposal.instruction)
        self._turn_of = {sample: turn for turn, sample in enumerate(order)}
        self._passed: set[int] = set()
        self._next = 0
        self._changed = threading.Condition()

    @contextmanager
    def taking_part(self, sample: str) -> Generator[None]:
        """However the block ends, later samples no longer wait for this one."""
        try:
            yield
        finally:
            self.let_pass(sample)

    def known_to(self, sample: str, stop: threading.Event) -> list[Proposal]:
        """What a sample is told of before it is drafted: all but the latter half of the turns before its own.

        To wait for those too would leave one call in flight for each task.
        """
        turn = self._turn_of[sample]
        known = turn // 2 if turn >= _FIRST_TOGETHER else 0
        self._await(known, stop)
        return [proposal for proposal, added in zip(self.kept, list(self._turns), strict=False) if added < known]

    def await_turn(self, sample: str, stop: threading.Event) -> None:
        self._await(self._turn_of[sample], stop)

    def _await(self, turn: int, stop: threading.Event) -> None:
        """Wait for all earlier turns, or for `stop`: when a run is stopped, an earlier one may never start."""
        with self._changed:
            while not self._changed.wait_for(lambda: self._next >= turn, timeout=1):
                if stop.is_set():
                    raise CallFailed("the run was stopped")

    def nearest(self, text: str) -> tuple[float, str]:
        """How like this text the nearest instruction is, as the cosine between counts of letter triples, and which."""
        cosines = np.einsum("ij,j->i", self._rows[: len(self.kept)], _vector(text))
        return (float(cosines.max()), self.kept[cosines.argmax()].instruction) if self.kept else (0, "")

    def add(self, sample: str, proposal: Proposal, *, known_to_all: bool = False) -> None:
        self._rows[len(self.kept)] = _vector(proposal.instruction)
        self.kept.append(proposal)
        self._turns.append(-1 if known_to_all else self._turn_of[sample])

    def let_pass(self, sample: str) -> None:
        """End a sample's turn, or give it up before it has come."""
        with self._changed:
            self._passed.add(self._turn_of[sample])
            while self._next in self._passed:
                self._next += 1
            self._changed.notify_all()


def likeness(text: str, other: str) -> float:
    return float(_vector(text) @ _vector(other))


def _vector(text: str) -> NDArray[np.float32]:
    plain = " " + " ".join(re.findall(r"[^\W_]+", text.casefold())) + " "
    triples = [zlib.crc32(plain[start : start + 3].encode()) % _WIDTH for start in range(len(plain) - 2)]
    counts = np.bincount(triples, minlength=_WIDTH).astype(np.float32)
    return counts / max(float(np.linalg.norm(counts)), 1e-9)
