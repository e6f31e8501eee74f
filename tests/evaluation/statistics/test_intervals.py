import functools

import numpy as np
import pytest

from editwright.evaluation.statistics.aggregation import Aggregator
from editwright.evaluation.statistics.intervals import resamples, share_interval
from support.plans import case, judged, plan_of


def means_of(cases, **scores):
    rows = {model: {c.id: judged(c, s) for c, s in zip(cases, own, strict=True)} for model, own in scores.items()}
    return Aggregator(plan_of(cases), cases, rows)


@pytest.mark.parametrize("photos", [12, 60])
def test_intervals_cover_the_truth_when_samples_of_one_photo_go_together(photos, monkeypatch):
    # The resamples are seeded, so every run would draw the same ones again.
    drawn_once = functools.cache(lambda *arguments: list(resamples(*arguments)))
    monkeypatch.setattr("editwright.evaluation.statistics.aggregation.resamples", drawn_once)
    random, covered = np.random.default_rng(0), []
    cases = [case(n, photo=n // 3) for n in range(3 * photos)]
    for _ in range(1000):
        scores = 3 + np.repeat(random.uniform(-1.5, 1.5, photos), 3) + random.uniform(-0.5, 0.5, len(cases))
        estimate = means_of(cases, m=scores).estimate("m")
        covered.append(estimate.low <= 3 <= estimate.high)
    assert 0.93 <= np.mean(covered) <= 0.97


def test_pairing_finds_a_gap_that_overlapping_intervals_hide():
    random, cases = np.random.default_rng(0), [case(n) for n in range(60)]
    hardness = random.uniform(1.5, 4.5, 60)
    means = means_of(cases, a=hardness, b=hardness + 0.15 + random.normal(0, 0.1, 60))
    (gap,) = means.gaps()
    assert means.estimate("b").low < means.estimate("a").high
    assert (gap.better, gap.real) == ("b", True) and 0.1 < gap.low < gap.difference < gap.high < 0.2


def test_many_equal_models_rarely_show_any_real_gap():
    random, cases = np.random.default_rng(0), [case(n) for n in range(30)]
    runs = (means_of(cases, **{name: random.uniform(1, 5, 30) for name in "abcdef"}).gaps() for _ in range(100))
    assert sum(any(gap.real for gap in gaps) for gaps in runs) <= 8


def test_too_few_photos_give_no_interval_and_no_real_gap():
    one = means_of([case(n, photo=0) for n in range(9)], a=[5] * 9, b=[1] * 9)
    assert (one.estimate("a").score, one.estimate("a").low, one.gaps()[0].real) == (5, None, False)
    assert not means_of([case(n) for n in range(3)], a=[5] * 3, b=[1] * 3).gaps()[0].real


def test_equal_scores_on_a_few_photos_are_no_certainty():
    estimate = means_of([case(n) for n in range(6)], a=[5] * 6).estimate("a")
    assert (estimate.low, estimate.high) == (pytest.approx(1 + 4 * 0.61, abs=0.01), 5)


def test_a_share_has_wilsons_interval_over_its_clusters():
    assert share_interval([1] * 20, list(map(str, range(20)))) == pytest.approx((0.839, 1), abs=0.001)
    assert share_interval([1, 1, 0, 0] * 10, [str(n // 2) for n in range(40)]) == pytest.approx(
        (0.299, 0.701), abs=0.001
    )
