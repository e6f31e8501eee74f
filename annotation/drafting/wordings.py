"""The instructions that a task has so far, against which new ones are chosen for variety."""

import re
import threading
import zlib
from collections.abc import Generator, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from ...core.models import CallFailed

_WIDTH = 1024
NEAR_DUPLICATE = 0.93


class Wordings:
    """One task's instructions so far, and whose turn it is to add the next.

    Samples choose in a fixed order, whichever reply comes first, so the same replies give the same drafts.
    """

    def __init__(self, texts: Sequence[str], order: Sequence[str]) -> None:
        self._texts = list(texts)
        self._rows = np.zeros((len(texts) + len(order), _WIDTH), np.float32)
        for index, text in enumerate(texts):
            self._rows[index] = _vector(text)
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

    def await_turn(self, sample: str, stop: threading.Event) -> None:
        """Wait for all earlier samples, or for `stop`: when a run is stopped, an earlier one may never start."""
        with self._changed:
            while not self._changed.wait_for(lambda: self._next >= self._turn_of[sample], timeout=1):
                if stop.is_set():
                    raise CallFailed("the run was stopped")

    def nearest(self, text: str) -> tuple[float, str]:
        """How like this text the nearest instruction is, as the cosine between counts of letter triples, and which."""
        cosines = np.einsum("ij,j->i", self._rows[: len(self._texts)], _vector(text))
        return (float(cosines.max()), self._texts[cosines.argmax()]) if self._texts else (0, "")

    def add(self, text: str) -> None:
        self._rows[len(self._texts)] = _vector(text)
        self._texts.append(text)

    def let_pass(self, sample: str) -> None:
        """End a sample's turn, or give it up before it has come."""
        with self._changed:
            self._passed.add(self._turn_of[sample])
            while self._next in self._passed:
                self._next += 1
            self._changed.notify_all()


def _vector(text: str) -> NDArray[np.float32]:
    plain = " " + " ".join(re.findall(r"[^\W_]+", text.casefold())) + " "
    triples = [zlib.crc32(plain[start : start + 3].encode()) % _WIDTH for start in range(len(plain) - 2)]
    counts = np.bincount(triples, minlength=_WIDTH).astype(np.float32)
    return counts / max(float(np.linalg.norm(counts)), 1e-9)
