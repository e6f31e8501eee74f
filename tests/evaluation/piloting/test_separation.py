import pytest

from editwright.evaluation.piloting.separation import mark_of
from editwright.evaluation.results import SampleResult


def row(score):
    return SampleResult("model", "sample", "task", "exact", "scored", score=score, strict=float(score == 100))


@pytest.mark.parametrize(
    ("scores", "mark"),
    [
        ((100, 100), "all-pass"),
        ((70, 70.5), "alike"),
        ((0, 0), "all-fail"),
        ((0, 70), "unmarked"),
        ((100, 70), "unmarked"),
        ((70,), "unmarked"),
    ],
)
def test_equal_scores_are_alike_unless_all_pass_or_all_fail(scores, mark):
    assert mark_of([*map(row, scores)]) == mark
