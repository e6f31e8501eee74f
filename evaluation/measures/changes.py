"""How much of its source an output has changed, and whether it is blank or no edit at all. No judge is needed."""

import re
from dataclasses import astuple, dataclass
from functools import lru_cache
from typing import Literal

import cv2
import numpy as np

from ...core.workspace.assets import Assets
from ..benchmarks.cases import Case, TaskRules
from ..benchmarks.pictures import Pictures
from .exactness import PinnedEdit
from .registration import MOST_TONE, STILL, Floats, Pixels, Registered, lab, register, resized

Flag = Literal["", "no-op", "blank"]

_SIDE = 256
_CELLS = 64
_NOTICEABLE = 6  # in CIE76, in a cell's mean colour
_IDLE = 9  # An editor's redrawing alone changes no cell by more, and no detail.
_FLAT = 3  # the standard deviation of a blank picture, of 255
_NEW_VIEW_OR_STYLE = re.compile(
    r"(?<![a-z])(styl|view|camera|perspective|zoom|cropping|outpaint|tone|relight|lighting|enhanc|restor)|风格|视角|色调",
    re.I,
)
_LIKE_DRIFT = re.compile(
    r"\b(bright|darken|darker|lighten|lighter|warmer|cooler|contrast|expos|saturat|tone|tint|sharp|(de)?blur|(de)?nois|"
    r"grain|enhanc|restor|upscal|resolution|zoom|move|shift)|亮|暗|暖|色调|对比度|饱和|清晰|锐化|模糊|噪|移动",
    re.I,
)


@dataclass(frozen=True)
class Change:
    """An output beside its first source."""

    share: float  # of the picture that differs noticeably
    drift: float | None  # None if the two were not registered
    frame: tuple[float, ...]  # the rows of a `registration.Frame`
    flag: Flag


def is_registered(case: Case, task: TaskRules) -> bool:
    """Not where a new frame or tone may be the edit itself. `edit` is `global` also in a task that does not say."""
    if case.consistency != "local":
        return False
    return task.edit != "global" or not _NEW_VIEW_OR_STYLE.search(f"{case.task} {task.name}")


def change_of(pictures: Pictures, case: Case, task: TaskRules, output: str) -> Change:
    """`output` is an asset. The result is kept in the workspace."""
    source = case.sources[0]
    registered = is_registered(case, task)
    key = f"changed:{source[:24]}:{output[:24]}:{registered:d}"
    stored = pictures.db.fact(key)
    if stored is None:
        stored = astuple(_measured(pictures.assets, source, output, registered=registered))
        pictures.db.set_fact(key, stored)
    share, drift, frame, flag = stored
    if flag == "no-op" and source != output and _LIKE_DRIFT.search(case.instruction):
        flag = ""  # What looks like an editor's drift may be just what was asked for.
    return Change(share, drift, tuple(frame), flag)


def _measured(assets: Assets, source: str, output: str, *, registered: bool) -> Change:
    before, cells_before = _small_source(assets, source)
    after = resized(np.asarray(assets.open(output, _SIDE)), before.shape[1::-1])
    as_it_is = Registered(after, np.ones(after.shape[:2], bool), STILL, np.zeros(3, np.float32))
    laid = register(before, after) if registered else as_it_is
    is_covered = cv2.resize(laid.covered.astype(np.float32), (_CELLS, _CELLS), interpolation=cv2.INTER_AREA) > 0.99
    difference = (_cells(laid.pixels) - cells_before)[is_covered]
    # Where most of a picture is edited, the median offset is the edit's, and taking it out would only add change.
    choices = [np.linalg.norm(difference - tone, axis=1) for tone in (laid.tone, 0)]
    distances = min(choices, key=lambda distances: np.count_nonzero(distances > _NOTICEABLE))
    share = float((distances > _NOTICEABLE).mean())
    looks_alike = registered and distances.max() < _IDLE and np.linalg.norm(laid.tone) < 0.99 * MOST_TONE
    flag: Flag = ""
    if share > 0.25 and after.std() < _FLAT:
        flag = "blank"
    elif source == output or (looks_alike and _is_alike_closely(assets, source, output)):
        flag = "no-op"
    return Change(share, laid.drift if registered else None, tuple(laid.frame.ravel().round(5).tolist()), flag)


def _is_alike_closely(assets: Assets, source: str, output: str) -> bool:
    """A changed digit shows only at full size."""
    picture = assets.open(source)
    return PinnedEdit(picture, picture, tolerance=_IDLE).score(assets.open(output)).passed


@lru_cache(16)
def _small_source(assets: Assets, source: str) -> tuple[Pixels, Floats]:
    pixels = np.asarray(assets.open(source, _SIDE))
    return pixels, _cells(pixels)


def _cells(pixels: Pixels) -> Floats:
    smooth = cv2.GaussianBlur(pixels, (0, 0), 1.5)  # or a cell beside a hard edge would change with any resampling
    return lab(np.asarray(cv2.resize(smooth, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA), np.uint8))
