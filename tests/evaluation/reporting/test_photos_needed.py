"""The numbers of photos that a report names, against simulated benchmarks under the real test of gaps."""

from itertools import combinations

import numpy as np
import pytest

from editwright.evaluation.reporting.photos_needed import fewest_photos, photos_to_show
from editwright.evaluation.statistics.intervals import Lead, gaps, resamples


def gaps_among(scores, counts=None):
    """`scores` has a row for each model and a column for each photo."""
    photos = scores.shape[1]
    draws = (counts_for(photos, 1000) if counts is None else counts) @ scores.T / photos
    means = scores.mean(axis=1)
    pairs = combinations(range(len(scores)), 2)
    return gaps([Lead(str(a), str(b), means[a] - means[b], draws[:, a] - draws[:, b], photos) for a, b in pairs])


def counts_for(photos, rounds):
    return np.vstack(list(resamples(photos, rounds)))


@pytest.mark.parametrize(("models", "photos"), [(2, 6), (3, 7), (5, 9), (12, 12)])
def test_a_clean_sweep_is_real_with_the_fewest_photos_and_not_with_one_less(models, photos):
    assert fewest_photos(models * (models - 1) // 2) == photos
    sweep = np.arange(models, dtype=float)[:, None]
    assert all(gap.real for gap in gaps_among(sweep.repeat(photos, axis=1)))
    assert not any(gap.real for gap in gaps_among(sweep.repeat(photos - 1, axis=1)))


@pytest.mark.parametrize(
    ("means", "photos", "pass_or_fail"),
    [
        ([0.6, 0.5], 40, False),
        ([0.9, 0.5], 6, False),
        ([0.6, 0.5, 0.2, -0.2], 40, False),
        ([0.6, 0.45, 0.45, 0.45, 0.45], 30, False),
        ([0.7, 0.5, 0.3], 30, True),
    ],
)
def test_with_the_photos_named_a_gap_of_that_size_is_real_about_four_times_in_five(means, photos, pass_or_fail):
    random = np.random.default_rng(0)
    if pass_or_fail:
        pilot = random.permuted((np.arange(photos) < np.array(means)[:, None] * photos).astype(float), axis=1)
    else:
        noise = random.normal(0, 0.35, (len(means), photos))
        pilot = np.array(means)[:, None] + noise - noise.mean(axis=1, keepdims=True)
    family = gaps_among(pilot)
    assert not family[0].real
    needed = photos_to_show(family[0], family, photos)

    def share_real(number):
        counts = counts_for(number, 300)
        runs = (gaps_among(pilot[:, random.integers(photos, size=number)], counts)[0] for _ in range(200))
        return np.mean([gap.real and gap.better == "0" for gap in runs])

    assert 0.7 < share_real(needed) < 0.93
    assert share_real(needed // 2) < 0.65


def test_a_gap_with_no_scatter_takes_the_fewest_photos_and_a_tiny_one_has_no_number():
    (sweep,) = gaps_among(np.array([[1.0] * 3, [0.0] * 3]))
    assert photos_to_show(sweep, [sweep], 3) == 6
    (tiny,) = gaps_among(np.array([[1.001, 0.0] * 10, [0.0, 1.0] * 10]))
    assert photos_to_show(tiny, [tiny], 20) is None
