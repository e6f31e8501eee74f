"""Reading the text that an edit was to write. Editors redraw glyphs, so their pixels cannot be compared."""

import re
import threading
import unicodedata
from functools import cache
from typing import Any

import cv2
import numpy as np

from .registration import Pixels

_INK = 48  # of 255, by which a letter stands out in some channel
_SURE = 0.6
_LOCK = threading.Lock()
_SAME_SIGNS = str.maketrans("−–—×’", "---x'")
_AS_DIGITS = str.maketrans("OoIl|", "00111", "$€£¥°")


def shows(pixels: Pixels, text: str) -> bool:
    """Whether all the ink in this part of a picture is one line with this text. Spaces do not count."""
    paper = np.median(pixels, axis=(0, 1))
    left, top, width, height = cv2.boundingRect((abs(pixels - paper).max(axis=2) > _INK).view(np.uint8))
    if not width:
        return False
    margin = height // 3 + 2
    line = np.full((height + 2 * margin, width + 2 * margin, 3), paper, np.uint8)
    line[margin:-margin, margin:-margin] = pixels[top : top + height, left : left + width]
    with _LOCK:
        result = _reader()(line, use_det=False, use_cls=False)
    if not result.txts or result.scores[0] < _SURE:
        return False
    read, wanted = _plain(result.txts[0]), _plain(text)
    # Among digits alone, a letter that looks like one is that digit, and a sign for money or degrees does no harm.
    return wanted == (read if re.search("[A-Za-z]", wanted) else read.translate(_AS_DIGITS))


def _plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split()).translate(_SAME_SIGNS)


@cache
def _reader() -> Any:
    """Its models come inside the package."""
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "error", "EngineConfig.onnxruntime.intra_op_num_threads": 1})
