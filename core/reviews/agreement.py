"""Krippendorff's alpha."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any, Literal


def alpha(units: Iterable[Sequence[Any]], level: Literal["nominal", "ordinal", "interval"] = "nominal") -> float | None:
    """Each unit lists the values that its raters gave. None where it is undefined: no overlap, or one value only."""
    paired = [unit for unit in units if len(unit) > 1]
    domain = sorted({value for unit in paired for value in unit})
    if len(domain) < 2:
        return None
    if level == "interval":
        return _interval_alpha(paired)
    import krippendorff
    import numpy as np

    counts = np.array([[unit.count(value) for value in domain] for unit in paired])
    values = None if level == "nominal" else domain
    return float(krippendorff.alpha(value_counts=counts, value_domain=values, level_of_measurement=level))


def _interval_alpha(units: Sequence[Sequence[float]]) -> float:
    """From variances. The library's table of every pair of values takes gigabytes for ratings on a fine scale."""
    values = [value for unit in units for value in unit]
    within = sum(len(unit) * _variance(unit) for unit in units) / len(values)
    return 1 - within / _variance(values)


def _variance(values: Sequence[float]) -> float:
    mean = fmean(values)
    return sum((value - mean) ** 2 for value in values) / (len(values) - 1)
