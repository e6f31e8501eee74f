"""Numbers as people's tables write them, and how two columns of them correlate."""

import math
import re
from pathlib import Path

import numpy as np
from scipy import stats

from ...core.errors import EditwrightError
from ...core.formats.names import folded
from ...core.formats.tables import Row
from ..statistics.intervals import Array

NO_VALUE = ("", "n/a", "na", "#n/a")


def number_in(path: Path, row: Row, column: str, thousands: str = "") -> float:
    text = re.sub(r"(?<=\d)[ '’](?=\d{3}\b)", "", folded(row[column]).replace("−", "-"))
    text = text.replace(thousands, "").replace(",", ".")
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise EditwrightError(f'{path}:{row.line}: `{column}` is "{row[column]}". Write a number.')
    return number


def pearson(first: Array, second: Array) -> float | None:
    """None where it is undefined."""
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) > 1e-12 and np.ptp(second) > 1e-12 else None


def spearman(first: Array, second: Array) -> float | None:
    return pearson(stats.rankdata(first), stats.rankdata(second))
