"""How many photos it takes for a gap to be real, as `statistics/intervals.py` tests gaps."""

import math
from bisect import bisect_left
from collections.abc import Sequence

from scipy import special

from ..statistics.intervals import LEVEL, Gap

POWER = 0.8
MOST_PHOTOS = 100_000
_ALPHA = 1 - LEVEL


def fewest_photos(pairs: int) -> int:
    """With fewer, even a clean sweep fails the sign test, once that is corrected for this many pairs of models."""
    photos = 2
    while pairs * 0.5 ** (photos - 1) >= _ALPHA:
        photos += 1
    return photos


def photos_to_show(gap: Gap, family: Sequence[Gap], photos: int) -> int | None:
    """With how many photos a gap of this size is found real four times in five. None if it is over `MOST_PHOTOS`.

    `gap` was measured on `photos`, which are two or more. `family` has all gaps that are corrected together.
    """
    clearness = _clearness(gap)
    # Holm's method takes the clearest gaps first, and corrects each only for those that are left.
    left = sum(_clearness(other) <= clearness for other in family)
    # The interval reaches this many standard errors to each side.
    reach = special.stdtrit(photos - 1, 1 - _ALPHA / 2)
    effect_size = clearness * reach / math.sqrt(photos)

    def is_enough(number: int) -> bool:
        threshold = special.stdtrit(number - 1, 1 - _ALPHA / left / 2)
        return effect_size * math.sqrt(number) >= threshold + special.stdtrit(number - 1, POWER)

    numbers = range(max(fewest_photos(len(family)), photos + 1), MOST_PHOTOS + 1)
    place = bisect_left(numbers, True, key=is_enough)
    return numbers[place] if place < len(numbers) else None


def _clearness(gap: Gap) -> float:
    """The gap over half of its interval. It has no interval if it is the same on every photo."""
    if gap.low is None or gap.high is None or gap.low == gap.high:
        return math.inf if gap.difference else 0
    return 2 * gap.difference / (gap.high - gap.low)
