"""The figures of `exact` and `iou`. Each protocol shows the other's score beside its own."""

from collections.abc import Iterator, Sequence

from PIL import Image

from ...core.images import decode
from ...core.samples.records import Reading
from ..benchmarks.benchmark import Originals
from ..protocols.exact import Exact
from ..protocols.iou import EXACT, TOLERANCES, Iou
from ..protocols.scores import Score
from .exactness import PinnedEdit
from .overlap import overlaps


def pinned_scores(
    sample: Originals, outputs: Sequence[bytes], rules: Exact | Iou, readings: Sequence[Reading]
) -> Iterator[tuple[Score, Image.Image | None]]:
    """Each output's score, and a map of its faults if it has any."""
    assert sample.target
    edit = PinnedEdit(decode(sample.source).image, decode(sample.target).image, readings=readings)
    tolerances = rules.tolerances if isinstance(rules, Iou) else TOLERANCES
    for output, overlap in zip(outputs, overlaps(sample, outputs, tolerances), strict=True):
        exact = edit.score(decode(output).image)
        if isinstance(rules, Iou):
            value, columns = overlap.value, overlap.dimensions | {EXACT: 100 * exact.score}
        else:
            value = 100 * exact.score
            columns = {"edit made": 100 * exact.made, "rest kept": 100 * exact.kept, "IoU": overlap.value}
        yield Score(value, columns, float(exact.passed)), None if exact.passed else exact.map()
